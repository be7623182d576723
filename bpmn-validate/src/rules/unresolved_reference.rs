//! A reference must name an element of a fitting kind, and a flow must have both its ends.

use bpmn_ir::{Change, Element, Kind, Severity};

use super::{Findings, Rule, sets};

pub(super) const RULE: Rule = Rule { name: "unresolved-reference", severity: Severity::Error, check, suspects };

fn suspects<'m>(element: Element<'m>, change: &Change) -> Vec<Element<'m>> {
    match change {
        // Removing an element takes the references to it along, but setting its id by hand does not.
        _ if sets(change, &["id"]) => element.model().root().descendants().collect(),
        _ if sets(change, &["name"]) => Vec::new(),
        _ => vec![element],
    }
}

fn check(element: Element<'_>, findings: &mut Findings) {
    let required: &[&str] = match element.kind() {
        Kind::SequenceFlow | Kind::MessageFlow | Kind::Association => &["sourceRef", "targetRef"],
        Kind::BoundaryEvent => &["attachedToRef"],
        _ => &[],
    };
    let is_blank = |name: &&&str| element.attribute(name).is_none_or(|value| value.trim().is_empty());
    let mut faults: Vec<_> = required.iter().filter(is_blank).map(|name| format!("has no `{name}`")).collect();
    for reference in
        element.references().filter(|reference| reference.target().is_none() && !reference.may_be_external())
    {
        let (id, place) = (reference.text(), reference.attribute().unwrap_or(element.local_name()));
        faults.push(match element.model().with_id(id).next() {
            Some(other) => format!("names {other} in `{place}`, where that kind of element does not fit"),
            None => format!("names `{id}` in `{place}`, and no element has that id"),
        });
    }
    if !faults.is_empty() {
        let owner =
            std::iter::once(element).chain(element.ancestors()).find(|e| e.id().is_some() || e.kind().is_drawing());
        let cause = format!("{} {}", owner.unwrap_or(element), faults.join(", and "));
        findings.report(element, &[], cause, "name an element that exists, or remove the reference");
    }
}
