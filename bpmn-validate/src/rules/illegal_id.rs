//! An id must be an XML name without a colon, or tools that check the schema refuse the file.

use bpmn_ir::{Element, Severity, is_legal_id};

use super::{Findings, Rule, gives_id};

pub(super) const RULE: Rule = Rule {
    name: "illegal-id",
    severity: Severity::Error,
    check,
    suspects: |element, change| gives_id(change).then_some(element).into_iter().collect(),
};

fn check(element: Element<'_>, findings: &mut Findings) {
    if element.id().is_some_and(|id| !is_legal_id(id)) {
        let way_out = "start it with a letter or `_`, and go on with letters, digits, `_`, `-` or `.`";
        findings.report(element, &[], format!("the id of {element} is not a legal XML name"), way_out);
    }
}
