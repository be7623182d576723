//! Level and upright tracks with a price on each stretch, and the cheapest way along them.
//!
//! Nothing is forbidden, only dear, so that there is a way in any drawing however untidy.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use bpmn_ir::Point;

use super::cost;
use super::ports::Port;
use crate::geometry::{Heading, Rect};

/// Bounds the work for one flow in a crowded window.
const MOST_TRACKS: usize = 120;

/// Two lines nearer than this read as one.
const TOUCHING: f64 = 7.0;

/// Coordinates nearer than this are the same track.
const SAME: f64 = 0.01;

pub(super) struct Grid {
    /// The x of each upright track and the y of each level one, ascending.
    tracks: [Vec<f64>; 2],
    /// For each junction, the price of going to the next one in each heading.
    steps: Vec<[f64; 4]>,
    is_tight: Vec<bool>,
    /// Bends in line with this point look balanced.
    between: Point,
}

impl Grid {
    /// Tracks through all `fixed` points and `between`, and along the sides of `outlines` as far as there is room.
    pub fn new(window: Rect, fixed: &[Point], between: Point, outlines: impl Iterator<Item = Rect>) -> Self {
        let outlines: Vec<_> = outlines.chain([window]).collect();
        let tracks = [0, 1].map(|axis| {
            let [low, high] = span(window, axis);
            let sides = outlines.iter().flat_map(|&rect| span(rect, axis)).filter(|at| (low..=high).contains(at));
            let mut spare: Vec<_> = sides.map(f64::round).collect();
            spare.sort_by(f64::total_cmp);
            spare.dedup_by(|a, b| *a - *b < 3.0);
            let stride = spare.len() / MOST_TRACKS + 1;
            let mut tracks: Vec<_> = fixed.iter().chain([&between]).map(|point| [point.x, point.y][axis]).collect();
            spare = spare.into_iter().step_by(stride).filter(|a| tracks.iter().all(|b| (a - b).abs() > 3.0)).collect();
            tracks.append(&mut spare);
            tracks.sort_by(f64::total_cmp);
            tracks.dedup_by(|a, b| *a - *b < SAME);
            tracks
        });
        let junctions = tracks[0].len() * tracks[1].len();
        Self { tracks, steps: vec![[0.0; 4]; junctions], is_tight: vec![false; junctions], between }
    }

    /// Passing through `rect` costs `price`, and more the longer the way inside.
    pub fn block(&mut self, rect: Rect, price: f64) {
        for axis in [0, 1] {
            let [low, high] = span(rect, axis);
            self.charge(rect, axis, [true; 2], |inside| price * (0.1 + inside / (high - low).max(1.0)));
        }
    }

    pub fn keep_clear(&mut self, rect: Rect) {
        [0, 1].into_iter().for_each(|axis| self.charge(rect, axis, [true; 2], |inside| inside * cost::NEAR_SHAPE));
        for row in self.within(rect, 1) {
            let first = row * self.tracks[0].len();
            self.within(rect, 0).for_each(|column| self.is_tight[first + column] = true);
        }
    }

    pub fn avoid_border(&mut self, rect: Rect) {
        self.charge_border(rect, cost::ALONG_BORDER);
    }

    /// A flow that brushes past its own end would seem to dock there, and slip across the flows that do.
    pub fn avoid_grazing(&mut self, rect: Rect) {
        self.charge_border(rect, cost::ALONG_FLOW);
    }

    fn charge_border(&mut self, rect: Rect, price: f64) {
        let Rect { left, top, right, bottom } = rect;
        let sides = [(0, Rect { bottom: top, ..rect }), (0, Rect { top: bottom, ..rect })];
        for (axis, side) in
            sides.into_iter().chain([(1, Rect { right: left, ..rect }), (1, Rect { left: right, ..rect })])
        {
            self.charge(side.grown(TOUCHING), axis, [true; 2], |inside| inside * price);
        }
    }

    /// Leaving `frame` is a defect.
    pub fn confine(&mut self, frame: Rect) {
        for junction in 0..self.steps.len() {
            if !frame.holds(Rect::at(self.point(junction))) {
                self.steps[junction].iter_mut().for_each(|price| *price += cost::DEFECT);
            }
        }
    }

