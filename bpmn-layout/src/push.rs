//! Makes room by pushing: what is in the way moves right, and pushes on only where a gap would get too narrow.
//!
//! This is the compaction of orthogonal drawings. Shapes, labels, the sides of frames and the vertical segments of flows keep
//! their order wherever they face each other, and horizontal segments stretch. So nothing comes to overlap or cross.

use std::collections::BinaryHeap;

use petgraph::unionfind::UnionFind;

use crate::canvas::{Canvas, End, Line, Link, Role, State};
use crate::geometry::{Rect, SLANT, segments, slants};
use crate::space::{SortedShapes, is_broken};

/// The least length of a horizontal segment that was longer.
const LEAST_SEGMENT: f64 = 30.0;
/// How far an association's end may lag behind its other end.
const MOST_LAG: f64 = 40.0;
/// Parts that miss each other by less than this face each other.
const MARGIN: f64 = 6.0;
/// The widest gap that [`Sort::gap`] asks for.
const WIDEST_GAP: f64 = 45.0;
/// How many pairs one push may compare. In a tangled drawing, a cut does the job.
const BUDGET: usize = 200_000;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Shape,
    Label,
    Segment,
    /// The left or the right side of a frame with this role.
    Side(Role),
    /// A bend or an end that is in nothing's way.
    Point,
}

impl Sort {
    fn is_node(self) -> bool {
        matches!(self, Self::Shape | Self::Side(Role::Expanded))
    }

    /// Returns the gap that a push leaves between two parts, if they had that much.
    fn gap(self, other: Self) -> f64 {
        match (self, other) {
            (Self::Side(role), Self::Shape) | (Self::Shape, Self::Side(role)) if role.is_band() => WIDEST_GAP,
            (Self::Side(role), _) | (_, Self::Side(role)) if role.is_band() => 35.0,
            (Self::Label, _) | (_, Self::Label) => 6.0,
            (Self::Shape, Self::Shape) => 30.0,
            _ => 18.0,
        }
    }
}

/// The parts of a drawing. The first three for each node are its left side or whole shape, its right side, and its label.
struct Parts {
    all: Vec<(Rect, Sort)>,
    /// Parts that move as one.
    rigid: Vec<(usize, usize)>,
    /// The second part of each follows the first, once that has moved by the slack.
    ties: Vec<(usize, usize, f64)>,
    /// The part of each link's first waypoint. The others follow it, and then its label.
    first_points: Vec<usize>,
}

/// Clears a strip of `width` from the left side of each wall on. Returns `false`, and moves nothing, if that takes too long.
pub(crate) fn push(canvas: &mut Canvas, walls: &[Rect], width: f64) -> bool {
    let parts = Parts::of(canvas);
    let Some(shifts) = parts.shifts(walls, width) else { return false };
    let old: Vec<_> = canvas.nodes.iter().map(|node| node.rect).collect();
    let mut slanted = Vec::new();
    for (at, node) in canvas.nodes.iter_mut().enumerate().filter(|(_, node)| node.state == State::Placed) {
        let right = node.rect.right + shifts[3 * at + 1];
        node.shift(shifts[3 * at], 0.0);
        node.rect.right = right;
    }
    let mut has_moved = vec![false; canvas.links.len()];
    for (at, link) in canvas.links.iter_mut().enumerate().filter(|(_, link)| link.state == State::Placed) {
        let own = &shifts[parts.first_points[at]..=parts.first_points[at] + link.points.len()];
        if segments(&link.points).any(slants) {
            slanted.push((at, link.points.clone()));
        }
        link.points.iter_mut().zip(own).for_each(|(point, dx)| point.x += dx);
        link.label.rect = link.label.rect.map(|label| label.moved(own[own.len() - 1], 0.0));
        has_moved[at] = own.iter().any(|&dx| dx != 0.0);
    }
    // A slanted line is in nothing's way, so a shape may have come to lie on it.
    if !slanted.is_empty() {
        let shapes = SortedShapes::of(canvas);
        slanted.retain(|(at, before)| is_broken(canvas, *at, before, &old, &shapes));
        for (at, _) in slanted {
            canvas.links[at].state = State::Pending;
        }
    }
    for link in &mut canvas.links {
        if link.ends.iter().any(|end| matches!(*end, End::Link(flow) if has_moved[flow])) {
            link.state = State::Pending;
        }
    }
    true
}

