//! Combines the moves of two drawings. A shape gets both sides' moves, and what only one side drew goes along with its
//! neighbours. What collides after that is left to the layout.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::{Bounds, Edge, Handle, Kind, ModelError, Point, Shape, Transaction};

use super::presence::Presence;
use super::versions::{BASE, Entry, SIDES, Versions, other};
use super::{built, three_way};

/// A side that moved shapes by more different distances than this rearranged them, and did not just make room.
const MOST_DISTANCES: usize = 4;
/// The space between two new pools.
const POOL_GAP: f64 = 30.0;

/// A rectangle's least and greatest coordinates, each as x and y.
type Rect = [[f64; 2]; 2];
type Shift = [f64; 2];

fn rect(bounds: Bounds) -> Rect {
    [[bounds.x, bounds.y], [bounds.right(), bounds.bottom()]]
}

fn centre([least, greatest]: Rect) -> [f64; 2] {
    [0, 1].map(|axis| (least[axis] + greatest[axis]) / 2.0)
}

fn between(from: [f64; 2], to: [f64; 2]) -> Shift {
    [to[0] - from[0], to[1] - from[1]]
}

fn shifted(rect: Rect, shift: Shift) -> Rect {
    rect.map(|corner| [corner[0] + shift[0], corner[1] + shift[1]])
}

fn holds(outer: Rect, inner: Rect) -> bool {
    (0..2).all(|axis| outer[0][axis] <= inner[0][axis] && inner[1][axis] <= outer[1][axis])
}

/// A shape of the result.
struct Figure {
    entry: Entry,
    handle: Handle,
    subject: Entry,
    kind: Kind,
    is_frame: bool,
    /// Its bounds in each model that has it, and in the result.
    bounds: [Option<Bounds>; 3],
    merged: Rect,
}

impl Figure {
    fn rect(&self, side: usize) -> Option<Rect> {
        self.bounds[side].map(rect)
    }

    /// The only side that has this shape, if just one has it.
    fn sole_side(&self) -> Option<usize> {
        SIDES.into_iter().find(|&side| self.bounds[other(side)].is_none())
    }

    /// How far the result has this shape from where a side has it.
    fn shift(&self, side: usize) -> Option<Shift> {
        Some(between(centre(self.rect(side)?), centre(self.merged)))
    }
}

pub(super) fn combine(
    tx: &mut Transaction<'_>,
    versions: &Versions<'_>,
    presence: &Presence,
    handles: &[Option<Handle>],
) -> Result<(), ModelError> {
    for plane in
        versions.entries().filter(|&entry| versions.is(entry, Kind::Plane) && versions.sole_side(entry).is_none())
    {
        let children: BTreeSet<_> = SIDES.into_iter().flat_map(|side| versions.children(plane, side)).collect();
        let drawn: Vec<_> =
            children.into_iter().filter_map(|entry| Some((entry, built(tx, handles, entry)?))).collect();
        let mut figures: Vec<_> = drawn.iter().filter_map(|&(entry, handle)| figure(versions, entry, handle)).collect();
        place_shared(&mut figures);
        place_own(versions, &mut figures);
        figures.iter().try_for_each(|figure| write_shape(tx, versions, figure))?;
        let by_subject: BTreeMap<_, _> = figures.iter().map(|figure| (figure.subject, figure)).collect();
        for (entry, handle) in drawn {
            if let Some(&side) = presence.routes.get(&entry) {
                write_edge(tx, versions, &by_subject, (entry, handle), side)?;
            }
        }
    }
    Ok(())
}

