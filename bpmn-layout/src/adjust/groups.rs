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

/// Counts the shapes that have left a group or entered one.
pub(super) fn changed_memberships(old: &Canvas, canvas: &Canvas) -> usize {
    let has_changed = |group: usize, shape: usize| {
        let [before, now] = [old, canvas].map(|it| it.nodes[group].rect.holds(Rect::at(it.nodes[shape].rect.center())));
        before != now
    };
    let groups = old.placed().filter(|(_, node)| node.role == Role::Group);
    groups.map(|(group, _)| old.obstacles(&[]).filter(|&(shape, _)| has_changed(group, shape)).count()).sum()
}