impl Parts {
    fn of(canvas: &Canvas) -> Self {
        let mut parts = Self { all: Vec::new(), rigid: Vec::new(), ties: Vec::new(), first_points: Vec::new() };
        (0..canvas.nodes.len()).for_each(|node| parts.add_node(canvas, node));
        for link in &canvas.links {
            parts.first_points.push(parts.all.len());
            if link.state == State::Placed {
                parts.add_link(canvas, link);
            }
        }
        parts
    }

    fn add_node(&mut self, canvas: &Canvas, at: usize) {
        let (node, first, none) = (&canvas.nodes[at], 3 * at, (Rect::default(), Sort::Point));
        if node.state != State::Placed {
            return self.all.extend([none; 3]);
        }
        let [left, right, ..] = node.rect.sides();
        let label = node.label.area().map_or(none, |it| (it, Sort::Label));
        self.rigid.push((first, first + 2));
        if node.role.is_frame() {
            self.all.extend([(left, Sort::Side(node.role)), (right, Sort::Side(node.role)), none]);
            self.ties.push((first, first + 1, 0.0));
        } else {
            self.all.extend([(node.rect, Sort::Shape), none, label]);
            self.rigid.push((first, first + 1));
        }
        if let Some(host) = node.host {
            self.dock(canvas, first, host);
        }
        // Lanes fill their pool, and pools that are in line stay so.
        let outer = node.lane.or(node.scope).filter(|_| node.role == Role::Lane);
        let band = outer.or_else(|| {
            (node.role.is_band()).then(|| canvas.placed().find(|(_, it)| it.role == node.role))?.map(|it| it.0)
        });
        if let Some(band) = band {
            let (own, other) = (node.rect, canvas.nodes[band].rect);
            let reach = if outer.is_some() { WIDEST_GAP } else { SLANT };
            self.rigid.extend(((own.left - other.left).abs() <= reach).then_some((first, 3 * band)));
            self.rigid.extend(((own.right - other.right).abs() <= reach).then_some((first + 1, 3 * band + 1)));
        }
    }

    /// Lets a part move with the node on whose border it is. On a frame's top or bottom, it slides between the sides.
    fn dock(&mut self, canvas: &Canvas, part: usize, at: usize) {
        let (node, own) = (&canvas.nodes[at], self.all[part].0);
        let is_on = |side: &usize| !node.role.is_frame() || node.rect.sides()[*side].distance(own) <= MARGIN;
        match (0..2).find(is_on) {
            _ if node.state != State::Placed => {}
            Some(side) => self.rigid.push((part, 3 * at + side)),
            None => {
                let [before, after] = [own.left - node.rect.left, node.rect.right - own.right];
                let [before, after] = [before, after].map(|gap| (gap - LEAST_SEGMENT).max(0.0));
                self.ties.extend([(3 * at, part, before), (part, 3 * at + 1, after)]);
            }
        }
    }

    fn add_link(&mut self, canvas: &Canvas, link: &Link) {
        let (first, label) = (self.all.len(), link.label.area());
        self.all.extend(link.points.iter().map(|&point| (Rect::at(point), Sort::Point)));
        self.all.push(label.map_or((Rect::default(), Sort::Point), |label| (label, Sort::Label)));
        let Some(last) = link.points.len().checked_sub(1) else { return };
        for (end, at) in link.ends.into_iter().zip([0, last]) {
            if let Some(node) = end.node() {
                self.dock(canvas, first + at, node);
            }
        }
        let segment = |at: usize| Rect::spanning(link.points[at], link.points[at + 1]);
        let distance = |at: usize| link.label.rect.map_or(0.0, |label| segment(at).distance(Rect::at(label.center())));
        let labelled = (0..last).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        for at in 0..last {
            let (rect, mut ends) = (segment(at), [first + at, first + at + 1]);
            if link.points[at + 1].x < link.points[at].x {
                ends.reverse();
            }
            let mut least = LEAST_SEGMENT;
            if Some(at) == labelled {
                self.rigid.push((ends[0], first + last + 1));
                least = link.label.text.map_or(least, |text| least.max(text.width + 20.0));
                least = label.map_or(least, |label| least.max(label.right + 10.0 - rect.left));
            }
            if rect.width() <= SLANT.max(rect.height() / 20.0) {
                self.rigid.push((ends[0], ends[1]));
                self.all[first + at] = (rect, if link.line == Line::Association { Sort::Point } else { Sort::Segment });
                continue;
            }
            self.ties.push((ends[0], ends[1], (rect.width() - least).max(0.0)));
            if rect.height() > MARGIN {
                // A slanted flow would sweep over shapes if one end moved alone.
                let lag = if link.line == Line::Association { MOST_LAG } else { 0.0 };
                self.ties.extend([(ends[0], ends[1], lag), (ends[1], ends[0], lag)]);
            }
        }
    }

