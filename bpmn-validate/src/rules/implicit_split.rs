//! Several plain flows out of one step all run at once, but readers expect a choice.

use std::collections::HashSet;

use bpmn_ir::{Element, FlowNode, SequenceFlow};

use super::support::{Findings, Rule, has_twin, near};

pub(super) const RULE: Rule = Rule::warning("implicit-split", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(node) = element.cast::<FlowNode<'_>>().filter(|node| !node.kind().is_gateway()) else { return };
    let is_plain = |flow: &SequenceFlow<'_>| flow.condition().is_none() && !flow.is_default();
    let flows = node.outgoing().into_iter().filter(is_plain);
    let targets: HashSet<_> = flows
        .filter_map(SequenceFlow::target)
        .filter(|next| next.can_be_entered() && next.parent() == node.parent())
        .collect();
    if targets.len() > 1 && node.can_be_left() && !has_twin(element) {
        let cause = format!("{node} starts {} paths at once without a gateway", targets.len());
        findings.report(element, &[], cause, "split at a parallel gateway, or at an exclusive one if it is a choice");
    }
}
