//! Places each fragment: tries its candidate positions on copies of the canvas, and keeps the cheapest arrangement.

use super::block::Block;
use super::boundary::{self, Others};
use super::candidates::{Candidate, below_all, candidates};
use super::fragment::{Fragment, fragments};
use super::room::{Request, Strategy, make_room};
use super::unplace::Origins;
use crate::canvas::{Canvas, End, Line, Link, Role, State};
use crate::geometry::{Heading, Rect};
use crate::route::{cost, route_pending};

/// The cost of moving every shape. It is less than that of four bends, so that a straight row wins.
const MOVING_ALL: f64 = 225.0;
/// The cost of rerouting a flow that the edit did not touch.
const REROUTING: f64 = 170.0;
/// The cost of a flow that points against the direction of its process.
const BACKWARD: f64 = 110.0;
/// The cost of a new gateway on a crosswise flow, if it just misses the row of its neighbour.
const OUT_OF_LINE: f64 = 170.0;
/// The cost of making room towards the start, which people do less often.
const ROOM_BACKWARDS: f64 = 17.0;
/// The cost of narrowing gaps, so that a cut wins where it moves about as many shapes.
const SQUEEZING: f64 = 16.0;
/// The cost of pushing a drawing to negative coordinates, which some viewers cut off.
const OFF_PAGE: f64 = 840.0;

/// If the number of shapes times that of pending nodes exceeds this, the first arrangement without a defect is taken.
const THOROUGH_UP_TO: usize = 20_000;

/// In a drawing with more shapes, the first arrangement without a crossing is taken. Pushes are tried first, which are local.
const LARGE: usize = 100;

/// Which fragments may be placed next. A later round places one fragment, and only when the earlier rounds found none,
/// so that a process is drawn from its start.
#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// Fragments whose predecessor is placed.
    WithPredecessor,
    WithNeighbour,
    /// The first fragment of a component that is wholly new.
    Unconnected,
}

/// Places the pending nodes, and makes room for them. Only those without any drawn neighbour stay pending.
pub(super) fn place_pending(canvas: &mut Canvas, origins: &Origins) {
    place_each(canvas, origins, best_trial, Others::GiveWay);
}

/// A function that returns the canvas with a fragment placed at or near one of the candidates. The flag says whether
/// there is time to compare many arrangements.
pub(super) type Placer = fn(&Canvas, &Fragment, &[Candidate], bool) -> Option<Canvas>;

/// Whether there is time to compare many arrangements for each pending node.
pub(super) fn is_small_job(canvas: &Canvas) -> bool {
    let pending = canvas.nodes.iter().filter(|node| node.state == State::Pending).count();
    pending.saturating_mul(canvas.nodes.len()) <= THOROUGH_UP_TO
}

/// Calls `placer` for each fragment, once the neighbour that it is placed next to has its position.
pub(super) fn place_each(canvas: &mut Canvas, origins: &Origins, placer: Placer, others: Others) {
    let is_thorough = is_small_job(canvas);
    boundary::attach_pending(canvas, others);
    route_pending(canvas);
    let mut next = Some(Round::WithPredecessor);
    while let Some(round) = next {
        let mut has_placed = false;
        for members in fragments(canvas) {
            let fragment = Fragment::new(canvas, members);
            let first = fragment.members[0];
            let is_ready = match round {
                Round::WithPredecessor => {
                    fragment.entry.is_some() && !(has_placed && canvas.nodes[first].role.is_artifact())
                }
                _ => !has_placed,
            };
            if !is_ready {
                continue;
            }
            let mut candidates = candidates(canvas, &fragment, origins);
            if round == Round::Unconnected && candidates.is_empty() && is_wholly_new(canvas, &fragment) {
                candidates.push(below_all(canvas, first));
            }
            if let Some(best) = placer(canvas, &fragment, &candidates, is_thorough) {
                *canvas = best;
                has_placed = true;
            }
        }
        next = match round {
            _ if has_placed => Some(Round::WithPredecessor),
            Round::WithPredecessor => Some(Round::WithNeighbour),
            Round::WithNeighbour => Some(Round::Unconnected),
            Round::Unconnected => None,
        };
    }
}

/// Whether everything that sequence flows connect the fragment with is pending too, so that something has to be first.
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

