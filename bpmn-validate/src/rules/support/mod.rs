//! What rules are made of, and what several of them share.

mod edit;
mod fixes;
mod rule;
mod wiring;

use bpmn_ir::{Element, Event, Kind, Severity};
pub(super) use edit::{Edit, gives_id, labelled, near, scopes, sets};
pub(super) use fixes::{ending, renaming};
pub(super) use rule::{Findings, Rule};
pub(super) use wiring::{Links, Wiring, listers};

pub(super) fn is_true(element: Element<'_>, attribute: &str) -> bool {
    element.flag(attribute) == Some(true)
}

/// Returns whether an element is, or lies in, a process that is marked as executable.
pub(super) fn is_executable(element: Element<'_>) -> bool {
    let mut around = std::iter::once(element).chain(element.ancestors());
    around.any(|outer| outer.kind() == Kind::Process && is_true(outer, "isExecutable"))
}

/// Returns the severity of a fault that viewers tolerate and engines refuse.
pub(super) fn error_if_executable(element: Element<'_>) -> Severity {
    if is_executable(element) { Severity::Error } else { Severity::Warning }
}

/// Returns whether an event has a trigger. A vendor's trigger counts, such as Flowable's `eventType`.
pub(super) fn has_trigger(event: Element<'_>) -> bool {
    event.cast::<Event<'_>>().is_some_and(|event| event.triggers().next().is_some())
        || event.vendor_elements().any(|vendor| vendor.local_name().to_lowercase().contains("event"))
}

/// Returns whether a sibling has the same id, so that flows and shapes cannot be attributed to either.
pub(super) fn has_twin(element: Element<'_>) -> bool {
    element.id_sharers().any(|other| other != element && other.parent() == element.parent())
}

/// Returns whether one id could be a typing mistake for the other.
pub(super) fn is_near(one: &str, other: &str) -> bool {
    let typos = (one.len().min(other.len()) / 4).min(2);
    one.len().abs_diff(other.len()) <= typos
        && strsim::osa_distance(&one.to_lowercase(), &other.to_lowercase()) <= typos
}

/// Names the first three elements, and counts the rest.
pub(super) fn list(elements: &[Element<'_>]) -> String {
    let mut words: Vec<_> = elements.iter().take(3).map(Element::to_string).collect();
    words.extend((elements.len() > 3).then(|| format!("{} more", elements.len() - 3)));
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) }
}
