//! The differences that one edit made. Elements keep their handles, so nothing needs to be matched.

use std::collections::{BTreeSet, HashSet};

use bpmn_ir::{Change, Changes, Element, Handle, Kind, Model, Transaction};

use super::compare::compare_all;
use super::{Difference, DifferenceKind};
use crate::facts::{Facts, Field, FieldChange, FieldValue, Pair, owner};

/// What an edit changed. The result is empty only if `changes` is.
pub(crate) fn describe(tx: &mut Transaction<'_>, changes: &Changes) -> Vec<Difference> {
    let (mut subjects, mut drawn) = (BTreeSet::new(), HashSet::new());
    for element in changes.iter().filter_map(|change| tx.model().get(change.handle())) {
        if element.kind().is_drawing() {
            let mut holders = std::iter::once(element).chain(element.ancestors());
            drawn.extend(holders.find(|e| matches!(e.kind(), Kind::Shape | Kind::Edge)).map(Element::handle));
        } else {
            subjects.extend(subject_of(element).map(Element::handle));
        }
    }
    let facts =
        |model: &Model| -> Vec<_> { subjects.iter().map(|&handle| present(model, handle).map(Facts::of)).collect() };
    let mut pairs: Vec<Pair> = tx.before(facts).into_iter().zip(facts(tx.model())).collect();
    for pair in &mut pairs {
        if let (Some(old), Some(new)) = pair
            && old.id != new.id
        {
            old.add_id_field();
            new.add_id_field();
        }
    }
    let model = tx.model();
    let mut differences = compare_all(&pairs, model, &|handle| present(model, handle).map(Element::handle));
    differences.extend(count_shapes(changes, drawn));
    if differences.is_empty() {
        differences.extend(changes.iter().find_map(|change| model.get(change.handle())).map(respelled));
    }
    differences
}

fn present(model: &Model, handle: Handle) -> Option<Element<'_>> {
    model.get(handle).filter(|element| !element.is_removed())
}

/// The element that a person would say has changed.
fn subject_of(element: Element<'_>) -> Option<Element<'_>> {
    match element.kind() {
        Kind::FlowNodeRef => element.references().next()?.target(),
        Kind::Incoming | Kind::Outgoing => None,
        _ => owner(element),
    }
}

/// The difference for an edit that changed no field, such as one that wrote out a default or reordered the file.
fn respelled(element: Element<'_>) -> Difference {
    let fields = vec![FieldChange::new(Field::Spelling, [], [])];
    if element.kind().is_drawing() {
        return Difference::new(DifferenceKind::Drawing, Some(element.kind().to_string()), [None; 2], fields);
    }
    let subject = owner(element).unwrap_or(element);
    Difference::new(DifferenceKind::Changed, Some(subject.to_string()), [subject.id(); 2], fields)
}

/// One difference that counts the shapes and edges that an edit touched, if there are any.
fn count_shapes(changes: &Changes, mut touched: HashSet<Handle>) -> Option<Difference> {
    let (mut added, mut removed) = (0, 0);
    for change in changes {
        match change {
            Change::Added(handle) if touched.remove(handle) => added += 1,
            Change::Removed(handle) if touched.remove(handle) => removed += 1,
            _ => {}
        }
    }
    let counts = [(Field::AddedShapes, added), (Field::RemovedShapes, removed), (Field::AdjustedShapes, touched.len())];
    let counts = counts.into_iter().filter(|&(_, count)| count > 0);
    let fields: Vec<_> = counts.map(|(field, count)| FieldChange::new(field, [], [FieldValue::Count(count)])).collect();
    (!fields.is_empty()).then(|| Difference::new(DifferenceKind::Drawing, None, [None; 2], fields))
}
