//! An id must be an XML name without a colon, or tools that check the schema refuse the file.

use bpmn_ir::{Element, is_legal_id};

use super::support::{Edit, Findings, Rule, gives_id, renaming};

pub(super) const RULE: Rule = Rule::error("illegal-id", check, suspects).everywhere().with_fixes_for_each(renaming);

fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    edit.changes.iter().filter(|(_, change)| gives_id(change)).map(|&(element, _)| element).collect()
}

fn check(element: Element<'_>, findings: &mut Findings) {
    if element.id().is_some_and(|id| !is_legal_id(id)) {
        let way_out = "start it with a letter or `_`, and go on with letters, digits, `_`, `-` or `.`";
        findings.report(element, &[], format!("the id of {element} is not a legal XML name"), way_out);
    }
}
