//! Places each fragment: tries its spots on copies of the canvas, and keeps the arrangement that costs least.

use super::block::Block;
use super::boundary;
use super::fragment::{Fragment, Ties, fragments};
use super::lift::Origins;
use super::settle::{Request, Tactic, make_room};
use super::spots::{Spot, below_all, spots};
use crate::canvas::{Canvas, End, Line, Role, State};
use crate::geometry::{Heading, Rect};
use crate::route::{cost, route_pending};

/// Moving every shape of the drawing. Less than two extra pairs of bends, so that a straight row wins.
const MOVING_ALL: f64 = 225.0;
/// Rerouting a flow that the edit did not touch.
const DISTURBING: f64 = 170.0;
/// A flow that points against the way of its process.
const BACKWARD: f64 = 110.0;
/// A new gateway on a flow that runs across, where it just misses the row of its neighbour.
const OUT_OF_LINE: f64 = 170.0;
/// Making room towards the start, which people do less.
const UNUSUAL: f64 = 17.0;
/// Pushing a drawing to negative coordinates, which some viewers cut off.
const OFF_PAGE: f64 = 840.0;

/// Where shapes times pending nodes exceeds this, the first arrangement without a defect is taken.
const THOROUGH_UP_TO: usize = 20_000;

/// Whose turn it is. A later round places one fragment, and only when the earlier ones found none, so that a
/// process is drawn from its start.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// Fragments whose predecessor has its place.
    Followers,
    Others,
    /// The first fragment of a part that is wholly new.
    Founders,
}

/// Afterwards only nodes with nothing drawn to hang on are still pending.
pub(super) fn place_pending(canvas: &mut Canvas, origins: &Origins) {
    place_each(canvas, origins, best_trial);
}

/// Gives the canvas with a fragment placed at or near one of its spots. The flag says whether to compare many.
pub(super) type Placer = fn(&Canvas, &Fragment, &Ties, &[Spot], bool) -> Option<Canvas>;

/// Hands the fragments to `placer`, each after what it hangs on.
pub(super) fn place_each(canvas: &mut Canvas, origins: &Origins, placer: Placer) {
    let pending = canvas.nodes.iter().filter(|node| node.state == State::Pending).count();
    let is_thorough = pending * canvas.nodes.len() <= THOROUGH_UP_TO;
    boundary::seat_pending(canvas);
    route_pending(canvas);
    let mut next = Some(Round::Followers);
    while let Some(round) = next {
        let mut has_placed = false;
        for fragment in fragments(canvas) {
            let ties = fragment.ties(canvas);
            let first = fragment.members[0];
            let mut spots = spots(canvas, &fragment, &ties, origins);
            let is_ready = match round {
                Round::Followers => ties.entry.is_some() && !(has_placed && canvas.nodes[first].role.is_artifact()),
                _ => !has_placed,
            };
            if round == Round::Founders && spots.is_empty() && is_wholly_new(canvas, &fragment) {
                spots.push(below_all(canvas, first));
            }
            if let Some(best) = is_ready.then(|| placer(canvas, &fragment, &ties, &spots, is_thorough)).flatten() {
                *canvas = best;
                has_placed = true;
            }
        }
        next = match round {
            _ if has_placed => Some(Round::Followers),
            Round::Followers => Some(Round::Others),
            Round::Others => Some(Round::Founders),
            Round::Founders => None,
        };
    }
}

/// Whether all that flows connect the fragment with is pending too, so that something has to be first.
fn is_wholly_new(canvas: &Canvas, fragment: &Fragment) -> bool {
    let mut seen = vec![false; canvas.nodes.len()];
    let mut open = fragment.members.clone();
    while let Some(node) = open.pop() {
        for end in canvas.links_at(node).filter(|(_, link)| link.line == Line::Sequence).flat_map(|(_, link)| link.ends)
        {
            let End::Node(next) = end else { return false };
            if !std::mem::replace(&mut seen[next], true) {
                open.push(next);
            }
        }
    }
    !canvas.nodes[fragment.members[0]].role.is_artifact()
}

