//! Lists the candidate positions of a fragment, the likeliest first.

use bpmn_ir::Point;

use super::fragment::{Connection, Fragment};
use super::survey::Reason;
use super::unplace::Origins;
use crate::canvas::{Canvas, Line, Node, Role, State};
use crate::geometry::{Heading, Rect, SLANT, segments, slant};
use crate::sizes::GAP;

/// A position to try, in the local coordinates of its heading.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Candidate {
    pub heading: Heading,
    /// The x at which the space before the fragment begins.
    pub start: f64,
    /// The y of the middle of the fragment's first row.
    pub row: f64,
    /// Whether the fragment runs against the heading, because it is placed relative to its successor.
    pub is_mirrored: bool,
    /// How much worse this is than the obvious position, whatever the resulting arrangement.
    pub cost: f64,
}

impl Candidate {
    fn new(heading: Heading, start: f64, row: f64, cost: f64) -> Self {
        Self { heading, start, row, is_mirrored: false, cost }
    }
}

/// The cost of a flow that runs across or against the direction of its process.
const OFF_DIRECTION: f64 = 110.0;

/// The cost of leaving the position that a person chose, where nothing forces that.
const LEAVING_OLD_PLACE: f64 = 420.0;

/// The cost of a new branch anywhere but in a row beside the other branches.
const AMONG_BRANCHES: f64 = 420.0;

/// The cost of the less usual of two sides.
const SECOND_SIDE: f64 = 14.0;

/// The cost of a position that is not on the flow into which the fragment was inserted.
const OFF_ROUTE: f64 = 6.0;

/// How many steps of a sub-process are looked at for a free position after them.
const MOST_SLOTS: usize = 64;

/// Returns the positions to try for a fragment. There are none if its neighbours are not drawn.
pub(super) fn candidates(canvas: &Canvas, fragment: &Fragment, origins: &Origins) -> Vec<Candidate> {
    let first = fragment.members[0];
    let (node, anchor) = (&canvas.nodes[first], fragment.entry.or(fragment.exit));
    let stays = |member: &usize| match origins.get(member) {
        Some(Reason::Grown | Reason::Reassigned) => true,
        Some(Reason::Reordered) => anchor.is_none(),
        _ => false,
    };
    let mut candidates = Vec::new();
    if fragment.members.iter().all(stays) {
        let old = fragment.members.iter().map(|&member| node.heading.local_rect(canvas.nodes[member].rect));
        let old = old.min_by(|a, b| a.left.total_cmp(&b.left)).unwrap_or_default();
        candidates.push(Candidate::new(node.heading, old.left - GAP, old.center().y, -LEAVING_OLD_PLACE));
    }
    let had_place = origins.contains_key(&first);
    match anchor {
        Some(anchor) if node.role.is_artifact() => candidates.extend(for_artifact(node, anchor.rect, had_place)),
        Some(anchor) => candidates.extend(for_flow_nodes(canvas, fragment, anchor)),
        None if candidates.is_empty() && (!fragment.is_connected || had_place) => {
            candidates.extend(free_slot(canvas, fragment));
            candidates.push(below_all(canvas, first));
        }
        None => {}
    }
    candidates
}

/// Returns positions above and below what an annotation or a data reference is linked to.
fn for_artifact(node: &Node, anchor: Rect, had_place: bool) -> Vec<Candidate> {
    let (heading, mut candidates) = (node.heading, Vec::new());
    let (own, rect) = (heading.local_rect(node.rect), heading.local_rect(anchor));
    // The artifact stays if the node that it follows has ended up nearby.
    if had_place && own.distance(rect) <= 1.5 * GAP {
        candidates.push(Candidate::new(heading, own.left - GAP, own.center().y, -OFF_DIRECTION));
    }
    let away = (rect.height() + own.height()) / 2.0 + GAP * 0.8;
    let away = if node.role == Role::Annotation { -away } else { away };
    for (side, cost) in [(away, 0.0), (-away, SECOND_SIDE)] {
        for along in [0.0, own.width() + 20.0, -own.width() - 20.0] {
            let start = rect.center().x + along - own.width() / 2.0 - GAP;
            candidates.push(Candidate::new(heading, start, rect.center().y + side, cost));
        }
    }
    candidates
}

/// Returns positions on the flow that the fragment was inserted into, and in the rows next to its anchor.
fn for_flow_nodes(canvas: &Canvas, fragment: &Fragment, anchor: Connection) -> Vec<Candidate> {
    let (node, is_mirrored) = (&canvas.nodes[fragment.members[0]], fragment.entry.is_none());
    let is_single = fragment.members.len() == 1 && node.role != Role::Expanded;
    let forward = if is_mirrored { node.heading.reversed() } else { node.heading };
    let mut candidates = Vec::new();
    let straight = segments(&fragment.old_route).filter(|&segment| slant(segment) <= SLANT);
    for (at, (a, b)) in straight.enumerate().take(5) {
        let heading = Heading::between(a, b);
        let from = heading.to_local(a);
        if is_single || heading.is_vertical() == forward.is_vertical() {
            let start = if at == 0 { from.x.max(heading.local_rect(anchor.rect).right) } else { from.x };
            candidates.push(Candidate::new(heading, start, from.y, f64::from(heading != forward) * OFF_DIRECTION));
        }
    }

    let beside = beside_branches(canvas, fragment, forward);
    let cost = OFF_ROUTE + if beside.is_empty() { 0.0 } else { AMONG_BRANCHES };
    candidates.extend(beside);
    let is_handler = anchor.other.node().is_some_and(|node| canvas.nodes[node].host.is_some())
        || canvas.links[anchor.link].line != Line::Sequence;
    let offsets = if is_handler { [0.75, -0.75, 1.75, -1.75] } else { [0.0, 1.0, -1.0, 2.0] };
    let (rect, pitch) = (forward.local_rect(anchor.rect), forward.local_rect(node.rect).height().max(80.0) + GAP * 0.6);
    let exit_row = fragment.exit.map(|exit| forward.to_local(exit.rect.center()).y);
    let rows = offsets.into_iter().map(|rows| rect.center().y + (rows * pitch).round()).chain(exit_row);
    candidates.extend(rows.map(|row| Candidate { is_mirrored, ..Candidate::new(forward, rect.right, row, cost) }));
    for heading in Heading::ALL.into_iter().filter(|&heading| heading != forward && is_single) {
        let rect = heading.local_rect(anchor.rect);
        candidates.push(Candidate::new(heading, rect.right, rect.center().y, OFF_DIRECTION + cost));
    }
    candidates
}

