//! Draws each group around the nodes that it enclosed before.

use crate::canvas::{Canvas, Role};
use crate::geometry::Rect;
use crate::sizes::{GAP, MARGIN};

const PADDING: f64 = 14.0;

/// The extra room above the contents, for the group's title.
const TITLE: f64 = 8.0;

/// Each group with the nodes that it enclosed in the old drawing.
pub(super) type Groups = Vec<(usize, Vec<usize>)>;

pub(super) fn enclose(canvas: &mut Canvas, groups: &Groups) {
    let top = canvas.extent(|at| canvas.nodes[at].role != Role::Group).map_or(0.0, |all| all.bottom) + GAP;
    let mut next_empty = Rect { left: MARGIN, top, right: MARGIN + 160.0, bottom: top + 80.0 };
    let solids: Vec<_> = canvas.obstacles(&[]).map(|(_, node)| node.rect).collect();
    let padded = |rect: Rect| Rect { top: rect.top - TITLE, ..rect }.grown(PADDING);
    for (group, members) in groups {
        let Some(mut rect) = members.iter().map(|&node| padded(canvas.nodes[node].rect)).reduce(Rect::union) else {
            canvas.nodes[*group].rect = next_empty;
            next_empty = next_empty.moved(next_empty.width() + GAP, 0.0);
            continue;
        };
        // Whatever else has come to lie inside gets its padding too, so that the next layout finds the same frame.
        loop {
            let wider = solids.iter().filter(|&&it| rect.holds(it)).fold(rect, |all, &it| all.union(padded(it)));
            if std::mem::replace(&mut rect, wider) == wider {
                break;
            }
        }
        canvas.nodes[*group].rect = rect;
    }
}
