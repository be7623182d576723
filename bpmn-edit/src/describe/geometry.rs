//! How the drawing of matched elements differs.

use std::collections::BTreeSet;

use bpmn_ir::{Bounds, Edge, Element, Point, Shape};

use super::{Difference, DifferenceKind};

type Both<T> = (T, T);

pub(super) fn redrawn(pairs: &[Both<Element<'_>>]) -> Vec<Difference> {
    let mut differences = Vec::new();
    let shift = common_shift(pairs);
    if let Some(shift) = shift {
        let text = format!("shifted the whole drawing {}", direction(shift));
        differences.push(Difference::new(DifferenceKind::Drawing, None, None, text));
    }
    let shift = shift.unwrap_or_default();
    for &(old, new) in pairs {
        let mut texts = Vec::new();
        old.shapes().zip(new.shapes()).for_each(|shapes| compare_shapes(shapes, new, shift, &mut texts));
        old.edges().zip(new.edges()).for_each(|edges| compare_edges(edges, new, shift, &mut texts));
        let count = |element: Element<'_>| element.shapes().count() + element.edges().count();
        match (count(old), count(new)) {
            (was, now) if was < now => texts.push(format!("drew {new}{}", if was > 0 { " once more" } else { "" })),
            (was, now) if was > now => texts.push(format!("erased {}{new}", if now > 0 { "a copy of " } else { "" })),
            _ => {}
        }
        differences
            .extend(texts.into_iter().map(|text| Difference::new(DifferenceKind::Drawing, old.id(), new.id(), text)));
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

fn compare_shapes((old, new): Both<Shape<'_>>, subject: Element<'_>, shift: Point, texts: &mut Vec<String>) {
    if let Some((was, now)) = old.bounds().zip(new.bounds()) {
        let way = |place: fn(Bounds) -> Point| minus(minus(place(now), place(was)), shift);
        // A shape that grew about its middle has not moved.
        if !is_slight(way(corner)) && !is_slight(way(Bounds::center)) {
            texts.push(format!("moved {subject} {}", direction(way(corner))));
        } else if has_moved(old.label_bounds(), new.label_bounds(), shift) {
            texts.push(format!("repositioned the label of {subject}"));
        }
        if !is_slight(Point::new(now.width - was.width, now.height - was.height)) {
            let size = |bounds: Bounds| format!("{:.0}×{:.0}", bounds.width, bounds.height);
            texts.push(format!("resized {subject} from {} to {}", size(was), size(now)));
        }
    }
    if subject.kind().is_sub_process() && old.is_expanded() != new.is_expanded() {
        texts.push(format!("{} {subject}", if new.is_expanded() { "expanded" } else { "collapsed" }));
    }
    if colours(*old) != colours(*new) {
        texts.push(format!("recoloured {subject}"));
    }
}

fn compare_edges((old, new): Both<Edge<'_>>, subject: Element<'_>, shift: Point, texts: &mut Vec<String>) {
    let (was, now) = (old.waypoints(), new.waypoints());
    if was.len() != now.len() || was.iter().zip(&now).any(|(&was, &now)| !is_slight(minus(minus(now, was), shift))) {
        texts.push(format!("rerouted {subject}"));
    } else if has_moved(old.label_bounds(), new.label_bounds(), shift) {
        texts.push(format!("repositioned the label of {subject}"));
    }
    if colours(*old) != colours(*new) {
        texts.push(format!("recoloured {subject}"));
    }
}

fn has_moved(old: Option<Bounds>, new: Option<Bounds>, shift: Point) -> bool {
    old.zip(new).is_some_and(|(was, now)| !is_slight(minus(minus(now.center(), was.center()), shift)))
}

/// The colours of a shape or edge and its label, in the standard's spelling or that of bpmn.io.
fn colours(drawn: Element<'_>) -> BTreeSet<(&'static str, String)> {
    let attributes = drawn.descendants().flat_map(Element::attributes).filter(|a| a.namespace().is_some());
    let role = |name| match name {
        "fill" | "background-color" => Some("fill"),
        "stroke" | "border-color" => Some("stroke"),
        "color" => Some("text"),
        _ => None,
    };
    attributes.filter_map(|a| Some((role(a.name())?, a.value().to_lowercase()))).collect()
}

fn corner(bounds: Bounds) -> Point {
    Point::new(bounds.x, bounds.y)
}

fn minus(a: Point, b: Point) -> Point {
    Point::new(a.x - b.x, a.y - b.y)
}

/// Whether a distance is no more than a tool's rounding.
fn is_slight(way: Point) -> bool {
    way.x.abs() <= 1.0 && way.y.abs() <= 1.0
}

fn direction(way: Point) -> String {
    let axes = [(way.x, "left", "right"), (way.y, "up", "down")].into_iter().filter(|axis| axis.0.abs() > 1.0);
    let parts = axes.map(|(length, back, on)| format!("{:.0} {}", length.abs(), if length < 0.0 { back } else { on }));
    parts.collect::<Vec<_>>().join(" and ")
}
