//! Pattern routing: straight, L-, Z- and U-shaped routes, which serve nearly every flow.

use bpmn_ir::Point;

use super::cost::{self, BEND, DEFECT};
use super::ports::{Port, STUB};
use super::{Job, Route};
use crate::canvas::State;
use crate::geometry::{Heading, SLANT, segments};

/// The middle segment of a Z or U is at least this long.
const LEAST_JOG: f64 = 10.0;

/// How many of the flows at one node are looked at for a bend to share.
const MOST_SIBLINGS: usize = 8;

/// Returns the cheapest route with at most two bends between any source port and any target port.
pub(super) fn cheapest(job: &Job<'_>, [sources, targets]: &[Vec<Port>; 2]) -> Route {
    let mut best = Route { points: Vec::new(), cost: f64::INFINITY };
    let gap = job.ends[0].distance(job.ends[1]) * job.settings.pixel_cost;
    // The ports that cost nothing go first, since a good route between those rules out most other pairs.
    for are_free in [true, false] {
        let mut pairs = Vec::new();
        for a in sources.iter().filter(|a| a.cost + gap < best.cost && (a.cost == 0.0 || !are_free)) {
            let is_worthwhile = |b: &&Port| (a.cost + b.cost == 0.0) == are_free && a.cost + b.cost + gap < best.cost;
            pairs.extend(targets.iter().filter(is_worthwhile).map(|b| (lower_bound(job, a, b), a, b)));
        }
        // Few pairs are ever tried, so sorting them all would be slower.
        while let Some(next) = (0..pairs.len()).min_by(|&a, &b| pairs[a].0.total_cmp(&pairs[b].0)) {
            let (least, a, b) = pairs.swap_remove(next);
            if least >= best.cost || job.is_over_budget() && !best.points.is_empty() {
                break;
            }
            improve(job, a, b, &mut best);
        }
    }
    if best.points.is_empty() { last_resort(&sources[0], &targets[0]) } else { best }
}

/// Replaces `best` if a pattern between two ports costs less.
fn improve(job: &Job<'_>, a: &Port, b: &Port, best: &mut Route) {
    for_each_pattern(job, a, b, |points, penalty| {
        let mut cost = a.cost + b.cost + cost::of_length_and_bends(job, points) + penalty;
        for (from, to) in segments(points) {
            cost += if cost < best.cost { cost::of_obstacles_up_to(job, from, to, best.cost - cost) } else { 0.0 };
        }
        if cost < best.cost {
            *best = Route { points: points.to_vec(), cost };
        }
    });
}

fn lower_bound(job: &Job<'_>, a: &Port, b: &Port) -> f64 {
    let is_in_line = (a.heading.to_local(a.point).y - a.heading.to_local(b.point).y).abs() <= SLANT;
    let bends = if a.heading.is_vertical() == b.heading.is_vertical() { 2.0 * f64::from(!is_in_line) } else { 1.0 };
    a.cost + b.cost + cost::of_distance(job, a.point, b.point) + BEND * bends
}

/// Joins two ports that no pattern fits, without regard to obstacles. The cost lets any search do better.
fn last_resort(a: &Port, b: &Port) -> Route {
    let (from, to) = (a.stub_end(), b.stub_end());
    let points = vec![a.point, from, Point::new(from.x, to.y), to, b.point];
    Route { cost: 100.0 * DEFECT, points }
}

/// Calls `offer` with the points of each pattern that fits two ports, and with a penalty for how it looks.
fn for_each_pattern(job: &Job<'_>, a: &Port, b: &Port, mut offer: impl FnMut(&[Point], f64)) {
    let heading = a.heading;
    let (from, to) = (heading.to_local(a.point), heading.to_local(b.point));
    let page = |x: f64, y: f64| heading.to_page(Point::new(x, y));
    let (corner, offset) = (page(to.x, from.y), (from.y - to.y).abs());
    if b.heading.is_vertical() != heading.is_vertical() {
        if to.x - from.x >= STUB && b.heading.to_local(corner).x - b.heading.to_local(b.point).x >= STUB {
            offer(&[a.point, corner, b.point], 0.0);
        }
    } else if offset >= LEAST_JOG {
        let track = job.link.track.filter(|_| heading.is_vertical()).map(|y| heading.to_local(Point::new(0.0, y)).x);
        let mut turn_at = |x: f64, penalty: f64| offer(&[a.point, page(x, from.y), page(x, to.y), b.point], penalty);
        if b.heading == heading {
            u_turns(from.x.max(to.x), track).for_each(|(x, penalty)| turn_at(x, penalty));
        } else {
            z_turns(job, heading, [from.x, to.x], track).for_each(|x| turn_at(x, 0.0));
        }
    } else if b.heading != heading && from.x < to.x && offset <= SLANT {
        // Hand-drawn shapes are often a pixel out of line. Docking that far from the port shows less than a jog.
        offer(&[a.point, corner], 10.0 * offset);
    }
}

/// Returns where a U that leaves beyond `outer` can turn, each with a penalty. A reserved track is worth a detour.
fn u_turns(outer: f64, track: Option<f64>) -> impl Iterator<Item = (f64, f64)> {
    let penalty = if track.is_some() { 120.0 } else { 50.0 };
    let others = [(30.0, 0.0), (45.0, 0.0), (60.0, 0.0), (20.0, 25.0)].map(|(by, extra)| (outer + by, penalty + extra));
    track.filter(|&x| x >= outer + STUB).map(|x| (x, 0.0)).into_iter().chain(others)
}

/// Returns where a Z can turn, best first: on its track, in the gap between two pools, where a sibling flow
/// turns, halfway, or near an end.
fn z_turns(job: &Job<'_>, heading: Heading, [from, to]: [f64; 2], track: Option<f64>) -> impl Iterator<Item = f64> {
    let [near, far] = [0, 1].map(|side| {
        heading.local_rect(job.link.ends[side].node().map_or(job.ends[side], |node| job.canvas.outermost(node)))
    });
    let gaps = [near.right + 25.0, far.left - 25.0, near.right + 12.0, far.left - 12.0, near.right + 38.0];
    let gaps = gaps.into_iter().filter(move |_| near.right < far.left);
    let links = job.link.end_nodes().flat_map(|node| job.canvas.links_at(node).take(MOST_SIBLINGS));
    let siblings = links.filter(|(_, other)| other.state == State::Placed && other.is_sibling_of(job.link));
    let bends =
        siblings.filter(|(_, other)| other.points.len() > 3).map(move |(_, it)| heading.to_local(it.points[2]).x);
    let others = [((from + to) / 2.0).round(), to - 25.0, from + 25.0, to - STUB, from + STUB];
    track.into_iter().chain(gaps).chain(bends).chain(others).filter(move |x| (from + STUB..=to - STUB).contains(x))
}
