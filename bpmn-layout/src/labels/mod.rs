//! The label placer, for new drawings and for edits alike. It is greedy: each stale label takes the first candidate
//! position near its owner that is clear of shapes, lines and other labels, or else the one that clashes least.

mod stretches;
mod unplaced;

use bpmn_ir::Point;

use crate::canvas::{Canvas, End, Label, Line, Link, Node, Role, State};
use crate::geometry::{Heading, Rect, Size, length, segments};
use crate::index::{Index, Obstacle};
pub(crate) use stretches::Stretches;

/// The space between a label and its owner.
const OFFSET: f64 = 5.0;

/// How far from its owner a label may lie and still keep its position.
const KEEP_WITHIN: f64 = 25.0;

/// How far a label that has a position may reach into something. People put labels closer to things than the placer does.
const TOLERANCE: f64 = 2.0;

/// How far from its owner a new position can reach.
const REACH: f64 = 200.0;

/// How many of the first candidates count as near. A later one may seem to belong to something else.
const NEAR_CANDIDATES: usize = 16;

/// The weights of what a label can clash with.
const OVER_SHAPE_OR_LABEL: usize = 12;
const OVER_FLOW: usize = 8;
const OUTSIDE_SCOPE: usize = 8;
const BESIDE_BRANCH: usize = 10;
const BESIDE_SIBLING: usize = 5;
const OVER_FAINT_LINE: usize = 1;

/// Places every stale label of a placed node or a routed link.
pub(crate) fn place_stale(canvas: &mut Canvas) {
    let nodes = canvas.placed().filter(|(_, node)| node.label.needs_place()).map(|(_, node)| node.rect);
    let points = canvas.routed().filter(|(_, link)| link.label.needs_place()).flat_map(|(_, link)| &link.points);
    if let Some(area) = nodes.chain(points.copied().map(Rect::at)).reduce(Rect::union) {
        place_avoiding(canvas, obstacles(canvas, area.grown(REACH)));
    }
}

fn obstacles(canvas: &Canvas, area: Rect) -> Index {
    let mut index = Index::new(canvas, area);
    unplaced::areas(canvas).for_each(|label| index.add(label, Obstacle::Label));
    index
}

/// Marks the labels as stale that clash more than they did on `old`, or that a sibling flow has come between.
pub(crate) fn mark_disturbed(old: &Canvas, canvas: &mut Canvas) {
    let nodes =
        canvas.placed().filter(|&(at, node)| (node.rect, node.state) != (old.nodes[at].rect, old.nodes[at].state));
    let points =
        canvas.routed().filter(|&(at, link)| link.points != old.links[at].points).flat_map(|(_, link)| &link.points);
    let changed = nodes.map(|(_, node)| node.rect).chain(points.copied().map(Rect::at));
    let Some(area) = changed.reduce(Rect::union).map(|area| area.grown(KEEP_WITHIN)) else { return };
    let (before, after) = (obstacles(old, area.grown(REACH)), obstacles(canvas, area.grown(REACH)));
    let places = |canvas: &Canvas, owner: End| {
        let is_settled = canvas.label(owner).text.is_some() && !canvas.label(owner).is_stale;
        unplaced::shown(old, owner)
            .zip(unplaced::shown(canvas, owner))
            .filter(|(_, is)| is_settled && is.overlaps(area))
    };
    let clashes_more = |canvas: &Canvas, owner: End, (was, is): (Rect, Rect)| {
        // A label is an obstacle to itself. One that has moved anyway may as well leave its old clashes behind.
        let is_untouched = was == is || canvas.label(owner).rect.is_none();
        let allowed = if is_untouched { clashes(old, &before, was.grown(-TOLERANCE)) } else { OVER_SHAPE_OR_LABEL };
        clashes(canvas, &after, is.grown(-TOLERANCE)) > allowed + 2 * OVER_FAINT_LINE
    };
    for (at, _) in old.placed() {
        if places(canvas, End::Node(at)).is_some_and(|places| clashes_more(canvas, End::Node(at), places)) {
            canvas.nodes[at].label.is_stale = true;
        }
    }
    for (at, was) in old.routed() {
        let Some((from, to)) = places(canvas, End::Link(at)) else { continue };
        let stretches = Stretches::of(canvas, &canvas.links[at]);
        let is_ambiguous = stretches.is_ambiguous(to) && stretches != Stretches::of(old, was);
        canvas.links[at].label.is_stale = is_ambiguous || clashes_more(canvas, End::Link(at), (from, to));
    }
}

