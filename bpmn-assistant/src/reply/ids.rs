//! Replaces new ids that are not legal XML names, and updates the references to them.

use std::collections::HashMap;

use bpmn_ir::outline::is_host_key;
use bpmn_ir::{Model, is_legal_id};
use serde_json::Value;

pub(crate) fn legalize_ids(value: &mut Value, model: &Model, notes: &mut Vec<String>) {
    let mut given = Vec::new();
    visit(value, "", &mut |key, id| given.extend(matches!(key, "id" | "join_id" | "process_id").then(|| id.clone())));
    let mut renamed = HashMap::new();
    for id in given.iter().filter(|id| !is_legal_id(id) && model.with_id(id).next().is_none()) {
        let cleaned = id.trim().replace(|letter: char| !is_legal_id(&format!("a{letter}")), "_");
        let stem = if is_legal_id(&cleaned) { cleaned } else { format!("id_{cleaned}") };
        let is_free = |name: &String| {
            !given.contains(name) && !renamed.values().any(|new| new == name) && model.with_id(name).next().is_none()
        };
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
        if let Some(name) = names.find(is_free).filter(|_| !renamed.contains_key(id)) {
            notes.push(format!("the id `{id}` is no legal XML name, and became `{name}`"));
            renamed.insert(id.clone(), name);
        }
    }
    visit(value, "", &mut |key, id| {
        let is_reference = matches!(key, "id" | "next" | "reads" | "writes" | "order")
            || ["_id", "_ids", "_ref"].iter().any(|suffix| key.ends_with(suffix));
        if let Some(name) = renamed.get(id).filter(|_| is_reference) {
            id.clone_from(name);
        }
    });
}

/// Calls `each` with every string and its key, except in vendor data.
fn visit(value: &mut Value, key: &str, each: &mut impl FnMut(&str, &mut String)) {
    match value {
        Value::String(text) => each(key, text),
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, key, each)),
        Value::Object(object) => {
            let own = object.iter_mut().filter(|(key, _)| !is_host_key(key) && *key != "attributes");
            own.for_each(|(key, value)| visit(value, key, each));
        }
        _ => {}
    }
}
