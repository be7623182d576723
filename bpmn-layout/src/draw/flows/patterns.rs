//! The courses with at most two bends, which serve nearly every flow.

use bpmn_ir::Point;

use super::cost::{BEND, Job, distance, of_shape};
use super::ports::{Port, STUB, ahead};
use crate::geometry::segments;

/// The cheapest course with its cost.
pub(super) fn best(job: &Job<'_>, [sources, targets]: &[Vec<Port>; 2]) -> (f64, Vec<Point>) {
    let mut pairs = Vec::with_capacity(sources.len() * targets.len());
    for (a, b) in sources.iter().flat_map(|a| targets.iter().map(move |b| (a, b))) {
        pairs.push((a.cost + b.cost + distance(a.point, b.point) + BEND * least_bends(a, b), a, b));
    }
    let (a, b) = (sources[0], targets[0]);
    let mut best = (f64::INFINITY, Vec::new());
    while let Some(next) = (0..pairs.len()).min_by(|&a, &b| pairs[a].0.total_cmp(&pairs[b].0)) {
        let (least, a, b) = pairs.swap_remove(next);
        if least >= best.0 || job.is_out_of_time() && !best.1.is_empty() {
            break;
        }
        courses(job, a, b, |points, dislike| {
            let mut cost = a.cost + b.cost + of_shape(points) + dislike;
            for (from, to) in segments(points) {
                cost += if cost < best.0 { job.toll(from, to) } else { 0.0 };
            }
            if cost < best.0 {
                best = (cost, points.to_vec());
            }
        });
    }
    if best.1.is_empty() {
        let (from, to) = (ahead(a.point, a.heading, STUB), ahead(b.point, b.heading, STUB));
        best.1 = vec![a.point, from, Point::new(from.x, to.y), to, b.point];
    }
    best
}

fn least_bends(a: &Port, b: &Port) -> f64 {
    let is_in_line = a.heading.to_local(a.point).y == a.heading.to_local(b.point).y;
    if a.heading.is_vertical() == b.heading.is_vertical() { 2.0 * f64::from(!is_in_line) } else { 1.0 }
}

/// Offers each course between two ports, with how much it is disliked.
fn courses(job: &Job<'_>, a: &Port, b: &Port, mut offer: impl FnMut(&[Point], f64)) {
    let heading = a.heading;
    let (from, to) = (heading.to_local(a.point), heading.to_local(b.point));
    let page = |x: f64, y: f64| heading.to_page(Point::new(x, y));
    let mut via = |x: f64, dislike: f64| offer(&[a.point, page(x, from.y), page(x, to.y), b.point], dislike);
    let track = job.shapes.tracks[job.link].filter(|_| heading.is_vertical());
    let track = track.map(|y| heading.to_local(Point::new(0.0, y)).x);
    let is_apart = (from.y - to.y).abs() >= 10.0;
    if b.heading == heading && is_apart {
        let outer = from.x.max(to.x);
        // The room that was left for a loop is worth a longer way.
        track.filter(|&x| x >= outer + STUB).into_iter().for_each(|x| via(x, 0.0));
        let dislike = if track.is_some() { 120.0 } else { 50.0 };
        [30.0, 45.0, 60.0].into_iter().for_each(|by| via(outer + by, dislike));
        via(outer + 20.0, dislike + 25.0);
    } else if b.heading == heading.reversed() && is_apart {
        let pools = job.ends.map(|end| job.shapes.rects[job.sheet.frames(end).last().unwrap_or(end)]);
        let [near, far] = pools.map(|pool| heading.local_rect(pool));
        let gaps = [near.right + 25.0, far.left - 25.0, near.right + 12.0, far.left - 12.0, near.right + 38.0];
        let gaps = gaps.into_iter().filter(|_| near.right < far.left);
        let others = [((from.x + to.x) / 2.0).round(), to.x - 25.0, from.x + 25.0, to.x - STUB, from.x + STUB];
        let all = track.into_iter().chain(gaps).chain(others);
        all.filter(|x| (from.x + STUB..=to.x - STUB).contains(x)).for_each(|x| via(x, 0.0));
    } else if b.heading == heading.reversed() && from.y == to.y && from.x < to.x {
        offer(&[a.point, b.point], 0.0);
    } else if b.heading.is_vertical() != heading.is_vertical() {
        let corner = page(to.x, from.y);
        if to.x - from.x >= STUB && b.heading.to_local(corner).x - b.heading.to_local(b.point).x >= STUB {
            offer(&[a.point, corner, b.point], 0.0);
        }
    }
}
