//! Places the labels that an edit has disturbed, and pushes things aside for one that finds no free place.

use bpmn_ir::Point;

use crate::canvas::{Canvas, End, Line};
use crate::geometry::{Heading, Rect, segments};
use crate::labels::{self, Stretches};
use crate::push::push;
use crate::route;

/// The space on each side of a label that gets room of its own.
const MARGIN: f64 = 12.0;

/// How far after a point the strip for a label begins, so that what lies on the point stays.
const LEAD: f64 = 4.0;

/// Each try looks at the whole canvas, so a large batch leaves its further labels where they clash least.
const MOST_LABELS: usize = 12;
const MOST_STRETCHES: usize = 3;

/// A point, and the direction in which a strip for a label could be cleared from there.
type Opening = (Point, Heading);

/// `old` is the canvas before the edit.
pub(super) fn place(old: &Canvas, canvas: &mut Canvas) {
    let mut owners = place_disturbed(old, canvas);
    for at in 0..MOST_LABELS {
        let Some(&owner) = owners.get(at) else { break };
        // No shape moves for a clash that the author had left, and that was only carried along.
        let is_old = || !canvas.label(owner).is_renamed && labels::lies_on_something(old, owner);
        if labels::is_crowded(canvas, owner)
            && !is_old()
            && let Some((better, disturbed)) = with_room(canvas, owner)
        {
            *canvas = better;
            owners.extend(disturbed.into_iter().filter(|&other| other != owner));
        }
    }
}

/// Returns the flows and then the nodes whose labels it has placed.
fn place_disturbed(old: &Canvas, canvas: &mut Canvas) -> Vec<End> {
    labels::mark_disturbed(old, canvas);
    let links = canvas.routed().filter(|(_, it)| it.line == Line::Sequence).map(|(at, it)| (End::Link(at), it.label));
    let nodes = canvas.placed().map(|(at, node)| (End::Node(at), node.label));
    let stale = links.chain(nodes).filter(|(_, label)| label.is_stale && label.text.is_some());
    let owners = stale.map(|(owner, _)| owner).collect();
    labels::place_stale(canvas);
    owners
}

/// Returns the canvas after one push, or else two, that frees the owner's label, and the owners of the labels that moved.
fn with_room(canvas: &Canvas, owner: End) -> Option<(Canvas, Vec<End>)> {
    let mut halfway = Vec::new();
    for trial in openings(canvas, owner).into_iter().filter_map(|opening| pushed(canvas, owner, opening)) {
        if !labels::is_crowded(&trial.0, owner) {
            return Some(trial);
        }
        halfway.push(trial);
    }
    halfway.into_iter().take(2).find_map(|(first, disturbed)| {
        let mut trials = openings(&first, owner).into_iter().filter_map(|opening| pushed(&first, owner, opening));
        let (second, more) = trials.find(|trial| !labels::is_crowded(&trial.0, owner))?;
        Some((second, [disturbed, more].concat()))
    })
}

/// For a flow, these lengthen its own stretches and then clear their sides. For a node, they clear its sides.
fn openings(canvas: &Canvas, owner: End) -> Vec<Opening> {
    let End::Link(link) = owner else {
        let side = |rect: Rect, heading: Heading| {
            let local = heading.local_rect(rect);
            (heading.to_page(Point::new(local.right, local.center().y)), heading)
        };
        return canvas.end_rect(owner).into_iter().flat_map(|rect| Heading::ALL.map(|it| side(rect, it))).collect();
    };
    let link = &canvas.links[link];
    let own = Vec::from_iter(Stretches::of(canvas, link).own.into_iter().take(MOST_STRETCHES));
    let along = own.iter().map(|&(a, b)| (a, Heading::between(a, b)));
    // A sibling may branch off just before the target.
    let at_target = segments(&link.points).last().map(|(a, b)| {
        let heading = Heading::between(a, b);
        let end = heading.to_local(b);
        (heading.to_page(Point::new(end.x - LEAD, end.y)), heading)
    });
    let beside = own.iter().flat_map(|&(a, b)| {
        let across = if Heading::between(a, b).is_vertical() { Heading::Right } else { Heading::Down };
        [across, across.reversed()].map(|heading| (Rect::spanning(a, b).center(), heading))
    });
    along.chain(at_target).chain(beside).collect()
}

fn pushed(canvas: &Canvas, owner: End, (start, heading): Opening) -> Option<(Canvas, Vec<End>)> {
    let mut trial = canvas.clone();
    let label = trial.label_mut(owner)?;
    (label.rect, label.is_stale) = (None, true);
    let size = heading.local_size(label.size());
    let half = size.height + MARGIN;
    let wall = heading.local_rect(Rect::at(start)).grown(half).moved(half + LEAD, 0.0);
    if !trial.turned(heading, |trial| push(trial, &[wall], size.width + 2.0 * MARGIN)) {
        return None;
    }
    route::route_pending(&mut trial);
    let disturbed = place_disturbed(canvas, &mut trial);
    (canvas.is_off_page() || !trial.is_off_page()).then_some((trial, disturbed))
}
