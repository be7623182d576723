//! What extensions add to the compact style, when a request has one of their keywords.

use bpmn_ir::outline::{Branch, Outline, Step};
use bpmn_ir::{Brief, Example, Extension, Extensions, Kind, ModelError};
use bpmn_llm::Message;
use serde_json::json;

use crate::dialect::{Situation, message};
use crate::words::has_keyword;

pub(super) fn called_for(situation: Situation<'_>) -> Vec<&dyn Extension> {
    // The data of the others is too much for a small model to write.
    let offered = situation.editor.extensions().iter().filter(|extension| !extension.is_shown_on_request());
    offered.filter(|extension| has_keyword(situation.request, *extension)).collect()
}

/// An extension's examples as earlier turns, on a diagram of just the elements that they name. `written` puts a
/// reply in sentences into the syntax in use.
pub(super) fn examples(
    extension: &dyn Extension,
    written: impl Fn(&str) -> String,
) -> Result<Vec<Message>, ModelError> {
    let (examples, none) = (extension.examples(), Extensions::new());
    let step = |example: &Example| {
        let (kind, label) = (example.kind(), example.label());
        let branches = ["First way", "Second way"].map(|way| Branch::new([Step::new(Kind::Task).with_label(way)]));
        let step = Step::new(kind).with_label(label);
        if kind.is_gateway() { step.with_branches(branches) } else { step }
    };
    let (lanes, nodes): (Vec<_>, Vec<_>) = examples.iter().partition(|example| example.kind() == Kind::Lane);
    let [lanes, nodes] = [lanes, nodes].map(|examples| examples.into_iter().map(step).collect::<Vec<_>>());
    let mut diagram = Brief::by_labels(&Outline::new(nodes).with_lanes(lanes).to_model(&none)?, &none)?.to_string();
    let turns = |example: &Example| {
        // The model copies the order of the keys.
        let value = super::schema::in_order(example.value(), &extension.schema());
        let reply = written(&format!("Set {} of {} to {value}.", extension.key(), json!(example.label())));
        [Message::user(message(&std::mem::take(&mut diagram), "", example.request())), Message::assistant(reply)]
    };
    Ok(examples.iter().flat_map(turns).collect())
}
