//! Draws each group around the nodes that it enclosed before.

use bpmn_ir::{Group, Model, Point};

use crate::canvas::{Canvas, Label, Node, Role};
use crate::geometry::{Heading, Rect, Size};
use crate::sizes::{self, GAP, MARGIN};

const PADDING: f64 = 14.0;

/// The space above a group's title.
const INSET: f64 = 4.0;

/// A title is wrapped to the width of a group around one task, so that its height is known before anything is placed.
const TITLE_WIDTH: f64 = 120.0;

/// Each group with the nodes that it enclosed in the old drawing.
pub(super) type Groups = Vec<(usize, Vec<usize>)>;

fn title(model: &Model, group: &Node) -> Option<Size> {
    let words = model.get(group.element)?.cast().and_then(Group::heading)?;
    Some(sizes::wrapped(words, TITLE_WIDTH)).filter(|size| size.height > 0.0)
}

/// Returns for each node the room that its groups' titles take above it. In a vertical drawing they lie along the flow.
pub(super) fn headrooms(model: &Model, canvas: &Canvas, groups: &Groups, heading: Heading) -> Vec<f64> {
    let mut rooms = vec![0.0_f64; canvas.nodes.len()];
    for (group, members) in groups.iter().filter(|_| !heading.is_vertical()) {
        let room = title(model, &canvas.nodes[*group]).map_or(0.0, |title| title.height + 2.0 * PADDING);
        members.iter().for_each(|&member| rooms[member] = rooms[member].max(room));
    }
    rooms
}

pub(super) fn enclose(model: &Model, canvas: &mut Canvas, groups: &Groups) {
    let top = canvas.extent(|at| canvas.nodes[at].role != Role::Group).map_or(0.0, |all| all.bottom) + GAP;
    let mut next_empty = Rect { left: MARGIN, top, right: MARGIN + 160.0, bottom: top + 80.0 };
    let solids: Vec<_> = canvas.obstacles(&[]).map(|(_, node)| node.rect).collect();
    for (group, members) in groups {
        let title = title(model, &canvas.nodes[*group]);
        let padded = |rect: Rect| Rect { top: rect.top - title.map_or(0.0, |it| it.height), ..rect }.grown(PADDING);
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
        let place = |size: Size| {
            Rect::around(Point::new(rect.center().x, rect.top + INSET + size.height / 2.0), size).snapped()
        };
        canvas.nodes[*group].rect = rect;
        canvas.nodes[*group].label = Label { rect: title.map(place), text: title, ..Label::default() };
    }
}

/// Returns each group with each node that it overlaps, although that is none of its members or of their parts and frames.
pub(super) fn strangers(canvas: &Canvas, groups: &Groups) -> Vec<(usize, usize)> {
    let mut found = Vec::new();
    for (group, members) in groups {
        let is_member = |node: usize| members.binary_search(&node).is_ok();
        let is_stranger = |&(at, node): &(usize, &Node)| {
            node.kind.is_flow_node()
                && node.host.is_none()
                && node.rect.overlaps(canvas.nodes[*group].rect)
                && !canvas.scopes(at).chain([at]).any(is_member)
                && !members.iter().any(|&member| canvas.is_in(member, at))
        };
        found.extend(canvas.placed().filter(is_stranger).map(|(at, _)| (*group, at)));
    }
    found
}
