//! Places many nodes that no sequence flow connects, row by row, without a search for each one's best position.

use std::collections::BTreeMap;

use super::nearby::Nearby;
use crate::canvas::{Canvas, Line, State};
use crate::geometry::Rect;
use crate::sizes::{BAND, GAP, MARGIN};

/// How many taken positions may be passed for each node of the drawing. This bounds the work in a vast, full frame.
const STEPS_PER_NODE: usize = 8;

/// Fills the free positions of each lane, pool or sub-process, and for nodes outside those, rows below the drawing.
/// What finds no room stays pending.
pub(super) fn place_loose(canvas: &mut Canvas) {
    let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, node) in canvas.nodes.iter().enumerate() {
        let is_loose = node.state == State::Pending
            && node.role.is_solid()
            && node.host.is_none()
            && node.scope.is_none_or(|scope| canvas.nodes[scope].state == State::Placed)
            && canvas.links_at(index).all(|(_, link)| link.line == Line::Message);
        if is_loose {
            groups.entry((node.scope, node.lane)).or_default().push(index);
        }
    }
    let (mut nearby, mut steps) = (Nearby::of(canvas), STEPS_PER_NODE * canvas.nodes.len());
    for members in groups.into_values() {
        let (area, scopes) = (area_for(canvas, members[0]), canvas.scopes(members[0]).collect::<Vec<_>>());
        let tallest = members.iter().map(|&node| canvas.nodes[node].rect.height()).fold(0.0, f64::max);
        let (mut left, mut top, mut members) = (area.left, area.top, members.into_iter().peekable());
        while let Some(&node) = members.peek().filter(|_| steps > 0 && top + tallest <= area.bottom) {
            let size = canvas.nodes[node].rect.size();
            let rect = Rect { left, top, right: left + size.width, bottom: top + size.height };
            steps -= 1;
            if rect.right > area.right {
                (left, top) = (area.left, top + tallest + GAP);
                continue;
            }
            if is_free(canvas, &nearby, rect.grown(GAP / 2.0), &scopes) {
                nearby.put(canvas, node, rect);
                members.next();
            }
            left = rect.right + GAP;
        }
    }
}

/// Returns the area in whose rows a node may stand.
fn area_for(canvas: &Canvas, node: usize) -> Rect {
    let room = canvas.room(node);
    if room != Rect::EVERYWHERE {
        let inner = room.grown(-GAP / 2.0);
        return Rect { left: inner.left + GAP / 2.0, ..inner };
    }
    let all = canvas.extent(|_| true).unwrap_or(Rect { left: MARGIN, top: MARGIN, right: MARGIN, bottom: MARGIN });
    Rect { left: all.left, top: all.bottom + GAP, right: all.right.max(all.left + BAND.width), bottom: room.bottom }
}

fn is_free(canvas: &Canvas, nearby: &Nearby, area: Rect, scopes: &[usize]) -> bool {
    nearby.shapes(area).into_iter().all(|at| scopes.contains(&at) || !canvas.nodes[at].rect.overlaps(area))
        && nearby.links(area).into_iter().all(|at| !area.is_cut_by(&canvas.links[at].points))
}
