//! A node is in a lane of its own process, and in only one of several sibling lanes.

use std::collections::HashMap;

use bpmn_ir::{Element, FlowNode, Kind};

use super::support::{Findings, Rule, has_twin, near};

pub(super) const RULE: Rule = Rule::forbidden("lane-member", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(node) = element.cast::<FlowNode<'_>>().filter(|_| !has_twin(element)) else { return };
    let mut firsts = HashMap::new();
    for lane in node.entries(Kind::FlowNodeRef).filter_map(Element::parent) {
        let first = *firsts.entry(lane.parent()).or_insert(lane);
        if !lane.ancestors().any(|outer| Some(outer) == node.process().map(Element::from)) {
            let cause = format!("{node} is listed by {lane}, which belongs to another process");
            findings.report(element, &[lane], cause, "move it to a lane of its own pool");
        } else if first != lane {
            let cause = format!("{node} is listed by both {first} and {lane}");
            findings.report(element, &[first, lane], cause, "move it to one of them");
        }
    }
}
