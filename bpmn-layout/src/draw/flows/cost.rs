//! What a course costs, in pixels of length.

use bpmn_ir::Point;

use super::ports::RECESS;
use crate::draw::index::{Index, Thing};
use crate::draw::place::Shapes;
use crate::draw::sheet::{Role, Sheet};
use crate::geometry::{Rect, segments};

pub(super) const BEND: f64 = 70.0;
pub(super) const DEFECT: f64 = 100_000.0;
pub(super) const WORTH_A_SEARCH: f64 = CROSSING;
const CROSSING: f64 = 330.0;
const SHARED: f64 = 1500.0;
const OVER_ARTIFACT: f64 = 700.0;
const NEAR: f64 = 45.0;

/// A flow that is nearer than this to something looks cramped.
const CLOSE: f64 = 12.0;

/// One flow to route, and what is in its way.
pub(super) struct Job<'a> {
    pub sheet: &'a Sheet,
    pub shapes: &'a Shapes,
    pub index: &'a Index,
    pub link: usize,
    pub ends: [usize; 2],
    /// The area that it must stay in.
    pub room: Rect,
    /// The frames around its ends, whose walls it may cross.
    frames: Vec<usize>,
    allowance: usize,
}

/// The cost of length and bends alone.
pub(super) fn of_shape(points: &[Point]) -> f64 {
    segments(points).map(|(a, b)| distance(a, b)).sum::<f64>() + BEND * points.len().saturating_sub(2) as f64
}

pub(super) fn distance(a: Point, b: Point) -> f64 {
    (a.x - b.x).abs() + (a.y - b.y).abs()
}

impl<'a> Job<'a> {
    pub fn new(
        sheet: &'a Sheet,
        shapes: &'a Shapes,
        index: &'a Index,
        link: usize,
        ends: [usize; 2],
        allowance: usize,
    ) -> Self {
        let [a, b] = ends.map(|end| sheet.nodes[end].parent);
        let frame = a.filter(|_| a == b);
        let frames =
            frame.map_or_else(|| ends.iter().flat_map(|&end| sheet.frames(end)).collect(), |frame| vec![frame]);
        let room = frame.map_or(Rect::EVERYWHERE, |frame| shapes.rects[frame]);
        Self { sheet, shapes, index, link, ends, room, frames, allowance }
    }

    pub fn is_out_of_time(&self) -> bool {
        self.index.work() > self.allowance
    }

    /// The cost of what a level or upright segment meets.
    pub fn toll(&self, a: Point, b: Point) -> f64 {
        let own = Rect::spanning(a, b);
        let is_level = a.y == b.y;
        // Each as from and to, along the segment and across it.
        let axes =
            |r: Rect| if is_level { (r.left, r.right, r.top, r.bottom) } else { (r.top, r.bottom, r.left, r.right) };
        let (from, to, level, _) = axes(own);
        let mut toll = if self.room.holds(own) { 0.0 } else { DEFECT };
        self.index.visit(own.grown(CLOSE), |rect, thing| {
            let (start, end, low, high) = axes(rect);
            let aside = (low - level).max(level - high);
            let shared = to.min(end) - from.max(start);
            let is_parallel = low == high;
            toll += match thing {
                Thing::Shape(node) if self.ends.contains(&node) && aside < 0.0 && shared <= RECESS => 0.0,
                Thing::Shape(node) if aside < 5.0 && shared > -5.0 => {
                    if self.sheet.nodes[node].role.is_artifact() {
                        OVER_ARTIFACT
                    } else {
                        DEFECT
                    }
                }
                Thing::Shape(_) => NEAR,
                Thing::Label => f64::from(aside < 0.0 && shared > 0.0) * NEAR,
                Thing::Wall(_) | Thing::Line(_) if is_parallel && shared <= 0.0 => 0.0,
                Thing::Wall(node) if self.sheet.nodes[node].role == Role::Group => {
                    f64::from(is_parallel && aside < 3.0) * NEAR
                }
                Thing::Wall(_) if is_parallel && aside < 5.0 => DEFECT,
                Thing::Wall(_) if is_parallel => NEAR,
                Thing::Wall(node) => {
                    let is_closed = self.sheet.nodes[node].role == Role::Expanded || self.ends.contains(&node);
                    let is_solid = is_closed && !self.frames.contains(&node);
                    let is_met = aside <= 0.0 && shared >= 0.0;
                    let docks = self.ends.contains(&node) && !self.shapes.rects[node].overlaps(own);
                    f64::from(is_solid && is_met && !docks) * DEFECT
                }
                Thing::Line(other) => {
                    // Flows that fan out from one node, or in to one, may share their way.
                    let (this, other) = (self.sheet.links[self.link], self.sheet.links[other]);
                    let is_akin =
                        this.line == other.line && (this.ends[0] == other.ends[0]) != (this.ends[1] == other.ends[1]);
                    match is_parallel {
                        true if is_akin && aside == 0.0 => 0.0,
                        true if aside < 5.0 => SHARED,
                        true => NEAR,
                        false if is_akin => f64::from(aside < 0.0 && from < start && start < to) * CROSSING,
                        false => f64::from(aside <= 0.0 && from < start && start <= to) * CROSSING,
                    }
                }
            };
        });
        toll
    }
}
