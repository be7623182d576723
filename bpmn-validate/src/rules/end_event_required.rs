//! An end event shows where a process or sub-process is done.

use bpmn_ir::{Element, Fix, FlowNode, Kind};

use super::support::{Findings, Rule, Wiring, ending, scopes};

pub(super) const RULE: Rule = Rule::warning("end-event-required", check, scopes).with_fixes(fixes);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(wiring) = Wiring::of(element).filter(|wiring| !wiring.has(Kind::EndEvent)) else { return };
    if wiring.0.nodes().any(FlowNode::can_be_left) && wiring.0.flows().all(|flow| flow.target().is_some()) {
        let cause = format!("{element} has no end event");
        findings.report(
            element,
            &wiring.dead_ends(&wiring.cut_off()),
            cause,
            "add one after the last step of each path",
        );
    }
}

fn fixes(scope: Element<'_>) -> Vec<Fix> {
    ending(&Wiring::of(scope).map(|wiring| wiring.dead_ends(&wiring.cut_off())).unwrap_or_default())
}