fn best_trial(canvas: &Canvas, fragment: &Fragment, ties: &Ties, spots: &[Spot], is_thorough: bool) -> Option<Canvas> {
    let member = fragment.members[0];
    let mut base = canvas.clone();
    // An artifact belongs in the lane of what it is linked to.
    if let Some(partner) = ties.entry.and_then(|tie| tie.other.node()).filter(|_| base.nodes[member].role.is_artifact())
    {
        (base.nodes[member].lane, base.nodes[member].scope) = (base.nodes[partner].lane, base.nodes[partner].scope);
    }
    let ends = [ties.entry, ties.exit].map(|tie| tie.map(|tie| tie.member));
    let mut best: Option<(f64, Canvas)> = None;
    for &spot in spots {
        let block = Block::of(&base, &fragment.members, ends, spot.heading);
        let block = if spot.is_mirrored { block.mirrored() } else { block };
        let [lead, trail] = [ties.entry, ties.exit].map(|tie| {
            let label = tie.and_then(|tie| base.links[tie.link].label.text);
            label.map_or(0.0, |size| spot.heading.local_size(size).width + 20.0)
        });
        let room = spot.heading.local_rect(base.room(member));
        let is_anchor_inside = ties.entry.is_none_or(|tie| room.overlaps(spot.heading.local_rect(tie.rect)));
        let mut request = Request {
            block: &block,
            member,
            spot,
            tactic: Tactic::default(),
            successor: ties.exit.filter(|_| !spot.is_mirrored).and_then(|tie| tie.other.node()),
            lead,
            trail,
            may_overhang: is_anchor_inside && (ties.entry.is_some() || !ties.is_connected) && spot.cost >= 0.0,
        };
        let mut tried: Vec<Vec<Rect>> = Vec::new();
        for choice in 0..8 {
            let [clears_successor, backwards, parts_rows] = [choice & 1 == 0, choice & 2 > 0, choice & 4 > 0];
            request.tactic = Tactic { backwards, parts_rows, clears_successor };
            let mut trial = base.clone();
            trial.turned(spot.heading, |trial| {
                let origin = make_room(trial, &request);
                block.items.iter().for_each(|&(node, rect)| put(trial, node, rect.moved(origin.x, origin.y)));
            });
            let rects: Vec<_> = trial.nodes.iter().map(|node| node.rect).collect();
            if tried.contains(&rects) {
                continue;
            }
            tried.push(rects);
            boundary::seat_pending(&mut trial);
            let mut paid =
                spot.cost + if backwards { UNUSUAL } else { 0.0 } + upheaval(&base, &mut trial, spot.heading);
            let bound = best.as_ref().map_or(f64::INFINITY, |best| best.0);
            if paid < bound {
                paid += route_pending(&mut trial);
            }
            if !is_thorough && paid < cost::DEFECT + block.items.len() as f64 * cost::CROSSING {
                return Some(trial);
            } else if paid < bound {
                best = Some((paid, trial));
            }
        }
    }
    best.map(|(_, canvas)| canvas)
}

/// Puts a pending node down, with all that it carries.
fn put(canvas: &mut Canvas, index: usize, rect: Rect) {
    let old = canvas.nodes[index].rect.center();
    let (dx, dy) = (rect.center().x - old.x, rect.center().y - old.y);
    let node = &mut canvas.nodes[index];
    node.shift(dx, dy);
    (node.rect, node.state, node.label.is_stale) = (rect, State::Placed, true);
    if node.shape.is_none() {
        return;
    }
    for passenger in canvas.nodes.iter_mut().filter(|node| node.state == State::Carried(index)) {
        passenger.shift(dx, dy);
        passenger.state = State::Placed;
    }
    for link in canvas.links.iter_mut().filter(|link| link.state == State::Carried(index)) {
        link.shift(dx, dy);
        link.state = State::Placed;
    }
}

/// The cost of an arrangement apart from its routes. Flows that run through a newly placed node become pending.
fn upheaval(old: &Canvas, new: &mut Canvas, heading: Heading) -> f64 {
    let is_fresh = |index: usize| old.nodes[index].state != State::Placed;
    let fresh: Vec<_> = new.placed().map(|(index, _)| index).filter(|&index| is_fresh(index)).collect();
    let mut paid = 0.0;
    for &index in &fresh {
        let node = new.nodes[index];
        let scopes: Vec<_> = new.scopes(index).collect();
        let overlaps = new.obstacles(&scopes).filter(|&(at, other)| !is_fresh(at) && other.rect.overlaps(node.rect));
        let is_outside = node.host.is_none() && !new.room(index).holds(node.rect);
        paid += (overlaps.count() + usize::from(is_outside)) as f64 * cost::DEFECT;
        paid += new.labels().filter(|label| label.overlaps(node.rect)).count() as f64 * cost::OVER_LABEL / 2.0;
        for (link, was) in new.links.iter_mut().zip(&old.links).filter(|(_, was)| was.state == State::Placed) {
            if node.rect.grown(3.0).is_cut_by(&link.points) && was.line != Line::Association {
                link.state = State::Pending;
            } else if node.rect.is_cut_by(&link.points) {
                paid += cost::OVER_LABEL;
            }
        }
    }
    for (link, was) in new.links.iter().zip(&old.links).filter(|(link, _)| link.state == State::Pending) {
        if was.state == State::Placed {
            paid += DISTURBING;
        } else if let (Line::Sequence, [Some(from), Some(to)]) = (link.line, link.ends.map(|end| new.end_rect(end))) {
            let way = link.ends[0].node().map_or(heading, |node| new.nodes[node].heading);
            paid += if way.to_local(to.center()).x < way.to_local(from.center()).x - 5.0 { BACKWARD } else { 0.0 };
            let is_new_gateway = |node: usize| is_fresh(node) && new.nodes[node].role == Role::Gateway;
            let offset = (way.to_local(to.center()).y - way.to_local(from.center()).y).abs();
            let is_across = heading.is_vertical() != way.is_vertical();
            if is_across && (5.0..40.0).contains(&offset) && link.end_nodes().any(is_new_gateway) {
                paid += OUT_OF_LINE;
            }
        }
    }
    let moved = old.placed().filter(|&(index, node)| node.rect != new.nodes[index].rect).count();
    let is_off_page = |canvas: &Canvas| canvas.placed().any(|(_, node)| node.rect.left.min(node.rect.top) < 0.0);
    paid += if is_off_page(new) && !is_off_page(old) { OFF_PAGE } else { 0.0 };
    paid + MOVING_ALL * moved as f64 / old.placed().count().max(1) as f64
}
