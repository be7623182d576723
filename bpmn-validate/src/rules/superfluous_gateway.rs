//! A gateway with one incoming and one outgoing flow does nothing.

use bpmn_ir::{Element, Gateway, Kind};

use super::support::{Findings, Rule, near};

pub(super) const RULE: Rule = Rule::warning("superfluous-gateway", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(gateway) = element.cast::<Gateway<'_>>() else { return };
    // A longer `incoming` or `outgoing` list points to a broken flow, which is another rule's finding.
    let lists_more =
        [Kind::Incoming, Kind::Outgoing].into_iter().any(|kind| element.children_of(kind).nth(1).is_some());
    if gateway.incoming().len() == 1 && gateway.outgoing().len() == 1 && !lists_more {
        findings.report(
            element,
            &[],
            format!("{gateway} neither splits nor joins"),
            "add the missing branch, or delete it",
        );
    }
}
