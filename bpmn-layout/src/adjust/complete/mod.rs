//! Draws what has no shape or edge, into the space that the drawing leaves free.

mod diagrams;
mod frames;
mod nearby;
mod nodes;
mod rows;

use bpmn_ir::{Element, Handle, Kind, ModelError, Transaction};

use crate::canvas::{Canvas, Line, Link, Role, State};
use crate::sizes::Sizes;
use crate::{labels, route};
pub(super) use diagrams::undrawn;
pub(super) use nearby::Nearby;

pub(crate) fn complete(tx: &mut Transaction<'_>) -> Result<(), ModelError> {
    let wanted = undrawn(tx.model());
    for (diagram, elements) in diagrams::assign(tx, &wanted)? {
        let elements = elements.iter().filter_map(|&element| tx.element(element).ok());
        let (links, shapes): (Vec<_>, Vec<_>) = elements.partition(|element| super::survey::is_link(element.kind()));
        let mut canvas = Canvas::read(tx.view(diagram)?, &shapes, &links);
        let old = canvas.clone();
        Sizes::usual_in(&canvas).apply_to_pending(&mut canvas, tx.model());
        nodes::dock(&mut canvas);
        frames::place(&mut canvas, tx.model());
        nodes::place(&mut canvas);
        route::route_pending(&mut canvas);
        // Routing a flow also reroutes the associations that hang on it.
        for (link, was) in canvas.links.iter_mut().zip(old.links).filter(|(_, was)| was.edge.is_some()) {
            *link = was;
        }
        labels::place_stale(&mut canvas);
        canvas.write_new(tx, diagram)?;
        for element in crowded(&canvas).into_iter().chain(blocked(&canvas)) {
            let note = format!("found no free place for {}, so it is drawn where it harms least", tx.element(element)?);
            tx.note(note);
        }
    }
    for element in wanted {
        let element = tx.element(element)?;
        if diagrams::is_missed(element) {
            let note = format!(
                "left {element} undrawn: its id is not unique, or no diagram has a usable shape for what it belongs to"
            );
            tx.note(note);
        }
    }
    let skip_note = |element: Element<'_>| match element.kind() {
        Kind::Choreography => Some(format!("{element} is not laid out, and keeps any drawing that it has")),
        Kind::Group if element.shapes().next().is_none() => {
            Some(format!("left {element} undrawn: only a shape could say what it holds"))
        }
        _ => None,
    };
    let notes: Vec<_> = tx.model().all().filter_map(skip_note).collect();
    notes.into_iter().for_each(|note| tx.note(note));
    Ok(())
}

/// Returns the new flows that run through a node.
fn blocked(canvas: &Canvas) -> impl Iterator<Item = Handle> {
    let new =
        canvas.routed().map(|(_, link)| link).filter(|link| link.edge.is_none() && link.line != Line::Association);
    let is_blocked = |link: &&Link| {
        let around: Vec<_> = link.end_nodes().flat_map(|end| canvas.scopes(end)).collect();
        canvas
            .obstacles(&around)
            .any(|(_, node)| !node.role.is_artifact() && node.rect.grown(-4.0).is_cut_by(&link.points))
    };
    new.filter(is_blocked).map(|link| link.element)
}

/// Returns the new shapes that lie on another, across an old flow, outside their frame, or away from their old edges.
fn crowded(canvas: &Canvas) -> Vec<Handle> {
    let nearby = Nearby::of(canvas);
    let is_crowded = |index: usize| {
        let node = &canvas.nodes[index];
        if node.role.is_solid() {
            let flows = nearby.links(node.rect).into_iter().map(|at| &canvas.links[at]);
            let flows = flows.filter(|link| link.edge.is_some() && link.line != Line::Association);
            let mut flows = flows.filter(|_| !node.role.is_frame() && !node.role.is_artifact());
            let depth = if node.role.is_event_or_gateway() { node.rect.width() * 0.3 } else { 4.0 };
            return nodes::clashes(canvas, &nearby, index, node.rect) > 0
                || nodes::attachment_points(canvas, &nearby, index)
                    .into_iter()
                    .any(|point| point.distance(node.rect) > 15.0)
                || flows.any(|link| node.rect.grown(-depth).is_cut_by(&link.points));
        }
        canvas.placed().any(|(at, other)| {
            let is_peer = other.role == node.role && (other.scope, other.lane) == (node.scope, node.lane);
            let must_be_inside = other.role != Role::Group && other.host.is_none() && !other.role.is_artifact();
            at != index && is_peer && other.rect.grown(-2.0).overlaps(node.rect)
                || must_be_inside && canvas.is_in(at, index) && !node.rect.grown(2.0).holds(other.rect)
        })
    };
    let new = canvas.nodes.iter().enumerate().filter(|(_, node)| node.shape.is_none() && node.state == State::Placed);
    new.filter(|&(index, _)| is_crowded(index)).map(|(_, node)| node.element).collect()
}
