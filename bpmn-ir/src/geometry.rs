//! Coordinates in a drawing: pixels, with y growing downwards.

/// A point in a diagram, in pixels, with y growing downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// The horizontal coordinate in pixels, growing to the right.
    pub x: f64,
    /// The vertical coordinate in pixels, growing downwards.
    pub y: f64,
}

impl Point {
    /// Returns the point at half the length of a polyline, and whether the line is more vertical than horizontal there.
    #[doc(hidden)]
    pub fn halfway(line: &[Self]) -> (Self, bool) {
        let legs = || line.windows(2).map(|leg| (leg[0], leg[1].x - leg[0].x, leg[1].y - leg[0].y));
        let mut rest = legs().map(|(_, dx, dy)| dx.hypot(dy)).sum::<f64>() / 2.0;
        for (from, dx, dy) in legs() {
            let length = dx.hypot(dy);
            if 0.0 < length && rest <= length {
                return (Self::new(from.x + dx * rest / length, from.y + dy * rest / length), dx.abs() < dy.abs());
            }
            rest -= length;
        }
        (line.first().copied().unwrap_or_default(), false)
    }

    /// Creates a point from its coordinates.
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }
}

/// An axis-aligned rectangle in a diagram, in pixels, with y growing downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The x coordinate of the rectangle's left side.
    pub x: f64,
    /// The y coordinate of the rectangle's top side.
    pub y: f64,
    /// The rectangle's width in pixels.
    pub width: f64,
    /// The rectangle's height in pixels.
    pub height: f64,
}

impl Bounds {
    /// Creates a rectangle with its top left corner at `x`, `y`.
    pub const fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width, height }
    }

    /// Whether these bounds of a label give it a position. Some tools write a label without one as one at the origin.
    #[doc(hidden)]
    pub fn places_label(&self) -> bool {
        self.x != 0.0 || self.y != 0.0
    }

    /// Returns the x coordinate of the rectangle's right side.
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    /// Returns the y coordinate of the rectangle's bottom side.
    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    /// Returns whether the two rectangles overlap or touch.
    pub fn touches(self, other: Self) -> bool {
        self.x <= other.right() && other.x <= self.right() && self.y <= other.bottom() && other.y <= self.bottom()
    }

    /// Returns whether this rectangle fully contains `other`.
    pub fn holds(self, other: Self) -> bool {
        self.x <= other.x && other.right() <= self.right() && self.y <= other.y && other.bottom() <= self.bottom()
    }

    /// Returns the centre of the rectangle.
    pub fn center(self) -> Point {
        Point::new(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }
}
