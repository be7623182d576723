//! Repairs values that have the wrong JSON type, where the schema makes their meaning clear.

use bpmn_ir::json;
use serde_json::{Map, Value};

/// An empty string for one of these keys clears the field, if the update sets nothing else.
const CLEARABLE: [&str; 4] = ["label", "documentation", "condition", "expression"];
const IDENTIFYING: [&str; 3] = ["id", "branch_condition", "gateway_id"];

/// Parses strings where the schema expects another type, turns numbers and booleans into strings where it expects text,
/// and drops blank optional keys. Whatever still does not fit is left to be reported.
pub(crate) fn fit(value: &mut Value, schema: &Value, root: &Value) {
    fit_within(value, schema, root, json::MAX_DEPTH);
}

/// `levels` is the nesting depth that is left. JSON inside a string counts towards it.
fn fit_within(value: &mut Value, schema: &Value, root: &Value, levels: usize) {
    let inside = levels.saturating_sub(1);
    let schema = option_for(value, resolve(schema, root), root);
    let decoded = match (schema["type"].as_str(), &*value) {
        (Some("object" | "array" | "boolean" | "integer" | "number"), Value::String(text)) => {
            json::parse_with_max_depth(text, levels).ok()
        }
        (Some("string"), Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
        _ => None,
    };
    if let Some(decoded) = decoded {
        *value = decoded;
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| fit_within(item, &schema["items"], root, inside)),
        Value::Object(object) if schema["properties"].is_object() => {
            drop_blanks(object, schema);
            object.iter_mut().for_each(|(key, value)| fit_within(value, &schema["properties"][key], root, inside));
        }
        _ => {}
    }
}

fn drop_blanks(object: &mut Map<String, Value>, schema: &Value) {
    let is_blank = |value: &Value| value.is_null() || value == "";
    let is_required = |key: &str| schema["required"].as_array().is_some_and(|keys| keys.iter().any(|it| it == key));
    let says_more = object.iter().any(|(key, value)| !is_blank(value) && !IDENTIFYING.contains(&key.as_str()));
    let clears = |key: &str, value: &Value| !says_more && value == "" && CLEARABLE.contains(&key);
    object.retain(|key, value| !is_blank(value) || is_required(key) || clears(key, value));
}

fn resolve<'s>(schema: &'s Value, root: &'s Value) -> &'s Value {
    schema["$ref"].as_str().and_then(|pointer| root.pointer(pointer.strip_prefix('#')?)).unwrap_or(schema)
}

fn option_for<'s>(value: &Value, schema: &'s Value, root: &'s Value) -> &'s Value {
    let mut options = schema["anyOf"].as_array().into_iter().flatten().map(|option| resolve(option, root));
    let fits = |option: &&Value| match (option["type"].as_str(), value) {
        (Some("object"), Value::Object(_)) => {
            option["properties"]["function"].get("const").is_none_or(|name| *name == value["function"])
        }
        (Some("array"), Value::Array(_)) | (Some("string"), Value::String(_)) => true,
        _ => false,
    };
    options.find(fits).unwrap_or(schema)
}

/// Removes the characters that XML does not allow from every string, and adds a note for each string changed.
pub(crate) fn strip_controls(value: &mut Value, notes: &mut Vec<String>) {
    let is_forbidden =
        |letter: char| letter < ' ' && !"\t\n\r".contains(letter) || matches!(letter, '\u{fffe}' | '\u{ffff}');
    match value {
        Value::String(text) if text.contains(is_forbidden) => {
            let parted = text.replace(['\u{b}', '\u{c}'], " ");
            *text = parted.replace(is_forbidden, "");
            notes.push(format!(
                "control characters, which XML cannot hold, were taken out of {}",
                bpmn_ir::text::quoted(text)
            ));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| strip_controls(item, notes)),
        Value::Object(object) => object.values_mut().for_each(|value| strip_controls(value, notes)),
        _ => {}
    }
}
