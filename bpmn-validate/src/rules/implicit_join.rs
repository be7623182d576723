//! Several flows into one step run it once for each, but readers expect it to wait for all of them.

use std::collections::HashSet;

use bpmn_ir::{Element, FlowNode, Kind, SequenceFlow};

use super::support::{Findings, Rule, has_twin, near};

pub(super) const RULE: Rule = Rule::warning("implicit-join", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    // Paths that share an end event just end, which misleads nobody.
    let is_step = |node: &FlowNode<'_>| !node.kind().is_gateway() && node.kind() != Kind::EndEvent;
    let Some(node) = element.cast().filter(is_step) else { return };
    let sources = node.incoming().into_iter().filter_map(SequenceFlow::source);
    let sources: HashSet<_> = sources.filter(|last| last.can_be_left() && last.parent() == node.parent()).collect();
    let is_in_race = sources.iter().any(|source| source.kind() == Kind::EventBasedGateway);
    if sources.len() > 1 && node.can_be_entered() && !is_in_race && !has_twin(element) {
        let cause = format!("{} paths meet at {node} without a gateway, so it runs once for each", sources.len());
        findings.report(
            element,
            &[],
            cause,
            "merge them at an exclusive gateway, or at a parallel one to wait for all",
        );
    }
}