    /// Prices crossing a segment of another flow, and running along it. With a sibling, the same way is free.
    pub fn add_flow(&mut self, a: Point, b: Point, is_sibling: bool) {
        let (rect, heading) = (Rect::spanning(a, b), Heading::between(a, b));
        let axis = usize::from(heading.is_vertical());
        // A line drawn by hand that is only a little askew still counts as level or upright.
        if rect.width().min(rect.height()) > 2.0 * TOUCHING {
            return self.add_slanted(a, b);
        }
        let is_ascending = matches!(heading, Heading::Right | Heading::Down);
        let ways = [!(is_sibling && is_ascending), !is_sibling || is_ascending];
        self.charge(widened(rect, 1 - axis, TOUCHING), axis, ways, |inside| inside * cost::ALONG_FLOW);
        // A track may lie right on the segment. The crossing is then paid half on arriving and half on leaving.
        let wall = widened(widened(rect, axis, if is_sibling { -1.0 } else { 1.0 }), 1 - axis, 0.5);
        let [low, high] = span(wall, 1 - axis);
        self.charge(wall, 1 - axis, [true; 2], |inside| cost::CROSSING * inside / (high - low));
    }

    fn add_slanted(&mut self, a: Point, b: Point) {
        for axis in [0, 1] {
            let ([p, q], [u, v]) = if axis == 0 { ([a.x, b.x], [a.y, b.y]) } else { ([a.y, b.y], [a.x, b.x]) };
            for track in self.within(Rect::spanning(a, b), 1 - axis) {
                let level = self.tracks[1 - axis][track];
                let at = p + (q - p) * (level - u) / (v - u);
                let point = if axis == 0 { Point::new(at, level) } else { Point::new(level, at) };
                let wall = widened(Rect::at(point).grown(SAME / 2.0), axis, 0.5);
                self.charge(wall, axis, [true; 2], |inside| cost::CROSSING * inside);
            }
        }
    }

    /// Adds to each stretch along `axis` a price for the length of it that lies inside `rect`.
    /// `ways` says whether that holds when going up the axis, and when going down.
    fn charge(&mut self, rect: Rect, axis: usize, ways: [bool; 2], price: impl Fn(f64) -> f64) {
        let ([low, high], inside) = (span(rect, axis), self.within(rect, axis));
        let strides = [1, self.tracks[0].len()];
        let across = self.within(rect, 1 - axis);
        for at in inside.start.saturating_sub(1)..inside.end.min(self.tracks[axis].len() - 1) {
            let covered = self.tracks[axis][at + 1].min(high) - self.tracks[axis][at].max(low);
            if covered <= 0.0 {
                continue;
            }
            let [up, down] = ways.map(|applies| if applies { price(covered) } else { 0.0 });
            for track in across.clone() {
                let junction = at * strides[axis] + track * strides[1 - axis];
                self.steps[junction][axis] += up;
                self.steps[junction + strides[axis]][axis + 2] += down;
            }
        }
    }

    /// The tracks strictly inside `rect`.
    fn within(&self, rect: Rect, axis: usize) -> Range<usize> {
        let ([low, high], tracks) = (span(rect, axis), &self.tracks[axis]);
        tracks.partition_point(|&at| at <= low)..tracks.partition_point(|&at| at < high)
    }

    fn point(&self, junction: usize) -> Point {
        let columns = self.tracks[0].len();
        Point::new(self.tracks[0][junction % columns], self.tracks[1][junction / columns])
    }

    fn junction(&self, point: Point) -> usize {
        let find = |axis: usize, at: f64| self.tracks[axis].partition_point(|&track| track <= at).saturating_sub(1);
        find(0, point.x) + find(1, point.y) * self.tracks[0].len()
    }

