//! Places pending boundary events on the border of their hosts.

use bpmn_ir::Point;

use crate::canvas::{Canvas, End, Line, Link, State};
use crate::geometry::{Heading, Rect};
use crate::push::push;

/// More positions than this on one side of a host are not worth trying.
const MOST_POSITIONS: f64 = 40.0;

/// The room that a flow needs to leave an event and turn.
const EXIT: f64 = 30.0;

/// Whether shapes that are drawn already may move.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Others {
    GiveWay,
    Stay,
}

/// Places the events whose host is placed.
pub(super) fn attach_pending(canvas: &mut Canvas, others: Others) {
    for index in 0..canvas.nodes.len() {
        let event = canvas.nodes[index];
        let is_due = |host: &usize| event.state == State::Pending && canvas.nodes[*host].state == State::Placed;
        let Some(host) = event.host.filter(is_due) else { continue };
        let Some((mut position, outwards)) = best_position(canvas, index, host) else { continue };
        if others == Others::GiveWay && blocks_exit(canvas, index, position, outwards) {
            let (before, local) = (canvas.nodes[host].rect, outwards.local_rect(position));
            let wall = Rect { left: local.center().x + 2.0, ..local };
            canvas.turned(outwards, |canvas| push(canvas, &[wall], wall.width() + EXIT));
            let after = canvas.nodes[host].rect;
            position = position.moved(after.left - before.left, after.top - before.top);
        }
        let event = &mut canvas.nodes[index];
        (event.rect, event.state, event.label.is_stale) = (position, State::Placed, true);
        // Where flows dock all along the border, they are routed again.
        let is_in_the_way = |link: &&mut Link| link.state == State::Placed && position.is_cut_by(&link.points);
        if others == Others::GiveWay {
            canvas.links.iter_mut().filter(is_in_the_way).for_each(|link| link.state = State::Pending);
        }
    }
}

/// Returns a position, and the direction away from the host. It is on the host's lower side if there is room, and else on
/// its upper side. An event whose outgoing flow leads upwards and forwards tries the upper side first.
fn best_position(canvas: &Canvas, event: usize, host: usize) -> Option<(Rect, Heading)> {
    let (heading, size) = (canvas.nodes[host].heading, canvas.nodes[event].rect.size());
    let border = heading.local_rect(canvas.nodes[host].rect);
    let pitch = size.width.max(10.0) + 4.0;
    let first = border.right - (size.width / 2.0 + 2.0).min(border.width() / 2.0);
    let count = ((first - border.left) / pitch).min(MOST_POSITIONS) as u32;
    let along = |y: f64| {
        let outwards =
            Heading::between(heading.to_page(border.center()), heading.to_page(Point::new(border.center().x, y)));
        let centers = (0..=count).map(move |at| heading.to_page(Point::new(first - f64::from(at) * pitch, y)));
        centers.map(move |center| (Rect::around(center, size), outwards))
    };
    let target =
        canvas.links_at(event).find_map(|(_, link)| link.ends[1].node().filter(|_| link.line == Line::Sequence));
    let goal = target.map(|node| canvas.end_rect(End::Node(node)).unwrap_or_else(|| canvas.room(node)));
    let goes_up =
        goal.map(|goal| heading.local_rect(goal)).is_some_and(|g| g.bottom <= border.top && g.right > border.left);
    let [near, far] = if goes_up { [border.top, border.bottom] } else { [border.bottom, border.top] };
    along(near).chain(along(far)).min_by_key(|&(position, outwards)| {
        let flows = canvas.routed().filter(|(_, link)| position.is_cut_by(&link.points));
        (shapes_in(canvas, event, position), blocks_exit(canvas, event, position, outwards), flows.count())
    })
}

fn shapes_in(canvas: &Canvas, event: usize, area: Rect) -> usize {
    let around: Vec<_> = canvas.scopes(event).chain(canvas.nodes[event].host).collect();
    canvas.obstacles(&around).filter(|(_, node)| node.rect.overlaps(area)).count()
}

/// Whether a shape stands so near that the event's flow could not leave it.
fn blocks_exit(canvas: &Canvas, event: usize, position: Rect, outwards: Heading) -> bool {
    let local = outwards.local_rect(position);
    let exit = outwards.page_rect(Rect { left: local.right, right: local.right + EXIT - 1.0, ..local });
    canvas.links_at(event).next().is_some() && shapes_in(canvas, event, exit) > 0
}
