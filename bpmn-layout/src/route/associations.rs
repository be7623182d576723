//! Draws associations as straight lines from outline to outline, or else around the nodes that those would cut.

use bpmn_ir::Point;

use super::{Job, Route, cost};
use crate::canvas::Role;
use crate::geometry::{Rect, Size};
use crate::index::Obstacle;

pub(super) fn route(job: &Job<'_>) -> Route {
    let [source, target] = job.ends;
    let [source_role, target_role] = [0, 1].map(|side| job.node_at(side).map_or(Role::Data, |node| node.role));
    let (from, to) = (aim(source, source_role, target), aim(target, target_role, source));
    let points = vec![outline_point(source, source_role, from, to), outline_point(target, target_role, to, from)];
    let mut cost = cost::of_distance(job, points[0], points[1]);
    let mut cuts_node = false;
    if !job.is_over_budget() {
        job.index.visit(Rect::spanning(points[0], points[1]).grown(1.0), |rect, obstacle| {
            if let Obstacle::Shape(node) | Obstacle::Border(node) = obstacle
                && job.canvas.nodes[node].role.is_solid()
                && !(job.ends_at(node) || job.scopes.contains(&node))
                && rect.is_cut_by(&points)
            {
                cost += cost::OVER_ARTIFACT;
                cuts_node |= !job.canvas.nodes[node].role.is_artifact();
            }
        });
    }
    let has_ports = (0..2).all(|side| job.node_at(side).is_none_or(|node| node.role.is_solid()));
    match (cuts_node && has_ports).then(|| job.orthogonal_route()) {
        // A bent association still counts against an arrangement.
        Some(around) if around.cost < cost::TOUCHING => Route { points: around.points, cost },
        _ => Route { points, cost },
    }
}

/// Returns the point inside a shape that the line is drawn towards. In a large shape, that is near the other end.
fn aim(rect: Rect, role: Role, other: Rect) -> Point {
    let core = Size::new((rect.width() - 50.0).max(0.0), (rect.height() - 50.0).max(0.0));
    let is_large = role.is_frame() || role == Role::Activity;
    if is_large { Rect::around(rect.center(), core).nearest_to(other.center()) } else { rect.center() }
}

/// Returns where the line from a point inside a shape to another point meets the circle, diamond or rectangle.
fn outline_point(rect: Rect, role: Role, inside: Point, outside: Point) -> Point {
    let (dx, dy) = (outside.x - inside.x, outside.y - inside.y);
    let across = dx.abs() / if dx > 0.0 { rect.right - inside.x } else { inside.x - rect.left };
    let down = dy.abs() / if dy > 0.0 { rect.bottom - inside.y } else { inside.y - rect.top };
    // How many times as far away as the outline the other point is.
    let ratio = match role {
        Role::Event => across.hypot(down),
        Role::Gateway => across + down,
        _ => across.max(down),
    };
    let share = if ratio.is_normal() { ratio.recip() } else { 0.0 };
    Point::new((inside.x + share * dx).round(), (inside.y + share * dy).round())
}
