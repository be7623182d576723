//! Translates a simple expression into an engine's language: variables, literals, arithmetic, comparisons and logic, as
//! Python, FEEL or JUEL (`${…}`) writes them.

use bpmn_engines::Engine;
use bpmn_engines::syntax::juel;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Feel,
    Juel,
}

impl Language {
    pub(super) fn of(engine: Engine) -> Self {
        if engine == Engine::Camunda8 { Self::Feel } else { Self::Juel }
    }

    pub(super) fn is_expression(self, text: &str) -> bool {
        if self == Self::Feel { text.trim_start().starts_with('=') } else { juel::is_expression(text) }
    }

    /// Names the language, and says how to write in it.
    pub(super) fn advice(self) -> &'static str {
        match self {
            Self::Feel => "FEEL; write it in FEEL, starting with `=`",
            Self::Juel => "JUEL; write it as `${…}`",
        }
    }
}

/// Returns `None` if the expression is not simple, such as a function call or prose.
pub(super) fn translate(expression: &str, language: Language) -> Option<String> {
    let expression = expression.trim();
    if language.is_expression(expression) {
        return Some(expression.to_owned());
    }
    let juel = expression.strip_prefix(['$', '#']).and_then(|rest| rest.strip_prefix('{')?.strip_suffix('}'));
    let marked = juel.or(expression.strip_prefix('='));
    if marked.is_none() && is_answer(expression) {
        return None;
    }
    let mut writer = Writer { language, text: String::new(), open: Vec::new(), needs_operand: true };
    let mut rest = marked.unwrap_or(expression).trim();
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest)?);
        // Only Python's `not` covers a whole comparison.
        writer.take(if marked.is_some() && token == "not" { "!" } else { token })?;
        rest = after.trim_start();
    }
    writer.end_comparison();
    let text = Some(writer.text).filter(|_| writer.open.is_empty() && !writer.needs_operand)?;
    Some(if language == Language::Feel { format!("={text}") } else { format!("${{{text}}}") })
}

/// Returns whether a text is one word that reads as a branch's name, such as "Yes", and not as a variable.
fn is_answer(text: &str) -> bool {
    let is_capitalised = text.starts_with(char::is_uppercase) && !["True", "False"].contains(&text);
    text.chars().all(char::is_alphabetic) && (is_capitalised || ["yes", "no"].contains(&text))
}

/// Quotes a text as both languages do.
pub(super) fn string_literal(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Returns whether a token is a decimal number, or names separated by dots.
fn is_number_or_path(token: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_name = |part: &str| part.starts_with(|c: char| c.is_alphabetic() || c == '_');
    token.splitn(2, '.').all(is_digits) || token.split('.').all(is_name)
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
    language: Language,
    text: String,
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
                self.text.push('-');
                return Some(());
            }
            _ if token.starts_with(['"', '\'']) && !token.contains('\\') => {
                (&*string_literal(&token[1..token.len() - 1]), None)
            }
            _ if is_number_or_path(token) => (token, None),
            _ => return None,
        };
        self.text += text;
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
                self.text.push(')');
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
        self.text += &format!(" {} ", if word == "=" && self.language == Language::Juel { "==" } else { word });
        self.needs_operand = true;
        Some(())
    }

    fn end_comparison(&mut self) {
        self.open.pop_if(|open| *open == Open::Comparison);
        self.close(Open::LooseNot);
    }

    fn close(&mut self, kind: Open) {
        while self.open.pop_if(|open| *open == kind).is_some() {
            self.text.push(')');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Language, translate};

    fn from(condition: &str) -> Option<String> {
        translate(condition, Language::Feel)
    }

    #[test]
    fn python_and_feel_become_juel() {
        for (condition, juel) in [
            ("trust >= 80 and kind == 'a'", r#"${trust >= 80 and kind == "a"}"#),
            ("=not(paid) or total = 1.5", "${not((paid)) or total == 1.5}"),
            ("${bean.check(x)}", "${bean.check(x)}"),
        ] {
            assert_eq!(translate(condition, Language::Juel).as_deref(), Some(juel));
        }
    }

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
            "Yes",
            "no",
            "n > 1_000",
            "n > 0x10",
            "${n > 10L}",
            "${a..b}",
        ] {
            assert_eq!(from(condition), None, "{condition}");
        }
    }
}
