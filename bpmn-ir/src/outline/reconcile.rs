//! Matches the plan of a new outline with that of a model's own, so that only what differs is written.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Step;
use super::plan::{Node, Plan};
use crate::Kind;

/// Finds, for each node of `new`, the corresponding node of `old`: by id or, for a node without one, by kind, owner,
/// label and ends.
pub(super) fn match_nodes(old: &Plan<'_>, new: &Plan<'_>) -> Vec<Option<usize>> {
    let can_become = |was: Kind, now: Kind| was == now || was.is_flow_node() && now.is_flow_node();
    let by_id = |node: &Node<'_>| {
        old.ids.get(node.id.as_ref()?).copied().filter(|&was| can_become(old.nodes[was].kind, node.kind))
    };
    let mut matches: Vec<_> = new.nodes.iter().map(by_id).collect();
    let mut is_taken = vec![false; old.nodes.len()];
    matches.iter().flatten().for_each(|&was| is_taken[was] = true);

    let key = |node: &Node<'_>, owner: Option<usize>| {
        let Step { label, text, source_ref, target_ref, .. } = &node.fields;
        (node.kind, owner, [label, text, source_ref, target_ref].map(Clone::clone))
    };
    let mut spare: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
    for (at, node) in old.nodes.iter().enumerate().filter(|(at, _)| !is_taken[*at]) {
        spare.entry(key(node, node.owner)).or_default().push_back(at);
    }
    for (at, node) in new.nodes.iter().enumerate() {
        if matches[at].is_none() && (node.id.is_none() || node.has_implied_id) {
            matches[at] =
                spare.get_mut(&key(node, node.owner.and_then(|owner| matches[owner]))).and_then(VecDeque::pop_front);
            if let Some(was) = matches[at] {
                is_taken[was] = true;
            }
        }
    }
    // A file's only process is matched even if its pool or id changed, so that it keeps its drawing and vendor data.
    let mut processes = (0..old.nodes.len()).filter(|&was| old.nodes[was].kind == Kind::Process && !is_taken[was]);
    let is_only = |plan: &Plan<'_>| plan.nodes.iter().filter(|node| node.kind == Kind::Process).count() == 1;
    for (at, node) in new.nodes.iter().enumerate() {
        if matches[at].is_none() && node.kind == Kind::Process && is_only(old) {
            matches[at] = processes.next();
        }
    }
    matches
}

/// Computes the update that turns `was` into `wanted`: the fields that differ, and an empty value for each that is
/// gone.
pub(super) fn patch(was: &Step, wanted: &Step) -> Result<Step, serde_json::Error> {
    let (Value::Object(was), Value::Object(mut patch)) = (serde_json::to_value(was)?, serde_json::to_value(wanted)?)
    else {
        return Ok(wanted.clone());
    };
    for (key, old) in &was {
        match patch.get_mut(key) {
            Some(new) if new == old => drop(patch.remove(key)),
            Some(Value::Object(new))
                if key == "loop" && new.get("type").is_some_and(|kind| is_same_loop(kind, &old["type"])) =>
            {
                clear_missing(old, new);
            }
            Some(Value::Object(new)) if !Step::KEYS.contains(&key.as_str()) && !super::is_host_key(key) => {
                for key in old.as_object().into_iter().flat_map(Map::keys) {
                    new.entry(key).or_insert(Value::Null);
                }
            }
            Some(_) => {}
            None => drop(patch.insert(key.clone(), cleared(key, old))),
        }
    }
    Deserialize::deserialize(&Value::Object(patch))
}

fn is_same_loop(one: &Value, other: &Value) -> bool {
    one != "none" && (one == "standard") == (other == "standard")
}

fn clear_missing(old: &Value, new: &mut Map<String, Value>) {
    for (key, value) in old.as_object().into_iter().flatten() {
        new.entry(key).or_insert_with(|| cleared(key, value));
    }
}

/// Returns the value that resets a field to its default.
fn cleared(key: &str, old: &Value) -> Value {
    match (key, old) {
        _ if !Step::KEYS.contains(&key) && !super::Loop::KEYS.contains(&key) => Value::Null,
        ("eventDefinition", _) => json!("none"),
        ("direction", _) => json!("None"),
        ("loop", _) => json!({"type": "none"}),
        ("timer", _) => json!({"type": old["type"], "value": ""}),
        (_, Value::Bool(unusual)) => json!(!unusual),
        (_, Value::Number(_)) => json!(0),
        (_, Value::Array(_)) => json!([]),
        (_, Value::Object(_)) => json!({}),
        _ => json!(""),
    }
}
