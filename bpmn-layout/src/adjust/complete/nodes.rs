//! Places undrawn nodes without making room: at the ends of their drawn edges, or in the nearest free space.

use bpmn_ir::Point;

use super::nearby::Nearby;
use super::rows;
use crate::adjust::block::Block;
use crate::adjust::boundary::{self, Others};
use crate::adjust::candidates::{Candidate, below_all, candidates};
use crate::adjust::fragment::{Fragment, fragments};
use crate::adjust::place::{is_small_job, place_each};
use crate::adjust::unplace::Origins;
use crate::canvas::{Canvas, End, Line, State};
use crate::geometry::{Heading, Rect, manhattan};
use crate::route::{cost, route_pending};
use crate::sizes::GAP;

/// The distance between the positions that are tried around the obvious one, and their number in each direction.
const STEP: f64 = 30.0;
const STEPS: i32 = 10;

/// How many of the most promising positions get their flows routed.
const FINALISTS: usize = 6;

/// A larger block is tested as one rectangle.
const SMALL_BLOCK: usize = 12;

/// The cost of each pixel away from the obvious position, and of leaving its row at all.
const PER_PIXEL_AWAY: f64 = 0.56;
const OFF_ROW: f64 = 2.0 * cost::BEND;

/// The scales to try between the ends of edges, since the shape that they docked on may have been small.
const SCALES: [f64; 3] = [1.0, 0.75, 0.5];

/// The space that a new node should have around it.
const CLEARANCE: f64 = 19.0;

/// Places nodes where drawn edges still point. A sub-process with drawn contents is left to go around those instead.
pub(super) fn dock(canvas: &mut Canvas) {
    let mut nearby = Nearby::of(canvas);
    for index in 0..canvas.nodes.len() {
        let node = &canvas.nodes[index];
        if node.state == State::Pending
            && node.role.is_solid()
            && let Some(rect) = SCALES
                .iter()
                .filter_map(|&scale| at_edge_ends(canvas, index, scale))
                .find(|&rect| clashes(canvas, &nearby, index, rect) == 0)
            && nearby.contents(canvas, index).is_none()
        {
            nearby.put(canvas, index, rect);
        }
    }
}

pub(super) fn place(canvas: &mut Canvas) {
    // This second pass is for the boundary events whose hosts have been placed since the first.
    dock(canvas);
    if !is_small_job(canvas) {
        rows::place_loose(canvas);
    }
    place_each(canvas, &Origins::default(), fit, Others::Stay);
    // Nodes whose neighbours cannot be drawn still have to be shown.
    for members in fragments(canvas) {
        let candidates = [below_all(canvas, members[0])];
        if let Some(best) = fit(canvas, &Fragment::new(canvas, members), &candidates, false) {
            *canvas = best;
        }
    }
}

/// Counts the shapes that a node would overlap at `rect`, and one more if that is outside its frame.
pub(super) fn clashes(canvas: &Canvas, nearby: &Nearby, index: usize, rect: Rect) -> usize {
    let node = &canvas.nodes[index];
    let around: Vec<_> = canvas.scopes(index).chain(node.host).chain([index]).collect();
    let others = nearby.shapes(rect).into_iter().filter(|at| !around.contains(at)).map(|at| (at, &canvas.nodes[at]));
    let hits = others.filter(|&(at, other)| {
        let is_own = other.host == Some(index) || canvas.is_in(at, index);
        let lies_in = node.role.is_artifact() && other.role.is_frame() && other.rect.holds(rect);
        other.rect.grown(-1.0).overlaps(rect) && !is_own && !lies_in
    });
    let is_outside = match node.host {
        Some(host) => canvas.end_rect(End::Node(host)).is_none_or(|host| !host.overlaps(rect) || host.holds(rect)),
        None => !node.role.is_artifact() && !canvas.room(index).grown(2.0).holds(rect),
    };
    hits.count() + usize::from(is_outside)
}

/// Returns the points that a node's outline has to meet: the ends of its drawn edges, and its drawn boundary events.
pub(super) fn attachment_points(canvas: &Canvas, nearby: &Nearby, index: usize) -> Vec<Rect> {
    let links = canvas.links_at(index).filter(|(_, link)| link.edge.is_some());
    let ends = links.flat_map(|(_, link)| link.ends.into_iter().zip([link.points.first(), link.points.last()]));
    let tips = ends.filter(|(end, _)| *end == End::Node(index)).filter_map(|(_, tip)| tip.copied());
    let events = nearby.boundary_events(index).iter().map(|&event| &canvas.nodes[event]);
    let events = events.filter(|event| event.state == State::Placed && event.shape.is_some());
    tips.chain(events.map(|node| node.rect.center())).map(Rect::at).collect()
}

