//! Places pending boundary events on the border of their hosts.

use bpmn_ir::Point;

use crate::canvas::{Canvas, End, Line, State};
use crate::geometry::Rect;

/// More positions than this on one side of a host are not worth trying.
const MOST_POSITIONS: f64 = 40.0;

/// Places the events whose host is placed: on the host's lower side if there is room, and else on its upper side. An
/// event whose outgoing flow leads upwards and forwards tries the upper side first.
pub(super) fn attach_pending(canvas: &mut Canvas) {
    for index in 0..canvas.nodes.len() {
        let event = canvas.nodes[index];
        let host = event.host.map(|host| canvas.nodes[host]).filter(|host| host.state == State::Placed);
        let Some(host) = host.filter(|_| event.state == State::Pending) else { continue };
        let (border, size) = (host.heading.local_rect(host.rect), event.rect.size());
        let pitch = size.width.max(10.0) + 4.0;
        let first = border.right - (size.width / 2.0 + 2.0).min(border.width() / 2.0);
        let count = ((first - border.left) / pitch).min(MOST_POSITIONS) as u32;
        let along = |y: f64| (0..=count).map(move |at| Point::new(first - f64::from(at) * pitch, y));
        let target =
            canvas.links_at(index).find_map(|(_, link)| link.ends[1].node().filter(|_| link.line == Line::Sequence));
        let goal = target.map(|node| canvas.end_rect(End::Node(node)).unwrap_or_else(|| canvas.room(node)));
        let goes_up = goal
            .map(|goal| host.heading.local_rect(goal))
            .is_some_and(|g| g.bottom <= border.top && g.right > border.left);
        let [near, far] = if goes_up { [border.top, border.bottom] } else { [border.bottom, border.top] };
        let positions = along(near).chain(along(far)).map(|at| Rect::around(host.heading.to_page(at), size));
        let around: Vec<_> = canvas.scopes(index).chain(event.host).collect();
        let clashes = |position: &Rect| {
            let shapes = canvas.obstacles(&around).filter(|(_, node)| node.rect.overlaps(*position));
            (shapes.count(), canvas.routed().filter(|(_, link)| position.is_cut_by(&link.points)).count())
        };
        let Some(position) = positions.min_by_key(clashes) else { continue };
        let event = &mut canvas.nodes[index];
        (event.rect, event.state, event.label.is_stale) = (position, State::Placed, true);
    }
}
