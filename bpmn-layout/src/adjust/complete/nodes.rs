//! Places undrawn nodes without making room: at the ends of their drawn edges, or in the nearest free space.

use bpmn_ir::{Model, Point};

use crate::adjust::block::Block;
use crate::adjust::boundary;
use crate::adjust::candidates::{Candidate, below_all, candidates};
use crate::adjust::fragment::{Connections, Fragment, fragments};
use crate::adjust::place::place_each;
use crate::adjust::unplace::Origins;
use crate::canvas::{Canvas, End, Line, State};
use crate::geometry::{Heading, Rect, Size};
use crate::route::{cost, route_pending};
use crate::sizes::{GAP, Sizes};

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

pub(super) fn measure(canvas: &mut Canvas, model: &Model) {
    let sizes = Sizes::usual_in(canvas);
    for node in canvas.nodes.iter_mut().filter(|node| node.state == State::Pending) {
        let Some(element) = model.get(node.element) else { continue };
        (node.rect, node.label.is_stale) = (Rect::around(Point::default(), sizes.of(element, Size::default())), true);
    }
}

/// Places nodes where drawn edges still point. A sub-process with drawn contents is left to go around those instead.
pub(super) fn dock(canvas: &mut Canvas) {
    for index in 0..canvas.nodes.len() {
        let node = &canvas.nodes[index];
        if node.state == State::Pending
            && node.role.is_solid()
            && let Some(rect) = SCALES
                .iter()
                .filter_map(|&scale| at_edge_ends(canvas, index, scale))
                .find(|&rect| clashes(canvas, index, rect) == 0)
            && canvas.extent(|at| canvas.is_in(at, index)).is_none()
        {
            canvas.put(index, rect);
        }
    }
}

pub(super) fn place(canvas: &mut Canvas) {
    // This second pass is for the boundary events whose hosts have been placed since the first.
    dock(canvas);
    place_each(canvas, &Origins::default(), fit);
    // Nodes whose neighbours cannot be drawn still have to be shown.
    for fragment in fragments(canvas) {
        let candidates = [below_all(canvas, fragment.members[0])];
        if let Some(best) = fit(canvas, &fragment, &fragment.connections(canvas), &candidates, false) {
            *canvas = best;
        }
    }
}

