//! Takes off the canvas what needs another place or course, and gives each node the size that it will have.

use bpmn_ir::{Model, Point};
use rustc_hash::FxHashMap;

use super::fragment::bearer;
use super::planes::Sheet;
use super::survey::{Reason, Work};
use crate::canvas::{Canvas, End, Gap, Role, State};
use crate::geometry::{Rect, Size};
use crate::sizes::Sizes;

/// For each pending node that had a place, why it left. Its `rect` still tells where that was.
pub(super) type Origins = FxHashMap<usize, Reason>;

pub(super) fn lift(canvas: &mut Canvas, model: &Model, work: &Work, sheet: &Sheet) -> Origins {
    let sizes = Sizes::usual_in(canvas);
    let mut origins = Origins::default();
    let mut reshaped = vec![false; canvas.nodes.len()];
    for (index, is_reshaped) in reshaped.iter_mut().enumerate() {
        let room = canvas.room(index);
        let node = &mut canvas.nodes[index];
        let Some(element) = model.get(node.element) else { continue };
        let mut reason = sheet.nodes.get(&node.element).copied();
        if reason == Some(Reason::Reassigned) && (node.host.is_some() || room.holds(node.rect)) {
            reason = None;
        }
        if node.state == State::Pending {
            node.rect = Rect::around(Point::default(), sizes.of(element, Size::default()));
            node.label.is_stale = true;
        } else if work.resized.contains(&node.element) {
            let old = node.rect;
            node.rect = Rect::around(old.center(), sizes.of(element, Size::default()));
            node.label.is_stale = true;
            reason = reason.or((!old.grown(8.0).holds(node.rect)).then_some(Reason::Grown));
            *is_reshaped = true;
        }
        if sheet.opened.contains(&node.element) {
            (node.role, *is_reshaped) = (Role::Expanded, true);
        }
        if let (Some(reason), State::Placed) = (reason, node.state) {
            node.state = State::Pending;
            origins.insert(index, reason);
        }
    }
    lift_passengers(canvas, &reshaped, &mut origins);
    canvas.gaps.extend(work.gaps.get(&sheet.diagram).into_iter().flatten());
    for (index, node) in canvas.nodes.iter().enumerate().filter(|_| !work.keeps_gaps) {
        if origins.get(&index) == Some(&Reason::Reordered) && node.host.is_none() {
            canvas.gaps.push(Gap { role: node.role, rect: node.rect });
        }
    }
    lift_artifacts(canvas, &mut origins);
    lift_links(canvas, work, &reshaped);
    origins
}

/// Boundary events and contents go with their node. On a host of another size, events need a new place.
fn lift_passengers(canvas: &mut Canvas, reshaped: &[bool], origins: &mut Origins) {
    for index in 0..canvas.nodes.len() {
        let node = canvas.nodes[index];
        if node.state != State::Placed {
            continue;
        }
        let is_lifted = |bearer: &usize| canvas.nodes[*bearer].state == State::Pending;
        let carrier = node.host.into_iter().chain(canvas.scopes(index)).find(is_lifted);
        let has_lost_host = node.host.is_some_and(|host| reshaped[host] || canvas.nodes[host].shape.is_none());
        if has_lost_host {
            canvas.nodes[index].state = State::Pending;
            origins.insert(index, Reason::Reordered);
        } else if let Some(carrier) = carrier.filter(|carrier| origins.contains_key(carrier)) {
            canvas.nodes[index].state = State::Carried(carrier);
        }
    }
}

/// Notes and data follow when all that they are linked to is on the move.
fn lift_artifacts(canvas: &mut Canvas, origins: &mut Origins) {
    for index in 0..canvas.nodes.len() {
        let node = &canvas.nodes[index];
        let ends = canvas.links_at(index).flat_map(|(_, link)| link.ends);
        let partners: Vec<_> = ends.filter(|&end| end != End::Node(index)).collect();
        let moves = |end| bearer(canvas, end).and_then(|at| origins.get(&at)).is_some_and(|&why| why != Reason::Grown);
        if node.role.is_artifact()
            && node.state == State::Placed
            && !partners.is_empty()
            && partners.into_iter().all(moves)
        {
            canvas.nodes[index].state = State::Pending;
            origins.insert(index, Reason::Reordered);
        }
    }
}

fn lift_links(canvas: &mut Canvas, work: &Work, reshaped: &[bool]) {
    for link in &mut canvas.links {
        let states = link.ends.map(|end| end.node().map_or(State::Placed, |node| canvas.nodes[node].state));
        let is_reshaped = link.end_nodes().any(|node| reshaped[node]);
        link.state = match states {
            _ if is_reshaped || work.links.contains_key(&link.element) || link.edge.is_none() => State::Pending,
            [source, target] if source == target => source,
            _ => State::Pending,
        };
    }
}
