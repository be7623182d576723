//! The syntax of FEEL as Camunda 8 reads it: names have no spaces, except those of functions, parameters and keys.
//!
//! `dsntk-feel-parser` would bring some 70 crates and a C library to every user of `bpmn-edit`, and to the wasm build.

use super::tokens::{Cursor, Parsed, Token, first_token};

const RESERVED: [&str; 8] = ["then", "else", "and", "or", "in", "return", "satisfies", "function"];
/// The names that contain a reserved word or follow a dot, longest first.
const PHRASES: [&str; 9] = [
    "years and months duration",
    "days and time duration",
    "date and time",
    "get or else",
    "time offset",
    "start included",
    "end included",
    "year-month-duration",
    "day-time-duration",
];

/// Checks the syntax of a FEEL expression, given without its leading `=`.
///
/// # Errors
/// Says what is wrong.
pub fn check(mut text: &str) -> Result<(), String> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        if text.starts_with("//") {
            text = text.split_once('\n').map_or("", |(_, rest)| rest);
        } else if let Some(comment) = text.strip_prefix("/*") {
            text = comment.split_once("*/").ok_or("a comment is never closed")?.1;
        } else if text.is_empty() {
            return Cursor::read(tokens, expression);
        } else {
            let token = first_token(text, "\"`")?;
            text = &text[token.text().len()..];
            tokens.push(token);
        }
    }
}

fn expression(cursor: &mut Cursor<'_>) -> Parsed {
    cursor.nested(|cursor| cursor.separated(&["or", "and"], comparison))
}

fn comparison(cursor: &mut Cursor<'_>) -> Parsed {
    arithmetic(cursor)?;
    if cursor.eat(&["=", "!=", "<", "<=", ">", ">="]) {
        arithmetic(cursor)
    } else if cursor.eat(&["between"]) {
        arithmetic(cursor)?;
        cursor.expect("and")?;
        arithmetic(cursor)
    } else if cursor.eat(&["in"]) {
        if cursor.eat(&["("]) { bracketed(cursor, test) } else { test(cursor) }
    } else if cursor.eat(&["instance"]) {
        cursor.expect("of")?;
        if cursor.eat(&["function"]) { Ok(()) } else { cursor.separated(&["."], name) }
    } else {
        Ok(())
    }
}

/// Reads a unary test, such as `< 5`.
fn test(cursor: &mut Cursor<'_>) -> Parsed {
    if cursor.eat(&["<", "<=", ">", ">="]) { arithmetic(cursor) } else { cursor.nested(comparison) }
}

fn arithmetic(cursor: &mut Cursor<'_>) -> Parsed {
    cursor.separated(&["+", "-", "*", "/", "**"], |cursor| {
        cursor.eat(&["-"]);
        operand(cursor)?;
        accesses(cursor)
    })
}

/// Reads the paths, filters and calls that follow an operand.
fn accesses(cursor: &mut Cursor<'_>) -> Parsed {
    loop {
        // A `[` that no operand follows closes a range.
        let is_filter =
            cursor.peek(1).is_some_and(|next| ![",", ")", "]", "}", "and", "or", "then"].contains(&next.text()));
        if cursor.eat(&["."]) {
            name(cursor)?;
        } else if is_filter && cursor.eat(&["["]) {
            expression(cursor)?;
            cursor.expect("]")?;
        } else if cursor.eat(&["("]) {
            cursor.list(argument, ")")?;
        } else {
            return Ok(());
        }
    }
}

fn operand(cursor: &mut Cursor<'_>) -> Parsed {
    let Some(token) = cursor.peek(0) else { return cursor.unexpected() };
    let starts_binding = cursor.is(2, "in");
    match token {
        Token::Word("if") if cursor.eat(&["if"]) => ["then", "else"].iter().try_for_each(|word| {
            expression(cursor)?;
            cursor.expect(word)
        }),
        Token::Word(word @ ("for" | "some" | "every")) if starts_binding => {
            cursor.skip(1);
            cursor.separated(&[","], binding)?;
            cursor.expect(if word == "for" { "return" } else { "satisfies" })
        }
        Token::Word("function") if cursor.is(1, "(") => {
            cursor.skip(2);
            cursor.list(words, ")")?;
            cursor.eat(&["external"]);
            Ok(())
        }
        _ => return simple_operand(cursor, token),
    }?;
    expression(cursor)
}

