//! Keeps the lanes of one lane set tiled, on a canvas that is turned so that they are horizontal.

use super::{around, drawn, neighbour, order, wrap};
use crate::adjust::survey::Stack;
use crate::canvas::{Canvas, Role, State};
use crate::geometry::{Rect, SLANT};
use crate::sizes::{BAND, HEADER, MARGIN};
use crate::space::Cut;

/// Follows the changes to a lane set. `lanes` are in document order.
pub(super) fn tile(canvas: &mut Canvas, lanes: &[usize], stack: &Stack) {
    if drawn(canvas, lanes).is_empty() {
        place_first(canvas, lanes);
    } else if stack.has_lost {
        fill_gaps(canvas, lanes);
    }
    if stack.is_reordered {
        order::follow_document(canvas, lanes);
    }
    for (at, &lane) in lanes.iter().enumerate() {
        if canvas.nodes[lane].state == State::Pending
            && let Some((beside, is_below)) = neighbour(canvas, lanes, at)
        {
            insert(canvas, lane, beside, is_below);
        }
    }
}

/// Returns the lane, pool or sub-process that a lane divides.
fn frame(canvas: &Canvas, lane: usize) -> Option<usize> {
    canvas.nodes[lane].lane.or(canvas.nodes[lane].scope).filter(|&frame| canvas.nodes[frame].role.is_frame())
}

/// Returns a lane and the lanes nested in it.
fn with_nested(canvas: &Canvas, lane: usize) -> Vec<usize> {
    let nested = canvas.placed().filter(|&(at, node)| node.role == Role::Lane && canvas.is_in(at, lane));
    nested.map(|(at, _)| at).chain([lane]).collect()
}

/// Counts the nodes of a lane that are drawn between `top` and `bottom`.
fn node_count(canvas: &Canvas, lane: usize, top: f64, bottom: f64) -> usize {
    canvas
        .placed()
        .filter(|&(at, node)| canvas.is_in(at, lane) && (top..bottom).contains(&node.rect.center().y))
        .count()
}

/// Places the first lane of a set: the one with the most nodes gets all the room there is.
fn place_first(canvas: &mut Canvas, lanes: &[usize]) {
    let size = |lane: &usize| node_count(canvas, *lane, f64::NEG_INFINITY, f64::INFINITY);
    let Some(lane) = lanes.iter().copied().rev().max_by_key(size) else { return };
    let Some(frame) = frame(canvas, lane) else {
        let nodes = canvas.extent(|at| canvas.is_in(at, lane)).or_else(|| canvas.extent(|_| true));
        let empty = Rect { left: MARGIN, top: MARGIN, right: MARGIN + BAND.width, bottom: MARGIN + BAND.height };
        return wrap(canvas, lane, nodes.map_or(empty, around));
    };
    let outer = canvas.nodes[frame].rect;
    let nodes =
        canvas.extent(|at| canvas.nodes[at].role.is_solid() && at != frame && outer.holds(canvas.nodes[at].rect));
    let shortfall = nodes.map_or(0.0, |nodes| outer.left + 2.0 * HEADER + 10.0 - nodes.left);
    if shortfall > 0.0 {
        let has_room = canvas.extent(|_| true).is_some_and(|all| all.left >= shortfall);
        Cut::new(outer.left + 1.0, shortfall, has_room).open(canvas);
    }
    let outer = canvas.nodes[frame].rect;
    canvas.put(lane, Rect { left: (outer.left + HEADER).min(outer.right), ..outer });
}

/// Gives the room of each removed lane to the adjoining lane that has more nodes in it, or else to the upper one.
fn fill_gaps(canvas: &mut Canvas, lanes: &[usize]) {
    let lanes = drawn(canvas, lanes);
    let Some(own) = canvas.extent(|at| lanes.contains(&at)) else { return };
    let whole = match frame(canvas, lanes[0]).map(|frame| canvas.nodes[frame].rect) {
        Some(frame) => Rect { left: own.left.min(frame.left + HEADER), ..frame },
        None => {
            let is_outside = |at: usize| !own.holds(Rect::at(canvas.nodes[at].rect.center()));
            let outside = canvas.extent(|at| is_outside(at) && lanes.iter().any(|&lane| canvas.is_in(at, lane)));
            Rect { left: own.left, ..outside.map_or(own, |nodes| own.union(around(nodes))) }
        }
    };
    for at in 0..=lanes.len() {
        let (above, below) = (at.checked_sub(1).map(|at| lanes[at]), lanes.get(at).copied());
        let top = above.map_or(whole.top, |lane| canvas.nodes[lane].rect.bottom);
        let bottom = below.map_or(whole.bottom, |lane| canvas.nodes[lane].rect.top);
        let receiver = below.into_iter().chain(above).max_by_key(|&lane| node_count(canvas, lane, top, bottom));
        for lane in
            receiver.filter(|_| bottom - top > SLANT).map(|receiver| with_nested(canvas, receiver)).unwrap_or_default()
        {
            let rect = &mut canvas.nodes[lane].rect;
            if receiver == above && (rect.bottom - top).abs() <= SLANT {
                rect.bottom = bottom;
            } else if receiver == below && (rect.top - bottom).abs() <= SLANT {
                rect.top = top;
            }
        }
    }
    // Lanes that were nested in the removed one take over its header too.
    for lane in lanes {
        let rect = &mut canvas.nodes[lane].rect;
        if rect.left - whole.left > HEADER / 2.0 {
            rect.left = whole.left;
        }
    }
}

/// Inserts a lane by stretching the lane `beside`, so that all around it follows, and giving the new lane that room.
fn insert(canvas: &mut Canvas, lane: usize, beside: usize, is_below: bool) {
    let old = canvas.nodes[beside].rect;
    let kept: Vec<_> = with_nested(canvas, beside).into_iter().map(|at| (at, canvas.nodes[at])).collect();
    let (top, inwards) = if is_below { (old.bottom, -SLANT - 1.0) } else { (old.top, SLANT + 1.0) };
    Cut::new(top + inwards, BAND.height, false).open_horizontal(canvas);
    for (at, mut node) in kept {
        node.shift(0.0, if is_below { 0.0 } else { BAND.height });
        canvas.nodes[at] = node;
    }
    canvas.put(lane, Rect { top, bottom: top + BAND.height, ..old });
}
