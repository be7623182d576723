//! An event sub-process has exactly one start event, and that has a trigger.

use bpmn_ir::{Element, FlowNode, Kind};

use super::support::{Findings, Rule, has_trigger, scopes};

pub(super) const RULE: Rule = Rule::error("event-sub-process", check, scopes);

fn check(element: Element<'_>, findings: &mut Findings) {
    // An event sub-process without contents is a collapsed placeholder.
    if !element.is_event_sub_process() || element.children_as::<FlowNode<'_>>().next().is_none() {
        return;
    }
    let starts: Vec<_> = element.children_of(Kind::StartEvent).collect();
    let (fault, way_out) = match starts[..] {
        [] => ("has no start event".to_owned(), "add one with a trigger, such as a message or an error"),
        [start] if has_trigger(start) => return,
        [start] => (format!("begins with {start}, which has no trigger"), "give it one, such as a message or an error"),
        _ => (format!("has {} start events", starts.len()), "keep one, and give each other its own event sub-process"),
    };
    findings.report(element, &starts, format!("{element} is started by an event, but {fault}"), way_out);
}
