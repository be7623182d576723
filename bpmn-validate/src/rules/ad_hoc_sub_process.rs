//! The activities of an ad-hoc sub-process run in any order, so it has no start or end events.

use bpmn_ir::{Element, Kind};

use super::support::{Findings, Rule, near};

pub(super) const RULE: Rule = Rule::error("ad-hoc-sub-process", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    if matches!(element.kind(), Kind::StartEvent | Kind::EndEvent)
        && let Some(parent) = element.parent().filter(|parent| parent.kind() == Kind::AdHocSubProcess)
    {
        let cause = format!("{element} is in {parent}, which has no start or end");
        findings.report(element, &[parent], cause, "delete the event, or use a plain sub-process");
    }
}
