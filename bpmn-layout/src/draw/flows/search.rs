//! A* over the lines that run beside nearby shapes and flows, for what no pattern serves well.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bpmn_ir::Point;
use rustc_hash::FxHashMap;

use super::cost::{BEND, DEFECT, Job, distance};
use super::ports::{Port, STUB, ahead};
use crate::draw::index::Thing;
use crate::geometry::{Heading, Rect};

/// How far beyond its ends a flow looks, how many steps it tries, and how much it hurries towards its target:
/// to shun a crossing, and to shun a defect.
const EFFORTS: [(f64, usize, f64); 2] = [(110.0, 1_000, 1.0), (300.0, 30_000, 2.0)];

/// A crossing of the grid, and the way in which it was reached.
type State = (usize, usize, u8);

/// A course that costs less than `limit`, if one is found.
pub(super) fn cheaper(job: &Job<'_>, ports: &[Vec<Port>; 2], limit: f64) -> Option<Vec<Point>> {
    if job.is_out_of_time() {
        return None;
    }
    let (margin, steps, haste) = EFFORTS[usize::from(limit >= 0.5 * DEFECT)];
    let stub = |port: &Port| ahead(port.point, port.heading, STUB);
    let [xs, ys] = grid(job, ports, margin)?;
    let at = |(x, y, _): State| Point::new(xs[x], ys[y]);
    let state = |port: &Port| {
        let point = stub(port);
        (xs.partition_point(|&x| x < point.x), ys.partition_point(|&y| y < point.y), port.heading as u8)
    };
    let docking = |port: &Port| port.cost + STUB + job.toll(port.point, stub(port));
    let goals: Vec<_> =
        ports[1].iter().map(|port| (state(port), docking(port), port)).filter(|it| it.1 < limit).collect();
    let target = goals.iter().map(|goal| Rect::at(at(goal.0))).reduce(Rect::union)?;
    let last = goals.iter().map(|goal| goal.1).fold(f64::INFINITY, f64::min);
    let estimate = |state: State| {
        let point = at(state);
        let nearest = Point::new(point.x.clamp(target.left, target.right), point.y.clamp(target.top, target.bottom));
        let heading = Heading::ALL[usize::from(state.2)];
        let turns = heading.to_local(point).y != heading.to_local(nearest).y;
        haste * distance(point, nearest) + last + BEND * f64::from(turns)
    };

    let mut reached: FxHashMap<State, (f64, Option<State>)> = FxHashMap::default();
    let mut open = BinaryHeap::new();
    for port in &ports[0] {
        reached.insert(state(port), (docking(port), None));
        open.push(Reverse(((docking(port) + estimate(state(port))) as u64, state(port))));
    }
    let mut best = (limit, None);
    for _ in 0..steps {
        let Some(Reverse((least, here))) = open.pop().filter(|next| (next.0.0 as f64) < best.0) else { break };
        let (cost, _) = reached[&here];
        if ((cost + estimate(here)) as u64) < least {
            continue;
        }
        let (x, y, way) = here;
        for &(goal, docking, port) in goals.iter().filter(|(goal, ..)| (goal.0, goal.1) == (x, y) && goal.2 != way) {
            let total = cost + docking + BEND * f64::from(goal.2 % 2 != way % 2);
            if total < best.0 - 1.0 {
                best = (total, Some((here, port)));
            }
        }
        for next in [(x + 1, y, 0), (x, y + 1, 1), (x.wrapping_sub(1), y, 2), (x, y.wrapping_sub(1), 3)] {
            if next.0 >= xs.len() || next.1 >= ys.len() || next.2 == (way + 2) % 4 {
                continue;
            }
            let known = reached.get(&next).map_or(f64::INFINITY, |known| known.0).min(best.0 - estimate(next));
            let cost = cost + distance(at(here), at(next)) + BEND * f64::from(next.2 != way);
            let cost = if cost < known { cost + job.toll(at(here), at(next)) } else { cost };
            if cost < known {
                reached.insert(next, (cost, Some(here)));
                open.push(Reverse(((cost + estimate(next)) as u64, next)));
            }
        }
    }
    let (end, port) = best.1?;
    let path: Vec<_> = std::iter::successors(Some(end), |state| reached[state].1).collect();
    let start = ports[0].iter().find(|port| Some(&state(port)) == path.last())?;
    Some(corners([start.point].into_iter().chain(path.into_iter().rev().map(at)).chain([port.point])))
}

/// The x of each upright line and the y of each level one.
fn grid(job: &Job<'_>, ports: &[Vec<Port>; 2], margin: f64) -> Option<[Vec<f64>; 2]> {
    let stubs = || ports.iter().flatten().map(|port| ahead(port.point, port.heading, STUB));
    let track = job.shapes.tracks[job.link];
    let ends = stubs().map(Rect::at).reduce(Rect::union)?;
    let window = track.map_or(ends, |y| ends.union(Rect { top: y, bottom: y, ..ends })).grown(margin);
    let mut beside = [Vec::new(), Vec::from_iter(track)];
    job.index.visit(window, |rect, thing| {
        let around = rect.grown(if matches!(thing, Thing::Shape(_)) { 20.0 } else { 14.0 });
        beside[0].extend([around.left, around.right].into_iter().filter(|_| rect.height() > 0.0));
        beside[1].extend([around.top, around.bottom].into_iter().filter(|_| rect.width() > 0.0));
    });
    let mut lines: [Vec<_>; 2] = [stubs().map(|point| point.x).collect(), stubs().map(|point| point.y).collect()];
    for (lines, mut beside) in lines.iter_mut().zip(beside) {
        beside.sort_by(f64::total_cmp);
        beside.dedup_by(|a, b| *a - *b < 6.0);
        beside.retain(|line| lines.iter().all(|fixed| (fixed - line).abs() >= 6.0));
        lines.extend(beside);
        lines.sort_by(f64::total_cmp);
        lines.dedup();
    }
    Some(lines)
}

/// Leaves out the points where a course goes straight on.
fn corners(points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut corners: Vec<Point> = Vec::new();
    for point in points {
        if let [.., a, b] = corners[..]
            && (a.x == b.x && b.x == point.x || a.y == b.y && b.y == point.y)
        {
            corners.pop();
        }
        corners.push(point);
    }
    corners
}
