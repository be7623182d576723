//! How the drawing of matched elements differs.

use std::collections::BTreeSet;

use bpmn_ir::{Bounds, Edge, Element, Point, Shape};

use super::{Difference, DifferenceKind};
use crate::{Field, FieldChange, FieldValue};

/// The old and the new state of something.
type Both<T> = (T, T);

pub(super) fn redrawn(pairs: &[Both<Element<'_>>]) -> Vec<Difference> {
    let mut differences = Vec::new();
    let shift = common_shift(pairs);
    if let Some(shift) = shift {
        let change = FieldChange::new(Field::DrawingOffset, [], [point(shift)]);
        differences.push(Difference::new(DifferenceKind::Drawing, None, [None; 2], vec![change]));
    }
    let shift = shift.unwrap_or_default();
    for &(old, new) in pairs {
        let mut report = |fields: Vec<FieldChange>| {
            if !fields.is_empty() {
                let ids = [old.id(), new.id()];
                differences.push(Difference::new(DifferenceKind::Drawing, Some(new.to_string()), ids, fields));
            }
        };
        for (was, now) in old.shapes().zip(new.shapes()) {
            for change in compare_shapes((was, now), new.kind().is_sub_process(), shift) {
                report(vec![change]);
            }
            report(compare_colours((*was, *now)));
        }
        for (was, now) in old.edges().zip(new.edges()) {
            report(Vec::from_iter(compare_edges((was, now), shift)));
            report(compare_colours((*was, *now)));
        }
        let [was, now] = [old, new].map(|element| element.shapes().count() + element.edges().count());
        if was != now {
            report(vec![change(Field::Copies, (was, now), FieldValue::Count)]);
        }
    }
    differences
}

/// The distance by which every shape has moved, if there are several and they agree.
fn common_shift(pairs: &[Both<Element<'_>>]) -> Option<Point> {
    let shapes = pairs.iter().flat_map(|(old, new)| old.shapes().zip(new.shapes()));
    let shifts: Vec<_> =
        shapes.filter_map(|(old, new)| Some(minus(corner(new.bounds()?), corner(old.bounds()?)))).collect();
    let &[first, _, ..] = &shifts[..] else { return None };
    (!is_slight(first) && shifts.iter().all(|&shift| is_slight(minus(shift, first)))).then_some(first)
}

fn compare_shapes((old, new): Both<Shape<'_>>, is_sub_process: bool, shift: Point) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    if let Some((was, now)) = old.bounds().zip(new.bounds()) {
        // A shape that grew about its middle has not moved.
        if has_moved((corner(was), corner(now)), shift) && has_moved((was.center(), now.center()), shift) {
            changes.push(change(Field::Position, (corner(was), corner(now)), point));
        } else {
            changes.extend(compare_labels((old.label_bounds(), new.label_bounds()), shift));
        }
        if !is_slight(Point::new(now.width - was.width, now.height - was.height)) {
            changes.push(change(Field::Size, (was, now), |b| FieldValue::Size { width: b.width, height: b.height }));
        }
    }
    if is_sub_process && old.is_expanded() != new.is_expanded() {
        changes.push(change(Field::Expanded, (old.is_expanded(), new.is_expanded()), FieldValue::Flag));
    }
    changes
}

fn compare_edges((old, new): Both<Edge<'_>>, shift: Point) -> Option<FieldChange> {
    let (was, now) = (old.waypoints(), new.waypoints());
    if was.len() != now.len() || was.iter().zip(&now).any(|(&was, &now)| has_moved((was, now), shift)) {
        return Some(FieldChange::new(Field::Waypoints, was.into_iter().map(point), now.into_iter().map(point)));
    }
    compare_labels((old.label_bounds(), new.label_bounds()), shift)
}

fn compare_labels((old, new): Both<Option<Bounds>>, shift: Point) -> Option<FieldChange> {
    let centres = (old?.center(), new?.center());
    has_moved(centres, shift).then(|| change(Field::LabelPosition, centres, point))
}

/// Compares the colours of a shape or edge and its label, in the standard's attributes or those of bpmn.io.
fn compare_colours((old, new): Both<Element<'_>>) -> Vec<FieldChange> {
    let role = |name| match name {
        "fill" | "background-color" => Some("fill"),
        "stroke" | "border-color" => Some("stroke"),
        "color" => Some("text"),
        _ => None,
    };
    let [was, now] = [old, new].map(|drawn| -> BTreeSet<_> {
        let attributes = drawn.descendants().flat_map(Element::attributes).filter(|a| a.namespace().is_some());
        attributes.filter_map(|a| Some((role(a.name())?, a.value().to_lowercase()))).collect()
    });
    let roles: BTreeSet<_> = was.symmetric_difference(&now).map(|(role, _)| *role).collect();
    let changes = roles.into_iter().map(|role| {
        let [was, now] = [&was, &now]
            .map(|all| all.iter().filter(|c| c.0 == role).map(|(_, colour)| FieldValue::Text(colour.clone())));
        FieldChange::new(Field::Colour, was, now).at(role)
    });
    changes.collect()
}

fn change<T>(field: Field, (old, new): Both<T>, value: fn(T) -> FieldValue) -> FieldChange {
    FieldChange::new(field, [value(old)], [value(new)])
}

fn point(Point { x, y }: Point) -> FieldValue {
    FieldValue::Point { x, y }
}

fn corner(bounds: Bounds) -> Point {
    Point::new(bounds.x, bounds.y)
}

fn minus(a: Point, b: Point) -> Point {
    Point::new(a.x - b.x, a.y - b.y)
}

/// Whether a point has moved by more than the `shift` of the whole drawing.
fn has_moved((old, new): Both<Point>, shift: Point) -> bool {
    !is_slight(minus(minus(new, old), shift))
}

/// Whether a distance is no more than a tool's rounding.
fn is_slight(distance: Point) -> bool {
    distance.x.abs() <= 1.0 && distance.y.abs() <= 1.0
}
