//! An event that waits should say for what.

use bpmn_ir::{Element, Event, Kind, Trigger};

use super::support::{Findings, Rule, has_trigger, near};

pub(super) const RULE: Rule = Rule::warning("incomplete-event", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(event) = element.cast::<Event<'_>>() else { return };
    let is_blank = |timer: Trigger<'_>| timer.timer().is_none() && timer.vendor_elements().next().is_none();
    if element.kind() == Kind::IntermediateCatchEvent && !has_trigger(element) {
        findings.report(
            element,
            &[],
            format!("{event} has no trigger to wait for"),
            "give it one, such as a message or a timer",
        );
    } else if event.trigger(Kind::TimerEventDefinition).is_some_and(is_blank)
        && event.process().is_some_and(|process| process.is_executable())
    {
        let cause = format!("{event} has a timer with no time, in a process that is marked as executable");
        findings.report(element, &[], cause, "give it a date, a duration or a cycle");
    }
}
