//! A start event shows where a process or sub-process begins.

use bpmn_ir::{Element, FlowNode, Kind};

use super::support::{Findings, Rule, Wiring, is_true, scopes};

pub(super) const RULE: Rule = Rule::warning("start-event-required", check, scopes);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(wiring) = Wiring::of(element).filter(|wiring| !wiring.has(Kind::StartEvent)) else { return };
    let has_steps = wiring.0.nodes().any(FlowNode::can_be_entered);
    if has_steps && !element.is_event_sub_process() && !wiring.0.nodes().any(|node| is_true(*node, "instantiate")) {
        let heads: Vec<_> = wiring.heads().map(Element::from).collect();
        findings.report(element, &heads, format!("{element} has no start event"), "add one before its first step");
    }
}
