//! BPMN's schema fixes the order of an element's children, and engines that validate a file refuse any other.

use bpmn_ir::{Change, Element, Fix, Kind, Severity};
use serde_json::json;

use super::support::{Edit, Findings, Rule};

pub(super) const RULE: Rule = Rule::error("schema-order", check, suspects).everywhere().with_fixes(fixes);

/// Edits put each element in its place, but a new type may order the old children differently.
fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let retyped = edit.changes.iter().filter(|(_, change)| matches!(change, Change::Retyped(_)));
    retyped.map(|&(element, _)| element).collect()
}

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some((early, late)) = first_inversion(element) else { return };
    // The whole file is validated, whichever of its processes is to run.
    let is_run = element.model().processes().any(|process| process.is_executable());
    let severity = if is_run { Severity::Error } else { Severity::Warning };
    let cause = format!("in {element}, `{}` must come before `{}`", late.local_name(), early.local_name());
    findings.report_as(severity, element, &[], cause, "put the children in the order of BPMN's schema");
}

/// Returns the first two neighbours that the schema wants the other way round.
fn first_inversion(parent: Element<'_>) -> Option<(Element<'_>, Element<'_>)> {
    let mut previous: Option<(usize, Element<'_>)> = None;
    for child in parent.children().filter(|child| child.kind() != Kind::Foreign) {
        // Most children are of the same kind as the one before.
        let known = previous.filter(|(_, before)| before.kind() == child.kind()).map(|(rank, _)| rank);
        let Some(rank) = known.or_else(|| parent.kind().rank_of(child.kind())) else { continue };
        if let Some((_, before)) = previous.replace((rank, child)).filter(|&(earlier, _)| earlier > rank) {
            return Some((before, child));
        }
    }
    None
}

fn fixes(element: Element<'_>) -> Vec<Fix> {
    let owner = std::iter::once(element).chain(element.ancestors()).find(|outer| is_found_by_address(*outer));
    let arguments = owner.and_then(Element::address).map_or_else(|| json!({}), |id| json!({"element_id": id}));
    let place = owner.map_or_else(|| "the file".to_owned(), |owner| owner.to_string());
    vec![Fix::new(format!("put the XML of {place} in the schema's order")).with_operation("sort_children", arguments)]
}

fn is_found_by_address(element: Element<'_>) -> bool {
    !element.kind().is_drawing()
        && element.address().is_some_and(|address| element.model().find(&address).is_ok_and(|found| found == element))
}
