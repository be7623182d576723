//! Finds the JSON in a model's reply, and repairs common mistakes in it.

mod forgive;
mod ids;
mod spoken;

use bpmn_ir::json::JsonError;
use bpmn_llm::{Response, StopReason, ToolCall};
pub(crate) use forgive::{fit, strip_controls};
pub(crate) use ids::legalize_ids;
use serde_json::{Value, json};
pub(crate) use spoken::Spoken;

use crate::Rejection;

/// Extracts the JSON of a reply. With `takes_prose`, plain text is accepted too, as the reply's message.
pub(crate) fn value_of(response: &Response, takes_prose: bool) -> Result<Value, Rejection> {
    match response.stop() {
        StopReason::Truncated => return Err(Rejection::CutOff),
        StopReason::Other(reason) => return Err(Rejection::malformed(format!("the model stopped with `{reason}`"))),
        _ => {}
    }
    let operation = |call: &ToolCall| json!({"function": call.name(), "arguments": call.arguments()});
    let calls: Vec<_> = response.message().tool_calls().map(operation).collect();
    if !calls.is_empty() {
        return Ok(calls.into());
    }
    let text = response.text();
    let text = without_reasoning(&text)?;
    let found = value_start(text).or_else(|| inline_start(text)).map(|start| only_value(&text[start..]));
    match found {
        Some(Ok(value)) => Ok(value),
        None | Some(Err(Rejection::Malformed(_))) if takes_prose && !text.trim().is_empty() => {
            Ok(json!({"message": text.trim()}))
        }
        Some(Err(rejection)) => Err(rejection),
        None => Err(Rejection::malformed("it holds no JSON")),
    }
}

fn inline_start(text: &str) -> Option<usize> {
    text.find("[{").into_iter().chain(text.find("{\"")).min()
}

/// The text after a model's `<think>` section. Some servers leave out the opening tag.
fn without_reasoning(text: &str) -> Result<&str, Rejection> {
    if text.trim_start().starts_with("<think>") {
        return text.split_once("</think>").map(|(_, answer)| answer).ok_or(Rejection::CutOff);
    }
    let closed = text.split_once("</think>").filter(|(_, answer)| answer.starts_with(['\n', '\r', '{', '[', '`']));
    Ok(closed.map_or(text, |(_, answer)| answer))
}

fn only_value(text: &str) -> Result<Value, Rejection> {
    let (value, rest) = first_value(text)?;
    // Taking only the first of several would carry out a part of what the model meant.
    match value_start(rest).or_else(|| inline_start(rest)).map(|start| first_value(&rest[start..])) {
        Some(Ok((next, _))) if next == json!({"stop": true}) => Ok(value),
        Some(Ok(_)) => Err(Rejection::malformed("it holds several JSON values; put all operations in one list")),
        Some(Err(Rejection::CutOff)) => Err(Rejection::CutOff),
        _ => Ok(value),
    }
}

/// The first bracket that starts a line or a code fence.
fn value_start(text: &str) -> Option<usize> {
    let mut offset = 0;
    text.split_inclusive('\n').find_map(|line| {
        let start = line.find(['{', '[']).filter(|&at| {
            let before = line[..at].trim().trim_start_matches(',');
            let is_prose = line[at..].starts_with('[') && line[at + 1..].starts_with(char::is_alphanumeric);
            !is_prose && (before.is_empty() || before.starts_with("```"))
        });
        offset += line.len();
        Some(offset - line.len() + start?)
    })
}

/// Parses the first JSON value, ignoring comments and trailing commas, and returns it with the remaining text. Unlike
/// JSON repair libraries, this never guesses the end of a value that was cut off.
fn first_value(text: &str) -> Result<(Value, &str), Rejection> {
    let (mut json, mut rest, mut depth, mut is_in_string) = (String::new(), text, 0usize, false);
    while let Some(letter) = rest.chars().next() {
        let mut length = letter.len_utf8();
        match letter {
            '\\' if is_in_string => {
                length += rest[1..].chars().next().map_or(0, char::len_utf8);
                json += &rest[..length];
            }
            '\0'..' ' if is_in_string => json += &format!("\\u{:04x}", u32::from(letter)),
            '/' if !is_in_string && rest.starts_with("/*") => length = rest.find("*/").ok_or(Rejection::CutOff)? + 2,
            '/' | '#' if !is_in_string => length = rest.find('\n').unwrap_or(rest.len()),
            '}' | ']' if !is_in_string => {
                json.truncate(json.trim_end().trim_end_matches(',').len());
                json.push(letter);
                depth = depth.saturating_sub(1);
            }
            _ => {
                depth += usize::from(!is_in_string && matches!(letter, '{' | '['));
                is_in_string ^= letter == '"';
                json.push(letter);
            }
        }
        rest = &rest[length..];
        if depth == 0 {
            return Ok((serde_json::from_str(&json).map_err(JsonError::from)?, rest));
        }
    }
    Err(Rejection::CutOff)
}
