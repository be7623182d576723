//! Turns the old and new states of elements into differences.

use bpmn_ir::{Kind, Model};

use super::sentence::{MOST_VENDOR_CHANGES, show};
use super::{Difference, DifferenceKind, order, places};
use crate::facts::{Facts, Field, FieldChange, Forward, Pair, key};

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

/// The difference for an added or removed element, with the fields that say what and where it is.
fn one_sided(kind: DifferenceKind, facts: &Facts) -> Difference {
    let is_added = kind == DifferenceKind::Added;
    let mut fields = Vec::new();
    for field in [Field::Label, Field::Type, Field::Source, Field::Target, Field::Host, Field::Lane] {
        let values = facts.field_values(&key(field));
        if values.is_empty() || field == Field::Lane && facts.inherits_lane {
            continue;
        }
        fields.push(if is_added { FieldChange::new(field, [], values) } else { FieldChange::new(field, values, []) });
    }
    let ids = if is_added { [None, facts.id.as_deref()] } else { [facts.id.as_deref(), None] };
    Difference::new(kind, Some(name(facts)), ids, fields)
}

/// The differences between two states of one element.
fn compare(old: &Facts, new: &Facts, forward: Forward<'_>) -> Vec<Difference> {
    let difference = |mut fields: Vec<FieldChange>| {
        let field = fields[0].field();
        let kind = match field {
            Field::Label if old.wording() == new.wording() => DifferenceKind::Drawing,
            Field::Id | Field::Label => DifferenceKind::Renamed,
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
        Difference::new(kind, Some(name(named)), [old.id.as_deref(), new.id.as_deref()], fields)
    };
    let mut changes = old.changes(new, forward);
    // Vendor data sorts last.
    let first_vendor = changes.partition_point(|change| change.field() < Field::Vendor);
    let grouped = (changes.len() - first_vendor > MOST_VENDOR_CHANGES).then(|| changes.split_off(first_vendor));
    let groups = changes.into_iter().map(|change| vec![change]).chain(grouped);
    groups.map(difference).chain(order::reordered(old, new, forward)).collect()
}

/// The name of an element in a difference. An annotation has no label, so its text is added.
fn name(facts: &Facts) -> String {
    match facts.kind {
        Kind::TextAnnotation => format!("{} {}", facts.name, show(&facts.field_values(&facts.wording_key()))),
        _ => facts.name.clone(),
    }
}
