//! The differences that one edit made. Elements keep their handles, so nothing needs to be matched.

use std::collections::{BTreeSet, HashSet};

use bpmn_ir::{Change, Changes, Element, Handle, Kind, Model, Transaction};

use super::compare::compare_all;
use super::geometry::drawn;
use super::style::{Style, restyled, vendor_style};
use super::{Difference, DifferenceKind, conditions, widened};
use crate::facts::{Facts, Field, FieldChange, FieldValue, Pair, owner};

/// What an edit changed, and notes on the meanings that it widened. There are no differences only if `changes` is empty.
///
/// This compares the states before and after, so nothing depends on an operation saying what it dropped.
pub(crate) fn describe(tx: &mut Transaction<'_>, changes: &Changes) -> (Vec<Difference>, Vec<String>) {
    let mut subjects = subjects(tx.model(), changes);
    let (scopes, painted) = (reordered_scopes(tx.model(), changes), painted(tx.model(), changes));
    let snapshot = |model: &Model, subjects: &BTreeSet<Handle>| {
        let facts: Vec<_> = subjects.iter().map(|&handle| present(model, handle).map(Facts::of)).collect();
        let tests = conditions::tests(scopes.iter().filter_map(|&it| present(model, it)).flat_map(Element::children));
        let style = |&handle: &Handle| vendor_style(present(model, handle).into_iter().flat_map(drawn));
        (facts, tests, painted.iter().map(style).collect::<Vec<_>>())
    };
    let ((old_facts, old_tests, old_styles), limits) = tx.before(|model| {
        // A part that was moved before it was removed went from its first owner.
        subjects.extend(self::subjects(model, changes));
        (snapshot(model, &subjects), widened::limits_before(model, &subjects))
    });
    let model = tx.model();
    let (new_facts, new_tests, new_styles) = snapshot(model, &subjects);

    let mut pairs: Vec<Pair> = old_facts.into_iter().zip(new_facts).collect();
    for pair in &mut pairs {
        if let (Some(old), Some(new)) = pair
            && old.id != new.id
        {
            old.add_id_field(Field::Id);
            new.add_id_field(Field::Id);
        }
    }
    let forward = |handle| present(model, handle).map(Element::handle);
    let mut differences = compare_all(&pairs, model, &forward);
    differences.extend(conditions::reordered(&old_tests, &new_tests, model, &forward));
    differences.sort_by_key(Difference::kind);
    for (&handle, (old, new)) in painted.iter().zip(old_styles.iter().zip(&new_styles)) {
        differences.extend(present(model, handle).into_iter().flat_map(|element| repainted(element, old, new)));
    }
    differences.extend(count_shapes(model, changes));
    if differences.is_empty() {
        differences.extend(changes.iter().find_map(|change| model.get(change.handle())).map(respelled));
    }
    (differences, widened::notes(&limits, model))
}

/// The subjects that the changed elements belong to in this state of the model.
fn subjects(model: &Model, changes: &Changes) -> BTreeSet<Handle> {
    let elements = changes.iter().filter_map(|change| model.get(change.handle()));
    elements.filter(|element| !element.kind().is_drawing()).filter_map(subject_of).map(Element::handle).collect()
}

/// The processes and sub-processes in which a sequence flow has another place in the file.
fn reordered_scopes(model: &Model, changes: &Changes) -> BTreeSet<Handle> {
    let moved = changes.iter().filter(|change| matches!(change, Change::Moved(_)));
    let flows = moved.filter_map(|change| model.get(change.handle())).filter(|it| it.kind() == Kind::SequenceFlow);
    flows.filter_map(Element::parent).map(Element::handle).collect()
}

/// The elements whose colours or vendors' attributes in the drawing may have changed.
fn painted(model: &Model, changes: &Changes) -> BTreeSet<Handle> {
    let may_paint = |change: &&Change| {
        matches!(change, Change::Added(_) | Change::Removed(_) | Change::Attribute { namespace: Some(_), .. })
    };
    let drawn = changes.iter().filter(may_paint).filter_map(|change| shape_or_edge(model.get(change.handle())?));
    drawn.filter_map(|drawn| drawn.target_of("bpmnElement")).map(Element::handle).collect()
}

fn repainted(element: Element<'_>, old: &Style, new: &Style) -> Vec<Difference> {
    let groups = restyled(old, new).into_iter().filter(|fields| !fields.is_empty());
    let ids = [element.id(); 2];
    groups.map(|fields| Difference::new(DifferenceKind::Drawing, Some(element.to_string()), ids, fields)).collect()
}

/// The shape or edge that a part of the drawing is, or is in.
fn shape_or_edge(element: Element<'_>) -> Option<Element<'_>> {
    let mut holders = std::iter::once(element).chain(element.ancestors()).take_while(|it| it.kind().is_drawing());
    holders.find(|holder| matches!(holder.kind(), Kind::Shape | Kind::Edge))
}

pub(super) fn present(model: &Model, handle: Handle) -> Option<Element<'_>> {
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
fn count_shapes(model: &Model, changes: &Changes) -> Option<Difference> {
    let touched = changes.iter().filter_map(|change| shape_or_edge(model.get(change.handle())?));
    let mut touched: HashSet<_> = touched.map(Element::handle).collect();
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
