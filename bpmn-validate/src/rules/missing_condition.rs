//! Once one branch of an exclusive gateway has a condition, each needs one, except the default.

use bpmn_ir::{Element, FlowNode, Kind, SequenceFlow};

use super::support::{Findings, Rule, list, near};

pub(super) const RULE: Rule = Rule::warning("missing-condition", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(node) = element.cast::<FlowNode<'_>>().filter(|node| node.kind() == Kind::ExclusiveGateway) else {
        return;
    };
    let (flows, default) = (node.outgoing(), node.default_flow());
    let is_bare = |flow: &&SequenceFlow<'_>| flow.condition().is_none() && Some(**flow) != default;
    let bare: Vec<_> = flows.iter().filter(is_bare).map(|flow| flow.element()).collect();
    // Without a default, a single flow that lacks a condition is left to `missing-default`.
    if bare.len() > usize::from(default.is_none()) && flows.iter().any(|flow| flow.condition().is_some()) {
        let cause = format!("{node} decides by conditions, but there is none on {}", list(&bare));
        findings.report(element, &bare, cause, "give every flow but the default a condition");
    }
}