/// Whether the label of a node or link lies on something, is far from its flow, or seems to belong to a sibling.
pub(crate) fn is_crowded(canvas: &Canvas, owner: End) -> bool {
    let is_misplaced = |link: &Link| {
        link.label.shown().is_some_and(|rect| !is_beside(link, rect) || Stretches::of(canvas, link).is_ambiguous(rect))
    };
    lies_on_something(canvas, owner) || matches!(owner, End::Link(link) if is_misplaced(&canvas.links[link]))
}

pub(crate) fn lies_on_something(canvas: &Canvas, owner: End) -> bool {
    unplaced::shown(canvas, owner).is_some_and(|rect| {
        // A label is an obstacle to itself.
        clashes(canvas, &obstacles(canvas, rect.grown(2.0)), rect.grown(-TOLERANCE)) >= OVER_SHAPE_OR_LABEL + OVER_FLOW
    })
}

/// Does what [`place_stale`] does, with an index of the canvas to which the caller has added obstacles.
pub(crate) fn place_avoiding(canvas: &mut Canvas, mut index: Index) {
    // Gateways and message flows have the most positions to choose from, so they go second.
    for is_second_pass in [false, true] {
        for at in 0..canvas.nodes.len() {
            let node = &canvas.nodes[at];
            let is_due = node.state == State::Placed && (node.role == Role::Gateway) == is_second_pass;
            if is_due && node.label.needs_place() {
                canvas.nodes[at].label = node_label(canvas, &mut index, node);
            }
        }
        for at in 0..canvas.links.len() {
            let link = &canvas.links[at];
            let is_due = link.state == State::Placed && (link.line != Line::Sequence) == is_second_pass;
            if is_due && link.label.needs_place() {
                canvas.links[at].label = link_label(canvas, &mut index, link);
            }
        }
    }
}

/// Returns the weighted sum of what a label at `rect` would lie on.
pub(crate) fn clashes(canvas: &Canvas, index: &Index, rect: Rect) -> usize {
    let mut sum = 0;
    index.visit(rect.grown(1.0), |_, obstacle| {
        sum += match obstacle {
            Obstacle::Shape(_) | Obstacle::Label => OVER_SHAPE_OR_LABEL,
            Obstacle::Border(frame) if canvas.nodes[frame].role == Role::Expanded => OVER_FLOW,
            Obstacle::Border(_) => OVER_FAINT_LINE,
            Obstacle::Diagonal(link) if !rect.is_cut_by(&canvas.links[link].points) => 0,
            Obstacle::Segment(link) | Obstacle::Diagonal(link) => match canvas.links[link].line {
                Line::Association => OVER_FAINT_LINE,
                _ => OVER_FLOW,
            },
        };
    });
    sum
}

fn node_label(canvas: &Canvas, index: &mut Index, node: &Node) -> Label {
    let scope = node.scope.map(|scope| &canvas.nodes[scope]).filter(|scope| scope.state == State::Placed);
    let room = scope.map_or(Rect::EVERYWHERE, |scope| scope.rect);
    let old = node.label.shown().filter(|&old| node.rect.distance(old) <= KEEP_WITHIN);
    let penalty = |rect: Rect| OUTSIDE_SCOPE * usize::from(!room.holds(rect));
    choose(canvas, index, node.label, old, penalty, around_shape(node, node.label.size()))
}

fn is_beside(link: &Link, label: Rect) -> bool {
    segments(&link.points).any(|(a, b)| Rect::spanning(a, b).distance(label) <= KEEP_WITHIN)
}

fn link_label(canvas: &Canvas, index: &mut Index, link: &Link) -> Label {
    let (size, stretches) = (link.label.size(), Stretches::of(canvas, link));
    let candidates = along_line(stretches.own.clone(), size, pool_gap(canvas, link, size));
    let penalty = |rect: Rect| match stretches.is_ambiguous(rect) {
        true if stretches.confuses_branches(rect) => BESIDE_BRANCH,
        true => BESIDE_SIBLING,
        false => 0,
    };
    choose(canvas, index, link.label, link.label.shown().filter(|&old| is_beside(link, old)), penalty, candidates)
}

/// Returns the label at its best position, which it adds to the index. `old` is where its text is, if it may stay.
fn choose(
    canvas: &Canvas,
    index: &mut Index,
    label: Label,
    old: Option<Rect>,
    penalty: impl Fn(Rect) -> usize,
    candidates: impl Iterator<Item = Rect>,
) -> Label {
    let cost = |rect: Rect| match label.text {
        Some(_) => clashes(canvas, index, rect) + penalty(rect),
        None => 0,
    };
    let mut best = (old.map_or(usize::MAX, |old| cost(old.grown(-TOLERANCE))), label.rect);
    for (rank, rect) in candidates.map(Rect::snapped).enumerate() {
        let far = usize::from(rank >= NEAR_CANDIDATES);
        if best.0 <= far {
            break;
        }
        best = std::cmp::min_by_key(best, (cost(rect) + far, Some(rect)), |option| option.0);
    }
    let label = Label { rect: best.1, is_stale: false, ..label };
    if let Some(rect) = label.area() {
        index.add(rect, Obstacle::Label);
    }
    label
}

