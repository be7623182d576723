//! A boundary event is attached to an activity in the same process or sub-process.

use bpmn_ir::{Element, Event, Kind};

use super::support::{Findings, Rule, near};

pub(super) const RULE: Rule = Rule::error("boundary-event", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(host) = element.cast().filter(|_| element.kind() == Kind::BoundaryEvent).and_then(Event::host) else {
        return;
    };
    let (fault, way_out) = if !host.kind().is_activity() {
        ("is not an activity", "attach it to a task or a sub-process")
    } else if host.parent() != element.parent() {
        ("is in another process or sub-process", "move the event beside its host")
    } else if host.is_event_sub_process() {
        ("is an event sub-process", "attach it to an activity inside, or to the sub-process around")
    } else {
        return;
    };
    findings.report(element, &[*host], format!("{element} is attached to {host}, which {fault}"), way_out);
}
