//! An event with several triggers is drawn with a symbol that hides them, and few engines run it.

use bpmn_ir::{Element, Event};

use super::support::{Findings, Rule, near};

pub(super) const RULE: Rule = Rule::warning("single-trigger", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let count = element.cast::<Event<'_>>().map_or(0, |event| event.triggers().count());
    if count > 1 {
        findings.report(element, &[], format!("{element} has {count} triggers"), "use one event for each");
    }
}
