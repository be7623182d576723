//! Routes flows in right angles: by the usual patterns where one is good, and else by a search.

mod associations;
mod cost;
mod patterns;
mod ports;
mod search;

use bpmn_ir::Point;

use super::index::Index;
use super::place::Shapes;
use super::sheet::{Line, Sheet};
use crate::geometry::length;
use cost::Job;

/// How many look-ups routing may spend, at first and for each flow. A tangle that needs more gets plainer routes.
const ALLOWANCE: (usize, usize) = (10_000_000, 20_000);

pub(super) struct Routes {
    /// The course of each link.
    pub lines: Vec<Vec<Point>>,
    /// The shapes and the flows.
    pub index: Index,
}

pub(super) fn route(sheet: &Sheet, shapes: &Shapes) -> Routes {
    let mut routes = Routes { lines: vec![Vec::new(); sheet.links.len()], index: Index::of(sheet, shapes) };
    let links = sheet.links.iter().enumerate().filter(|&(_, &link)| link.line == Line::Message || sheet.is_step(link));
    let mut due: Vec<_> = links.filter_map(|(at, link)| Some((at, link.nodes()?))).collect();
    // Those with the least choice go first.
    due.sort_by_cached_key(|&(link, ends)| {
        let [a, b] = ends.map(|end| shapes.rects[end].center());
        let turn = match sheet.links[link].line {
            Line::Message if a.x == b.x => 2,
            Line::Message => 4,
            _ if shapes.tracks[link].is_some() || b.x < a.x => 3,
            _ => i32::from(a.y != b.y),
        };
        (turn, length(a, b) as u64)
    });
    for (done, (link, ends)) in due.into_iter().enumerate() {
        let job = Job::new(sheet, shapes, &routes.index, link, ends, ALLOWANCE.0 + done.saturating_mul(ALLOWANCE.1));
        let ports = [0, 1].map(|side| ports::of(&job, side));
        let (cost, mut points) = patterns::best(&job, &ports);
        if cost - cost::of_shape(&points) >= cost::WORTH_A_SEARCH {
            points = search::cheaper(&job, &ports, cost).unwrap_or(points);
        }
        routes.index.add_line(link, &points);
        routes.lines[link] = points;
    }
    associations::add(sheet, shapes, &mut routes.lines);
    routes
}
