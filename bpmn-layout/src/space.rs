//! The space tool: cuts a drawing along a line and pulls the two sides apart.
//!
//! Shapes keep their order, frames across the cut stretch, and vertical segments stay vertical. A flow that cannot
//! follow becomes pending.

use bpmn_ir::Point;

use crate::canvas::{Canvas, End, Line, Link, Role, State};
use crate::geometry::{Heading, Rect, SLANT, segments, slants};

/// The widest strip that a pool or lane keeps for its name.
const WIDEST_HEADER: f64 = 45.0;

/// A vertical cut, and how far the shapes `before` and `after` it move to the right.
#[derive(Clone, Copy)]
pub(crate) struct Cut {
    at: f64,
    pub before: f64,
    pub after: f64,
}

impl Cut {
    /// Makes a cut that opens a strip of `width` at the x `at`. What lies after it moves right, or with `backwards`
    /// what lies before it moves left. A negative width takes a strip out.
    pub fn new(at: f64, width: f64, backwards: bool) -> Self {
        let width = width.ceil();
        if backwards { Self { at, before: -width, after: 0.0 } } else { Self { at, before: 0.0, after: width } }
    }

    fn shift_at(self, x: f64) -> f64 {
        if x > self.at { self.after } else { self.before }
    }

    /// Applies the cut horizontally, so that its sides move up and down.
    pub fn open_horizontal(self, canvas: &mut Canvas) {
        canvas.turned(Heading::Down, |canvas| self.open(canvas));
    }

    pub fn open(self, canvas: &mut Canvas) {
        let shifts = self.node_shifts(canvas);
        let old: Vec<_> = canvas.nodes.iter().map(|node| node.rect).collect();
        for (node, &[left, right]) in canvas.nodes.iter_mut().zip(&shifts) {
            let far_side = node.rect.right + right;
            node.shift(left, 0.0);
            node.rect.right = far_side;
        }
        canvas.gaps.iter_mut().for_each(|gap| gap.rect = gap.rect.moved(self.shift_at(gap.rect.center().x), 0.0));
        let shapes = SortedShapes::of(canvas);
        for index in 0..canvas.links.len() {
            let link = &mut canvas.links[index];
            let before = link.points.clone();
            let moves = self.point_shifts(link, &shifts);
            link.points.iter_mut().zip(&moves).for_each(|(point, dx)| point.x += dx);
            link.label.rect = link.label.rect.map(|label| label.moved(self.label_shift(label, &before, &moves), 0.0));
            let is_bent = moves.iter().any(|&dx| dx != moves[0]);
            if is_bent && link.state == State::Placed && is_broken(canvas, index, &before, &old, &shapes) {
                canvas.links[index].state = State::Pending;
            }
        }
    }

    /// Returns how far the left and the right side of each node move.
    fn node_shifts(self, canvas: &Canvas) -> Vec<[f64; 2]> {
        let nodes = &canvas.nodes;
        let own = |index: usize| match (nodes[index].state, nodes[index].rect) {
            (State::Carried(carrier), _) => [self.shift_at(nodes[carrier].rect.center().x); 2],
            (State::Placed, rect) if nodes[index].role.is_frame() => [rect.left, rect.right].map(|x| self.shift_at(x)),
            (_, rect) => [self.shift_at(rect.center().x); 2],
        };
        let with_frames = |index: usize| {
            let (node, mut shifts) = (&nodes[index], own(index));
            if node.state != State::Placed {
                return shifts;
            }
            if let Some(host) = node.host {
                let ([left, right], border, x) = (own(host), nodes[host].rect, node.rect.center().x);
                let reach = node.rect.width() / 2.0;
                if left == right || x < border.left + reach {
                    shifts = [left; 2];
                } else if x > border.right - reach {
                    shifts = [right; 2];
                }
            } else if node.role == Role::Lane {
                // A cut through the header of a pool must not tear its lanes off.
                let (mut inner, mut is_flush) = (index, [true; 2]);
                while let (Role::Lane, Some(outer)) = (nodes[inner].role, nodes[inner].lane.or(nodes[inner].scope)) {
                    let (a, b) = (nodes[inner].rect, nodes[outer].rect);
                    is_flush[0] &= (a.left - b.left).abs() <= WIDEST_HEADER;
                    is_flush[1] &= (a.right - b.right).abs() <= SLANT;
                    (0..2).filter(|&side| is_flush[side]).for_each(|side| shifts[side] = own(outer)[side]);
                    inner = outer;
                }
            }
            shifts
        };
        (0..nodes.len()).map(with_frames).collect()
    }

