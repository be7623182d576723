//! Takes one diagram through the phases of an edit. Where nodes leave a place, it does so in several ways and keeps the best.
//!
//! The placer judges one fragment at a time, and cannot know whether a gap will close or how the old drawing compares.

use bpmn_ir::Model;

use super::defects::{self, Fault};
use super::planes::DiagramWork;
use super::survey::{Reason, Work};
use super::{close, groups, place, pull, relabel, unplace};
use crate::canvas::{Canvas, Line, Link, Node};
use crate::geometry::{Rect, SLANT, slant, total_length};
use crate::route::{self, cost};

/// A diagram with more links is arranged in the first way alone.
const MOST_LINKS: usize = 1_000;

/// The costs by which whole diagrams are compared, on the scale of [`cost`].
const PIXEL_OF_FLOW: f64 = 0.25;
const PIXEL_OF_PAGE: f64 = 0.5;
const MOVED_BYSTANDER: f64 = 15.0;
const SLANTED_FLOW: f64 = 300.0;
const BACKWARD_FLOW: f64 = 200.0;
/// A selection asks for no new order, so it should not have more backward flows than before.
const FURTHER_BACKWARD_FLOW: f64 = 1_000.0;
const CHANGED_MEMBERSHIP: f64 = 1_500.0;

/// A later way must be better by this much, so that a selection which is laid out twice stays as it is.
const LEAST_GAIN: f64 = 20.0;

/// How room is made for nodes that have left a gap.
#[derive(Clone, Copy, PartialEq)]
enum Room {
    /// By cuts, which closing the gap gives back.
    Cuts,
    /// As if there were no gap. A push then uses it up.
    Any,
}

/// Returns the canvas after the edit. `old` has its added nodes and links as pending.
pub(super) fn best(old: &Canvas, model: &Model, work: &Work, part: &DiagramWork) -> Canvas {
    let arrange = |part: &DiagramWork, room| arranged(old, model, work, part, room);
    let moves = part.nodes.values().any(|&reason| reason == Reason::Reordered);
    if !moves || old.links.len() > MOST_LINKS {
        return arrange(part, Room::Cuts);
    }
    let mut all = Vec::new();
    if work.is_selection {
        let (mut unmoved, mut in_place) = (part.clone(), part.clone());
        unmoved.nodes.retain(|_, reason| *reason != Reason::Reordered);
        in_place.nodes.values_mut().filter(|it| **it == Reason::Reordered).for_each(|reason| *reason = Reason::Grown);
        all.extend([old.clone(), arrange(&unmoved, Room::Any), arrange(&in_place, Room::Any)]);
    }
    all.extend([Room::Cuts, Room::Any].map(|room| arrange(part, room)));
    let tolerated = if work.is_selection { backward_flows(old) } else { usize::MAX };
    let costs = all.into_iter().map(|canvas| {
        let further = backward_flows(&canvas).saturating_sub(tolerated);
        (cost_of(&canvas, old, part) + FURTHER_BACKWARD_FLOW * further as f64, canvas)
    });
    let best = costs.reduce(|best, next| if next.0 + LEAST_GAIN < best.0 { next } else { best });
    best.map_or_else(|| old.clone(), |(_, canvas)| canvas)
}

fn arranged(old: &Canvas, model: &Model, work: &Work, part: &DiagramWork, room: Room) -> Canvas {
    let mut canvas = old.clone();
    let origins = unplace::unplace(&mut canvas, model, work, part);
    let set_aside = if room == Room::Any { std::mem::take(&mut canvas.gaps) } else { Vec::new() };
    place::place_pending(&mut canvas, &origins);
    canvas.gaps.extend(set_aside);
    route::route_pending(&mut canvas);
    groups::keep_members(old, &mut canvas);
    relabel::place(old, &mut canvas);
    if !canvas.gaps.is_empty() {
        let open = canvas.clone();
        close::close_gaps(&mut canvas, &work.links);
        route::route_pending(&mut canvas);
        pull::pull_branches(&mut canvas, &work.links);
        relabel::place(&open, &mut canvas);
    }
    canvas
}

fn cost_of(canvas: &Canvas, old: &Canvas, part: &DiagramWork) -> f64 {
    let defects = defects::on(canvas).into_iter();
    let defects = defects.map(|(fault, ..)| if fault == Fault::Slanted { SLANTED_FLOW } else { cost::DEFECT });
    let undrawn = canvas.nodes.len() + canvas.links.len() - canvas.placed().count() - canvas.routed().count();
    let page = canvas.extent(|_| true).map_or(0.0, |all| all.width() + all.height());
    let has_moved = |&(at, was): &(usize, &Node)| {
        !was.role.is_frame() && !part.nodes.contains_key(&was.element) && canvas.nodes[at].rect != was.rect
    };
    defects.sum::<f64>()
        + cost::DEFECT * undrawn as f64
        + cost::CROSSING * canvas.crossings().len() as f64
        + canvas.routed().map(|(_, link)| cost_of_link(canvas, link)).sum::<f64>()
        + BACKWARD_FLOW * backward_flows(canvas) as f64
        + PIXEL_OF_PAGE * page
        + MOVED_BYSTANDER * old.placed().filter(has_moved).count() as f64
        + CHANGED_MEMBERSHIP * groups::changed_memberships(old, canvas).len() as f64
}

fn cost_of_link(canvas: &Canvas, link: &Link) -> f64 {
    let mut cost = PIXEL_OF_FLOW * total_length(&link.points) + cost::BEND * link.points.len().saturating_sub(2) as f64;
    if let Some([from, to]) = flow_ends(canvas, link) {
        // A straight flow between shapes that are out of line looks no better than a bent one.
        cost += cost::BEND * f64::from(link.points.len() == 2 && slant((from.center(), to.center())) > SLANT);
    }
    cost
}

fn backward_flows(canvas: &Canvas) -> usize {
    let flows = canvas.routed().filter_map(|(_, link)| flow_ends(canvas, link));
    flows.filter(|[from, to]| to.center().x < from.left).count()
}

/// Returns the shapes at the ends of a sequence flow, in the local coordinates of its process's heading.
fn flow_ends(canvas: &Canvas, link: &Link) -> Option<[Rect; 2]> {
    let ends = link.nodes().filter(|_| link.line == Line::Sequence)?;
    Some(ends.map(|end| canvas.nodes[ends[0]].heading.local_rect(canvas.nodes[end].rect)))
}