    /// Returns how far each part moves. The parts that move farthest are settled first, as in Dijkstra's algorithm.
    fn shifts(&self, walls: &[Rect], width: f64) -> Option<Vec<f64>> {
        let mut sets = UnionFind::new(self.all.len());
        for &(one, other) in &self.rigid {
            sets.union(one, other);
        }
        let sets = sets.into_labeling();
        let mut solid: Vec<_> = (0..self.all.len()).filter(|&at| self.all[at].1 != Sort::Point).collect();
        let mut members: Vec<_> = solid.iter().map(|&at| (sets[at], at)).collect();
        let mut ties: Vec<_> = self.ties.iter().map(|&(from, to, slack)| (sets[from], to, slack)).collect();
        solid.sort_by(|&a, &b| self.all[a].0.left.total_cmp(&self.all[b].0.left));
        members.sort_unstable();
        ties.sort_by_key(|tie| tie.0);
        let between = |from: f64, to: f64| {
            let rest = &solid[solid.partition_point(|&at| self.all[at].0.left < from)..];
            rest.iter().copied().take_while(move |&at| self.all[at].0.left < to)
        };

        let mut open = BinaryHeap::new();
        for wall in walls {
            let in_the_way =
                between(wall.left - 1.0, wall.left + width).filter(|&at| faces(*wall, self.all[at].0, 0.0));
            open.extend(in_the_way.map(|at| ((wall.left + width - self.all[at].0.left).ceil() as i64, sets[at])));
        }
        let (mut shifts, mut budget) = (vec![0.0; self.all.len()], BUDGET);
        while let Some((shift, set)) = open.pop() {
            let shift = shift as f64;
            if shift <= shifts[set] {
                continue;
            }
            shifts[set] = shift;
            let mut follow = |part: usize, slack: f64| {
                open.extend((slack < shift).then(|| ((shift - slack).ceil() as i64, sets[part])))
            };
            let own_ties = ties[ties.partition_point(|tie| tie.0 < set)..].iter().take_while(|tie| tie.0 == set);
            own_ties.for_each(|&(_, part, slack)| follow(part, slack));
            let own = members[members.partition_point(|it| it.0 < set)..].iter().take_while(|it| it.0 == set);
            for (rect, sort) in own.map(|&(_, at)| self.all[at]) {
                for other in between(rect.left - SLANT, rect.right + shift + WIDEST_GAP) {
                    budget = budget.checked_sub(1)?;
                    let (next, next_sort) = self.all[other];
                    let is_shared_side =
                        sort == Sort::Side(Role::Lane) && next_sort == sort && next.left < rect.left + SLANT;
                    if faces(rect, next, MARGIN) && (next.right > rect.right || is_shared_side) {
                        follow(other, (next.left - rect.right - sort.gap(next_sort)).max(0.0));
                    } else if sort.is_node() && next_sort.is_node() && rect.right < next.left {
                        // A shape in another row may be caught up with, but not passed.
                        follow(other, (next.right - rect.left - 10.0).max(0.0));
                    }
                }
            }
        }
        Some(sets.into_iter().map(|set| shifts[set]).collect())
    }
}

fn faces(one: Rect, other: Rect, margin: f64) -> bool {
    one.top - margin < other.bottom && other.top < one.bottom + margin
}
