//! The stretches of a flow that no sibling shares. Only there does a label tell one branch from another.

use bpmn_ir::Point;

use crate::canvas::{Canvas, Line, Link, State};
use crate::geometry::{Heading, Rect, SLANT, length, segments};

/// How many of the flows at one node are looked at.
const MOST_SIBLINGS: usize = 24;
/// A shorter stretch is no place for a label.
const SHORTEST: f64 = 10.0;

#[derive(PartialEq)]
pub(crate) struct Stretches {
    /// In the direction of the flow. If all of it is shared, these are its whole segments.
    pub own: Vec<(Point, Point)>,
    /// The segments of the sequence flows that start or end where this one does.
    siblings: Vec<Rect>,
    /// Those of the flows that start there, which are the other branches of a split.
    branches: Vec<Rect>,
}

impl Stretches {
    pub fn of(canvas: &Canvas, link: &Link) -> Self {
        let others = link.end_nodes().flat_map(|node| canvas.links_at(node).take(MOST_SIBLINGS));
        let is_sibling = |other: &&Link| {
            let is_twin = other.ends == link.ends && other.element != link.element;
            other.state == State::Placed && other.line == Line::Sequence && (is_twin || other.is_sibling_of(link))
        };
        let (mut siblings, mut branches) = (Vec::new(), Vec::new());
        for other in others.map(|(_, other)| other).filter(is_sibling) {
            let lines = || segments(&other.points).map(|(a, b)| Rect::spanning(a, b));
            siblings.extend(lines());
            branches.extend(lines().filter(|_| other.ends[0] == link.ends[0]));
        }
        let own: Vec<_> = segments(&link.points).filter_map(|segment| unshared(segment, &siblings)).collect();
        Self { own: if own.is_empty() { segments(&link.points).collect() } else { own }, siblings, branches }
    }

    /// Whether a label at `rect` would seem to belong to a sibling as much as to this flow.
    pub fn is_ambiguous(&self, rect: Rect) -> bool {
        self.is_as_near(&self.siblings, rect)
    }

    /// Whether that sibling is another branch of the same split, so that one answer cannot be told from the other.
    pub fn confuses_branches(&self, rect: Rect) -> bool {
        self.is_as_near(&self.branches, rect)
    }

    fn is_as_near(&self, lines: &[Rect], rect: Rect) -> bool {
        let center = rect.center();
        let distance = |line: Rect| length(line.nearest_to(center), center);
        let own = self.own.iter().map(|&(a, b)| distance(Rect::spanning(a, b))).fold(f64::INFINITY, f64::min);
        lines.iter().any(|&line| distance(line) < own + SLANT)
    }
}

/// Siblings share the start of a segment after a split, or its end before a join.
fn unshared((a, b): (Point, Point), siblings: &[Rect]) -> Option<(Point, Point)> {
    let heading = Heading::between(a, b);
    let (start, end) = (heading.to_local(a), heading.to_local(b));
    let (mut from, mut to) = (start.x, end.x);
    let is_in_line = |line: &Rect| [line.top, line.bottom, end.y].iter().all(|y| (y - start.y).abs() <= SLANT);
    for line in siblings.iter().map(|&line| heading.local_rect(line)).filter(is_in_line) {
        if line.left <= start.x + SLANT {
            from = from.max(line.right);
        } else if line.right >= end.x - SLANT {
            to = to.min(line.left);
        }
    }
    let page = |x: f64, y: f64| heading.to_page(Point::new(x, y));
    (to - from >= SHORTEST).then(|| (page(from, start.y), page(to, end.y)))
}
