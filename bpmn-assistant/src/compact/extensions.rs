//! What extensions add to the compact style, when a request has one of their keywords.

use bpmn_ir::outline::{Branch, Outline, Step};
use bpmn_ir::{Brief, Example, Extension, Extensions, Kind, ModelError};
use bpmn_llm::Message;
use serde_json::json;

use super::cues::Cues;
use crate::dialect::{Situation, message};

pub(super) fn called_for(situation: Situation<'_>) -> impl Iterator<Item = &dyn Extension> {
    let cues = Cues::of(situation.request);
    // The data of the others is too much for a small model to write.
    let offered = situation.editor.extensions().iter().filter(|extension| !extension.is_shown_on_request());
    offered.filter(move |extension| extension.keywords().iter().any(|word| cues.has(word)))
}

/// An extension's examples as earlier turns, on a diagram of just the elements that they name.
pub(super) fn examples(extension: &dyn Extension) -> Result<Vec<Message>, ModelError> {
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
        // Written out, since the order of the keys is what the model copies.
        let (name, key) = (json!(example.label()), json!(extension.key()));
        let value = super::schema::in_order(example.value(), &extension.schema());
        let reply = format!(r#"{{"edits":[{{"op":"set","name":{name},{key}:{value}}}]}}"#);
        [Message::user(message(&std::mem::take(&mut diagram), "", example.request())), Message::assistant(reply)]
    };
    Ok(examples.iter().flat_map(turns).collect())
}
