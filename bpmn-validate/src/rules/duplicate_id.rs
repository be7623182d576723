//! An id must belong to one element, or no reference to it has a sure meaning.

use bpmn_ir::Element;

use super::support::{Edit, Findings, Rule, gives_id, renaming};

pub(super) const RULE: Rule = Rule::error("duplicate-id", check, suspects).everywhere().with_fixes_for_each(renaming);

fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let named = edit.changes.iter().filter(|(_, change)| gives_id(change));
    named.flat_map(|(element, _)| element.id().into_iter().flat_map(|id| element.model().with_id(id))).collect()
}

fn check(element: Element<'_>, findings: &mut Findings) {
    if let Some(first) = element.id_sharers().next()
        && first != element
    {
        let cause = format!("{} has the same id as {}", element.located(), first.located());
        findings.report(element, &[], cause, "give one of them another id");
    }
}
