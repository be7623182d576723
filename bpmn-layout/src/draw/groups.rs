//! Draws each group around the nodes that it enclosed before.

use super::place::Shapes;
use super::sheet::{Role, Sheet};
use crate::geometry::Rect;
use crate::sizes::{GAP, MARGIN};

const PADDING: f64 = 14.0;

/// The room over the contents, which the heading takes.
const HEADING: f64 = 8.0;

pub(super) fn enclose(sheet: &Sheet, shapes: &mut Shapes) {
    let nodes =
        || sheet.nodes.iter().enumerate().filter(|(_, node)| node.element.is_some() && node.role != Role::Group);
    let bottom = nodes().map(|(node, _)| shapes.rects[node].bottom).fold(0.0, f64::max);
    let mut spare = Rect { left: MARGIN, top: bottom + GAP, right: MARGIN + 160.0, bottom: bottom + GAP + 80.0 };
    let solids: Vec<_> = nodes().filter(|(_, node)| node.role.is_solid()).map(|(at, _)| shapes.rects[at]).collect();
    let padded = |rect: Rect| Rect { top: rect.top - HEADING, ..rect }.grown(PADDING);
    for (group, held) in &sheet.groups {
        let Some(mut rect) = held.iter().map(|&node| padded(shapes.rects[node])).reduce(Rect::union) else {
            shapes.rects[*group] = spare;
            spare = spare.moved(spare.width() + GAP, 0.0);
            continue;
        };
        // Whatever else has come to lie inside gets its padding too, so that the next layout finds the same frame.
        loop {
            let wider = solids.iter().filter(|&&it| rect.holds(it)).fold(rect, |all, &it| all.union(padded(it)));
            if std::mem::replace(&mut rect, wider) == wider {
                break;
            }
        }
        shapes.rects[*group] = rect;
    }
}
