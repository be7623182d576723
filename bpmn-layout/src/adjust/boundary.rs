//! Seats pending boundary events on the border of their hosts.

use bpmn_ir::Point;

use crate::canvas::{Canvas, End, Line, State};
use crate::geometry::Rect;

/// More seats than this on one side of a host are not worth trying.
const MOST_SEATS: f64 = 40.0;

/// Seats those whose host has its place: on the side below the flow if there is room, and else above.
/// An event whose flow goes up and on tries the upper side first.
pub(super) fn seat_pending(canvas: &mut Canvas) {
    for index in 0..canvas.nodes.len() {
        let event = canvas.nodes[index];
        let host = event.host.map(|host| canvas.nodes[host]).filter(|host| host.state == State::Placed);
        let Some(host) = host.filter(|_| event.state == State::Pending) else { continue };
        let (rim, size) = (host.heading.local_rect(host.rect), event.rect.size());
        let pitch = size.width.max(10.0) + 4.0;
        let first = rim.right - (size.width / 2.0 + 2.0).min(rim.width() / 2.0);
        let count = ((first - rim.left) / pitch).min(MOST_SEATS) as u32;
        let along = |y: f64| (0..=count).map(move |at| Point::new(first - f64::from(at) * pitch, y));
        let target =
            canvas.links_at(index).find_map(|(_, link)| link.ends[1].node().filter(|_| link.line == Line::Sequence));
        let goal = target.map(|node| canvas.end_rect(End::Node(node)).unwrap_or_else(|| canvas.room(node)));
        let goes_up =
            goal.map(|goal| host.heading.local_rect(goal)).is_some_and(|g| g.bottom <= rim.top && g.right > rim.left);
        let [near, far] = if goes_up { [rim.top, rim.bottom] } else { [rim.bottom, rim.top] };
        let seats = along(near).chain(along(far)).map(|at| Rect::around(host.heading.to_page(at), size));
        let bearers: Vec<_> = canvas.scopes(index).chain(event.host).collect();
        let clashes = |seat: &Rect| {
            let shapes = canvas.obstacles(&bearers).filter(|(_, node)| node.rect.overlaps(*seat));
            (shapes.count(), canvas.routed().filter(|(_, link)| seat.is_cut_by(&link.points)).count())
        };
        let Some(seat) = seats.min_by_key(clashes) else { continue };
        let event = &mut canvas.nodes[index];
        (event.rect, event.state, event.label.is_stale) = (seat, State::Placed, true);
    }
}
