//! Draws associations as straight lines from outline to outline.

use bpmn_ir::Point;

use crate::draw::place::Shapes;
use crate::draw::sheet::{End, Role, Sheet};
use crate::geometry::{Rect, middle};

/// Fills in the lines that are still empty. A link that ends on another comes after it.
pub(super) fn add(sheet: &Sheet, shapes: &Shapes, lines: &mut [Vec<Point>]) {
    for (index, link) in sheet.links.iter().enumerate() {
        if !lines[index].is_empty() {
            continue;
        }
        let [a, b] = link.ends.map(|end| match end {
            End::Node(node) => (shapes.rects[node], sheet.nodes[node].role),
            End::Link(link) => (Rect::at(middle(&lines[link]).unwrap_or_default()), Role::Data),
            End::Loose => (Rect::default(), Role::Data),
        });
        let (from, to) = (aim(a, b.0), aim(b, a.0));
        lines[index] = vec![dock(a, from, to), dock(b, to, from)];
    }
}

/// The point inside a shape that a line is drawn towards: in a large one, the nearest to the other end.
fn aim((rect, role): (Rect, Role), other: Rect) -> Point {
    let (center, far) = (rect.center(), other.center());
    let (dx, dy) = ((rect.width() / 2.0 - 25.0).max(0.0), (rect.height() / 2.0 - 25.0).max(0.0));
    if role.is_frame() || role == Role::Activity {
        Point::new(far.x.clamp(center.x - dx, center.x + dx), far.y.clamp(center.y - dy, center.y + dy))
    } else {
        center
    }
}

/// Where the line from a point inside a shape to another point leaves the shape.
fn dock((rect, role): (Rect, Role), inside: Point, outside: Point) -> Point {
    let (dx, dy) = (outside.x - inside.x, outside.y - inside.y);
    let across = dx.abs() / if dx > 0.0 { rect.right - inside.x } else { inside.x - rect.left };
    let down = dy.abs() / if dy > 0.0 { rect.bottom - inside.y } else { inside.y - rect.top };
    let outlines_away = match role {
        Role::Event => across.hypot(down),
        Role::Gateway => across + down,
        _ => across.max(down),
    };
    let share = if outlines_away.is_normal() { outlines_away.recip() } else { 0.0 };
    Point::new((inside.x + share * dx).round(), (inside.y + share * dy).round())
}
