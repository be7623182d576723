//! The router, for new drawings and for edits alike. Flows get orthogonal routes and associations mostly straight lines.
//!
//! A flow takes the cheapest of the usual [`patterns`], and a [`search`] runs only if that one crosses something.
//! Obstacles add [`cost`] instead of blocking, so a route exists in any drawing, however untidy.

mod associations;
pub(crate) mod cost;
mod patterns;
mod ports;
mod search;
mod trunks;

use bpmn_ir::Point;

use crate::canvas::{Canvas, End, Line, Link, Node, State};
use crate::geometry::{Rect, length};
use crate::index::Index;
use search::Effort;
use trunks::Trunks;

/// How far beyond its ends a route can go.
const REACH: f64 = 360.0;

/// How many index lookups routing may spend, at first and for each flow. Once they are spent, nothing is searched.
const BASE_BUDGET: usize = 10_000_000;
const BUDGET_PER_FLOW: usize = 20_000;

/// What differs between the router's two uses.
struct Settings {
    /// The cost of one pixel of length.
    pixel_cost: f64,
    /// The cost of crossing another flow.
    crossing_cost: f64,
    /// How hard to search for a route without a crossing.
    effort: Effort,
    /// Whether the total cost is wanted, to compare arrangements.
    is_compared: bool,
}

/// A new drawing has many flows to route, and its placer has left room for short routes.
const NEW_DRAWING: Settings =
    Settings { pixel_cost: 1.0, crossing_cost: cost::CROSSING, effort: search::QUICK, is_compared: false };

/// An edit has few flows to route, among shapes that stay where they are. Only a detour can avoid a crossing.
const EXISTING_DRAWING: Settings =
    Settings { pixel_cost: 0.22, crossing_cost: 900.0, effort: search::THOROUGH, is_compared: true };

struct Route {
    points: Vec<Point>,
    cost: f64,
}

/// One link to route, and what is in its way.
struct Job<'a> {
    canvas: &'a Canvas,
    index: &'a Index,
    trunks: &'a Trunks,
    settings: &'a Settings,
    link: &'a Link,
    /// The bounds of the source and the target.
    ends: [Rect; 2],
    /// The area that the route must stay in.
    room: Rect,
    /// The pools and sub-processes around the ends, whose borders the route may cross.
    scopes: Vec<usize>,
    budget: usize,
}

/// Routes the pending links of a new drawing, and returns the total cost.
pub(crate) fn route_all(canvas: &mut Canvas) -> f64 {
    route(canvas, &NEW_DRAWING)
}

/// Routes every pending link whose ends are placed. Returns the total cost, by which arrangements can be compared.
pub(crate) fn route_pending(canvas: &mut Canvas) -> f64 {
    route(canvas, &EXISTING_DRAWING)
}

fn route(canvas: &mut Canvas, settings: &Settings) -> f64 {
    let mut pending = pending_links(canvas);
    let Some(area) = pending.iter().map(|&(at, ends)| span(&canvas.links[at], ends)).reduce(Rect::union) else {
        return 0.0;
    };
    let mut index = Index::new(canvas, area.grown(REACH));
    pending.retain(|&(at, _)| canvas.is_flow(&canvas.links[at]));
    pending.sort_by_cached_key(|&(at, ends)| priority(canvas, &canvas.links[at], ends));

    let (mut total, mut budget, mut trunks) = (0.0, BASE_BUDGET, Trunks::default());
    let mut has_changed = vec![false; canvas.links.len()];
    for (at, ends) in pending {
        let route = Job::new(canvas, &index, &trunks, settings, at, ends, budget).orthogonal_route();
        budget = budget.saturating_add(BUDGET_PER_FLOW);
        index.add_link(at, &route.points);
        has_changed[at] = canvas.links[at].points != route.points;
        total += assign(&mut canvas.links[at], route);
        trunks.add(&canvas.links[at]);
    }
    // Associations come last, since they can end on a flow.
    for at in 0..canvas.links.len() {
        let link = &canvas.links[at];
        let has_moved = |end: &End| matches!(*end, End::Link(flow) if has_changed[flow]);
        let is_pending = link.state == State::Pending || link.ends.iter().any(has_moved);
        if is_pending && let Some(ends) = end_rects(canvas, link) {
            let route = associations::route(&Job::new(canvas, &index, &trunks, settings, at, ends, budget));
            total += assign(&mut canvas.links[at], route);
        }
    }
    total
}

