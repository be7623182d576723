//! Finds the defects of a canvas, such as overlapping shapes and flows through nodes.

use bpmn_ir::{Handle, Point};

use super::complete::Nearby;
use crate::canvas::{Canvas, End, Line, Link, Node, Role};
use crate::geometry::{Rect, segments, slant};

/// How far from its flow a label may be.
const LABEL_REACH: f64 = 55.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    Undrawn,
    Overlap,
    Outside,
    Undocked,
    Slanted,
    Through,
    StrayLabel,
}

/// A fault, the element that has it, and the other element involved, if there is one.
pub(super) type Defect = (Fault, Handle, Option<Handle>);

pub(super) fn on(canvas: &Canvas) -> Vec<Defect> {
    let (nearby, mut defects) = (Nearby::of(canvas), Vec::new());
    for (at, node) in canvas.obstacles(&[]) {
        defects.extend(node_faults(canvas, &nearby, at, node).map(|(fault, other)| (fault, node.element, other)));
    }
    for (_, link) in canvas.routed().filter(|(_, link)| link.points.len() > 1) {
        let faults = link_faults(canvas, &nearby, link);
        defects.extend(faults.into_iter().map(|(fault, other)| (fault, link.element, other)));
    }
    defects
}

fn node_faults(
    canvas: &Canvas,
    nearby: &Nearby,
    at: usize,
    node: &Node,
) -> impl Iterator<Item = (Fault, Option<Handle>)> {
    let overlaps = move |&other_at: &usize| {
        let other = &canvas.nodes[other_at];
        let is_related = |inner: &Node, inner_at: usize, outer: usize| {
            inner.host == Some(outer)
                || canvas.is_in(inner_at, outer)
                || inner.role.is_artifact()
                    && canvas.nodes[outer].role == Role::Expanded
                    && canvas.nodes[outer].rect.holds(inner.rect)
        };
        other_at > at
            && node.rect.grown(-1.0).overlaps(other.rect)
            && !is_related(node, at, other_at)
            && !is_related(other, other_at, at)
    };
    let misplaced = match node.host.map(|host| canvas.nodes[host].rect) {
        Some(host) => (!host.overlaps(node.rect) || host.holds(node.rect)).then_some(Fault::Undocked),
        None => (!node.role.is_artifact() && !canvas.room(at).grown(2.0).holds(node.rect)).then_some(Fault::Outside),
    };
    let others = nearby.shapes(node.rect).into_iter().filter(overlaps);
    others.map(|other| (Fault::Overlap, Some(canvas.nodes[other].element))).chain(misplaced.map(|fault| (fault, None)))
}

fn link_faults(canvas: &Canvas, nearby: &Nearby, link: &Link) -> Vec<(Fault, Option<Handle>)> {
    // How deep into a shape a line may reach.
    let depth = |node: &Node| if node.role.is_event_or_gateway() { node.rect.width() * 0.3 } else { 6.0 };
    let is_docked = |node: &Node, point: Point| {
        node.rect.grown(4.0).holds(Rect::at(point)) && !node.rect.grown(-depth(node)).holds(Rect::at(point))
    };
    let mut faults = Vec::new();
    for (end, &point) in link.ends.into_iter().zip([&link.points[0], &link.points[link.points.len() - 1]]) {
        let node = end.node().map(|node| &canvas.nodes[node]);
        faults.extend(node.filter(|node| !is_docked(node, point)).map(|node| (Fault::Undocked, Some(node.element))));
    }
    if link.line == Line::Association {
        return faults;
    }
    let lines = || segments(&link.points);
    if lines().any(|segment| slant(segment) > 1.5) {
        faults.push((Fault::Slanted, None));
    }
    if link.label.area().is_some_and(|label| lines().all(|(a, b)| Rect::spanning(a, b).distance(label) > LABEL_REACH)) {
        faults.push((Fault::StrayLabel, None));
    }
    let around: Vec<_> = link.end_nodes().flat_map(|end| canvas.scopes(end)).collect();
    if let Some(&frame) = around.first().filter(|_| link.line == Line::Sequence)
        && !link.points.iter().all(|&point| canvas.nodes[frame].rect.grown(3.0).holds(Rect::at(point)))
    {
        faults.push((Fault::Outside, None));
    }
    for at in lines().flat_map(|(a, b)| nearby.shapes(Rect::spanning(a, b))).filter(|at| !around.contains(at)) {
        let node = &canvas.nodes[at];
        let depth =
            if link.ends.contains(&End::Node(at)) && node.role.is_event_or_gateway() { depth(node) } else { 4.0 };
        if !node.role.is_artifact() && node.rect.grown(-depth).is_cut_by(&link.points) {
            faults.push((Fault::Through, Some(node.element)));
        }
    }
    faults
}