/// Counts the shapes that a node would overlap at `rect`, and one more if that is outside its frame.
pub(super) fn clashes(canvas: &Canvas, index: usize, rect: Rect) -> usize {
    let node = &canvas.nodes[index];
    let around: Vec<_> = canvas.scopes(index).chain(node.host).chain([index]).collect();
    let hits = canvas.obstacles(&around).filter(|&(at, other)| {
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
pub(super) fn attachment_points(canvas: &Canvas, index: usize) -> Vec<Rect> {
    let links = canvas.links_at(index).filter(|(_, link)| link.edge.is_some());
    let ends = links.flat_map(|(_, link)| link.ends.into_iter().zip([link.points.first(), link.points.last()]));
    let tips = ends.filter(|(end, _)| *end == End::Node(index)).filter_map(|(_, tip)| tip.copied());
    let events = canvas.placed().filter(|(_, node)| node.host == Some(index) && node.shape.is_some());
    tips.chain(events.map(|(_, node)| node.rect.center())).map(Rect::at).collect()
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
fn fit(
    canvas: &Canvas,
    fragment: &Fragment,
    connections: &Connections,
    places: &[Candidate],
    is_thorough: bool,
) -> Option<Canvas> {
    let (shape_cost, whole) = best_place(canvas, fragment, connections, places, is_thorough)?;
    let Some(it) =
        connections.entry.or(connections.exit).filter(|_| shape_cost >= cost::DEFECT && fragment.members.len() > 1)
    else {
        return Some(whole);
    };
    let first = Fragment { members: vec![it.member] };
    let connections = first.connections(canvas);
    let places = candidates(canvas, &first, &connections, &Origins::default());
    Some(best_place(canvas, &first, &connections, &places, is_thorough).map_or(whole, |(_, canvas)| canvas))
}

/// Returns the best arrangement, after the cost of its shapes without their routes.
fn best_place(
    canvas: &Canvas,
    fragment: &Fragment,
    connections: &Connections,
    places: &[Candidate],
    is_thorough: bool,
) -> Option<(f64, Canvas)> {
    let member = fragment.members[0];
    let partner = connections.entry.and_then(|it| it.other.node()).filter(|_| canvas.nodes[member].role.is_artifact());
    let reference = partner.filter(|&partner| canvas.nodes[partner].role.is_solid()).unwrap_or(member);
    let scopes: Vec<_> = canvas.scopes(reference).collect();
    // An artifact belongs to no lane, and so may lie in the next one.
    let frame = scopes.first().and_then(|&scope| canvas.end_rect(End::Node(scope))).unwrap_or(Rect::EVERYWHERE);
    let room = if partner.is_some() { frame } else { canvas.room(member) };
    let (mut blocks, mut options) = (Vec::new(), Vec::new());
    for (at, candidate) in places.iter().enumerate() {
        let block = Block::of(canvas, fragment, connections, candidate);
        let (heading, extent) = (candidate.heading, block.extent);
        let exit = connections.exit.filter(|_| !candidate.is_mirrored).map(|exit| heading.local_rect(exit.rect).left);
        let gap = exit
            .filter(|&exit| exit > candidate.start)
            .map_or(GAP, |exit| (exit - candidate.start - extent.width()) / 2.0);
        let wanted = Point::new((candidate.start + gap.min(2.0 * GAP)).round(), candidate.row);
        let inner = heading.local_rect(room).grown(-10.0);
        let x = wanted.x.min(inner.right - extent.right).max(inner.left + 20.0);
        let y = wanted.y.min(inner.bottom - extent.bottom).max(inner.top - extent.top);
        let steps = if at == 0 { STEPS } else { 0 };
        let on_page = |rect: Rect, to: Point| heading.page_rect(rect.moved(to.x, to.y));
        let window = on_page(extent, Point::new(x, y)).grown(f64::from(steps + 1) * STEP);
        let surroundings = Surroundings::of(canvas, window, room, &scopes);
        let parts: Vec<_> = if block.items.len() > SMALL_BLOCK {
            vec![extent]
        } else {
            block.items.iter().map(|item| item.1).collect()
        };
        let offsets = || (-steps..=steps).map(|step| f64::from(step) * STEP);
        for to in offsets().flat_map(|dx| offsets().map(move |dy| Point::new(x + dx, y + dy))) {
            let shape_cost: f64 = parts.iter().map(|&part| surroundings.cost(on_page(part, to))).sum();
            let strayed = ((to.x - wanted.x).abs() + (to.y - wanted.y).abs()) * PER_PIXEL_AWAY;
            options.push((
                candidate.cost + shape_cost + strayed + if to.y == wanted.y { 0.0 } else { OFF_ROW },
                shape_cost,
                at,
                to,
            ));
        }
        blocks.push(block);
    }
    options.sort_by(|a, b| a.0.total_cmp(&b.0));
    let trials = options.into_iter().take(if is_thorough { FINALISTS } else { 1 }).map(|(cost, shape_cost, at, to)| {
        let mut trial = canvas.clone();
        for &(node, rect) in &blocks[at].items {
            trial.put(node, places[at].heading.page_rect(rect.moved(to.x, to.y)));
        }
        boundary::attach_pending(&mut trial);
        let cost = cost + route_pending(&mut trial);
        // Nodes that are still to come may need the space, so new flows get their final routes at the end.
        trial.links.clone_from(&canvas.links);
        (cost, shape_cost, trial)
    });
    trials.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, shape_cost, trial)| (shape_cost, trial))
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
