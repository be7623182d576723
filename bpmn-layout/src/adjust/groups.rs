//! Grows each group around the members that an edit has moved or enlarged.

use crate::canvas::{Canvas, Node, Role, State};
use crate::geometry::Rect;

const PADDING: f64 = 10.0;

/// `old` is the canvas before the edit. A member that has moved so far that the group would take in a stranger leaves it.
pub(super) fn keep_members(old: &Canvas, canvas: &mut Canvas) {
    for (group, was) in old.placed().filter(|(_, node)| node.role == Role::Group) {
        for (member, _) in old.obstacles(&[]).filter(|(_, node)| was.rect.holds(node.rect)) {
            let (frame, Node { rect, state, .. }) = (canvas.nodes[group].rect, canvas.nodes[member]);
            if state != State::Placed || frame.holds(rect) {
                continue;
            }
            let grown = frame.union(rect.grown(PADDING));
            let is_taken_in = |now: Rect, before: Rect| grown.overlaps(now) && !was.rect.overlaps(before);
            if !old.obstacles(&[]).any(|(at, before)| is_taken_in(canvas.nodes[at].rect, before.rect)) {
                canvas.nodes[group].rect = grown;
            }
        }
    }
}

/// Returns each group with each shape that has left it, entered it, or come to lie across its border.
pub(super) fn changed_memberships(old: &Canvas, canvas: &Canvas) -> Vec<[usize; 2]> {
    let has_changed = |&[group, shape]: &[usize; 2]| {
        let [before, now] = [old, canvas].map(|it| {
            let (frame, shape) = (it.nodes[group].rect, it.nodes[shape].rect);
            (frame.holds(Rect::at(shape.center())), frame.overlaps(shape) && !frame.holds(shape))
        });
        before.0 != now.0 || now.1 && !before.1
    };
    let groups = old.placed().filter(|(_, node)| node.role == Role::Group);
    groups.flat_map(|(group, _)| old.obstacles(&[]).map(move |(shape, _)| [group, shape])).filter(has_changed).collect()
}
