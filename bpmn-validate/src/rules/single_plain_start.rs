//! With two start events that have no trigger, nothing says which of them starts the process.

use bpmn_ir::{Element, Kind};

use super::support::{Findings, Rule, Wiring, has_trigger, list, scopes};

pub(super) const RULE: Rule = Rule::warning("single-plain-start", check, scopes);

fn check(element: Element<'_>, findings: &mut Findings) {
    if Wiring::of(element).is_none() || element.is_event_sub_process() {
        return;
    }
    let is_plain = |start: &Element<'_>| !has_trigger(*start);
    let starts: Vec<_> = element.children_of(Kind::StartEvent).filter(is_plain).collect();
    if starts.len() > 1 {
        let cause = format!("{element} has several start events without a trigger: {}", list(&starts));
        findings.report(element, &starts, cause, "keep one, or give the others a trigger");
    }
}
