//! Only activities and exclusive, inclusive and complex gateways choose their outgoing flows by conditions.

use bpmn_ir::{Element, FlowNode};

use super::support::{Findings, Rule, list, near};

pub(super) const RULE: Rule = Rule::error("flow-condition", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(node) = element.cast::<FlowNode<'_>>().filter(|node| !node.kind().holds_default()) else { return };
    let flows: Vec<_> =
        node.outgoing().into_iter().filter(|flow| flow.condition().is_some()).map(Element::from).collect();
    if !flows.is_empty() {
        let cause = format!("{node} does not choose by conditions, but there is one on {}", list(&flows));
        findings.report(element, &flows, cause, "remove the condition, or decide at an exclusive or inclusive gateway");
    }
}