    /// The next junction in a heading, and the price of going there.
    fn step(&self, junction: usize, heading: Heading) -> Option<(usize, f64)> {
        let columns = self.tracks[0].len();
        let next = match heading {
            Heading::Right => Some(junction + 1).filter(|next| next % columns > 0),
            Heading::Down => Some(junction + columns).filter(|&next| next < self.steps.len()),
            Heading::Left => junction.checked_sub(1).filter(|next| next % columns < columns - 1),
            Heading::Up => junction.checked_sub(columns),
        }?;
        let (a, b) = (self.point(junction), self.point(next));
        Some((next, self.steps[junction][heading as usize] + ((a.x - b.x).abs() + (a.y - b.y).abs()) * cost::PIXEL))
    }

    fn bend(&self, junction: usize) -> f64 {
        let point = self.point(junction);
        let is_balanced = point.x == self.between.x || point.y == self.between.y;
        cost::BEND + if self.is_tight[junction] { cost::TIGHT_BEND } else { 0.0 } - f64::from(u8::from(is_balanced))
    }

    /// The corners of the cheapest way from any of `sources` to any of `targets`, and its cost. This is A* over
    /// pairs of a junction and the heading in which it was reached.
    pub fn cheapest_path(&self, sources: &[Port], targets: &[Port]) -> Option<(Vec<Point>, f64)> {
        let goal = targets.iter().map(|port| Rect::at(port.point)).reduce(Rect::union)?;
        let state = |junction: usize, heading: Heading| junction * 4 + heading as usize;
        let arrivals: Vec<_> =
            targets.iter().map(|port| (state(self.junction(port.point), port.outward.reversed()), port.cost)).collect();
        let mut reached: Vec<(f64, Option<usize>)> = vec![(f64::INFINITY, None); self.steps.len() * 4];
        // Costs are never negative, so their bits sort as they do.
        let mut queue = BinaryHeap::new();
        let estimate = |at: usize, paid: f64| paid + goal.distance(Rect::at(self.point(at / 4))) * cost::PIXEL;
        let mut offers: Vec<_> = (sources.iter())
            .filter_map(|port| {
                let (next, price) = self.step(self.junction(port.point), port.outward)?;
                Some((state(next, port.outward), port.cost + price, None))
            })
            .collect();
        let mut best: Option<(usize, f64)> = None;
        loop {
            for (at, paid, from) in offers.drain(..) {
                if paid < reached[at].0 {
                    reached[at] = (paid, from);
                    queue.push(Reverse((estimate(at, paid).to_bits(), at)));
                }
            }
            let Some(Reverse((bits, at))) = queue.pop() else { break };
            let (paid, junction, heading) = (reached[at].0, at / 4, Heading::ALL[at % 4]);
            if best.is_some_and(|(_, total)| total <= f64::from_bits(bits)) {
                break;
            } else if bits != estimate(at, paid).to_bits() {
                continue;
            }
            for &(_, extra) in arrivals.iter().filter(|arrival| arrival.0 == at) {
                best = best.filter(|&(_, total)| total <= paid + extra).or(Some((at, paid + extra)));
            }
            for onward in Heading::ALL.into_iter().filter(|&onward| onward != heading.reversed()) {
                let turn = if onward == heading { 0.0 } else { self.bend(junction) };
                let step = self.step(junction, onward);
                offers.extend(step.map(|(next, price)| (state(next, onward), paid + turn + price, Some(at))));
            }
        }
        let (last, total) = best?;
        let trail: Vec<_> = std::iter::successors(Some(last), |&at| reached[at].1).collect();
        let first = trail[trail.len() - 1];
        let start = self.step(first / 4, Heading::ALL[first % 4].reversed())?.0;
        let bends = trail.windows(2).rev().filter(|pair| pair[0] % 4 != pair[1] % 4).map(|pair| pair[1] / 4);
        Some(([start].into_iter().chain(bends).chain([last / 4]).map(|at| self.point(at)).collect(), total))
    }
}

fn span(rect: Rect, axis: usize) -> [f64; 2] {
    if axis == 0 { [rect.left, rect.right] } else { [rect.top, rect.bottom] }
}

fn widened(rect: Rect, axis: usize, by: f64) -> Rect {
    if axis == 0 {
        Rect { left: rect.left - by, right: rect.right + by, ..rect }
    } else {
        Rect { top: rect.top - by, bottom: rect.bottom + by, ..rect }
    }
}
