//! Brings annotations and compensation handlers nearer, where the rows have left them far from what they belong to.
//!
//! A row is as high as its highest shape, so beside a sub-process there is free room that no row can use.

use bpmn_ir::Point;

use super::groups::Groups;
use crate::canvas::{Canvas, End, Line, Node, Role, State};
use crate::geometry::{Rect, length, segments};
use crate::sizes::HEADER;

/// A leaf that is nearer to its partner stays.
const FAR: f64 = 110.0;

/// The gaps to its partner at which a leaf is tried, and the step along the partner's sides.
const GAPS: [f64; 3] = [35.0, 55.0, 75.0];
const STEP: f64 = 20.0;

/// The room that a leaf keeps to shapes, and to lines and labels.
const SHAPE_GAP: f64 = 30.0;
const LINE_GAP: f64 = 10.0;

/// Each move looks at the whole canvas, so further leaves stay where they are.
const MOST_MOVES: usize = 32;

/// Moves the leaves, and makes their links pending.
pub(super) fn bring_near(canvas: &mut Canvas, groups: &Groups) {
    let far = (0..canvas.nodes.len()).filter_map(|leaf| Some((leaf, far_partner(canvas, leaf)?)));
    let far = far.filter(|(leaf, _)| groups.iter().all(|(_, members)| !members.contains(leaf)));
    for (leaf, (link, partner)) in far.take(MOST_MOVES).collect::<Vec<_>>() {
        if let Some(rect) = free_place(canvas, leaf, link, partner) {
            canvas.nodes[leaf].rect = rect;
            (canvas.links[link].state, canvas.links[link].track) = (State::Pending, None);
        }
    }
}

/// Returns a leaf's only link and the bounds of its other end, if that is far away.
fn far_partner(canvas: &Canvas, leaf: usize) -> Option<(usize, Rect)> {
    let (node, mut links) = (&canvas.nodes[leaf], canvas.links_at(leaf));
    let (at, link) = links.next().filter(|(_, link)| link.line == Line::Association && links.next().is_none())?;
    let is_handler = node.role == Role::Activity && canvas.is_flow(link) && link.ends[1] == End::Node(leaf);
    let partner = canvas.end_rect(link.ends[usize::from(link.ends[0] == End::Node(leaf))])?;
    let has_events = || canvas.nodes.iter().any(|other| other.host == Some(leaf));
    let is_far = node.rect.distance(partner) > FAR;
    (is_far && (node.role == Role::Annotation || is_handler && !has_events())).then_some((at, partner))
}

fn free_place(canvas: &Canvas, leaf: usize, link: usize, partner: Rect) -> Option<Rect> {
    let (size, scopes) = (canvas.nodes[leaf].rect.size(), canvas.scopes(leaf).collect::<Vec<_>>());
    let area = partner.grown(FAR + size.width.max(size.height) + SHAPE_GAP);
    let shapes = canvas.obstacles(&scopes).filter(|&(at, node)| at != leaf && node.rect.overlaps(area));
    let shapes: Vec<_> = shapes.map(|(_, node)| node).collect();
    let mut taken: Vec<_> = shapes.iter().map(|node| with_label(node).union(node.rect.grown(SHAPE_GAP))).collect();
    for (_, other) in canvas.routed().filter(|&(at, _)| at != link) {
        let gap = other.label.text.map_or(0.0, |text| text.height) + LINE_GAP;
        taken.extend(segments(&other.points).map(|(a, b)| Rect::spanning(a, b).grown(gap)));
    }
    for (_, frame) in canvas.placed().filter(|(_, node)| node.role.is_frame()) {
        let [left, right, top, bottom] = frame.rect.sides();
        // The strips for names lie on the left and at the top, whichever way the drawing is turned.
        let [left, top] = [left.union(left.moved(HEADER, 0.0)), top.union(top.moved(0.0, HEADER / 2.0))];
        taken.extend([left, right, top, bottom].map(|side| side.grown(LINE_GAP)));
        taken.extend((frame.role == Role::Group).then_some(frame.rect));
    }
    taken.retain(|rect| rect.overlaps(area));

    let room = canvas.room(leaf).intersection(Rect { left: 0.0, top: 0.0, ..Rect::EVERYWHERE })?;
    let is_free = |rect: &Rect| {
        let sight = [rect.center(), partner.nearest_to(rect.center())];
        room.holds(*rect)
            && taken.iter().all(|other| !other.overlaps(*rect))
            && shapes.iter().all(|node| node.rect == partner || !node.rect.grown(-2.0).is_cut_by(&sight))
    };
    GAPS.into_iter().find_map(|gap| {
        let [dx, dy] = [size.width, size.height].map(|length| gap + length / 2.0);
        let (xs, ys) = ([partner.left - dx, partner.right + dx], [partner.top - dy, partner.bottom + dy]);
        let steps = |[from, to]: [f64; 2]| (0..=((to - from) / STEP) as u32).map(move |at| from + STEP * f64::from(at));
        let rows = ys.into_iter().flat_map(|y| steps(xs).map(move |x| Point::new(x, y)));
        let columns = xs.into_iter().flat_map(|x| steps(ys).map(move |y| Point::new(x, y)));
        let places = rows.chain(columns).map(|center| Rect::around(center, size).snapped());
        places.filter(is_free).min_by_key(|rect| length(rect.center(), partner.center()) as i64)
    })
}

/// Returns a shape together with where its label will probably stand: above a gateway, and below anything else.
fn with_label(node: &Node) -> Rect {
    let Some(size) = node.label.text else { return node.rect };
    let away = (node.rect.height() + size.height) / 2.0 + LINE_GAP;
    let label =
        Rect::around(node.rect.center(), size).moved(0.0, if node.role == Role::Gateway { -away } else { away });
    node.rect.union(label.grown(LINE_GAP))
}
