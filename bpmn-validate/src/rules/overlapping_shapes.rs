//! Nodes that lie on top of one another hide each other.

use std::collections::HashMap;

use bpmn_ir::{Bounds, Change, Element, Kind, Shape};

use super::support::{Edit, Findings, Rule};

pub(super) const RULE: Rule = Rule::warning("overlapping-shapes", check, suspects);

/// The side of the squares into which the plane is cut, so that only neighbours are compared.
const CELL: f64 = 256.0;
/// How many cells a shape may cover along each axis, and how many shapes a cell keeps. Both bound hostile input.
const LIMIT: usize = 64;
/// Shapes may share a border.
const TOLERANCE: f64 = 2.0;

fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let moved = edit
        .changes
        .iter()
        .filter(|(element, _)| element.kind() == Kind::Bounds)
        .filter_map(|(bounds, _)| bounds.parent());
    let rehomed = edit.changes.iter().filter(|(_, change)| matches!(change, Change::Moved(_) | Change::Retyped(_)));
    let shapes = moved.chain(rehomed.flat_map(|(element, _)| element.shapes()).map(Element::from));
    shapes.filter(|shape| shape.kind() == Kind::Shape).filter_map(Element::parent).collect()
}

fn check(element: Element<'_>, findings: &mut Findings) {
    if element.kind() != Kind::Plane {
        return;
    }
    let mut cells = HashMap::<_, Vec<(Element<'_>, Bounds)>>::new();
    let shapes: Vec<_> = element.children_as::<Shape<'_>>().filter_map(|it| it.subject().zip(it.bounds())).collect();
    let mut siblings = HashMap::<_, usize>::new();
    for (node, _) in &shapes {
        *siblings.entry(node.parent()).or_default() += 1;
    }
    for (node, bounds) in shapes {
        let kind = node.kind();
        // A boundary event lies on its host by design.
        if !(kind.is_activity() || kind.is_gateway() || kind.is_event() && kind != Kind::BoundaryEvent) {
            continue;
        }
        // A few shapes share one cell, however large they are.
        let side = if siblings[&node.parent()] > LIMIT { CELL } else { f64::INFINITY };
        let span = |from: f64, to: f64| ((from / side).floor() as i64..=(to / side).floor() as i64).take(LIMIT);
        let mut hidden = None;
        for cell in span(bounds.x, bounds.right()).flat_map(|x| span(bounds.y, bounds.bottom()).map(move |y| (x, y))) {
            let others = cells.entry((node.parent(), cell)).or_default();
            hidden = hidden.or_else(|| {
                others.iter().find(|other| other.0 != node && overlap(other.1, bounds)).map(|other| other.0)
            });
            if others.len() < LIMIT {
                others.push((node, bounds));
            }
        }
        if let Some(other) = hidden {
            findings.report(
                node,
                &[other],
                format!("{node} is drawn on top of {other}"),
                "move one of them, or lay the drawing out anew",
            );
        }
    }
}

fn overlap(one: Bounds, other: Bounds) -> bool {
    one.right().min(other.right()) - one.x.max(other.x) > TOLERANCE
        && one.bottom().min(other.bottom()) - one.y.max(other.y) > TOLERANCE
}
