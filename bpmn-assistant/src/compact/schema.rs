//! The parts that the JSON schemas of compact replies are built from.

use serde_json::{Map, Value, json};

pub(super) fn label() -> Value {
    json!({"type": "string", "minLength": 1, "maxLength": 100})
}

/// A reply that is only words for the user, under `key`.
pub(super) fn message(key: &str) -> Value {
    object([(key, json!({"type": "string", "minLength": 1, "maxLength": 600}))])
}

pub(super) fn matching(pattern: &str) -> Value {
    json!({"type": "string", "pattern": format!("^({pattern})$")})
}

pub(super) fn reference(definition: &str) -> Value {
    json!({"$ref": format!("#/$defs/{definition}")})
}

pub(super) fn list(items: Value, least: usize, most: usize) -> Value {
    json!({"type": "array", "items": items, "minItems": least, "maxItems": most})
}

/// The schema of an object whose fields are all required, and are to be written in this order.
pub(super) fn object<'k>(fields: impl IntoIterator<Item = (&'k str, Value)>) -> Value {
    let (keys, schemas): (Vec<_>, Vec<_>) = fields.into_iter().map(|(key, schema)| (key.to_owned(), schema)).unzip();
    let properties: Map<_, _> = keys.iter().cloned().zip(schemas).collect();
    json!({"type": "object", "properties": properties, "propertyOrdering": keys, "required": keys, "additionalProperties": false})
}

pub(super) fn with_optional(mut object: Value, key: &str, schema: Value) -> Value {
    object["properties"][key] = schema;
    if let Some(order) = object["propertyOrdering"].as_array_mut() {
        order.push(key.into());
    }
    object
}

/// Formats a value as JSON, with an object's keys in the order of its schema's `propertyOrdering`.
pub(super) fn in_order(value: &Value, schema: &Value) -> String {
    let Some(object) = value.as_object() else { return value.to_string() };
    let mut entries: Vec<_> = object.iter().collect();
    let order = schema["propertyOrdering"].as_array().map_or(&[][..], Vec::as_slice);
    entries.sort_by_key(|(key, _)| (order.iter().position(|known| known == *key).unwrap_or(usize::MAX), *key));
    let entries: Vec<_> = entries.into_iter().map(|(key, value)| format!("{}:{value}", json!(key))).collect();
    format!("{{{}}}", entries.join(","))
}
