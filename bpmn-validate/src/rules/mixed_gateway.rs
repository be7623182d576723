//! A gateway that joins and splits at once is easy to misread.

use bpmn_ir::{Element, Gateway};

use super::support::{Findings, Rule, has_twin, near};

pub(super) const RULE: Rule = Rule::warning("mixed-gateway", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(gateway) = element.cast::<Gateway<'_>>() else { return };
    if gateway.incoming().len() > 1 && gateway.outgoing().len() > 1 && !has_twin(element) {
        findings.report(element, &[], format!("{gateway} both joins and splits"), "use one gateway for each");
    }
}