/// Infers where a node was from the edges that still point at it.
fn at_edge_ends(canvas: &Canvas, index: usize, scale: f64) -> Option<Rect> {
    let mut tips = Vec::new();
    for (_, link) in canvas.links_at(index).filter(|(_, link)| link.edge.is_some()) {
        if let ([first, second, ..], [.., before, last]) = (&link.points[..], &link.points[..]) {
            let ends = link.ends.into_iter().zip([(*first, *second), (*last, *before)]);
            let own = ends.filter(|(end, _)| *end == End::Node(index));
            tips.extend(own.map(|(_, (tip, from))| (link.line, tip, Heading::between(from, tip))));
        }
    }
    // Associations are mostly diagonal, and so are less reliable.
    if tips.iter().any(|tip| tip.0 != Line::Association) {
        tips.retain(|tip| tip.0 != Line::Association);
    }
    let node = &canvas.nodes[index];
    let span = |inwards: Heading, size: f64| {
        let size = if node.role.is_event_or_gateway() { size } else { (size * scale).round() };
        let along = |point| inwards.to_local(point).x;
        let side = |direction: Heading| tips.iter().find(|tip| tip.2 == direction).map(|tip| along(tip.1));
        let all = || tips.iter().map(|tip| along(tip.1));
        let middle = (all().reduce(f64::min)? + all().reduce(f64::max)?) / 2.0;
        Some(match (side(inwards), side(inwards.reversed())) {
            (Some(low), Some(high)) if (0.5 * size..3.0 * size).contains(&(high - low)) => [low, high],
            (Some(low), _) => [low, low + size],
            (None, Some(high)) => [high - size, high],
            (None, None) => [middle - size / 2.0, middle + size / 2.0],
        })
    };
    let ([left, right], [top, bottom]) =
        (span(Heading::Right, node.rect.width())?, span(Heading::Down, node.rect.height())?);
    let rect = Rect { left, top, right, bottom };
    Some(if node.role.is_event_or_gateway() { Rect::around(rect.center(), node.rect.size()) } else { rect })
}

/// Places the fragment as one block if there is space for that, and else only its first node.
fn fit(canvas: &Canvas, fragment: &Fragment, places: &[Candidate], is_thorough: bool) -> Option<Canvas> {
    let (shape_cost, whole) = best_place(canvas, fragment, places, is_thorough)?;
    let is_blocked = shape_cost >= cost::DEFECT && fragment.members.len() > 1;
    let Some(anchor) = fragment.entry.or(fragment.exit).filter(|_| is_blocked) else {
        return Some(whole);
    };
    let first = Fragment::new(canvas, vec![anchor.member]);
    let places = candidates(canvas, &first, &Origins::default());
    Some(best_place(canvas, &first, &places, is_thorough).map_or(whole, |(_, canvas)| canvas))
}

/// A position for the block of a candidate, before its flows are routed.
struct Placement {
    /// The index of the candidate.
    candidate: usize,
    origin: Point,
    /// The cost of what the shapes lie on.
    shape_cost: f64,
    /// `shape_cost`, and the cost of the distance from the obvious position.
    cost: f64,
}

/// Returns the best arrangement, with the cost of what its new shapes lie on.
fn best_place(canvas: &Canvas, fragment: &Fragment, places: &[Candidate], is_thorough: bool) -> Option<(f64, Canvas)> {
    let blocks: Vec<_> = places.iter().map(|candidate| Block::of(canvas, fragment, candidate)).collect();
    let all = (0..places.len()).flat_map(|at| placements(canvas, fragment, &blocks[at], &places[at], at));
    let mut all: Vec<_> = all.collect();
    all.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let trials = all.into_iter().take(if is_thorough { FINALISTS } else { 1 }).map(|it| {
        let mut trial = canvas.clone();
        for &(node, rect) in &blocks[it.candidate].items {
            trial.put(node, places[it.candidate].heading.page_rect(rect.moved(it.origin.x, it.origin.y)));
        }
        boundary::attach_pending(&mut trial, Others::Stay);
        let cost = it.cost + route_pending(&mut trial);
        // Nodes that are still to come may need the space, so new flows get their final routes at the end.
        trial.links.clone_from(&canvas.links);
        (cost, it.shape_cost, trial)
    });
    trials.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, shape_cost, trial)| (shape_cost, trial))
}

