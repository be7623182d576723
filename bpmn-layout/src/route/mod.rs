//! Gives pending links a course: flows in right angles around whatever is placed, associations straight.

pub(crate) mod cost;
mod grid;
mod ports;

use bpmn_ir::Point;

use crate::canvas::{Canvas, End, Line, Link, Role, State};
use crate::geometry::{Rect, length, segments};
use grid::Grid;

/// The distance that a flow likes to keep from shapes and from other flows.
const CLEARANCE: f64 = 20.0;

/// How many bends of the flows at the same nodes get tracks of their own.
const MOST_SHARED: usize = 8;

/// Routes every pending link whose ends have their places. Returns the sum of their costs.
pub(crate) fn route_pending(canvas: &mut Canvas) -> f64 {
    let mut total = 0.0;
    for line in [Line::Sequence, Line::Message, Line::Association] {
        let is_due = |index: &usize| canvas.links[*index].line == line && canvas.links[*index].state == State::Pending;
        let mut due: Vec<_> =
            (0..canvas.links.len()).filter(is_due).filter_map(|index| Some((index, ends(canvas, index)?))).collect();
        // Flows along the main line and short ones have the least choice, so they go first.
        due.sort_by_cached_key(|&(index, [a, b])| {
            let heading = canvas.links[index].ends[0].node().map(|node| canvas.nodes[node].heading).unwrap_or_default();
            let [a, b] = [a, b].map(|end| heading.to_local(end.center()));
            (b.x <= a.x, length(a, b) as u64)
        });
        for (index, ends) in due {
            let (points, cost) =
                if line == Line::Association { straight(canvas, index, ends) } else { orthogonal(canvas, index, ends) };
            let link = &mut canvas.links[index];
            let has_changed = link.points != points;
            (link.points, link.state) = (points, State::Placed);
            link.label.is_stale |= has_changed;
            total += cost;
            if has_changed && line != Line::Association {
                let hanging = canvas.links.iter_mut().filter(|link| link.ends.contains(&End::Link(index)));
                hanging.for_each(|link| link.state = State::Pending);
            }
        }
    }
    total
}

/// An end that the diagram does not show stays where it was.
fn ends(canvas: &Canvas, index: usize) -> Option<[Rect; 2]> {
    let link = &canvas.links[index];
    let rect = |end, old: Option<&Point>| match end {
        End::Loose => old.copied().map(Rect::at),
        end => canvas.end_rect(end),
    };
    Some([rect(link.ends[0], link.points.first())?, rect(link.ends[1], link.points.last())?])
}

fn orthogonal(canvas: &Canvas, index: usize, ends: [Rect; 2]) -> (Vec<Point>, f64) {
    let ports = [0, 1].map(|side| ports::of(canvas, index, side, ends));
    let attempt = |margin: f64| {
        let window = ports.iter().flatten().map(|port| Rect::at(port.point)).reduce(Rect::union)?.grown(margin);
        survey(canvas, index, ends, &ports, window).cheapest_path(&ports[0], &ports[1])
    };
    // A wider search is slower, and pays only where the near one found nothing good.
    let near = attempt(3.0 * CLEARANCE);
    let is_good = near.as_ref().is_some_and(|(_, paid)| *paid < cost::CROSSING);
    let far = if is_good { None } else { attempt(15.0 * CLEARANCE) };
    let best = near.into_iter().chain(far).min_by(|a, b| a.1.total_cmp(&b.1));
    best.unwrap_or_else(|| (straight(canvas, index, ends).0, cost::DEFECT))
}

