//! Where a link may meet the outline of a shape.

use bpmn_ir::Point;

use super::cost;
use crate::canvas::{Canvas, Line, Role};
use crate::geometry::{Heading, Rect};

/// How near to a corner, which is mostly rounded, a flow may dock.
const CORNER: f64 = 10.0;

#[derive(Clone, Copy)]
pub(super) struct Port {
    pub point: Point,
    /// The way out of the shape.
    pub outward: Heading,
    pub cost: f64,
}

/// The ports at the source (`side` 0) or the target (1) of a link.
pub(super) fn of(canvas: &Canvas, index: usize, side: usize, ends: [Rect; 2]) -> Vec<Port> {
    let link = &canvas.links[index];
    let node = link.ends[side].node().map(|node| &canvas.nodes[node]);
    let old = if side == 0 { link.points.first() } else { link.points.last() };
    let mut ports = Vec::new();
    for outward in Heading::ALL {
        let (rect, other) = (outward.local_rect(ends[side]), outward.local_rect(ends[1 - side]));
        let travel = if side == 0 { outward } else { outward.reversed() };
        let base = match node {
            Some(node) if link.line == Line::Message && travel.is_vertical() == node.heading.is_vertical() => {
                cost::BACK_PORT
            }
            Some(node) if link.line == Line::Message || node.host.is_some() || travel == node.heading => 0.0,
            Some(node) if travel == node.heading.reversed() => cost::BACK_PORT,
            Some(node) if node.role != Role::Gateway => cost::SIDE_PORT,
            _ => 0.0,
        };
        let mut add = |y: f64, extra: f64| {
            ports.push(Port { point: outward.to_page(Point::new(rect.right, y)), outward, cost: base + extra });
        };
        let middle = rect.center().y;
        add(middle, 0.0);
        let Some(node) = node.filter(|node| !node.role.is_pointed()) else { continue };
        let fits = |y: &f64| (rect.top + CORNER..=rect.bottom - CORNER).contains(y);
        let off_center = if node.role.is_frame() { 1.0 } else { cost::OFF_CENTER_PORT };
        let quarter = (rect.height() / 4.0).round();
        let spare = [(other.center().y, off_center), (middle - quarter, 30.0), (middle + quarter, 30.0)];
        let kept = old.map(|&old| outward.to_local(old)).filter(|old| (old.x - rect.right).abs() <= 2.0);
        let all = spare.into_iter().chain(kept.map(|old| (old.y, 1.0)));
        all.filter(|(y, _)| fits(y)).for_each(|(y, extra)| add(y, extra));
    }
    ports
}

/// The point of a shape's true outline on the way from its middle to `aim`.
pub(super) fn facing(rect: Rect, role: Option<Role>, aim: Point) -> Point {
    let center = rect.center();
    let (dx, dy) = (aim.x - center.x, aim.y - center.y);
    let (across, down) = (2.0 * dx.abs() / rect.width(), 2.0 * dy.abs() / rect.height());
    let outlines_away = match role {
        Some(Role::Event) => (across * across + down * down).sqrt(),
        Some(Role::Gateway) => across + down,
        _ => across.max(down),
    };
    if !outlines_away.is_normal() {
        return center;
    }
    Point::new((center.x + dx / outlines_away).round(), (center.y + dy / outlines_away).round())
}
