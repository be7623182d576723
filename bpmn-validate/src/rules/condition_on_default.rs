//! Engines ignore the condition of a default flow, or refuse it.

use bpmn_ir::{Element, SequenceFlow};

use super::support::{Findings, Rule, near};

pub(super) const RULE: Rule = Rule::warning("condition-on-default", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    if element.cast::<SequenceFlow<'_>>().is_some_and(|flow| flow.condition().is_some() && flow.is_default()) {
        let cause = format!("{element} is a default flow, so its condition is ignored");
        findings.report(element, &[], cause, "remove the condition, or let another flow be the default");
    }
}
