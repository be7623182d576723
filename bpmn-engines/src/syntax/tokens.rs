//! The tokens of an expression, and the cursor with which both grammars read them.

/// Deeper nesting is refused, so that no input can overflow the stack.
const DEEPEST: usize = 100;
const OPERATORS: [&str; 11] = ["==", "!=", "<=", ">=", "&&", "||", "**", "..", "->", "+=", "//"];

/// The result of checking some syntax. The error says what is wrong, and where.
pub(super) type Parsed = Result<(), String>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token<'t> {
    Word(&'t str),
    Number(&'t str),
    /// A string with its quotes.
    Quoted(&'t str),
    Symbol(&'t str),
}

impl<'t> Token<'t> {
    pub(super) fn text(self) -> &'t str {
        let (Self::Word(text) | Self::Number(text) | Self::Quoted(text) | Self::Symbol(text)) = self;
        text
    }
}

/// Splits the first token off a text that starts with one. A string is enclosed in one of `quotes`.
pub(super) fn first_token<'t>(text: &'t str, quotes: &str) -> Result<Token<'t>, String> {
    let first = text.chars().next().ok_or("it ends too early")?;
    let is_letter = |c: char| c.is_alphabetic() || c == '_' || c == '$';
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let starts_fraction = |at: usize| text[at..].starts_with('.') && digits(at + 1) > at + 1;
    Ok(if quotes.contains(first) {
        let mut is_escaped = false;
        let end = text[1..].find(|c| {
            let closes = c == first && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            closes
        });
        Token::Quoted(&text[..end.ok_or(format!("a `{first}` is never closed"))? + 2])
    } else if is_letter(first) {
        Token::Word(&text[..text.find(|c: char| !is_letter(c) && !c.is_numeric()).unwrap_or(text.len())])
    } else if first.is_ascii_digit() || starts_fraction(0) {
        let whole = digits(0);
        let end = if starts_fraction(whole) { digits(whole + 1) } else { whole };
        let exponent =
            text[end..].strip_prefix(['e', 'E']).map(|rest| end + 1 + usize::from(rest.starts_with(['+', '-'])));
        Token::Number(&text[..exponent.filter(|&at| digits(at) > at).map_or(end, digits)])
    } else {
        let operator = OPERATORS.into_iter().find(|operator| text.starts_with(operator));
        Token::Symbol(operator.unwrap_or(&text[..first.len_utf8()]))
    })
}

pub(super) struct Cursor<'t> {
    tokens: Vec<Token<'t>>,
    at: usize,
    depth: usize,
}

impl<'t> Cursor<'t> {
    /// Reads all of `tokens` with `rule`.
    pub(super) fn read(tokens: Vec<Token<'t>>, rule: fn(&mut Self) -> Parsed) -> Parsed {
        let mut cursor = Self { tokens, at: 0, depth: 0 };
        rule(&mut cursor)?;
        cursor.peek(0).map_or(Ok(()), |_| cursor.unexpected())
    }

    pub(super) fn peek(&self, ahead: usize) -> Option<Token<'t>> {
        self.tokens.get(self.at + ahead).copied()
    }

    pub(super) fn is(&self, ahead: usize, text: &str) -> bool {
        self.peek(ahead).is_some_and(|token| token.text() == text)
    }

    pub(super) fn skip(&mut self, count: usize) {
        self.at += count;
    }

    /// Skips the next token if it is one of `texts`, and returns whether it was.
    pub(super) fn eat(&mut self, texts: &[&str]) -> bool {
        let found = texts.iter().any(|text| self.is(0, text));
        self.at += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed {
        match self.peek(0) {
            _ if self.eat(&[text]) => Ok(()),
            Some(found) => Err(format!("expected `{text}`, found `{}`", found.text())),
            None => Err(format!("a `{text}` is missing at its end")),
        }
    }

    pub(super) fn unexpected(&self) -> Parsed {
        Err(self.peek(0).map_or("it ends too early".into(), |found| format!("`{}` is unexpected", found.text())))
    }

    /// Reads a part that may contain further parts of its kind.
    pub(super) fn nested(&mut self, rule: fn(&mut Self) -> Parsed) -> Parsed {
        if self.depth == DEEPEST {
            return Err(format!("it is nested more than {DEEPEST} levels deep"));
        }
        self.depth += 1;
        rule(self)?;
        self.depth -= 1;
        Ok(())
    }

    /// Reads one or more of `rule`, with one of `separators` between them.
    pub(super) fn separated(&mut self, separators: &[&str], rule: fn(&mut Self) -> Parsed) -> Parsed {
        rule(self)?;
        while self.eat(separators) {
            rule(self)?;
        }
        Ok(())
    }

    /// Reads any number of `rule` with commas between them, and then `closer`.
    pub(super) fn list(&mut self, rule: fn(&mut Self) -> Parsed, closer: &str) -> Parsed {
        if !self.is(0, closer) {
            self.separated(&[","], rule)?;
        }
        self.expect(closer)
    }
}
