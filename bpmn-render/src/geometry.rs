//! Geometry helpers for rectangles and polylines.

use bpmn_ir::{Bounds, Point};

pub(crate) fn union(one: Bounds, other: Bounds) -> Bounds {
    let (x, y) = (one.x.min(other.x), one.y.min(other.y));
    Bounds::new(x, y, one.right().max(other.right()) - x, one.bottom().max(other.bottom()) - y)
}

/// Grows a rectangle on every side. A negative amount shrinks it, but not below zero size.
pub(crate) fn grown(bounds: Bounds, by: f64) -> Bounds {
    centered(bounds.center(), (bounds.width + 2.0 * by).max(0.0), (bounds.height + 2.0 * by).max(0.0))
}

pub(crate) fn centered(at: Point, width: f64, height: f64) -> Bounds {
    Bounds::new(at.x - width / 2.0, at.y - height / 2.0, width, height)
}

pub(crate) fn distance(from: Point, to: Point) -> f64 {
    (to.x - from.x).hypot(to.y - from.y)
}

/// Returns the point at the distance `by` from `from`, in the direction of `to`.
pub(crate) fn towards(from: Point, to: Point, by: f64) -> Point {
    let share = by / distance(from, to).max(f64::EPSILON);
    Point::new(from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share)
}

/// Returns the direction from `from` to `to` in degrees, clockwise from the positive x axis.
pub(crate) fn heading(from: Point, to: Point) -> f64 {
    (to.y - from.y).atan2(to.x - from.x).to_degrees()
}

/// Returns the point where the line from a rectangle's centre to `to` leaves the rectangle.
pub(crate) fn exit(bounds: Bounds, to: Point) -> Point {
    let from = bounds.center();
    let share = (bounds.width / (to.x - from.x).abs()).min(bounds.height / (to.y - from.y).abs()) / 2.0;
    towards(from, to, distance(from, to) * share.min(1.0))
}
