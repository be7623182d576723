//! Each trigger suits only some events, in some places.

use bpmn_ir::{Element, Event, Kind};

use super::support::{Findings, Rule, has_trigger, near};

pub(super) const RULE: Rule = Rule::error("event-trigger", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(event) = element.cast::<Event<'_>>() else { return };
    if element.kind() == Kind::BoundaryEvent && !has_trigger(element) {
        let cause = format!("{event} has no trigger, so it never fires");
        findings.report(element, &[], cause, "give it one, such as a timer, a message or an error");
    }
    for trigger in event.triggers().map(|trigger| trigger.kind()) {
        if let Some((fault, way_out)) = fault(event, trigger) {
            let word = trigger.name().trim_end_matches("EventDefinition");
            findings.report(element, &[], format!("{event} has the trigger `{word}`, {fault}"), way_out);
        }
    }
}

fn fault(event: Event<'_>, trigger: Kind) -> Option<(&'static str, &'static str)> {
    use Kind::*;
    let (kind, parent) = (event.kind(), event.parent()?);
    let is_plain_start = kind == StartEvent && !parent.is_event_sub_process();
    let is_inner = matches!(trigger, ErrorEventDefinition | EscalationEventDefinition | CompensateEventDefinition);
    let cancels = trigger == CancelEventDefinition;
    Some(if !kind.takes_trigger(trigger) {
        ("which this kind of event cannot have", "change the trigger, or the kind of event")
    } else if is_plain_start && parent.kind().is_sub_process() {
        ("but a flow starts its sub-process", "remove the trigger, or make that an event sub-process")
    } else if is_plain_start && is_inner {
        ("which can start only an event sub-process", "move it into one, or change the trigger")
    } else if cancels && kind == EndEvent && !event.ancestors().any(|outer| outer.kind() == Transaction) {
        ("but is in no transaction", "end with an error instead, or put it in a transaction")
    } else if cancels && event.host().is_some_and(|host| host.kind() != Transaction) {
        ("but is not on a transaction", "catch an error instead, or attach it to a transaction")
    } else if (cancels || trigger == ErrorEventDefinition) && !event.is_interrupting() {
        ("which always interrupts, but is marked as not interrupting", "let it interrupt, or use an escalation")
    } else {
        return None;
    })
}
