//! A default flow is one of the outgoing flows of a node that chooses among them.

use bpmn_ir::{Element, FlowNode};

use super::support::{Findings, Rule, has_twin, near};

pub(super) const RULE: Rule = Rule::error("default-flow", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(node) = element.cast::<FlowNode<'_>>().filter(|_| element.attribute("default").is_some()) else { return };
    let Some(flow) = node.default_flow().filter(|_| !has_twin(element)) else { return };
    if !node.kind().holds_default() {
        let cause = format!("{node} has {flow} as its default, but does not choose by conditions");
        findings.report(element, &[*flow], cause, "remove the default, or use an exclusive or inclusive gateway");
    } else if let Some(source) = flow.source().filter(|&source| source != node && !has_twin(*flow)) {
        let cause = format!("{node} has {flow} as its default, but that leaves {source}");
        findings.report(element, &[*flow], cause, "make one of its own outgoing flows the default");
    }
}