fn figure(versions: &Versions<'_>, entry: Entry, handle: Handle) -> Option<Figure> {
    let shapes = [0, 1, 2].map(|side| versions.element(entry, side).and_then(|it| it.cast::<Shape<'_>>()));
    let bounds = shapes.map(|shape| shape.and_then(Shape::bounds));
    let subject = SIDES.into_iter().find_map(|side| versions.leader(entry, side))?;
    let kind = versions.any(subject)?.kind();
    let is_expanded = kind.is_sub_process() && shapes[1..].iter().flatten().any(|shape| shape.is_expanded());
    let is_frame = is_expanded || matches!(kind, Kind::Participant | Kind::Lane | Kind::Group);
    Some(Figure { entry, handle, subject, kind, is_frame, bounds, merged: rect(bounds[1].or(bounds[2])?) })
}

/// Places the shapes that both sides have.
fn place_shared(figures: &mut [Figure]) {
    let all = |figure: &Figure| Some([figure.rect(BASE)?, figure.rect(1)?, figure.rect(2)?]);
    let twice_moved: Vec<_> = figures.iter().filter_map(all).filter(|rects| three_way(rects).is_none()).collect();
    let distances = SIDES.map(|side| {
        let shifts = twice_moved.iter().map(|rects| between(rects[BASE][0], rects[side][0]).map(|it| it as i64));
        shifts.collect::<BTreeSet<_>>().len()
    });
    // Two new arrangements cannot be added up, so the more thorough one wins.
    let winner =
        (distances[0].min(distances[1]) > MOST_DISTANCES).then_some(if distances[1] > distances[0] { 2 } else { 1 });
    // Equal moves are one move, unless each side made room for something of its own.
    let added: Vec<_> = figures.iter().filter(|it| it.bounds[BASE].is_none()).map(Figure::sole_side).collect();
    let adds_up = SIDES.iter().all(|&side| added.contains(&Some(side))) && !added.contains(&None);
    let sum = |[base, first, second]: [f64; 3]| match () {
        _ if first == base => second,
        _ if second == base || first == second && !adds_up => first,
        _ => first + second - base,
    };
    for figure in figures {
        let Some(rects) = all(figure) else { continue };
        let corner = |corner: usize| [0, 1].map(|axis| sum(rects.map(|rect| rect[corner][axis])));
        let sizes = rects.map(|rect| between(rect[0], rect[1]));
        figure.merged = match (winner, three_way(&rects)) {
            (Some(side), None) => rects[side],
            (_, Some(side)) if rects[other(side)] == rects[BASE] || !adds_up => rects[side],
            _ if figure.is_frame => [corner(0), corner(1)],
            _ => shifted([[0.0; 2], sizes[three_way(&sizes).unwrap_or(1)]], corner(0)),
        };
    }
}

/// Places the shapes that only one side has: frames from the outside in, then nodes, and boundary events last.
fn place_own(versions: &Versions<'_>, figures: &mut [Figure]) {
    let shared: Vec<_> = (0..figures.len()).filter(|&at| figures[at].sole_side().is_none()).collect();
    let mut own: Vec<_> = (0..figures.len()).filter_map(|at| Some((at, figures[at].sole_side()?))).collect();
    let area = |[least, greatest]: Rect| ((greatest[0] - least[0]) * (greatest[1] - least[1])) as i64;
    own.sort_by_key(|&(at, _)| {
        (figures[at].kind == Kind::BoundaryEvent, !figures[at].is_frame, -area(figures[at].merged))
    });
    let is_still = SIDES.map(|side| shared.iter().all(|&at| figures[at].rect(side) == Some(figures[at].merged)));
    let mut frames: Vec<usize> = Vec::new();
    for (at, side) in own {
        let (figure, drawn) = (&figures[at], figures[at].merged);
        let around =
            frames.iter().rev().map(|&at| &figures[at]).filter(|it| it.rect(side).is_some_and(|it| holds(it, drawn)));
        let host = versions.target(figure.subject, side, "attachedToRef");
        let carrier = host.and_then(|host| figures.iter().find(|it| it.subject == host));
        let carrier = carrier.or(around.clone().find(|frame| !matches!(frame.kind, Kind::Lane | Kind::Group)));
        let neighbours = shared.iter().filter(|_| !is_still[side - 1]).map(|&at| &figures[at]);
        let mut merged = match carrier.and_then(|carrier| carrier.shift(side)) {
            Some(shift) if host.is_some() || !figures[at].kind.is_flow_node() || is_still[side - 1] => {
                shifted(drawn, shift)
            }
            _ if matches!(figure.kind, Kind::Participant | Kind::Lane) => along_borders(drawn, neighbours, side),
            carried => {
                let is_beside = |it: &&Figure| {
                    carrier
                        .and_then(|frame| frame.rect(side))
                        .zip(it.rect(side))
                        .is_none_or(|(frame, it)| holds(frame, it))
                };
                shifted(drawn, nearest_shift(drawn, neighbours.filter(is_beside), side).or(carried).unwrap_or_default())
            }
        };
        if let Some(lane) = around.clone().find(|it| it.kind == Kind::Lane).filter(|_| host.is_none()) {
            let (axis, old) = (stacking_axis(lane.merged), lane.rect(side).unwrap_or(lane.merged));
            if !holds(lane.merged, merged) {
                let mut shift = [0.0; 2];
                shift[axis] = lane.merged[0][axis] - old[0][axis] - (merged[0][axis] - drawn[0][axis]);
                merged = shifted(merged, shift);
            }
        }
        figures[at].merged = merged;
        if figures[at].is_frame {
            stack_behind_rivals(figures, &frames, at, side);
            frames.push(at);
        }
    }
}

/// The axis along which pools or lanes like this one lie next to each other.
fn stacking_axis([least, greatest]: Rect) -> usize {
    usize::from(greatest[0] - least[0] >= greatest[1] - least[1])
}

/// If both sides added a pool or lane at the same place, moves the one at `at` past the other.
fn stack_behind_rivals(figures: &mut [Figure], placed: &[usize], at: usize, side: usize) {
    let kind = figures[at].kind;
    for &rival in placed.iter().filter(|_| matches!(kind, Kind::Participant | Kind::Lane)) {
        let (Some(theirs), Some(own)) = (figures[rival].rect(other(side)), figures[at].rect(side)) else { continue };
        let (one, two, axis) = (figures[rival].merged, figures[at].merged, stacking_axis(own));
        if figures[rival].kind == kind && (0..2).all(|axis| one[0][axis] < two[1][axis] && two[0][axis] < one[1][axis])
        {
            let end = one[0][axis] + theirs[1][axis] - theirs[0][axis];
            let start = if kind == Kind::Lane { end } else { end + POOL_GAP };
            figures[rival].merged[1][axis] = end;
            figures[at].merged[0][axis] = start;
            figures[at].merged[1][axis] = start + own[1][axis] - own[0][axis];
        }
    }
}

/// The shift of the node that is nearest to a rectangle on a side.
fn nearest_shift<'f>(drawn: Rect, neighbours: impl Iterator<Item = &'f Figure>, side: usize) -> Option<Shift> {
    let distance = |figure: &Figure| {
        let [dx, dy] = between(centre(drawn), centre(figure.rect(side).unwrap_or(figure.merged)));
        dx.hypot(dy)
    };
    neighbours.filter(|it| !it.is_frame).min_by(|a, b| distance(a).total_cmp(&distance(b)))?.shift(side)
}

/// Moves each border of a new pool or lane as the nearest border of another shape moved.
fn along_borders<'f>(drawn: Rect, neighbours: impl Iterator<Item = &'f Figure> + Clone, side: usize) -> Rect {
    let moved = |axis: usize, border: f64| {
        let rects = neighbours.clone().filter_map(|it| Some((it.rect(side)?, it.merged)));
        let borders = rects.flat_map(|(old, new)| [0, 1].map(|corner| (old[corner][axis], new[corner][axis])));
        let nearest = borders.min_by(|a, b| (a.0 - border).abs().total_cmp(&(b.0 - border).abs()));
        border + nearest.map_or(0.0, |(old, new)| new - old)
    };
    let rect = drawn.map(|corner| [0, 1].map(|axis| moved(axis, corner[axis])));
    if (0..2).all(|axis| rect[0][axis] < rect[1][axis]) { rect } else { drawn }
}