fn pending_links(canvas: &Canvas) -> Vec<(usize, [Rect; 2])> {
    let pending = canvas.links.iter().enumerate().filter(|(_, link)| link.state == State::Pending);
    pending.filter_map(|(at, link)| Some((at, end_rects(canvas, link)?))).collect()
}

/// Returns the bounds of a link's ends if both are placed. An end that the diagram does not show stays where it was.
fn end_rects(canvas: &Canvas, link: &Link) -> Option<[Rect; 2]> {
    let rect = |end, old: Option<&Point>| match end {
        End::Loose => old.copied().map(Rect::at),
        end => canvas.end_rect(end),
    };
    Some([rect(link.ends[0], link.points.first())?, rect(link.ends[1], link.points.last())?])
}

/// Returns the bounding box of two ends and the link's reserved track.
fn span(link: &Link, [source, target]: [Rect; 2]) -> Rect {
    let ends = source.union(target);
    link.track.map_or(ends, |y| ends.union(Rect { top: y, bottom: y, ..ends }))
}

/// Returns a sort key that puts first the flows with the least choice: straight ones, and then short ones.
fn priority(canvas: &Canvas, link: &Link, ends: [Rect; 2]) -> (u8, u64) {
    let heading = link.ends[0].node().map(|node| canvas.nodes[node].heading).unwrap_or_default();
    let [a, b] = ends.map(|end| heading.to_local(end.center()));
    let class = match link.line {
        Line::Message if a.x == b.x => 2,
        Line::Message => 4,
        _ if link.track.is_some() || b.x < a.x => 3,
        _ => u8::from(a.y != b.y),
    };
    (class, length(a, b) as u64)
}

/// Gives a link its route, and returns the cost of that.
fn assign(link: &mut Link, route: Route) -> f64 {
    link.label.is_stale |= link.points != route.points;
    (link.points, link.state) = (route.points, State::Placed);
    route.cost
}

impl<'a> Job<'a> {
    fn new(
        canvas: &'a Canvas,
        index: &'a Index,
        trunks: &'a Trunks,
        settings: &'a Settings,
        at: usize,
        ends: [Rect; 2],
        budget: usize,
    ) -> Self {
        let link = &canvas.links[at];
        let [source, target] = link.ends.map(|end| end.node().and_then(|node| canvas.nodes[node].scope));
        let shared = source.filter(|_| source == target);
        let room = shared.map(|scope| canvas.nodes[scope].rect).filter(|room| ends.iter().all(|&e| room.overlaps(e)));
        let scopes = link.end_nodes().flat_map(|node| canvas.scopes(node)).collect();
        Self { canvas, index, trunks, settings, link, ends, room: room.unwrap_or(Rect::EVERYWHERE), scopes, budget }
    }

    fn orthogonal_route(&self) -> Route {
        let ports = [0, 1].map(|side| ports::at_end(self, side));
        let pattern = patterns::cheapest(self, &ports);
        let penalty = pattern.cost - cost::of_length_and_bends(self, &pattern.points);
        if penalty < cost::CROSSING || self.is_over_budget() {
            return pattern;
        }
        search::cheaper_than(self, &ports, pattern.cost).unwrap_or(pattern)
    }

    /// Returns the node at the source (`side` 0) or the target (1), unless that end is on something else.
    fn node_at(&self, side: usize) -> Option<&'a Node> {
        self.link.ends[side].node().map(|node| &self.canvas.nodes[node])
    }

    fn ends_at(&self, node: usize) -> bool {
        self.link.ends.contains(&End::Node(node))
    }

    fn is_over_budget(&self) -> bool {
        self.index.lookups() > self.budget
    }
}
