//! JSON Schemas in the small dialect that language models and [`check`](super::check) both understand.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

/// Generates the JSON Schema of a type. Unions become `anyOf`, choices of strings become `enum`, and optional fields
/// are left out of `required` instead of being nullable.
pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(simplify));
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn simplify(schema: &mut Schema) {
    let Some(object) = schema.as_object_mut() else { return };
    object.retain(|key, _| !matches!(key.as_str(), "format" | "default"));
    if let Some(Value::String(description)) = object.get_mut("description") {
        // The first paragraph says what a thing is. Further ones are for Rust programmers.
        *description = description.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    }
    if let Some(Value::Array(types)) = object.get_mut("type") {
        types.retain(|name| name != "null");
        if let [only] = &types[..] {
            let only = only.clone();
            object.insert("type".into(), only);
        }
    }
    if let Some(Value::Array(words)) = object.get_mut("enum") {
        words.retain(|word| !word.is_null());
    }
    let Some(Value::Array(mut options)) = object.remove("oneOf").or_else(|| object.remove("anyOf")) else { return };
    options.retain(|option| option["type"] != "null");
    let words: Option<Vec<_>> = options.iter().map(|option| option.get("const").cloned()).collect();
    match (words, &mut options[..]) {
        (Some(words), _) => object.extend([("type".into(), json!("string")), ("enum".into(), words.into())]),
        (None, [Value::Object(only)]) => {
            only.append(object);
            std::mem::swap(only, object);
            simplify(schema);
        }
        (None, _) => drop(object.insert("anyOf".into(), options.into())),
    }
}
