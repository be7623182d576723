//! Puts a simple condition into FEEL: variables, literals, arithmetic, comparisons and logic, as Python or JUEL
//! (`${…}`) writes them.

/// Translates a condition to FEEL. Returns `None` if it is not simple, such as a function call or prose.
pub(super) fn from(condition: &str) -> Option<String> {
    let condition = condition.trim();
    if condition.starts_with('=') {
        return Some(condition.to_owned());
    }
    let juel = condition.strip_prefix(['$', '#']).and_then(|rest| rest.strip_prefix('{')?.strip_suffix('}'));
    let mut writer = Writer { feel: "=".into(), open: Vec::new(), needs_operand: true };
    let mut rest = juel.unwrap_or(condition).trim();
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest)?);
        // JUEL's `not` binds as tightly as `!`.
        writer.take(if juel.is_some() && token == "not" { "!" } else { token })?;
        rest = after.trim_start();
    }
    writer.end_comparison();
    (writer.open.is_empty() && !writer.needs_operand).then_some(writer.feel)
}

fn token_length(text: &str) -> Option<usize> {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.');
    match text.chars().next()? {
        quote @ ('"' | '\'') => text[1..].find(quote).map(|end| end + 2),
        first if is_word(first) => Some(text.find(|c| !is_word(c)).unwrap_or(text.len())),
        _ if ["==", "!=", "<=", ">=", "&&", "||"].iter().any(|pair| text.starts_with(pair)) => Some(2),
        first => Some(first.len_utf8()),
    }
}

#[derive(PartialEq)]
enum Open {
    Bracket,
    /// A `!`, which covers one operand.
    TightNot,
    /// Python's `not`, which covers a whole comparison.
    LooseNot,
    /// Python reads `a < b < c` as two comparisons, and FEEL does not, so no second one may follow.
    Comparison,
}

struct Writer {
    feel: String,
    open: Vec<Open>,
    needs_operand: bool,
}

impl Writer {
    fn take(&mut self, token: &str) -> Option<()> {
        if self.needs_operand { self.operand(token) } else { self.operator(token) }
    }

    fn operand(&mut self, token: &str) -> Option<()> {
        let (text, opened) = match token {
            "(" => ("(", Some(Open::Bracket)),
            "!" => ("not(", Some(Open::TightNot)),
            "not" => ("not(", Some(Open::LooseNot)),
            "True" => ("true", None),
            "False" => ("false", None),
            "None" => ("null", None),
            "-" => {
                self.feel.push('-');
                return Some(());
            }
            _ if token.starts_with(['"', '\'']) && !token.contains('\\') => {
                (&*serde_json::json!(token[1..token.len() - 1]).to_string(), None)
            }
            _ if token.starts_with(|c: char| c.is_alphanumeric() || c == '_') => (token, None),
            _ => return None,
        };
        self.feel += text;
        self.needs_operand = opened.is_some();
        match opened {
            Some(opened) => self.open.push(opened),
            None => self.close(Open::TightNot),
        }
        Some(())
    }

    fn operator(&mut self, token: &str) -> Option<()> {
        let word = match token {
            ")" => {
                self.end_comparison();
                self.open.pop().filter(|open| *open == Open::Bracket)?;
                self.feel.push(')');
                self.close(Open::TightNot);
                return Some(());
            }
            "&&" | "and" => "and",
            "||" | "or" => "or",
            "==" | "=" | "eq" => "=",
            "!=" | "ne" => "!=",
            "<" | "lt" => "<",
            ">" | "gt" => ">",
            "<=" | "le" => "<=",
            ">=" | "ge" => ">=",
            "+" | "-" | "*" | "/" => token,
            _ => return None,
        };
        match word {
            "and" | "or" => self.end_comparison(),
            "+" | "-" | "*" | "/" => {}
            _ if self.open.last() == Some(&Open::Comparison) => return None,
            _ => self.open.push(Open::Comparison),
        }
        self.feel += &format!(" {word} ");
        self.needs_operand = true;
        Some(())
    }

    fn end_comparison(&mut self) {
        self.open.pop_if(|open| *open == Open::Comparison);
        self.close(Open::LooseNot);
    }

    fn close(&mut self, kind: Open) {
        while self.open.pop_if(|open| *open == kind).is_some() {
            self.feel.push(')');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::from;

    #[test]
    fn python_and_juel_become_feel() {
        for (condition, feel) in [
            ("trust >= 80", "=trust >= 80"),
            (
                "${!order.paid && (total gt -1.5 || kind == 'a \"b\"')}",
                r#"=not(order.paid) and (total > -1.5 or kind = "a \"b\"")"#,
            ),
            ("not a == 1 and b != None", "=not(a = 1) and b != null"),
            ("#{not a == false}", "=not(a) = false"),
            ("!(a or not b) or c == True", "=not((a or not(b))) or c = true"),
            (" = if a then b else c", "= if a then b else c"),
        ] {
            assert_eq!(from(condition).as_deref(), Some(feel));
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for condition in [
            "amount is high",
            "${bean.check(x)}",
            "${empty list}",
            "a >",
            "1 < a + 1 <= 9",
            "(a",
            "a)",
            "'open",
            "a % 2",
            "${}",
            "x[0]",
        ] {
            assert_eq!(from(condition), None, "{condition}");
        }
    }
}
