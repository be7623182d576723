//! The syntax of `${…}`, the expression language of Camunda 7, Operaton and Flowable.

use super::tokens::{Cursor, Parsed, Token, first_token};

const BINARY: [&str; 23] = [
    "||", "or", "&&", "and", "==", "eq", "!=", "ne", "<", "lt", ">", "gt", "<=", "le", ">=", "ge", "+", "-", "*", "/",
    "div", "%", "mod",
];

/// Returns whether a text has an expression in it, as opposed to being a fixed value.
pub fn is_expression(text: &str) -> bool {
    text.contains("${") || text.contains("#{")
}

/// Checks the syntax of every expression in a text.
///
/// # Errors
/// Says what is wrong.
pub fn check(mut text: &str) -> Result<(), String> {
    let mut first_opener = None;
    while let Some(at) = ["${", "#{"].iter().filter_map(|opener| text.find(opener)).min() {
        let (is_escaped, opener) = (text[..at].ends_with('\\'), &text[at..at + 2]);
        text = &text[at + 2..];
        if is_escaped {
            continue;
        } else if *first_opener.get_or_insert(opener) != opener {
            return Err("it mixes `${…}` and `#{…}`".into());
        }
        let mut tokens = Vec::new();
        loop {
            text = text.trim_start();
            if text.is_empty() {
                return Err("a `}` is missing at its end".into());
            }
            let token = first_token(text, "\"'")?;
            text = &text[token.text().len()..];
            if token == Token::Symbol("}") {
                break;
            }
            tokens.push(token);
        }
        Cursor::read(tokens, expression)?;
    }
    Ok(())
}

fn expression(cursor: &mut Cursor<'_>) -> Parsed {
    cursor.nested(|cursor| {
        cursor.separated(&BINARY, operand)?;
        if cursor.eat(&["?"]) {
            expression(cursor)?;
            cursor.expect(":")?;
            expression(cursor)?;
        }
        Ok(())
    })
}

fn operand(cursor: &mut Cursor<'_>) -> Parsed {
    while cursor.eat(&["!", "not", "-", "empty"]) {}
    let is_function = cursor.is(1, ":") && matches!(cursor.peek(2), Some(Token::Word(_))) && cursor.is(3, "(");
    match cursor.peek(0) {
        Some(Token::Word(_)) if is_function => cursor.skip(3),
        Some(Token::Word(_)) => name(cursor)?,
        Some(Token::Quoted(text)) if has_unknown_escape(text) => return Err(format!("{text} has an unknown escape")),
        Some(Token::Number(_) | Token::Quoted(_)) => cursor.skip(1),
        _ if cursor.eat(&["("]) => {
            expression(cursor)?;
            cursor.expect(")")?;
        }
        _ => return cursor.unexpected(),
    }
    loop {
        if cursor.eat(&["."]) {
            name(cursor)?;
        } else if cursor.eat(&["["]) {
            expression(cursor)?;
            cursor.expect("]")?;
        } else if cursor.eat(&["("]) {
            cursor.list(expression, ")")?;
        } else {
            return Ok(());
        }
    }
}

fn name(cursor: &mut Cursor<'_>) -> Parsed {
    let is_reserved = |word| BINARY.contains(&word) || ["not", "empty", "instanceof"].contains(&word);
    match cursor.peek(0) {
        Some(Token::Word(word)) if !is_reserved(word) => {
            cursor.skip(1);
            Ok(())
        }
        _ => cursor.unexpected(),
    }
}

/// In a string, a backslash may escape only itself and the string's own quote.
fn has_unknown_escape(quoted: &str) -> bool {
    quoted.replace("\\\\", "").replace(&format!("\\{}", &quoted[..1]), "").contains('\\')
}