    /// Returns how far each waypoint moves. The ends go with their nodes, and the points of a vertical segment go
    /// together.
    fn point_shifts(self, link: &Link, nodes: &[[f64; 2]]) -> Vec<f64> {
        if let State::Carried(carrier) = link.state {
            return vec![nodes[carrier][0]; link.points.len()];
        }
        let [source, target] =
            link.ends.map(|end| end.node().map(|node| nodes[node]).filter(|[l, r]| l == r).map(|[left, _]| left));
        let [source, target] = [source, target].map(|shift| shift.filter(|_| link.state == State::Placed));
        let mut shifts = Vec::with_capacity(link.points.len());
        for vertical in link.points.chunk_by(|a, b| (a.x - b.x).abs() <= SLANT) {
            let is_last = shifts.len() + vertical.len() == link.points.len();
            let docked = source.filter(|_| shifts.is_empty()).or(target.filter(|_| is_last));
            shifts.extend(std::iter::repeat_n(docked.unwrap_or(self.shift_at(vertical[0].x)), vertical.len()));
        }
        if let (Some(last), Some(target)) = (shifts.last_mut(), target) {
            *last = target;
        }
        shifts
    }

    /// Returns how far a link's label moves: as far as the segment nearest to it.
    fn label_shift(self, label: Rect, line: &[Point], shifts: &[f64]) -> f64 {
        let distances = segments(line).map(|(a, b)| Rect::spanning(a, b).distance(Rect::at(label.center())));
        match distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, _)) if shifts[at] == shifts[at + 1] => shifts[at],
            _ => self.shift_at(label.center().x),
        }
    }
}

/// Whether a stretched flow now slants, or passes through a node, where it did not before.
pub(crate) fn is_broken(canvas: &Canvas, index: usize, before: &[Point], old: &[Rect], shapes: &SortedShapes) -> bool {
    let link = &canvas.links[index];
    let is_end = |node: usize| link.ends.contains(&End::Node(node));
    let newly_cuts = |node: usize, rect: Rect| {
        let depth =
            if is_end(node) && canvas.nodes[node].role.is_event_or_gateway() { rect.width() * 0.3 } else { 4.0 };
        rect.grown(-depth).is_cut_by(&link.points) && !old[node].grown(-depth).is_cut_by(before)
    };
    link.line != Line::Association
        && (segments(&link.points).zip(segments(before)).any(|(new, old)| slants(new) && !slants(old))
            || shapes.near(&link.points).any(|node| newly_cuts(node, canvas.nodes[node].rect)))
}

/// The shapes that a flow must not cross, sorted along both axes. One cut may stretch most flows, so testing each
/// against every shape would be too slow.
pub(crate) struct SortedShapes([Axis; 2]);

impl SortedShapes {
    pub fn of(canvas: &Canvas) -> Self {
        Self([Axis::of(canvas, |rect| (rect.left, rect.right)), Axis::of(canvas, |rect| (rect.top, rect.bottom))])
    }

    /// Returns nodes among which are all that a line passes through. Each segment asks the axis that has fewer.
    fn near(&self, line: &[Point]) -> impl Iterator<Item = usize> {
        segments(line).flat_map(|(a, b)| {
            let [across, down] = self.0.each_ref().map(|axis| axis.near(Rect::spanning(a, b)));
            if across.len() < down.len() { across } else { down }.iter().map(|&(_, node)| node)
        })
    }
}

/// Shapes in the order of where they start along one axis.
struct Axis {
    span: fn(Rect) -> (f64, f64),
    starts: Vec<(f64, usize)>,
    longest: f64,
}

impl Axis {
    fn of(canvas: &Canvas, span: fn(Rect) -> (f64, f64)) -> Self {
        let shapes = || canvas.obstacles(&[]).filter(|(_, node)| !node.role.is_artifact());
        let mut starts: Vec<_> = shapes().map(|(at, node)| (span(node.rect).0, at)).collect();
        starts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let longest = shapes().map(|(_, node)| span(node.rect)).map(|(from, to)| to - from).fold(0.0, f64::max);
        Self { span, starts, longest }
    }

    /// Returns shapes among which are all that overlap `area` along this axis.
    fn near(&self, area: Rect) -> &[(f64, usize)] {
        let (from, to) = (self.span)(area);
        let rest = &self.starts[self.starts.partition_point(|&(start, _)| start < from - self.longest)..];
        &rest[..rest.partition_point(|&(start, _)| start <= to)]
    }
}
