//! Changes the entries of a list by their names, and keeps the others and their order.

use bpmn_ir::json::JsonError;
use serde_json::{Map, Value, json};

/// Applies `patch` to a list of objects that have a `name`. A text becomes the entry's `value`, an object gives some of
/// its fields, and `null` removes it. `new` makes the entry for a name that the list lacks.
pub(crate) fn patched(
    key: &str,
    list: Option<&Value>,
    patch: &Map<String, Value>,
    new: impl Fn(&str) -> Value,
) -> Result<Value, JsonError> {
    let mut list = list.and_then(Value::as_array).cloned().unwrap_or_default();
    let mut faults = JsonError::default();
    for (name, change) in patch {
        let path = format!("{key}.{name}");
        let found: Vec<_> = (0..list.len()).filter(|&at| list[at]["name"] == **name).collect();
        match (&found[..], change) {
            (_, Value::Null) => list.retain(|entry| entry["name"] != **name),
            (_, Value::Array(_)) => faults.push(path, "expected a text, an object or null, found an array"),
            ([], _) => list.push(changed(new(name), change)),
            ([at], _) => list[*at] = changed(list[*at].take(), change),
            _ => faults.push(path, format!("{} entries have this name; give the whole list", found.len())),
        }
    }
    faults.into_result().map(|()| list.into())
}

fn changed(mut entry: Value, change: &Value) -> Value {
    match change {
        Value::Object(_) => merge(&mut entry, change),
        _ => {
            // The new value takes the place of every other source of one.
            let value = change.as_str().map_or_else(|| change.to_string(), str::to_owned);
            merge(&mut entry, &json!({"value": value, "variable": null, "expression": null, "children": null}));
        }
    }
    entry
}

/// Applies a JSON merge patch (RFC 7396).
fn merge(target: &mut Value, patch: &Value) {
    let (Some(fields), Some(changes)) = (target.as_object_mut(), patch.as_object()) else {
        return *target = patch.clone();
    };
    for (key, change) in changes {
        if change.is_null() {
            fields.remove(key);
        } else {
            merge(fields.entry(key).or_insert_with(|| json!({})), change);
        }
    }
}
