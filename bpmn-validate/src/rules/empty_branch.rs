//! A parallel branch without a step, or a choice among branches that are all empty, changes nothing.

use std::collections::HashSet;

use bpmn_ir::{Element, FlowNode, Gateway, Kind};

use super::support::{Findings, Rule, labelled};

pub(super) const RULE: Rule = Rule::warning("empty-branch", check, labelled);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(gateway) = element.cast::<Gateway<'_>>() else { return };
    let flows = gateway.outgoing();
    let targets: Vec<_> = flows.iter().filter_map(|flow| flow.target()).collect();
    let Some(&first) = targets.first().filter(|_| targets.len() > 1) else { return };
    // Branches that are all alike are duplicate flows, which is another rule's finding.
    if element.kind() == Kind::ParallelGateway {
        let is_join = |next: &&FlowNode<'_>| {
            next.kind() == Kind::ParallelGateway && next.outgoing().len() < 2 && next.incoming().len() > 1
        };
        let mut seen = HashSet::new();
        if let Some(join) = targets
            .iter()
            .filter(|next| seen.insert(**next))
            .find(is_join)
            .filter(|_| targets.iter().any(|&next| next != first))
        {
            let cause = format!("{gateway} has a branch that leads straight to {join}");
            findings.report(element, &[join.element()], cause, "put a step on it, or remove it");
        }
    } else if targets.iter().all(|&next| next == first)
        && flows.iter().any(|flow| flow.label().is_some() || flow.condition().is_some())
    {
        let cause = format!("every branch of {gateway} leads straight to {first}");
        findings.report(element, &[*first], cause, "put a step on one of them, or delete the gateway");
    }
}
