//! How the drawing of matched elements differs.

use bpmn_ir::{Bounds, Edge, Element, Point, Shape};

use super::style::{restyled, style};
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
        }
        for (was, now) in old.edges().zip(new.edges()) {
            report(Vec::from_iter(compare_edges((was, now), shift)));
        }
        for (was, now) in drawn(old).zip(drawn(new)) {
            for fields in restyled(&style(was, new.kind()), &style(now, new.kind())) {
                report(fields);
            }
        }
        let [was, now] = [old, new].map(|element| drawn(element).count());
        if was != now {
            report(vec![change(Field::Copies, (was, now), FieldValue::Count)]);
        }
    }
    differences
}

/// The shapes and edges that show an element.
pub(super) fn drawn(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    element.shapes().map(|shape| *shape).chain(element.edges().map(|edge| *edge))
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
    } else if old.bounds().is_some() != new.bounds().is_some() {
        let [was, now] = [old, new].map(|shape| shape.bounds().map(|bounds| point(corner(bounds))));
        changes.push(FieldChange::new(Field::Position, was, now));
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
    let stays_unplaced = old == new && !old?.places_label();
    (!stays_unplaced && has_moved(centres, shift)).then(|| change(Field::LabelPosition, centres, point))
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
