//! An id must belong to one element, or no reference to it has a sure meaning.

use bpmn_ir::{Element, Severity};

use super::{Findings, Rule, gives_id};

pub(super) const RULE: Rule = Rule {
    name: "duplicate-id",
    severity: Severity::Error,
    check,
    suspects: |element, change| {
        element.id().filter(|_| gives_id(change)).into_iter().flat_map(|id| element.model().with_id(id)).collect()
    },
};

fn check(element: Element<'_>, findings: &mut Findings) {
    if let Some(first) =
        element.id().and_then(|id| element.model().with_id(id).next()).filter(|first| *first != element)
    {
        let cause = format!("{} has the same id as {}", element.located(), first.located());
        findings.report(element, &[], cause, "give one of them another id");
    }
}
