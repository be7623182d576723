//! Places and routes a drawing, and then tries other choices around each blemish. It keeps what turns out better.
//!
//! The placer only estimates crossings, one chain at a time. Here they are counted on the real routes.

use bpmn_ir::Point;

use super::place::Nudges;
use crate::canvas::{Canvas, Line, Link};
use crate::geometry::total_length;

/// The attempts times the links of a drawing stay below this, so a large drawing gets only one.
const EFFORT: usize = 1_500;
const MOST_ATTEMPTS: usize = 16;

/// How far to each side of a blemish an attempt makes other choices. Attempts take these in turn.
const REACHES: [f64; 3] = [500.0, 250.0, 1000.0];

/// The cost of a blemish on top of that of the routes, and the least gain for which the first choices are given up.
const BLEMISH: f64 = 600.0;
const LEAST_GAIN: f64 = 300.0;

/// An association to a compensation handler that is longer than this is a blemish.
const FAR: f64 = 300.0;

/// A canvas that is placed and routed.
pub(super) struct Attempt {
    pub canvas: Canvas,
    pub route_cost: f64,
    /// The centres of the nodes that lie in a group which they were not in before.
    pub strangers: Vec<Point>,
}

pub(super) fn best(empty: Canvas, attempt: impl Fn(Canvas, &Nudges) -> Attempt) -> Canvas {
    let mut nudges = Nudges::none(empty.nodes.len());
    let count = (EFFORT / empty.links.len().max(1)).min(MOST_ATTEMPTS);
    if count < 2 {
        return attempt(empty, &nudges).canvas;
    }
    let mut best = Judged::of(attempt(empty.clone(), &nudges));
    for number in 1..count {
        let Some(&blemish) = best.blemishes.get(number % best.blemishes.len().max(1)) else { break };
        let reach = REACHES[number % REACHES.len()];
        let near = best.canvas.placed().filter(|(_, node)| (node.rect.center().x - blemish.x).abs() <= reach);
        let other = nudges.varied(near.map(|(at, _)| at), number);
        let trial = Judged::of(attempt(empty.clone(), &other));
        if trial.blemishes.len() < best.blemishes.len() && trial.cost + LEAST_GAIN < best.cost {
            (best, nudges) = (trial, other);
        }
    }
    best.canvas
}

struct Judged {
    canvas: Canvas,
    blemishes: Vec<Point>,
    cost: f64,
}

impl Judged {
    fn of(Attempt { canvas, route_cost, strangers }: Attempt) -> Self {
        let is_far =
            |link: &&Link| link.line == Line::Association && canvas.is_flow(link) && total_length(&link.points) > FAR;
        let far = canvas.routed().map(|(_, link)| link).filter(is_far).map(|link| link.points[0]);
        let blemishes: Vec<_> = far.chain(strangers).chain(canvas.crossings()).collect();
        Self { cost: route_cost + BLEMISH * blemishes.len() as f64, canvas, blemishes }
    }
}
