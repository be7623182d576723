//! Finds a place for each stale label: near its owner, and clear of shapes, lines and other labels.

use bpmn_ir::Point;

use crate::canvas::{Canvas, Label};
use crate::geometry::{Heading, Rect, Size, length, segments};

/// The space between a label and its owner.
const OFFSET: f64 = 6.0;

/// How far a label that someone placed may lie from its owner and still stay.
const REACH: f64 = 25.0;

pub(crate) fn place_stale(canvas: &mut Canvas) {
    for index in 0..canvas.nodes.len() {
        let node = canvas.nodes[index];
        if node.label.is_stale {
            let places = |size| around_shape(node.rect, size);
            canvas.nodes[index].label = settled(canvas, node.label, &[node.rect], canvas.room(index), places);
        }
    }
    for index in 0..canvas.links.len() {
        let link = &canvas.links[index];
        if link.label.is_stale {
            let owner: Vec<_> = segments(&link.points).map(|(a, b)| Rect::spanning(a, b)).collect();
            let places = |size| along_line(&link.points, size);
            canvas.links[index].label = settled(canvas, link.label, &owner, Rect::EVERYWHERE, places);
        }
    }
}

/// The label at the first of its places that has the fewest clashes. Its old place comes first, if that is near.
fn settled(canvas: &Canvas, label: Label, owner: &[Rect], room: Rect, places: impl Fn(Size) -> Vec<Rect>) -> Label {
    let Some(size) = label.text.or(label.rect.map(Rect::size)) else { return Label { is_stale: false, ..label } };
    let shown = |rect: Rect| Rect::around(Point::new(rect.center().x, rect.top + size.height / 2.0), size);
    let old = label.rect.filter(|&old| owner.iter().any(|part| part.distance(shown(old)) <= REACH));
    let clashes = |rect: Rect| {
        let shapes = canvas
            .placed()
            .filter(|(_, node)| node.rect.overlaps(rect) && !(node.role.is_frame() && node.rect.holds(rect)));
        let lines = canvas.routed().filter(|(_, link)| rect.is_cut_by(&link.points));
        let labels = canvas.labels().filter(|other| other.overlaps(rect));
        2 * (shapes.count() + labels.count()) + lines.count() + usize::from(!room.holds(rect))
    };
    let mut best = (usize::MAX, label.rect);
    for rect in old.into_iter().chain(places(size).into_iter().map(Rect::snapped)) {
        let count = if label.text.is_some() { clashes(shown(rect)) } else { 0 };
        if count < best.0 {
            best = (count, Some(rect));
        }
        if count == 0 {
            break;
        }
    }
    Label { rect: best.1, is_stale: false, ..label }
}

fn around_shape(shape: Rect, size: Size) -> Vec<Rect> {
    let center = shape.center();
    let dx = (shape.width() + size.width) / 2.0 + OFFSET;
    let dy = (shape.height() + size.height) / 2.0 + OFFSET;
    let aside = size.width / 2.0 + OFFSET;
    let offsets =
        [(0.0, dy), (0.0, -dy), (dx, 0.0), (-dx, 0.0), (aside, dy), (-aside, dy), (aside, -dy), (-aside, -dy)];
    offsets.map(|(dx, dy)| Rect::around(Point::new(center.x + dx, center.y + dy), size)).into()
}

/// Level segments come first, since text reads along them, and within a segment its start, which a condition is about.
fn along_line(line: &[Point], size: Size) -> Vec<Rect> {
    let mut parts: Vec<_> = segments(line).collect();
    parts.sort_by_key(|&(a, b)| Heading::between(a, b).is_vertical());
    let mut places = Vec::new();
    for (a, b) in parts {
        let heading = Heading::between(a, b);
        let (start, local, span) = (heading.to_local(a), heading.local_size(size), length(a, b));
        let near = (local.width / 2.0 + 2.0 * OFFSET).min(span / 2.0);
        let aside = (local.height / 2.0 + OFFSET - 2.0) * if heading.is_vertical() { 1.0 } else { -1.0 };
        for along in [near, span / 2.0, span - near] {
            let centers = [aside, -aside].map(|aside| heading.to_page(Point::new(start.x + along, start.y + aside)));
            places.extend(centers.map(|center| Rect::around(center, size)));
        }
    }
    places
}
