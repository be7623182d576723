//! Turns the old and new states of elements into differences.

use bpmn_ir::{Kind, Model};

use super::sentence::show;
use super::{Difference, DifferenceKind, order, places};
use crate::facts::{Facts, Field, FieldChange, Forward, Pair, key};

/// How many changes to one element's vendor data get a difference each. More are listed in one.
const MOST_VENDOR_CHANGES: usize = 3;

/// The differences of all pairs, ordered by kind. `model` is the new one.
pub(super) fn compare_all(pairs: &[Pair], model: &Model, forward: Forward<'_>) -> Vec<Difference> {
    let mut differences = Vec::new();
    for pair in pairs {
        match pair {
            (Some(old), Some(new)) => differences.extend(compare(old, new, forward)),
            (None, Some(new)) => differences.push(one_sided(DifferenceKind::Added, new)),
            (Some(old), None) => differences.push(one_sided(DifferenceKind::Removed, old)),
            (None, None) => {}
        }
    }
    differences.extend(places::moved(pairs, model, forward));
    differences.sort_by_key(Difference::kind);
    differences
}

/// The difference for an added or removed element, with all its fields.
fn one_sided(kind: DifferenceKind, facts: &Facts) -> Difference {
    let is_added = kind == DifferenceKind::Added;
    let fields = facts.one_sided(is_added);
    let ids = if is_added { [None, facts.id.as_deref()] } else { [facts.id.as_deref(), None] };
    Difference::new(kind, Some(name(facts)), ids, fields)
}

/// The differences between two states of one element.
fn compare(old: &Facts, new: &Facts, forward: Forward<'_>) -> Vec<Difference> {
    let difference = |mut fields: Vec<FieldChange>| {
        let field = fields[0].field();
        let kind = match field {
            // Engines match a message or signal by its exact name.
            Field::Label if matches!(new.kind, Kind::Message | Kind::Signal) => DifferenceKind::Renamed,
            Field::Label if old.wording() == new.wording() => DifferenceKind::Drawing,
            Field::Id | Field::ProcessId | Field::Label => DifferenceKind::Renamed,
            Field::Type => DifferenceKind::Retyped,
            Field::Scope | Field::Host | Field::Lane => DifferenceKind::Moved,
            Field::Source | Field::Target => DifferenceKind::Rewired,
            _ => DifferenceKind::Changed,
        };
        // An annotation shows its text and not its `name`, so the text says whether it was named or cleared.
        if (field, kind, new.kind) == (Field::Label, DifferenceKind::Renamed, Kind::TextAnnotation) {
            fields.push(old.change(new, &new.wording_key()));
        }
        let named = if matches!(kind, DifferenceKind::Renamed | DifferenceKind::Retyped) { old } else { new };
        let name = if kind == DifferenceKind::Changed { name(named) + &whereabouts(named) } else { name(named) };
        Difference::new(kind, Some(name), [old.id.as_deref(), new.id.as_deref()], fields)
    };
    let groups = grouped(old.changes(new, forward));
    groups.into_iter().map(difference).chain(order::reordered(old, new, forward)).collect()
}

/// Divides the changes to one element into differences. Changes to lists are read together, as are many to vendor data.
fn grouped(changes: Vec<FieldChange>) -> Vec<Vec<FieldChange>> {
    let (vendor, standard): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| matches!(change.field(), Field::Vendor | Field::ListOrder));
    let (entries, single): (Vec<_>, Vec<_>) = standard.into_iter().partition(FieldChange::is_in_entry);
    let mut groups: Vec<_> = single.into_iter().map(|change| vec![change]).chain([entries]).collect();
    if vendor.len() > MOST_VENDOR_CHANGES || vendor.iter().any(FieldChange::is_in_entry) {
        groups.push(vendor);
    } else {
        groups.extend(vendor.into_iter().map(|change| vec![change]));
    }
    groups.retain(|group| !group.is_empty());
    groups
}

/// The ends of a sequence flow without a label, since its id alone does not help a reader to find it.
fn whereabouts(facts: &Facts) -> String {
    if facts.kind != Kind::SequenceFlow || !facts.wording().is_empty() {
        return String::new();
    }
    let [source, target] = [Field::Source, Field::Target].map(|field| show(&facts.field_values(&key(field))));
    format!(" between {source} and {target}")
}

/// The name of an element in a difference. An annotation has no label, so its text is added.
fn name(facts: &Facts) -> String {
    match facts.kind {
        Kind::TextAnnotation => format!("{} {}", facts.name, show(&facts.field_values(&facts.wording_key()))),
        _ => facts.name.clone(),
    }
}
