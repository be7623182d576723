//! Lists the places where a fragment could go, the likeliest first.

use super::fragment::{Fragment, Ties};
use super::lift::Origins;
use super::survey::Reason;
use crate::canvas::{Canvas, Line, Node, Role, State};
use crate::geometry::{Heading, Rect, SLANT, segments};
use crate::sizes::GAP;

/// A place to try, in the coordinates of its heading.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Spot {
    pub heading: Heading,
    /// Where the space before the fragment begins.
    pub start: f64,
    /// The middle of its first row.
    pub row: f64,
    /// Whether the fragment runs against the heading, because it hangs on its successor.
    pub is_mirrored: bool,
    /// How much worse this is than the obvious place, before looking at the result.
    pub cost: f64,
}

/// A step that runs across or against the way of its process.
const ASKEW: f64 = 110.0;

/// Leaving the place that a person chose, where nothing forces that.
const UPROOTED: f64 = 420.0;

/// A new branch anywhere but in a row beside the others.
const AMONG_BRANCHES: f64 = 420.0;

/// The less usual of two sides.
const SECOND_SIDE: f64 = 14.0;

/// A position that is not on the route of the flow into which the fragment was inserted.
const OFF_ROUTE: f64 = 6.0;

/// Empty if the fragment's neighbours are not drawn.
pub(super) fn spots(canvas: &Canvas, fragment: &Fragment, ties: &Ties, origins: &Origins) -> Vec<Spot> {
    let first = fragment.members[0];
    let node = &canvas.nodes[first];
    let natural = node.heading;
    let spot = |heading, start, row, cost| Spot { heading, start, row, is_mirrored: false, cost };
    let is_single = fragment.members.len() == 1 && node.role != Role::Expanded;
    let size = natural.local_size(node.rect.size());
    let mut spots = Vec::new();

    let anchor = ties.entry.or(ties.exit);
    let stays = |member: &usize| match origins.get(member) {
        Some(Reason::Grown | Reason::Reassigned) => true,
        Some(Reason::Reordered) => anchor.is_none(),
        _ => false,
    };
    if fragment.members.iter().all(stays) {
        let old = fragment.members.iter().map(|&member| natural.local_rect(canvas.nodes[member].rect));
        let old = old.min_by(|a, b| a.left.total_cmp(&b.left)).unwrap_or_default();
        spots.push(spot(natural, old.left - GAP, old.center().y, -UPROOTED));
    }
    match anchor {
        Some(anchor) if node.role.is_artifact() => {
            let rect = natural.local_rect(anchor.rect);
            // It stays if what it followed has ended up nearby.
            if origins.contains_key(&first) && node.rect.distance(anchor.rect) <= 1.5 * GAP {
                let old = natural.local_rect(node.rect);
                spots.push(spot(natural, old.left - GAP, old.center().y, -ASKEW));
            }
            let away = (rect.height() + size.height) / 2.0 + GAP * 0.8;
            let away = if node.role == Role::Annotation { -away } else { away };
            for (side, cost) in [(away, 0.0), (-away, SECOND_SIDE)] {
                for along in [0.0, size.width + 20.0, -size.width - 20.0] {
                    let start = rect.center().x + along - size.width / 2.0 - GAP;
                    spots.push(spot(natural, start, rect.center().y + side, cost));
                }
            }
        }
        Some(anchor) => {
            let is_mirrored = ties.entry.is_none();
            let onward = if is_mirrored { natural.reversed() } else { natural };
            let askew = |heading| if heading == onward { 0.0 } else { ASKEW };
            let rect = onward.local_rect(anchor.rect);
            let level = segments(&ties.guide).filter(|(a, b)| (a.x - b.x).abs().min((a.y - b.y).abs()) <= SLANT);
            for (at, (a, b)) in level.enumerate().take(5) {
                let heading = Heading::between(a, b);
                let (from, anchor) = (heading.to_local(a), heading.local_rect(anchor.rect));
                if is_single || heading.is_vertical() == natural.is_vertical() {
                    let start = if at == 0 { from.x.max(anchor.right) } else { from.x };
                    spots.push(spot(heading, start, from.y, askew(heading)));
                }
            }
            let is_exception = anchor.other.node().is_some_and(|node| canvas.nodes[node].host.is_some())
                || canvas.links[anchor.link].line != Line::Sequence;
            let pitch = size.height.max(80.0) + GAP * 0.6;
            let offsets = if is_exception { [0.75, -0.75, 1.75, -1.75] } else { [0.0, 1.0, -1.0, 2.0] };
            let beside = beside_branches(canvas, first, ties, onward);
            let crowding = if beside.is_empty() { 0.0 } else { AMONG_BRANCHES };
            spots.extend(beside);
            let exit_row = ties.exit.map(|exit| onward.to_local(exit.rect.center()).y);
            let rows = offsets.into_iter().map(|rows| rect.center().y + (rows * pitch).round()).chain(exit_row);
            spots.extend(rows.map(|row| Spot { is_mirrored, ..spot(onward, rect.right, row, OFF_ROUTE + crowding) }));
            for heading in Heading::ALL.into_iter().filter(|&heading| heading != onward && is_single) {
                let rect = heading.local_rect(anchor.rect);
                spots.push(spot(heading, rect.right, rect.center().y, ASKEW + OFF_ROUTE + crowding));
            }
        }
        None if spots.is_empty() && (!ties.is_connected || origins.contains_key(&first)) => {
            spots.push(below_all(canvas, first));
        }
        None => {}
    }
    spots
}

/// For one more branch of a gateway, its own row if that is free, and those below and above the other branches.
fn beside_branches(canvas: &Canvas, first: usize, ties: &Ties, heading: Heading) -> Vec<Spot> {
    let Some(entry) = ties.entry.filter(|_| ties.guide.is_empty()) else { return Vec::new() };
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
    rows.map(|(row, cost)| Spot { heading, start, row, is_mirrored: false, cost }).collect()
}

/// A row of its own under what the node's lane, pool or sub-process holds.
pub(super) fn below_all(canvas: &Canvas, index: usize) -> Spot {
    let (node, room) = (&canvas.nodes[index], canvas.room(index));
    let (heading, scopes) = (node.heading, canvas.scopes(index).collect::<Vec<_>>());
    let is_neighbour = |role: Role, rect| room.holds(rect) && (role.is_solid() || room == Rect::EVERYWHERE);
    let others = canvas.placed().filter(|(at, other)| !scopes.contains(at) && is_neighbour(other.role, other.rect));
    let (start, row) = match others.map(|(_, other)| heading.local_rect(other.rect)).reduce(Rect::union) {
        Some(all) => (all.left - GAP, all.bottom + GAP + heading.local_size(node.rect.size()).height / 2.0),
        None if room == Rect::EVERYWHERE => (2.0 * GAP, 3.0 * GAP),
        None => (heading.local_rect(room).left + GAP / 2.0, heading.local_rect(room).center().y),
    };
    Spot { heading, start, row, is_mirrored: false, cost: 0.0 }
}
