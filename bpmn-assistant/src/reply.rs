//! The form of a reply, and how one is found in what a model wrote.

use bpmn_edit::Operation;
use bpmn_ir::json::JsonError;
use bpmn_llm::Schema;
use serde_json::{Value, json};

use crate::Rejection;

pub(crate) fn schema() -> Schema {
    let batch = Operation::batch_schema();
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
pub(crate) fn read(text: &str) -> Result<(String, Vec<Operation>), Rejection> {
    let value = find_json(text.rsplit_once("</think>").map_or(text, |(_, answer)| answer))?;
    let message = value["message"].as_str().unwrap_or_default().to_owned();
    match value.get("operations") {
        None if !message.is_empty() && value.get("function").is_none() => Ok((message, Vec::new())),
        operations => Ok((message, Operation::decode_batch(operations.unwrap_or(&value))?)),
    }
}

/// The JSON that starts a line or a code fence. One that is left open is never closed by guesswork, nor searched inside.
fn find_json(text: &str) -> Result<Value, Rejection> {
    let starts_line = |&at: &usize| {
        let before = text[..at].rsplit('\n').next().unwrap_or_default().trim();
        before.is_empty() || before.starts_with("```")
    };
    let mut brackets = text.match_indices(['{', '[']).map(|(at, _)| at);
    let start = brackets.clone().find(starts_line).or_else(|| brackets.next());
    match start.and_then(|start| serde_json::Deserializer::from_str(&text[start..]).into_iter().next()) {
        Some(Ok(value)) => Ok(value),
        Some(Err(error)) if error.is_eof() => Err(Rejection::CutOff),
        Some(Err(error)) => Err(JsonError::from(error).into()),
        None => {
            let mut error = JsonError::default();
            error.push("", "it holds no JSON");
            Err(error.into())
        }
    }
}
