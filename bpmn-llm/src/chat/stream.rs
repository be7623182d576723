//! Chat Completions chunks as one reply.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::decode;
use crate::failure::Failure;
use crate::wire::json::{array, non_empty, parse, string, to_json};
use crate::wire::{Assembler, Progress};

#[derive(Default)]
pub(crate) struct Chunks {
    message: Map<String, Value>,
    calls: BTreeMap<u64, Map<String, Value>>,
    finish_reason: Value,
    usage: Value,
}

impl Assembler for Chunks {
    fn push(&mut self, data: &str) -> Result<Progress, Failure> {
        if data == "[DONE]" {
            self.message.entry("role").or_insert("assistant".into());
            if !self.calls.is_empty() {
                self.message.insert("tool_calls".into(), self.calls.values().cloned().collect());
            }
            let choice = json!({"message": self.message, "finish_reason": self.finish_reason});
            return Ok(Progress::end(to_json(&json!({"choices": [choice], "usage": self.usage}))));
        }
        let chunk = parse(data)?;
        let choice = &chunk["choices"][0];
        if !choice["error"].is_null() {
            return Err(Failure::from_error(&choice["error"]));
        }
        if non_empty(&choice["finish_reason"]).is_some() {
            self.finish_reason = choice["finish_reason"].clone();
        }
        if chunk["usage"].is_object() {
            self.usage = chunk["usage"].clone();
        }
        let mut delta = choice["delta"].clone();
        let text = decode::text(&delta["content"]);
        if delta.is_object() {
            delta["content"] = text.as_str().into();
        }
        merge(&mut self.message, &delta);
        for fragment in array(&delta["tool_calls"]) {
            // Without an index, a name starts the next call.
            let continues = non_empty(&fragment["function"]["name"]).is_none();
            let index =
                fragment["index"].as_u64().unwrap_or((self.calls.len() as u64).saturating_sub(continues.into()));
            merge(self.calls.entry(index).or_default(), fragment);
        }
        Ok(Progress::text(text + string(&delta["refusal"])))
    }
}

/// Appends a fragment. Unknown fields are kept, since reasoning has to go back under whatever name it came.
fn merge(whole: &mut Map<String, Value>, fragment: &Value) {
    for (key, piece) in fragment.as_object().into_iter().flatten() {
        if piece.is_null() || matches!(key.as_str(), "tool_calls" | "index") {
            continue;
        }
        let repeated = matches!(key.as_str(), "role" | "id" | "type" | "name");
        match (whole.get_mut(key), piece) {
            (Some(Value::String(text)), Value::String(_)) if repeated && !text.is_empty() => {}
            (Some(Value::String(text)), Value::String(more)) => text.push_str(more),
            (Some(Value::Array(items)), Value::Array(more)) => items.extend_from_slice(more),
            (Some(Value::Object(object)), _) => merge(object, piece),
            _ => drop(whole.insert(key.clone(), piece.clone())),
        }
    }
}
