//! Two flows with the same ends, name and condition are usually one that was drawn twice.

use std::collections::HashMap;

use bpmn_ir::{Element, FlowNode};

use super::support::{Findings, Rule, has_twin, labelled};

pub(super) const RULE: Rule = Rule::warning("duplicate-flow", check, labelled);

fn check(element: Element<'_>, findings: &mut Findings) {
    let flows = element.cast().map(FlowNode::outgoing).unwrap_or_default();
    let mut firsts = HashMap::new();
    for &flow in flows.iter().filter(|flow| flows.len() > 1 && !has_twin(flow.element())) {
        let Some(target) = flow.target() else { continue };
        let first = *firsts.entry((target, flow.label(), flow.condition(), flow.is_default())).or_insert(flow);
        if first != flow {
            let cause = format!("{flow} leads from {element} to {target}, just as {first} does");
            findings.report(*flow, &[*first], cause, "delete one of them");
        }
    }
}
