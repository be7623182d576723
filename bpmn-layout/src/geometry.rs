//! Rectangles, lines, and the four directions in which a process can run.

use bpmn_ir::{Bounds, Point};

/// A coordinate beyond this is taken for damage in the file, and its shape or edge is left alone.
const FARTHEST: f64 = 1e8;

/// How far two coordinates may differ in a line that still looks horizontal or vertical.
pub(crate) const SLANT: f64 = 2.0;

/// A rectangle given by its sides, which can then move one at a time without rounding the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Size {
    pub width: f64,
    pub height: f64,
}

impl Size {
    pub const fn new(width: f64, height: f64) -> Self {
        Self { width, height }
    }
}

impl Rect {
    pub const EVERYWHERE: Self =
        Self { left: f64::NEG_INFINITY, top: f64::NEG_INFINITY, right: f64::INFINITY, bottom: f64::INFINITY };

    /// Converts bounds, or returns `None` if no viewer could show them.
    pub fn of(bounds: Bounds) -> Option<Self> {
        let corners = [Point::new(bounds.x, bounds.y), Point::new(bounds.right(), bounds.bottom())];
        let usable = corners.into_iter().all(is_sane) && bounds.width >= 0.0 && bounds.height >= 0.0;
        usable.then(|| Self::spanning(corners[0], corners[1]))
    }

    pub fn spanning(a: Point, b: Point) -> Self {
        Self { left: a.x.min(b.x), top: a.y.min(b.y), right: a.x.max(b.x), bottom: a.y.max(b.y) }
    }

    pub fn at(point: Point) -> Self {
        Self::spanning(point, point)
    }

    pub fn around(center: Point, size: Size) -> Self {
        let (left, top) = (center.x - size.width / 2.0, center.y - size.height / 2.0);
        Self { left, top, right: left + size.width, bottom: top + size.height }
    }

    pub fn bounds(self) -> Bounds {
        Bounds::new(self.left, self.top, self.width(), self.height())
    }

    /// Returns the four sides, each as a rectangle without width or without height.
    pub fn sides(self) -> [Self; 4] {
        let Self { left, top, right, bottom } = self;
        [
            Self { right: left, ..self },
            Self { left: right, ..self },
            Self { bottom: top, ..self },
            Self { top: bottom, ..self },
        ]
    }

    /// Returns the point in the rectangle that is nearest to `point`.
    pub fn nearest_to(self, point: Point) -> Point {
        Point::new(point.x.min(self.right).max(self.left), point.y.min(self.bottom).max(self.top))
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn size(self) -> Size {
        Size::new(self.width(), self.height())
    }

    pub fn center(self) -> Point {
        Point::new((self.left + self.right) / 2.0, (self.top + self.bottom) / 2.0)
    }

    pub fn grown(self, by: f64) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub fn moved(self, dx: f64, dy: f64) -> Self {
        Self { left: self.left + dx, top: self.top + dy, right: self.right + dx, bottom: self.bottom + dy }
    }

    pub fn mapped(self, map: impl Fn(Point) -> Point) -> Self {
        Self::spanning(map(Point::new(self.left, self.top)), map(Point::new(self.right, self.bottom)))
    }

    /// Moves the rectangle so that its top left corner lies on whole pixels.
    pub fn snapped(self) -> Self {
        self.moved(self.left.round() - self.left, self.top.round() - self.top)
    }

    pub fn union(self, other: Self) -> Self {
        let (left, top) = (self.left.min(other.left), self.top.min(other.top));
        Self { left, top, right: self.right.max(other.right), bottom: self.bottom.max(other.bottom) }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let (left, top) = (self.left.max(other.left), self.top.max(other.top));
        let (right, bottom) = (self.right.min(other.right), self.bottom.min(other.bottom));
        self.overlaps(other).then_some(Self { left, top, right, bottom })
    }

    /// Whether the two share an area. Touching does not count.
    pub fn overlaps(self, other: Self) -> bool {
        self.left < other.right && other.left < self.right && self.top < other.bottom && other.top < self.bottom
    }

    pub fn holds(self, other: Self) -> bool {
        self.left <= other.left && other.right <= self.right && self.top <= other.top && other.bottom <= self.bottom
    }

    /// Returns the width of the gap between two rectangles, along the axis where it is widest.
    pub fn distance(self, other: Self) -> f64 {
        let across = (other.left - self.right).max(self.left - other.right);
        across.max(other.top - self.bottom).max(self.top - other.bottom).max(0.0)
    }

    /// Whether a polyline passes through the inside of the rectangle.
    pub fn is_cut_by(self, line: &[Point]) -> bool {
        segments(line).filter(|&(a, b)| self.overlaps(Self::spanning(a, b))).any(|(a, b)| {
            let side = |x: f64, y: f64| (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x);
            let Self { left, top, right, bottom } = self;
            let corners = [side(left, top), side(left, bottom), side(right, top), side(right, bottom)];
            corners.iter().any(|&s| s < 0.0) && corners.iter().any(|&s| s > 0.0)
        })
    }
}

pub(crate) fn is_sane(point: Point) -> bool {
    point.x.abs() < FARTHEST && point.y.abs() < FARTHEST
}

pub(crate) fn segments(line: &[Point]) -> impl Iterator<Item = (Point, Point)> + '_ {
    line.windows(2).map(|pair| (pair[0], pair[1]))
}

