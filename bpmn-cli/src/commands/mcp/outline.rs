//! The outline for an agent, whose context a large one would fill.

use std::collections::HashSet;

use bpmn::api::Document;
use serde_json::{Value, json};

use crate::failure::Failure;

/// The most bytes of an outline: about 12,000 tokens.
const BUDGET: usize = 40_000;

/// The keys under which an outline, a step or a branch holds steps.
const LISTS: [&str; 5] = ["lanes", "process", "message_flows", "boundary_events", "path"];

const ABOUT: &str = "The outline is too large to give whole. These are single elements, without those inside them. \
    Name others in `around`, and read without `outline` to see the flow.";

/// Returns the whole outline if it fits, and else the elements in `around`, or the first ones. That excerpt is not
/// shaped like an outline, since `replace_process` would take it for the whole and delete the rest.
pub(super) fn within_budget(document: &Document, around: &[String]) -> Result<String, Failure> {
    let outline = json!(document.outline()?.0);
    let whole = outline.to_string();
    if whole.len() <= BUDGET {
        return Ok(whole);
    }
    let mut wanted = HashSet::new();
    for name in around {
        let element = document.model().find(name).map_err(Failure::input)?;
        wanted.insert(name.clone());
        wanted.extend(element.address().map(String::from));
    }
    let is_named = |step: &Value, key| step[key].as_str().is_some_and(|id| wanted.contains(id));
    let is_wanted = |step: &Value| around.is_empty() || ["id", "join_id"].into_iter().any(|key| is_named(step, key));
    let steps = flattened(outline);
    let excerpt = |shown: &[Value]| json!({"excerpt": ABOUT, "total": steps.len(), "elements": shown}).to_string();
    let (mut room, mut shown) = (BUDGET - excerpt(&[]).len(), Vec::new());
    for step in steps.iter().filter(|step| is_wanted(step)) {
        let Some(rest) = room.checked_sub(step.to_string().len() + ",".len()) else { break };
        room = rest;
        shown.push(step.clone());
    }
    Ok(excerpt(&shown))
}

/// All steps of an outline in their order, each without the steps inside it.
fn flattened(mut outline: Value) -> Vec<Value> {
    let (mut open, mut steps) = (take_steps(&mut outline), Vec::new());
    open.reverse();
    while let Some(mut step) = open.pop() {
        open.extend(take_steps(&mut step).into_iter().rev());
        steps.push(step);
    }
    steps
}

fn take_steps(holder: &mut Value) -> Vec<Value> {
    let mut steps = Vec::new();
    for key in LISTS {
        if let Some(Value::Array(list)) = holder.as_object_mut().and_then(|keys| keys.shift_remove(key)) {
            steps.extend(list);
        }
    }
    if let Some(Value::Array(branches)) = holder.get_mut("branches") {
        steps.extend(branches.iter_mut().flat_map(take_steps));
    }
    steps
}
