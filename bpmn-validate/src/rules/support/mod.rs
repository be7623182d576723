//! What rules are made of, and what several of them share.

mod edit;
mod fixes;
mod rule;
mod wiring;

use bpmn_ir::{Element, Event, Reference};
pub(super) use edit::{Edit, gives_id, labelled, near, scopes, sets};
pub(super) use fixes::{ending, renaming};
pub(super) use rule::{Findings, Rule};
pub(super) use wiring::{Links, Wiring, listers};

pub(super) use crate::elements::is_event_sub_process;

pub(super) fn is_true(element: Element<'_>, attribute: &str) -> bool {
    element.flag(attribute) == Some(true)
}

/// Whether an event has a trigger, be it a vendor's such as Flowable's `eventType`.
pub(super) fn has_trigger(event: Element<'_>) -> bool {
    event.cast::<Event<'_>>().is_some_and(|event| event.triggers().next().is_some())
        || event.vendor_elements().any(|vendor| vendor.local_name().to_lowercase().contains("event"))
}

/// Whether a sibling has the same id, so that there is no telling whose flows and shapes are whose.
pub(super) fn has_twin(element: Element<'_>) -> bool {
    let is_twin = |other: Element<'_>| other != element && other.parent() == element.parent();
    element.id().is_some_and(|id| element.model().with_id(id).any(is_twin))
}

pub(super) fn is_stale(reference: &Reference<'_>) -> bool {
    reference.target().is_none() && !reference.may_be_external()
}

/// Whether one id may be the other, mistyped.
pub(super) fn is_near(one: &str, other: &str) -> bool {
    let slips = (one.len().min(other.len()) / 4).min(2);
    one.len().abs_diff(other.len()) <= slips
        && strsim::osa_distance(&one.to_lowercase(), &other.to_lowercase()) <= slips
}

/// The first few elements in words, and a count of the rest.
pub(super) fn list(elements: &[Element<'_>]) -> String {
    let mut words: Vec<_> = elements.iter().take(3).map(Element::to_string).collect();
    words.extend((elements.len() > 3).then(|| format!("{} more", elements.len() - 3)));
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) }
}
