//! Gives undrawn sub-processes, pools and lanes their places: around what they hold, or else under the drawing.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bpmn_ir::{Model, Pool};

use super::nearby::Nearby;
use super::nodes::attachment_points;
use crate::adjust::bands::around;
use crate::adjust::place::place_pending;
use crate::adjust::unplace::Origins;
use crate::canvas::{Canvas, Role, State};
use crate::geometry::{Heading, Rect};
use crate::sizes::{BAND, BLACK_BOX, GAP, HEADER, MARGIN};

/// The space between a new frame and the shapes that it goes around.
const PADDING: f64 = 20.0;

pub(super) fn place(canvas: &mut Canvas, model: &Model) {
    let is_blank = canvas.placed().next().is_none();
    let mut activities = pending(canvas, Role::Activity);
    activities.sort_by_cached_key(|&node| Reverse(canvas.scopes(node).count()));
    let nearby = Nearby::of(canvas);
    for node in activities {
        if let Some(contents) = nearby.contents(canvas, node) {
            canvas.nodes[node].role = Role::Expanded;
            let (held, padded) = (
                attachment_points(canvas, &nearby, node).into_iter().fold(contents, Rect::union),
                contents.grown(PADDING),
            );
            let side = |of: fn(Rect) -> f64| if of(held) == of(contents) { of(padded) } else { of(held) };
            let [left, top, right, bottom] = [side(|r| r.left), side(|r| r.top), side(|r| r.right), side(|r| r.bottom)];
            canvas.put(node, Rect { left, top, right, bottom });
        }
    }
    let (held, empty): (Vec<_>, Vec<_>) =
        pending(canvas, Role::Pool).into_iter().partition(|&pool| canvas.extent(|at| canvas.is_in(at, pool)).is_some());
    for pool in held {
        let heading = heading_of(canvas, |at| canvas.is_in(at, pool));
        canvas.nodes[pool].heading = heading;
        canvas.turned(heading, |canvas| surround(canvas, pool));
    }
    tile_lanes(canvas);
    for pool in empty {
        let process = model.get(canvas.nodes[pool].element).and_then(|pool| pool.cast::<Pool<'_>>()?.process());
        append(canvas, pool, if process.is_some() { BAND.height } else { BLACK_BOX });
    }
    // On a new diagram nothing is fixed, so room can be made as after an edit.
    if is_blank {
        place_pending(canvas, &Origins::default());
    }
}

fn pending(canvas: &Canvas, role: Role) -> Vec<usize> {
    let is_pending = |at: &usize| canvas.nodes[*at].state == State::Pending && canvas.nodes[*at].role == role;
    (0..canvas.nodes.len()).filter(is_pending).collect()
}

/// Returns the direction of a placed node for which `counts` holds, preferring pools and lanes. It is right or down.
fn heading_of(canvas: &Canvas, counts: impl Fn(usize) -> bool) -> Heading {
    let sample = canvas.placed().filter(|&(at, _)| counts(at)).min_by_key(|(_, node)| node.role.is_solid());
    if sample.is_some_and(|(_, node)| node.heading.is_vertical()) { Heading::Down } else { Heading::Right }
}

/// Places a pool around its drawn lanes and nodes, and no further than halfway to the next pool.
fn surround(canvas: &mut Canvas, pool: usize) {
    let is_lane = |at: usize| canvas.nodes[at].role == Role::Lane;
    let is_loose = |at: usize| canvas.lanes(at).all(|lane| canvas.nodes[lane].state != State::Placed);
    let is_node = |at: usize| canvas.nodes[at].scope == Some(pool) && !is_lane(at) && is_loose(at);
    let lanes = canvas.extent(|at| canvas.is_in(at, pool) && is_lane(at));
    let nodes = canvas.extent(|at| is_node(at) && (lanes.is_none() || !canvas.nodes[at].role.is_artifact()));
    let Some(core) = lanes.into_iter().chain(nodes).reduce(Rect::union) else { return };
    let mut rect = lanes.into_iter().chain(nodes.map(around)).fold(core, Rect::union);
    if (0..canvas.nodes.len()).any(|at| is_lane(at) && canvas.is_in(at, pool)) {
        rect.left = lanes.map_or(rect.left, |lanes| lanes.left) - HEADER;
    }
    for (_, other) in canvas.placed().filter(|(_, other)| other.role == Role::Pool) {
        if other.rect.bottom <= core.top {
            rect.top = rect.top.max((other.rect.bottom + core.top) / 2.0);
        } else if other.rect.top >= core.bottom {
            rect.bottom = rect.bottom.min((other.rect.top + core.bottom) / 2.0);
        }
    }
    canvas.put(pool, rect);
}

/// Draws a pool of which nothing is drawn. It is laid out on a copy of the canvas, where it is alone and free to grow,
/// and then moved below everything else.
fn append(canvas: &mut Canvas, pool: usize, height: f64) {
    let heading = heading_of(canvas, |_| true);
    let is_part: Vec<_> = (0..canvas.nodes.len()).map(|at| at == pool || canvas.is_in(at, pool)).collect();
    let mut draft = canvas.clone();
    for (at, node) in draft.nodes.iter_mut().enumerate() {
        if is_part[at] { node.heading = heading } else { node.state = State::Carried(at) }
    }
    for link in &mut draft.links {
        (link.points, link.label.rect) = (Vec::new(), None);
    }
    let lanes = pending(&draft, Role::Lane).into_iter().filter(|&lane| draft.nodes[lane].lane.is_none()).count();
    let pools = canvas.extent(|at| canvas.nodes[at].role == Role::Pool).map(|pools| heading.local_rect(pools));
    let width = pools.map_or(BAND.width, Rect::width).max(BAND.width / 2.0);
    let rect = Rect { left: 0.0, top: 0.0, right: width, bottom: height * lanes.max(1) as f64 };
    draft.put(pool, heading.local_rect(rect.moved(MARGIN, MARGIN)));
    tile_lanes(&mut draft);
    place_pending(&mut draft, &Origins::default());

    let all = canvas.extent(|_| true).map(|all| heading.local_rect(all));
    let (left, top) = all.map_or((MARGIN, MARGIN), |all| (pools.unwrap_or(all).left, all.bottom + GAP));
    draft.turned(heading, |draft| {
        let rect = draft.nodes[pool].rect;
        draft.nodes.iter_mut().for_each(|node| node.shift(left - rect.left, top - rect.top));
    });
    draft.placed().for_each(|(at, node)| canvas.nodes[at] = *node);
}

/// Places all pending lanes. Outer lanes go first, since inner ones divide them.
fn tile_lanes(canvas: &mut Canvas) {
    let mut sets: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for lane in pending(canvas, Role::Lane) {
        let node = &canvas.nodes[lane];
        sets.entry((canvas.lanes(lane).count(), node.scope, node.lane)).or_default().push(lane);
    }
    for ((_, scope, outer), lanes) in sets {
        let frame = outer.or(scope);
        if frame.is_none_or(|frame| canvas.nodes[frame].state == State::Placed && canvas.nodes[frame].role.is_frame()) {
            let heading = heading_of(canvas, |at| frame.is_none_or(|frame| at == frame));
            lanes.iter().for_each(|&lane| canvas.nodes[lane].heading = heading);
            canvas.turned(heading, |canvas| tile(canvas, &lanes, frame));
        }
    }
}

/// Shares among the pending lanes of a set the room that its drawn lanes leave in their frame.
fn tile(canvas: &mut Canvas, lanes: &[usize], frame: Option<usize>) {
    let first = canvas.nodes[lanes[0]];
    let peers = canvas.placed().map(|(_, node)| node).filter(|node| node.role == Role::Lane);
    let mut peers: Vec<_> = peers.filter(|n| (n.scope, n.lane) == (first.scope, first.lane)).map(|n| n.rect).collect();
    peers.sort_by(|a, b| a.top.total_cmp(&b.top));
    let held = |lane: usize| canvas.extent(|at| canvas.nodes[at].host.is_none() && canvas.is_in(at, lane));
    let lanes: Vec<_> = lanes.iter().map(|&lane| (lane, held(lane))).collect();
    let mut whole = match frame.map(|frame| canvas.nodes[frame].rect) {
        Some(frame) => Rect { left: (frame.left + HEADER).min(frame.right), ..frame },
        None => {
            let all = lanes.iter().filter_map(|lane| lane.1).map(around).chain(peers.clone()).reduce(Rect::union);
            let top = canvas.extent(|_| true).map_or(MARGIN, |all| all.bottom + GAP);
            let all = all.unwrap_or(Rect { left: MARGIN, top, right: MARGIN + BAND.width, bottom: top });
            let empty = lanes.iter().filter(|lane| lane.1.is_none()).count();
            Rect { bottom: all.bottom + BAND.height * empty as f64, ..all }
        }
    };
    if let Some(peer) = peers.first() {
        (whole.left, whole.right) = (peer.left, peer.right);
    }
    let (mut slots, mut top) = (Vec::new(), whole.top);
    for peer in peers.into_iter().chain([Rect { top: whole.bottom, ..whole }]) {
        slots.extend((peer.top - top >= PADDING).then(|| (Rect { top, bottom: peer.top, ..whole }, Vec::new())));
        top = top.max(peer.bottom);
    }
    if slots.is_empty() {
        slots.push((Rect { top: whole.top.max(whole.bottom - HEADER), ..whole }, Vec::new()));
    }
    // A lane with drawn nodes takes the slot that they are in, and any other lane the slot with the most room.
    let (filled, empty): (Vec<_>, Vec<_>) = lanes.into_iter().partition(|lane| lane.1.is_some());
    for (lane, held) in filled.into_iter().chain(empty) {
        let mismatch = |(slot, lanes): &(Rect, Vec<_>)| match held {
            Some(held) => slot.distance(Rect::at(held.center())),
            None => lanes.len() as f64 - slot.height() / whole.height().max(1.0),
        };
        if let Some((_, lanes)) = slots.iter_mut().min_by(|a, b| mismatch(a).total_cmp(&mismatch(b))) {
            lanes.push((lane, held));
        }
    }
    slots.into_iter().for_each(|(slot, lanes)| divide(canvas, slot, lanes));
}

/// Shares a slot among lanes, each given with the extent of its drawn nodes.
fn divide(canvas: &mut Canvas, slot: Rect, mut lanes: Vec<(usize, Option<Rect>)>) {
    // Empty lanes keep their order in the document, and the others are sorted as their nodes lie.
    lanes.sort_by_key(|lane| lane.0);
    let mut filled: Vec<_> = lanes.iter().filter_map(|&(lane, held)| Some((lane, held?))).collect();
    filled.sort_by(|a, b| a.1.center().y.total_cmp(&b.1.center().y));
    let turns = lanes.iter_mut().filter(|lane| lane.1.is_some());
    turns.zip(filled).for_each(|(turn, (lane, held))| *turn = (lane, Some(held)));
    let mut top = slot.top;
    for (at, &(lane, held)) in lanes.iter().enumerate() {
        let empty = lanes[at + 1..].iter().take_while(|lane| lane.1.is_none()).count();
        let next = lanes.get(at + 1 + empty).and_then(|lane| lane.1);
        let bottom = match (held, next) {
            _ if at + 1 == lanes.len() => slot.bottom,
            (Some(held), Some(next)) if empty == 0 => ((held.bottom + next.top) / 2.0).round(),
            (Some(held), _) => held.bottom + PADDING,
            (None, _) => top + ((next.map_or(slot.bottom, |n| n.top - PADDING) - top) / (empty + 1) as f64).round(),
        };
        let bottom = bottom.min(slot.bottom).max(top);
        canvas.put(lane, Rect { top, bottom, ..slot });
        top = bottom;
    }
}