fn best_trial(canvas: &Canvas, fragment: &Fragment, candidates: &[Candidate], is_thorough: bool) -> Option<Canvas> {
    let (member, mut base) = (fragment.members[0], canvas.clone());
    // An artifact belongs in the lane of what it is linked to.
    if let Some(partner) = fragment.owner(canvas) {
        (base.nodes[member].lane, base.nodes[member].scope) = (base.nodes[partner].lane, base.nodes[partner].scope);
    }
    let is_large = canvas.nodes.len() > LARGE;
    let good_enough = match (is_thorough, is_large) {
        (false, _) => cost::DEFECT + fragment.members.len() as f64 * cost::CROSSING,
        (true, true) => cost::CROSSING + cost::BEND,
        (true, false) => f64::NEG_INFINITY,
    };
    // A gap that is about to be closed gives back what a cut takes.
    let mut strategies: Vec<_> = Strategy::all().filter(|strategy| strategy.cuts || canvas.gaps.is_empty()).collect();
    if is_large && is_thorough {
        strategies.sort_by_key(|strategy| strategy.cuts);
    }
    let (mut best, mut least) = (None, f64::INFINITY);
    for candidate in candidates {
        let block = Block::of(&base, fragment, candidate);
        let request = Request::new(&base, &block, fragment, *candidate);
        let mut tried: Vec<Vec<Rect>> = Vec::new();
        for &strategy in &strategies {
            let mut cost = candidate.cost + f64::from(strategy.backwards) * ROOM_BACKWARDS;
            cost += f64::from(!strategy.cuts) * SQUEEZING;
            if cost >= least {
                continue;
            }
            let mut trial = base.clone();
            trial.turned(candidate.heading, |trial| {
                let origin = make_room(trial, &Request { strategy, ..request });
                block.items.iter().for_each(|&(node, rect)| put(trial, node, rect.moved(origin.x, origin.y)));
            });
            let rects: Vec<_> = trial.nodes.iter().map(|node| node.rect).collect();
            if tried.contains(&rects) {
                continue;
            }
            let has_moved_nothing = base.placed().all(|(at, node)| node.rect == rects[at]);
            tried.push(rects);
            boundary::attach_pending(&mut trial, Others::GiveWay);
            cost += disruption_cost(&base, &mut trial, candidate.heading);
            if cost < least {
                cost += route_pending(&mut trial);
            }
            if cost < good_enough {
                return Some(trial);
            } else if cost < least {
                (best, least) = (Some(trial), cost);
            }
            if has_moved_nothing && strategy.clears_successor {
                break;
            }
        }
    }
    best
}

/// Places a pending node, and moves along the nodes and links that it carries.
fn put(canvas: &mut Canvas, index: usize, rect: Rect) {
    let old = canvas.nodes[index].rect.center();
    let (dx, dy) = (rect.center().x - old.x, rect.center().y - old.y);
    let node = &mut canvas.nodes[index];
    node.shift(dx, dy);
    (node.rect, node.state, node.label.is_stale) = (rect, State::Placed, true);
    if node.shape.is_none() {
        return;
    }
    for carried in canvas.nodes.iter_mut().filter(|node| node.state == State::Carried(index)) {
        carried.shift(dx, dy);
        carried.state = State::Placed;
    }
    for link in canvas.links.iter_mut().filter(|link| link.state == State::Carried(index)) {
        link.shift(dx, dy);
        link.state = State::Placed;
    }
}

/// Returns the cost of an arrangement apart from its routes. Flows that run through a newly placed node become pending.
fn disruption_cost(old: &Canvas, new: &mut Canvas, heading: Heading) -> f64 {
    let added: Vec<_> = new.placed().map(|(at, _)| at).filter(|&at| old.nodes[at].state != State::Placed).collect();
    let mut cost: f64 = added.into_iter().map(|node| overlap_cost(old, new, node)).sum();
    for (link, was) in new.links.iter().zip(&old.links).filter(|(link, _)| link.state == State::Pending) {
        cost += if was.state == State::Placed { REROUTING } else { alignment_cost(old, new, link, heading) };
    }
    let moved = old.placed().filter(|&(index, node)| node.rect != new.nodes[index].rect).count();
    cost += if new.is_off_page() && !old.is_off_page() { OFF_PAGE } else { 0.0 };
    cost + MOVING_ALL * moved as f64 / old.placed().count().max(1) as f64
}

/// Returns the cost of what a newly placed node lies on, and makes the flows under it pending.
fn overlap_cost(old: &Canvas, new: &mut Canvas, index: usize) -> f64 {
    let (node, scopes) = (new.nodes[index], new.scopes(index).collect::<Vec<_>>());
    let old_shapes = new.obstacles(&scopes).filter(|&(at, _)| old.nodes[at].state == State::Placed);
    let overlaps = old_shapes.filter(|(_, other)| other.rect.overlaps(node.rect)).count();
    let is_outside = node.host.is_none() && !new.room(index).holds(node.rect);
    let mut cost = (overlaps + usize::from(is_outside)) as f64 * cost::DEFECT;
    cost += new.labels().filter(|label| label.overlaps(node.rect)).count() as f64 * cost::OVER_LABEL / 2.0;
    for (link, was) in new.links.iter_mut().zip(&old.links).filter(|(_, was)| was.state == State::Placed) {
        if node.rect.grown(3.0).is_cut_by(&link.points) && was.line != Line::Association {
            link.state = State::Pending;
        } else if node.rect.is_cut_by(&link.points) {
            cost += cost::OVER_LABEL;
        }
    }
    cost
}

/// Returns the cost of how the two ends of a sequence flow lie to each other. `heading` is that of the new nodes.
fn alignment_cost(old: &Canvas, new: &Canvas, link: &Link, heading: Heading) -> f64 {
    let (Line::Sequence, [Some(from), Some(to)]) = (link.line, link.ends.map(|end| new.end_rect(end))) else {
        return 0.0;
    };
    let direction = link.ends[0].node().map_or(heading, |node| new.nodes[node].heading);
    let [from, to] = [from, to].map(|end| direction.to_local(end.center()));
    let is_new_gateway = |at: usize| old.nodes[at].state != State::Placed && new.nodes[at].role == Role::Gateway;
    let is_out_of_line = heading.is_vertical() != direction.is_vertical()
        && (5.0..40.0).contains(&(to.y - from.y).abs())
        && link.end_nodes().any(is_new_gateway);
    f64::from(to.x < from.x - 5.0) * BACKWARD + f64::from(is_out_of_line) * OUT_OF_LINE
}