fn write_shape(tx: &mut Transaction<'_>, versions: &Versions<'_>, figure: &Figure) -> Result<(), ModelError> {
    let [least, greatest] = figure.merged;
    // Bounds that are a side's own are written as that has them, without a rounding error.
    let own = figure.bounds[1..].iter().flatten().find(|bounds| rect(**bounds) == figure.merged).copied();
    let bounds = own.unwrap_or(Bounds::new(least[0], least[1], greatest[0] - least[0], greatest[1] - least[1]));
    tx.set_bounds(figure.handle, bounds)?;

    let labels = [0, 1, 2].map(|side| versions.element(figure.entry, side)?.cast::<Shape<'_>>()?.label_bounds());
    let offset = |side: usize| {
        let (label, shape) = (labels[side]?, centre(figure.rect(side)?));
        Some([label.x - shape[0], label.y - shape[1], label.width, label.height].map(|it| it.round() as i64))
    };
    let offsets = [0, 1, 2].map(offset);
    let by_place = three_way(&labels).filter(|_| offsets[1] == offsets[2]);
    let side = figure.sole_side().or(by_place).or(three_way(&offsets)).unwrap_or(1);
    write_label(tx, figure.handle, labels[side], figure.shift(side).unwrap_or_default())
}

fn write_label(
    tx: &mut Transaction<'_>,
    drawn: Handle,
    label: Option<Bounds>,
    [dx, dy]: Shift,
) -> Result<(), ModelError> {
    match label.filter(|_| tx.element(drawn).is_ok_and(|it| it.child(Kind::Label).is_some())) {
        Some(label) if !label.places_label() => tx.set_label_bounds(drawn, Some(label)),
        Some(label) => tx.set_label_bounds(drawn, Some(Bounds { x: label.x + dx, y: label.y + dy, ..label })),
        None => Ok(()),
    }
}

/// Stretches the route of a side between the places that its ends now have.
fn write_edge(
    tx: &mut Transaction<'_>,
    versions: &Versions<'_>,
    figures: &BTreeMap<Entry, &Figure>,
    (entry, handle): (Entry, Handle),
    side: usize,
) -> Result<(), ModelError> {
    let edges = [0, 1, 2].map(|side| versions.element(entry, side).and_then(|it| it.cast::<Edge<'_>>()));
    // The shift at each end of the edge on a side, by the end's place there.
    let ends = |side: usize| {
        let (edge, points) = (edges[side]?, edges[side]?.waypoints());
        let (source, target) = edge.subject()?.ends()?;
        let shift = |end: Handle, point: &Point| {
            let figure = figures.get(&versions.entry(side, end)?)?;
            let (old, at) = (figure.rect(side)?, [point.x, point.y]);
            // On a frame that grew, an end stays on its border.
            let corner = |axis: usize| usize::from((at[axis] - old[1][axis]).abs() < 2.0);
            let on_frame = [0, 1].map(|axis| figure.merged[corner(axis)][axis] - old[corner(axis)][axis]);
            if figure.is_frame { Some(on_frame) } else { figure.shift(side) }
        };
        let (first, last) = (points.first()?, points.last()?);
        let shifts = [shift(source.handle(), first), shift(target.handle(), last)];
        Some([(*first, shifts[0].or(shifts[1])?), (*last, shifts[1].or(shifts[0])?)])
    };
    // Points on one line move together, so segments stay upright or level.
    let shift_at = |[(first, near), (last, far)]: [(Point, Shift); 2], point: Point| {
        let is_near = [
            (point.x - first.x).abs() <= (point.x - last.x).abs(),
            (point.y - first.y).abs() <= (point.y - last.y).abs(),
        ];
        [0, 1].map(|axis| if is_near[axis] { near[axis] } else { far[axis] })
    };
    // A side that moved a shape and left the edge as it was has shown that it still fits.
    let is_same = edges[1].map(Edge::waypoints) == edges[2].map(Edge::waypoints);
    let is_still = |&side: &usize| ends(side).is_some_and(|ends| ends.iter().all(|end| end.1 == [0.0; 2]));
    let side = SIDES.into_iter().filter(|_| is_same).find(is_still).unwrap_or(side);
    if let Some((edge, ends)) = edges[side].zip(ends(side)) {
        let old = edge.waypoints();
        let moved = old.iter().enumerate().map(|(at, &point)| {
            let [dx, dy] = if at + 1 == old.len() { ends[1].1 } else { shift_at(ends, point) };
            Point::new(point.x + dx, point.y + dy)
        });
        let points: Vec<_> = moved.collect();
        if points != old && points.len() > 1 {
            tx.set_waypoints(handle, &points)?;
        }
    }
    let labels = edges.map(|edge| edge.and_then(Edge::label_bounds));
    let side = versions.sole_side(entry).or(three_way(&labels).filter(|_| labels[1] != labels[2])).unwrap_or(side);
    let shift = labels[side].zip(ends(side)).map(|(label, ends)| shift_at(ends, label.center()));
    write_label(tx, handle, labels[side], shift.unwrap_or_default())
}
