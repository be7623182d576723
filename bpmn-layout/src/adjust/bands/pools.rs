//! Stacks the pools of a collaboration, on a canvas that is turned so that they are horizontal.

use bpmn_ir::{Model, Pool};

use super::{around, drawn, neighbour, order, wrap};
use crate::adjust::survey::Stack;
use crate::canvas::{Canvas, End, Role, State};
use crate::geometry::Rect;
use crate::sizes::{BAND, BLACK_BOX, GAP, HEADER, MARGIN};
use crate::space::Cut;

/// Follows the changes to a collaboration. `pools` are in document order.
pub(super) fn stack(canvas: &mut Canvas, pools: &[usize], stack: &Stack, model: &Model) {
    for &pool in pools {
        if canvas.nodes[pool].state == State::Pending {
            surround(canvas, pool);
        }
    }
    if stack.is_reordered {
        order::follow_document(canvas, pools);
    }
    for (at, &pool) in pools.iter().enumerate() {
        if canvas.nodes[pool].state == State::Pending {
            let process = model.get(canvas.nodes[pool].element).and_then(|pool| pool.cast::<Pool<'_>>()?.process());
            insert(canvas, pools, at, if process.is_some() { BAND.height } else { BLACK_BOX });
        }
    }
}

/// Draws a pool around its process, if that is drawn.
fn surround(canvas: &mut Canvas, pool: usize) {
    let lanes = canvas.extent(|at| canvas.nodes[at].scope == Some(pool) && canvas.nodes[at].role == Role::Lane);
    let nodes = || canvas.extent(|at| canvas.is_in(at, pool)).map(around);
    if let Some(rect) = lanes.map(|lanes| Rect { left: lanes.left - HEADER, ..lanes }).or_else(nodes) {
        wrap(canvas, pool, rect);
    }
}

fn insert(canvas: &mut Canvas, pools: &[usize], at: usize, height: f64) {
    let first = Rect { left: MARGIN, top: MARGIN, right: MARGIN + BAND.width, bottom: MARGIN + height };
    let Some(all) = canvas.extent(|_| true) else { return canvas.put(pools[at], first) };
    let beside = neighbour(canvas, pools, at);
    let span = beside.map_or(all, |(pool, _)| canvas.nodes[pool].rect);
    let top = match beside {
        Some((_, false)) if all.top >= height + GAP => all.top - height - GAP,
        Some((_, false)) => {
            Cut::new(f64::NEG_INFINITY, height + GAP, false).open_horizontal(canvas);
            all.top
        }
        Some((pool, true)) if drawn(canvas, pools).last() != Some(&pool) => {
            open_below(canvas, pool, height + GAP);
            span.bottom + GAP
        }
        _ => all.bottom + GAP,
    };
    let right = span.right.max(span.left + BAND.width / 2.0);
    canvas.put(pools[at], Rect { left: span.left, top, right, bottom: top + height });
}

/// Opens a strip below a pool. The next pool may touch it, so the cut runs just inside its lower border, which is then
/// put back.
fn open_below(canvas: &mut Canvas, pool: usize, height: f64) {
    let at = canvas.nodes[pool].rect.bottom - 1.0;
    let is_own = |band: usize, role: Role| band == pool || role == Role::Lane && canvas.is_in(band, pool);
    let kept: Vec<_> =
        canvas.placed().filter(|(band, node)| is_own(*band, node.role)).map(|(band, node)| (band, node.rect)).collect();
    Cut::new(at, height, false).open_horizontal(canvas);
    kept.into_iter().for_each(|(band, rect)| canvas.put(band, rect));
    for link in &mut canvas.links {
        let terminals = [0, link.points.len().saturating_sub(1)];
        for (_, terminal) in link.ends.into_iter().zip(terminals).filter(|(end, _)| *end == End::Node(pool)) {
            if let Some(point) = link.points.get_mut(terminal).filter(|point| point.y > at) {
                point.y -= height;
            }
        }
    }
}