/// The tracks that a link can take within a window, each priced by what lies on it.
fn survey(canvas: &Canvas, index: usize, ends: [Rect; 2], ports: &[Vec<ports::Port>; 2], window: Rect) -> Grid {
    let link = &canvas.links[index];
    let end_nodes = || link.ends.into_iter().filter_map(End::node);
    let scopes: Vec<_> = end_nodes().flat_map(|node| canvas.scopes(node)).collect();
    let nodes = || canvas.placed().filter(|(_, node)| node.rect.overlaps(window));
    let is_solid =
        |at: usize, role: Role| (role.is_solid() || end_nodes().any(|end| end == at)) && !scopes.contains(&at);
    let flows = canvas.routed().filter(|(_, other)| other.line != Line::Association);
    let lines: Vec<_> = flows
        .flat_map(|(_, other)| segments(&other.points).map(move |(a, b)| (other, a, b)))
        .filter(|&(_, a, b)| Rect::spanning(a, b).overlaps(window))
        .collect();

    let halfway = |a: f64, b: f64| ((a + b) / 2.0).round();
    let [a, b] = ends;
    let between = Point::new(
        halfway(a.right.min(b.right), a.left.max(b.left)),
        halfway(a.bottom.min(b.bottom), a.top.max(b.top)),
    );
    let outlines = nodes().flat_map(|(at, node)| {
        if is_solid(at, node.role) { [CLEARANCE, CLEARANCE / 2.0] } else { [-CLEARANCE, -CLEARANCE / 2.0] }
            .map(|by| node.rect.grown(by))
    });
    let beside = lines.iter().map(|&(_, a, b)| Rect::spanning(a, b).grown(CLEARANCE));
    // Flows that fan out from one node, or in to one, may share their way.
    let is_sibling = |other: &Link| other.line == link.line && (0..2).any(|side| other.ends[side] == link.ends[side]);
    let shared = lines.iter().filter(|(other, a, _)| is_sibling(other) && other.points.first() != Some(a));
    let shared = shared.map(|&(_, bend, _)| bend).filter(|&bend| window.holds(Rect::at(bend))).take(MOST_SHARED);
    let fixed: Vec<_> = ports.iter().flatten().map(|port| port.point).chain(shared).collect();
    let mut grid = Grid::new(window, &fixed, between, outlines.chain(beside));

    for (at, node) in nodes() {
        if !is_solid(at, node.role) {
            grid.avoid_border(node.rect);
        } else if end_nodes().any(|end| end == at) {
            grid.block(node.rect.grown(-0.5), cost::DEFECT);
            // A boundary event's flow has to leave close to the border of its host.
            if node.role.is_pointed() && node.host.is_none() {
                grid.avoid_grazing(node.rect);
            }
            grid.keep_clear(node.rect.grown(CLEARANCE - 1.0));
        } else {
            grid.block(node.rect.grown(2.0), if node.role.is_artifact() { cost::OVER_ARTIFACT } else { cost::DEFECT });
            grid.keep_clear(node.rect.grown(CLEARANCE - 1.0));
        }
    }
    let frame = end_nodes().next().and_then(|node| canvas.nodes[node].scope).map(|scope| canvas.nodes[scope].rect);
    if let Some(frame) = frame.filter(|frame| link.line == Line::Sequence && ends.iter().all(|&e| frame.overlaps(e))) {
        grid.confine(frame);
    }
    canvas.labels().filter(|label| label.overlaps(window)).for_each(|label| grid.block(label, cost::OVER_LABEL));
    for (other, a, b) in lines {
        grid.add_flow(a, b, is_sibling(other));
    }
    grid
}

fn straight(canvas: &Canvas, index: usize, [from, to]: [Rect; 2]) -> (Vec<Point>, f64) {
    let ends = canvas.links[index].ends;
    let role = |side: usize| ends[side].node().map(|node| canvas.nodes[node].role);
    let points = vec![ports::facing(from, role(0), to.center()), ports::facing(to, role(1), from.center())];
    let scopes: Vec<_> = ends.into_iter().filter_map(End::node).flat_map(|n| canvas.scopes(n).chain([n])).collect();
    let crossed = canvas.obstacles(&scopes).filter(|(_, node)| node.rect.is_cut_by(&points)).count();
    let paid = length(points[0], points[1]) * cost::PIXEL + crossed as f64 * cost::OVER_ARTIFACT;
    (points, paid)
}