/// Returns the candidates around a shape: first its four sides, then its corners, and then farther out.
/// The label of a gateway prefers the top and the left, and any other the bottom and the right.
fn around_shape(node: &Node, size: Size) -> impl Iterator<Item = Rect> + use<> {
    let (shape, sign) = (node.rect, if node.role == Role::Gateway { -1.0 } else { 1.0 });
    let (dx, dy) = ((shape.width() + size.width) / 2.0 + OFFSET, (shape.height() + size.height) / 2.0 + OFFSET);
    let (beside, over) = (size.width / 2.0 + OFFSET, size.height / 2.0 + OFFSET);
    let sides = [(0.0, sign * dy), (0.0, -sign * dy), (dx, 0.0), (-dx, 0.0)];
    let corners = [(beside + 10.0, dy - 8.0), (beside, dy), (dx, over), (beside, dy + 14.0)];
    let far = [(beside, dy + 28.0), (dx + 20.0, dy), (dx + 20.0, over)];
    let quadrants = [(sign, sign), (-sign, sign), (sign, -sign), (-sign, -sign)];
    let mirrored = corners.into_iter().chain(far).flat_map(move |(x, y)| quadrants.map(|(sx, sy)| (sx * x, sy * y)));
    let center = shape.center();
    sides.into_iter().chain(mirrored).map(move |(dx, dy)| Rect::around(Point::new(center.x + dx, center.y + dy), size))
}

/// Returns an endless line just outside the pool that a message flow leaves, on which its label should stand.
fn pool_gap(canvas: &Canvas, link: &Link, size: Size) -> Option<Rect> {
    let [source, target] = link.nodes().filter(|_| link.line == Line::Message)?;
    let (from, to) = (canvas.outermost(source), canvas.outermost(target));
    let heading = canvas.nodes[source].heading.across(from, to);
    let depth = (from.distance(to) / 2.0).min(heading.local_size(size).width / 2.0 + 18.0);
    let x = heading.local_rect(from).right + depth;
    Some(heading.page_rect(Rect { left: x, right: x, ..Rect::EVERYWHERE }))
}

/// Returns the candidates along a line, at growing distances from it. The segments that reach `gap` come first, or
/// without a gap the horizontal ones, along which text reads best.
fn along_line(mut parts: Vec<(Point, Point)>, size: Size, gap: Option<Rect>) -> impl Iterator<Item = Rect> {
    parts.sort_by_key(|&(a, b)| match gap {
        Some(gap) => gap.distance(Rect::spanning(a, b)) > 0.0,
        None => Heading::between(a, b).is_vertical(),
    });
    [OFFSET - 1.0, 12.0, 22.0, 32.0, 44.0].into_iter().flat_map(move |distance| {
        parts.clone().into_iter().flat_map(move |segment| along_segment(segment, size, gap, distance))
    })
}

/// Returns the candidates on both sides of a segment: from its start on, where a condition belongs, or from `gap` out.
fn along_segment((a, b): (Point, Point), size: Size, gap: Option<Rect>, distance: f64) -> impl Iterator<Item = Rect> {
    let heading = Heading::between(a, b);
    let (start, local, span) = (heading.to_local(a), heading.local_size(size), length(a, b));
    let inset = (local.width / 2.0 + 8.0).min(span / 2.0);
    let count = (((span - 2.0 * inset) / 10.0).ceil() as u32).clamp(1, 24);
    let mut offsets: Vec<_> =
        (0..=count).map(|step| inset + (span - 2.0 * inset) * f64::from(step) / f64::from(count)).collect();
    if let Some(gap) = gap.map(|gap| heading.local_rect(gap)) {
        let best = if gap.left == gap.right { gap.left - start.x } else { span / 2.0 };
        offsets.push(best.max(inset).min(span - inset));
        offsets.sort_by_key(|offset| (offset - best).abs() as u64);
    }
    let aside = (local.height / 2.0 + distance) * if heading.is_vertical() { 1.0 } else { -1.0 };
    let candidate = move |x: f64, y: f64| Rect::around(heading.to_page(Point::new(start.x + x, start.y + y)), size);
    offsets.into_iter().flat_map(move |offset| [candidate(offset, aside), candidate(offset, -aside)])
}
