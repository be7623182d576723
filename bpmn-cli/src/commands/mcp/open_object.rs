//! Objects whose keys are too many to list in a tool's schema.
//!
//! Gemini writes only the properties that a schema lists, so an object that lists none would arrive as `{}`. Each such
//! object therefore lists one property, which can hold all the others as JSON text.

use bpmn::ir::json::parse;
use serde_json::{Value, json};

use crate::failure::Failure;

const KEY: &str = "as_json";

/// Returns the schema of an object that may have any keys, described by `about`.
pub(super) fn schema(about: &str) -> Value {
    let text = "Only if you cannot write other keys here: this whole object, as JSON text.";
    json!({
        "type": "object",
        "description": about,
        "properties": {KEY: {"type": "string", "description": text}},
        "additionalProperties": true,
    })
}

/// Replaces the JSON text in `object`, if it has any, by the keys that the text holds.
pub(super) fn unpack(object: &mut Value) -> Result<(), Failure> {
    let Some(keys) = object.as_object_mut() else { return Ok(()) };
    let Some(Value::String(text)) = keys.remove(KEY) else { return Ok(()) };
    if text.trim().is_empty() {
        return Ok(());
    }
    let packed = parse(&text).map_err(|error| Failure::input(format_args!("`{KEY}` cannot be read: {error}")))?;
    let Value::Object(packed) = packed else {
        return Err(Failure::input(format_args!("`{KEY}` must hold a JSON object")));
    };
    for (key, value) in packed {
        if keys.get(&key).is_some_and(|beside| *beside != value) {
            return Err(Failure::input(format_args!("`{key}` has one value in `{KEY}` and another beside it")));
        }
        keys.insert(key, value);
    }
    Ok(())
}
