//! The form of a reply, and how one is found in what a model wrote.

use bpmn_edit::Operation;
use bpmn_ir::Extensions;
use bpmn_ir::json::JsonError;
use bpmn_llm::Schema;
use serde_json::{Value, json};

use crate::Rejection;

pub(crate) fn schema(extensions: &Extensions) -> Schema {
    let batch = Operation::batch_schema(extensions);
    let reply = json!({
        "type": "object",
        "properties": {"operations": {"type": "array", "items": batch["items"]}, "message": {"type": "string"}},
        "required": ["operations"],
        "additionalProperties": false,
        "$defs": batch["$defs"],
    });
    Schema::new("reply", reply)
}

/// The words for the user, and the batch. A bare batch or a single operation will do as a reply too.
pub(crate) fn read(text: &str, extensions: &Extensions) -> Result<(String, Vec<Operation>), Rejection> {
    let value = find_json(without_reasoning(text)?)?;
    let is_envelope = value.as_object().is_some_and(|reply| !reply.contains_key("function"));
    if !is_envelope {
        return Ok((String::new(), Operation::decode_batch(&value, extensions)?));
    }
    let envelope =
        json!({"properties": {"operations": {}, "message": {"type": "string"}}, "additionalProperties": false});
    bpmn_ir::json::check(&value, &envelope).into_result()?;
    let batch = value
        .get("operations")
        .filter(|batch| !batch.is_null())
        .map(|batch| Operation::decode_batch(batch, extensions))
        .transpose()?;
    Ok((value["message"].as_str().unwrap_or_default().to_owned(), batch.unwrap_or_default()))
}

/// What follows a model's thinking. Some servers leave out the opening tag.
fn without_reasoning(text: &str) -> Result<&str, Rejection> {
    if text.trim_start().starts_with("<think>") {
        return text.split_once("</think>").map(|(_, answer)| answer).ok_or(Rejection::CutOff);
    }
    Ok(text.split_once("</think>\n").map_or(text, |(_, answer)| answer))
}

/// The one JSON value that starts a line or a code fence. If it is left open, it is never closed by guesswork.
fn find_json(text: &str) -> Result<Value, Rejection> {
    let start = value_start(text).or_else(|| text.find(['{', '['])).ok_or_else(|| malformed("it holds no JSON"))?;
    let (value, rest) = first_value(&text[start..])?;
    // Taking only the first of several would carry out a part of what the model meant.
    match value_start(rest).map(|start| first_value(&rest[start..])) {
        Some(Ok(_)) => Err(malformed("it holds several JSON values; put all operations in one list")),
        Some(Err(Rejection::CutOff)) => Err(Rejection::CutOff),
        _ => Ok(value),
    }
}

fn value_start(text: &str) -> Option<usize> {
    text.match_indices(['{', '[']).map(|(at, _)| at).find(|&at| {
        let before = text[..at].rsplit('\n').next().unwrap_or_default().trim().trim_start_matches(',');
        before.is_empty() || before.starts_with("```")
    })
}

fn first_value(text: &str) -> Result<(Value, &str), Rejection> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    match values.next() {
        Some(Ok(value)) => Ok((value, &text[values.byte_offset()..])),
        Some(Err(error)) if !error.is_eof() => Err(JsonError::from(error).into()),
        _ => Err(Rejection::CutOff),
    }
}

fn malformed(cause: &str) -> Rejection {
    let mut error = JsonError::default();
    error.push("", cause);
    error.into()
}