/// Returns the position nearest to the candidate with index `at`, and for the first candidate a grid around that.
fn placements(canvas: &Canvas, fragment: &Fragment, block: &Block, place: &Candidate, at: usize) -> Vec<Placement> {
    let (member, owner, heading, extent) = (fragment.members[0], fragment.owner(canvas), place.heading, block.extent);
    let scopes: Vec<_> =
        canvas.scopes(owner.filter(|&it| canvas.nodes[it].role.is_solid()).unwrap_or(member)).collect();
    // An artifact belongs to no lane, and so may lie in the next one.
    let frame = scopes.first().and_then(|&scope| canvas.end_rect(End::Node(scope))).unwrap_or(Rect::EVERYWHERE);
    let room = if owner.is_some() { frame } else { canvas.room(member) };

    let exit = fragment.exit.filter(|_| !place.is_mirrored).map(|exit| heading.local_rect(exit.rect).left);
    let gap = exit.filter(|&exit| exit > place.start).map_or(GAP, |exit| (exit - place.start - extent.width()) / 2.0);
    let wanted = Point::new((place.start + gap.min(2.0 * GAP)).round(), place.row);
    let inner = heading.local_rect(room).grown(-10.0);
    let x = wanted.x.min(inner.right - extent.right).max(inner.left + 20.0);
    let y = wanted.y.min(inner.bottom - extent.bottom).max(inner.top - extent.top);

    let steps = if at == 0 { STEPS } else { 0 };
    let on_page = |rect: Rect, origin: Point| heading.page_rect(rect.moved(origin.x, origin.y));
    let window = on_page(extent, Point::new(x, y)).grown(f64::from(steps + 1) * STEP);
    let surroundings = Surroundings::of(canvas, window, room, &scopes);
    let is_small = block.items.len() <= SMALL_BLOCK;
    let parts = if is_small { block.items.iter().map(|item| item.1).collect() } else { vec![extent] };
    let placement = |origin: Point| {
        let shape_cost: f64 = parts.iter().map(|&part| surroundings.cost(on_page(part, origin))).sum();
        let away = manhattan(origin, wanted) * PER_PIXEL_AWAY + f64::from(origin.y != wanted.y) * OFF_ROW;
        Placement { candidate: at, origin, shape_cost, cost: place.cost + shape_cost + away }
    };
    let offsets = || (-steps..=steps).map(|step| f64::from(step) * STEP);
    offsets().flat_map(|dx| offsets().map(move |dy| Point::new(x + dx, y + dy))).map(placement).collect()
}

/// The obstacles in the part of a drawing where a position is sought.
struct Surroundings<'c> {
    room: Rect,
    shapes: Vec<Rect>,
    labels: Vec<Rect>,
    lines: Vec<(Line, &'c [Point])>,
}

impl<'c> Surroundings<'c> {
    fn of(canvas: &'c Canvas, window: Rect, room: Rect, scopes: &[usize]) -> Self {
        let shapes = canvas.obstacles(scopes).map(|(_, node)| node.rect).filter(|rect| rect.overlaps(window));
        let lines = canvas.routed().map(|(_, link)| (link.line, &link.points[..]));
        Self {
            room,
            shapes: shapes.collect(),
            labels: canvas.labels().filter(|label| label.overlaps(window)).collect(),
            lines: lines.filter(|(_, line)| window.is_cut_by(line)).collect(),
        }
    }

    fn cost(&self, rect: Rect) -> f64 {
        let near = rect.grown(CLEARANCE);
        let shapes = self.shapes.iter().filter(|shape| shape.overlaps(near));
        let shapes = shapes.map(|shape| if shape.overlaps(rect) { 2.0 * cost::DEFECT } else { cost::OVER_ARTIFACT });
        let labels = self.labels.iter().filter(|label| label.overlaps(rect)).map(|_| cost::OVER_ARTIFACT);
        let lines = self.lines.iter().filter(|(_, line)| rect.grown(5.0).is_cut_by(line));
        let lines = lines.map(|(line, _)| if *line == Line::Association { cost::OVER_LABEL } else { cost::DEFECT });
        let outside = if self.room.holds(rect) { 0.0 } else { 1.5 * cost::DEFECT };
        let off_page = if rect.left.min(rect.top) < 0.0 { cost::CROSSING } else { 0.0 };
        shapes.chain(labels).chain(lines).sum::<f64>() + outside + off_page
    }
}