fn simple_operand(cursor: &mut Cursor<'_>, token: Token<'_>) -> Parsed {
    match token {
        Token::Word(_) => {
            let length = function_name_length(cursor);
            if length == 0 {
                return name(cursor);
            }
            cursor.skip(length);
        }
        Token::Number(number) if number.contains(['e', 'E']) => return cursor.unexpected(),
        Token::Number(_) | Token::Quoted(_) | Token::Symbol("?") => cursor.skip(1),
        Token::Symbol("@") if matches!(cursor.peek(1), Some(Token::Quoted(_))) => cursor.skip(2),
        Token::Symbol("{") if cursor.eat(&["{"]) => cursor.list(entry, "}")?,
        Token::Symbol("[") if cursor.is(1, "]") && !matches!(cursor.peek(2), Some(Token::Number(_))) => cursor.skip(2),
        Token::Symbol(opener @ ("(" | "[" | "]")) if cursor.eat(&[opener]) => {
            expression(cursor)?;
            if opener == "]" || cursor.is(0, "..") {
                return range_end(cursor);
            }
            while opener == "[" && cursor.eat(&[","]) {
                expression(cursor)?;
            }
            cursor.expect(if opener == "[" { "]" } else { ")" })?;
        }
        Token::Symbol(_) => return cursor.unexpected(),
    }
    Ok(())
}

/// Reads what follows the `(` after `in`: a list of tests, or a range.
fn bracketed(cursor: &mut Cursor<'_>, rule: fn(&mut Cursor<'_>) -> Parsed) -> Parsed {
    cursor.separated(&[",", "and", "or"], rule)?;
    if cursor.is(0, "..") { range_end(cursor) } else { cursor.expect(")") }
}

fn range_end(cursor: &mut Cursor<'_>) -> Parsed {
    cursor.expect("..")?;
    expression(cursor)?;
    if cursor.eat(&[")", "["]) { Ok(()) } else { cursor.expect("]") }
}

/// Reads `x in list` or `x in 1..5`.
fn binding(cursor: &mut Cursor<'_>) -> Parsed {
    name(cursor)?;
    cursor.expect("in")?;
    cursor.separated(&[".."], expression)
}

fn argument(cursor: &mut Cursor<'_>) -> Parsed {
    let length = (0..).take_while(|&at| matches!(cursor.peek(at), Some(Token::Word(_)))).count();
    if cursor.is(length, ":") {
        cursor.skip(length + 1);
    }
    expression(cursor)
}

fn entry(cursor: &mut Cursor<'_>) -> Parsed {
    let is_in_key = |token: Token<'_>| ![":", ",", "{", "}", "(", ")", "[", "]"].contains(&token.text());
    let length = (0..).take_while(|&at| cursor.peek(at).is_some_and(is_in_key)).count();
    if length == 0 {
        return cursor.unexpected();
    }
    cursor.skip(length);
    cursor.expect(":")?;
    expression(cursor)
}

fn words(cursor: &mut Cursor<'_>) -> Parsed {
    name(cursor)?;
    while matches!(cursor.peek(0), Some(Token::Word(_))) {
        cursor.skip(1);
    }
    Ok(())
}

/// Returns the number of tokens of the phrase that comes next, if one does.
fn phrase_length(cursor: &Cursor<'_>) -> Option<usize> {
    let length = |phrase: &&str| {
        let parts = phrase.replace('-', " - ");
        parts.split(' ').enumerate().all(|(at, part)| cursor.is(at, part)).then(|| parts.split(' ').count())
    };
    PHRASES.iter().find_map(length)
}

/// Returns the number of words in the name of the function that is called next, or 0 if none is.
fn function_name_length(cursor: &Cursor<'_>) -> usize {
    let is_plain = |word| !RESERVED.contains(&word) && word != "between";
    let plain = (0..).take_while(|&at| matches!(cursor.peek(at), Some(Token::Word(word)) if is_plain(word))).count();
    Some(phrase_length(cursor).unwrap_or(plain)).filter(|&length| cursor.is(length, "(")).unwrap_or(0)
}

fn name(cursor: &mut Cursor<'_>) -> Parsed {
    match (phrase_length(cursor), cursor.peek(0)) {
        (Some(length), _) => cursor.skip(length),
        (None, Some(Token::Word(word))) if !RESERVED.contains(&word) => cursor.skip(1),
        (None, Some(Token::Quoted(text))) if text.starts_with('`') => cursor.skip(1),
        _ => return cursor.unexpected(),
    }
    Ok(())
}