/// Returns the positions for a gateway's new branch: the gateway's row if that is free, and the rows below and above
/// the other branches.
fn beside_branches(canvas: &Canvas, fragment: &Fragment, heading: Heading) -> Vec<Candidate> {
    let first = fragment.members[0];
    let Some(entry) = fragment.entry.filter(|_| fragment.old_route.is_empty()) else { return Vec::new() };
    let Some(split) = entry.other.node().filter(|&node| canvas.nodes[node].role == Role::Gateway) else {
        return Vec::new();
    };
    let (room, from) = (canvas.room(first), heading.local_rect(entry.rect));
    let flows = canvas.links_at(split).filter(|(_, link)| link.line == Line::Sequence && link.ends[0] == entry.other);
    let heads = flows.filter_map(|(_, link)| link.ends[1].node()).map(|head| &canvas.nodes[head]);
    let heads = heads.filter(|head| head.state == State::Placed && room.holds(head.rect));
    let label = |head: &Node| head.label.rect.filter(|label| label.distance(head.rect) < GAP).unwrap_or(head.rect);
    let heads = heads.map(|head| heading.local_rect(head.rect.union(label(head))));
    let heads: Vec<_> = heads.filter(|head| head.center().x > from.right).collect();
    let Some(all) = heads.iter().copied().reduce(Rect::union) else { return Vec::new() };
    let away = (heading.local_size(canvas.nodes[first].rect.size()).height.max(80.0) / 2.0 + GAP * 0.6).round();
    let start = (all.left - GAP).clamp(from.right, from.right + 2.0 * GAP);
    let rows = [(all.bottom.max(from.bottom) + away, 0.0), (all.top.min(from.top) - away, SECOND_SIDE)];
    let own = Some(from.center().y).filter(|row| heads.iter().all(|h| h.bottom + away <= *row || row + away <= h.top));
    let rows = own.map(|row| (row, 0.0)).into_iter().chain(rows);
    rows.map(|(row, cost)| Candidate::new(heading, start, row, cost)).collect()
}

/// Returns the first free position after another step, for a lone step in an expanded sub-process such as an ad-hoc one.
fn free_slot(canvas: &Canvas, fragment: &Fragment) -> Option<Candidate> {
    let &[index] = &fragment.members[..] else { return None };
    let (node, scopes) = (&canvas.nodes[index], canvas.scopes(index).collect::<Vec<_>>());
    let (heading, scope) = (node.heading, node.scope.filter(|&scope| canvas.nodes[scope].role == Role::Expanded)?);
    let (size, room) = (heading.local_size(node.rect.size()), canvas.room(index));
    let slot = |step: Rect| Rect::around(Point::new(step.right + GAP * 0.6 + size.width / 2.0, step.center().y), size);
    let is_free = |step: &Rect| {
        let area = heading.page_rect(slot(*step)).grown(10.0);
        room.holds(area)
            && canvas.obstacles(&scopes).all(|(_, other)| !other.rect.overlaps(area))
            && canvas.routed().all(|(_, link)| !area.is_cut_by(&link.points))
    };
    let steps = canvas.placed().filter(|(_, it)| it.scope == Some(scope) && it.role == Role::Activity).take(MOST_SLOTS);
    let free = steps.map(|(_, step)| heading.local_rect(step.rect)).filter(is_free);
    let step = free.min_by_key(|step| (step.top as i64, step.left as i64))?;
    Some(Candidate::new(heading, step.right, step.center().y, -SECOND_SIDE))
}

/// Returns a position in a new row, below everything in the node's lane, pool or sub-process.
pub(super) fn below_all(canvas: &Canvas, index: usize) -> Candidate {
    let (node, room) = (&canvas.nodes[index], canvas.room(index));
    let (heading, scopes) = (node.heading, canvas.scopes(index).collect::<Vec<_>>());
    let is_neighbour = |role: Role, rect| room.holds(rect) && (role.is_solid() || room == Rect::EVERYWHERE);
    let others = canvas.placed().filter(|(at, other)| !scopes.contains(at) && is_neighbour(other.role, other.rect));
    let (start, row) = match others.map(|(_, other)| heading.local_rect(other.rect)).reduce(Rect::union) {
        Some(all) => (all.left - GAP, all.bottom + GAP + heading.local_size(node.rect.size()).height / 2.0),
        None if room == Rect::EVERYWHERE => (2.0 * GAP, 3.0 * GAP),
        None => (heading.local_rect(room).left + GAP / 2.0, heading.local_rect(room).center().y),
    };
    Candidate::new(heading, start, row, 0.0)
}
