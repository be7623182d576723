//! Labels that a file gives no position. Viewers draw those under their shape, or at the middle segment of their flow.

use bpmn_ir::Point;

use crate::canvas::{Canvas, End, Role};
use crate::geometry::{Heading, Rect};

const BELOW_SHAPE: f64 = 7.0;
/// From the middle of a segment to the middle of the text's top.
const ON_HORIZONTAL: (f64, f64) = (0.0, -25.0);
const ON_VERTICAL: (f64, f64) = (15.0, -10.0);

/// Returns where a viewer draws the text of a label, whether or not that has a position.
pub(super) fn shown(canvas: &Canvas, owner: End) -> Option<Rect> {
    canvas.label(owner).shown().or_else(|| usual_area(canvas, owner))
}

/// Returns what the labels without a position cover.
pub(super) fn areas(canvas: &Canvas) -> impl Iterator<Item = Rect> {
    let owners = canvas.placed().map(|(at, _)| End::Node(at)).chain(canvas.routed().map(|(at, _)| End::Link(at)));
    owners.filter_map(|owner| usual_area(canvas, owner))
}

fn usual_area(canvas: &Canvas, owner: End) -> Option<Rect> {
    let label = canvas.label(owner);
    let size = label.text.filter(|_| label.rect.is_none() && !label.is_stale)?;
    let top = match owner {
        End::Node(node) => {
            let shape = Some(&canvas.nodes[node]).filter(|node| node.role != Role::Group)?.rect;
            Point::new(shape.center().x, shape.bottom + BELOW_SHAPE)
        }
        End::Link(link) => {
            let points = &canvas.links[link].points;
            let &[a, b] = points[points.len().saturating_sub(1) / 2..].first_chunk()?;
            let (dx, dy) = if Heading::between(a, b).is_vertical() { ON_VERTICAL } else { ON_HORIZONTAL };
            Rect::spanning(a, b).moved(dx, dy).center()
        }
        End::Loose => return None,
    };
    Some(Rect::around(Point::new(top.x, top.y + size.height / 2.0), size))
}