/// Whether a segment is neither horizontal nor vertical.
pub(crate) fn slants(segment: (Point, Point)) -> bool {
    slant(segment) > 1.0
}

/// Returns by how many pixels a segment misses being horizontal or vertical.
pub(crate) fn slant((a, b): (Point, Point)) -> f64 {
    (a.x - b.x).abs().min((a.y - b.y).abs())
}

pub(crate) fn length(a: Point, b: Point) -> f64 {
    ((a.x - b.x).powi(2) + (a.y - b.y).powi(2)).sqrt()
}

pub(crate) fn total_length(line: &[Point]) -> f64 {
    segments(line).map(|(a, b)| length(a, b)).sum()
}

pub(crate) fn manhattan(a: Point, b: Point) -> f64 {
    (a.x - b.x).abs() + (a.y - b.y).abs()
}

/// Returns the middle of a polyline's longest segment.
pub(crate) fn middle(line: &[Point]) -> Option<Point> {
    let (a, b) = segments(line).max_by(|p, q| length(p.0, p.1).total_cmp(&length(q.0, q.1)))?;
    Some(Rect::spanning(a, b).center())
}

/// A direction on the page. In the local coordinates of a heading, that heading points to the right, so code that is
/// written for [`Heading::Right`] serves all four. [`Heading::to_local`] and [`Heading::to_page`] only swap and negate,
/// and so are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Heading {
    #[default]
    Right,
    Down,
    Left,
    Up,
}

impl Heading {
    pub const ALL: [Self; 4] = [Self::Right, Self::Down, Self::Left, Self::Up];

    /// Returns the heading that is nearest to the direction from `a` to `b`.
    pub fn between(a: Point, b: Point) -> Self {
        match ((b.x - a.x).abs() >= (b.y - a.y).abs(), b.x >= a.x, b.y >= a.y) {
            (true, true, _) => Self::Right,
            (true, false, _) => Self::Left,
            (false, _, true) => Self::Down,
            (false, _, false) => Self::Up,
        }
    }

    /// Returns the side of `from` that faces `to`. A side at right angles to this heading is preferred.
    pub fn across(self, from: Rect, to: Rect) -> Self {
        let side = if self.is_vertical() { Self::Right } else { Self::Down };
        let side = if side.to_local(to.center()).x < side.to_local(from.center()).x { side.reversed() } else { side };
        let faces = |side: &Self| side.local_rect(from).right <= side.local_rect(to).left;
        [side].into_iter().chain(Self::ALL).find(faces).unwrap_or(side)
    }

    pub fn reversed(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    pub fn is_vertical(self) -> bool {
        matches!(self, Self::Down | Self::Up)
    }

    pub fn to_local(self, Point { x, y }: Point) -> Point {
        match self {
            Self::Right => Point::new(x, y),
            Self::Down => Point::new(y, x),
            Self::Left => Point::new(-x, y),
            Self::Up => Point::new(-y, x),
        }
    }

    pub fn to_page(self, point: Point) -> Point {
        if self == Self::Up { Point::new(point.y, -point.x) } else { self.to_local(point) }
    }

    pub fn local_rect(self, rect: Rect) -> Rect {
        let Rect { left, top, right, bottom } = rect;
        match self {
            Self::Right => rect,
            Self::Down => Rect { left: top, top: left, right: bottom, bottom: right },
            Self::Left => Rect { left: -right, right: -left, ..rect },
            Self::Up => Rect { left: -bottom, top: left, right: -top, bottom: right },
        }
    }

    pub fn page_rect(self, rect: Rect) -> Rect {
        rect.mapped(|point| self.to_page(point))
    }

    pub fn local_size(self, size: Size) -> Size {
        if self.is_vertical() { Size::new(size.height, size.width) } else { size }
    }
}
