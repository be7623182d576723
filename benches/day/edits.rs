//! The mix of edits: about as many that add as that rename, move or remove.

use bpmn::edit::{Editor, Operation};
use bpmn::ir::{Element, Kind, Model};
use fastrand::Rng;
use serde_json::{Value, json};

const LABELS: [&str; 8] = [
    "yes",
    "no",
    "approved",
    "needs another look",
    "Send reminder",
    "Check the documents again",
    "amount is over the limit of the branch",
    "Archive",
];

/// Tries random operations until the editor takes one, and returns that.
pub fn apply_one(editor: &mut Editor, rng: &mut Rng, number: usize) -> Option<Value> {
    (0..200).find_map(|_| {
        let (function, arguments) = operation(editor.model(), rng, &format!("new_{number}"))?;
        let call = json!([{"function": function, "arguments": arguments}]);
        editor.apply(&Operation::parse_batch(&call.to_string()).ok()?).ok().map(|_| call)
    })
}

fn operation(model: &Model, rng: &mut Rng, id: &str) -> Option<(&'static str, Value)> {
    let (kind, [label, other_label]) = (rng.u8(0..20), [0; 2].map(|_| LABELS[rng.usize(..LABELS.len())]));
    let mut pick = |fits: fn(Element<'_>) -> bool| {
        rng.choice(model.all::<Element<'_>>().filter(|&it| fits(it)).filter_map(Element::id).collect::<Vec<_>>())
    };
    let (task, other) = (pick(|it| it.kind().is_task())?, pick(|it| it.kind().is_task())?);
    let step = json!({"type": "task", "id": id, "label": label});
    let rename = |id: &str| ("update_element", json!({"new_element": {"id": id, "label": label}}));
    let choice = json!({"first_id": task, "label": "Needed?", "condition": label, "else_condition": other_label});
    Some(match kind {
        0..5 => ("add_element", json!({"element": step, "after_id": task})),
        5..8 => ("delete_element", json!({"element_id": task})),
        8..10 => rename(pick(|it| it.kind() == Kind::SequenceFlow && it.label().is_some())?),
        10 => rename(pick(|it| it.kind().is_event() || it.kind().is_gateway())?),
        11 | 12 => {
            let gateway = pick(|it| it.kind() == Kind::ExclusiveGateway)?;
            ("add_branch", json!({"gateway_id": gateway, "branch": {"condition": label, "path": [step]}}))
        }
        13 => ("make_optional", choice),
        14 => ("make_loop", choice),
        15 => ("move_element", json!({"element_id": task, "after_id": other})),
        16 => ("make_parallel", json!({"first_id": task, "last_id": other})),
        17 => {
            let event = json!({"eventDefinition": "errorEventDefinition", "label": "Failed", "path": [step, {"type": "endEvent"}]});
            ("attach_event", json!({"host_id": task, "event": event}))
        }
        18 => {
            let outermost = pick(|it| it.kind().is_task() && it.parent().is_some_and(|it| it.kind() == Kind::Process))?;
            ("move_to_lane", json!({"element_ids": [outermost], "lane_id": pick(|it| it.kind() == Kind::Lane)?}))
        }
        _ => rename(task),
    })
}
