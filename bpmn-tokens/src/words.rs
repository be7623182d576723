//! Names for what happens in a run, in the diagram's own labels.

use bpmn_ir::text::one_line;
use bpmn_ir::{Element, FlowNode, Kind};

/// Names an element by its label, or else by its kind and id.
pub fn name(element: Element<'_>) -> String {
    element.label().map_or_else(|| element.to_string(), |label| format!("\"{}\"", one_line(label)))
}

/// Returns what operations and results call an element: its id, or a short name if that is missing or shared.
pub fn address(element: Element<'_>) -> String {
    element.address().unwrap_or_default().into_owned()
}

/// Names the branches among `marked` that a node took, if it left others untaken: `"Hot"`, or `the flow to "Brew tea"`.
pub fn choice<'m>(node: Element<'m>, marked: impl Iterator<Item = Element<'m>>) -> Option<String> {
    let all = node.cast::<FlowNode<'m>>()?.outgoing().len();
    let branch = |flow: Element<'m>| match flow.ends() {
        Some((_, target)) if flow.label().is_none() => format!("the flow to {}", name(target)),
        _ => name(flow),
    };
    let taken: Vec<_> = marked.filter(|flow| flow.kind() == Kind::SequenceFlow).map(branch).collect();
    (1..all).contains(&taken.len()).then(|| taken.join(" and "))
}
