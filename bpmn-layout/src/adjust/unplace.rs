//! Marks as pending what needs another position or route, and gives each node the size that it will have.

use bpmn_ir::Model;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fragment::host_or_self;
use super::planes::DiagramWork;
use super::survey::{Reason, Work};
use crate::canvas::{Canvas, End, Gap, Line, Role, State};
use crate::sizes::Sizes;

/// For each pending node that had a position, why it needs another. Its `rect` is still the old position.
pub(super) type Origins = FxHashMap<usize, Reason>;

pub(super) fn unplace(canvas: &mut Canvas, model: &Model, work: &Work, part: &DiagramWork) -> Origins {
    let sizes = Sizes::usual_in(canvas);
    sizes.apply_to_pending(canvas, model);
    let mut origins = Origins::default();
    let mut reshaped = vec![false; canvas.nodes.len()];
    for (index, is_reshaped) in reshaped.iter_mut().enumerate() {
        let room = canvas.room(index);
        let node = &mut canvas.nodes[index];
        let mut reason = part.nodes.get(&node.element).copied();
        if reason == Some(Reason::Reassigned) && (node.host.is_some() || room.holds(node.rect)) {
            reason = None;
        }
        if node.state == State::Placed && work.resized.contains(&node.element) {
            let old = node.rect;
            sizes.apply(node, model);
            reason = reason.or((!old.grown(8.0).holds(node.rect)).then_some(Reason::Grown));
            *is_reshaped = true;
        }
        if part.opened.contains(&node.element) {
            (node.role, *is_reshaped) = (Role::Expanded, true);
        }
        if let (Some(reason), State::Placed) = (reason, node.state) {
            node.state = State::Pending;
            origins.insert(index, reason);
        }
    }
    unplace_handlers(canvas, &mut origins);
    unplace_carried(canvas, &reshaped, &mut origins);
    canvas.gaps.extend(work.gaps.get(&part.diagram).into_iter().flatten());
    for (index, node) in canvas.nodes.iter().enumerate().filter(|_| !work.keeps_gaps) {
        if origins.get(&index) == Some(&Reason::Reordered) && node.host.is_none() {
            canvas.gaps.push(Gap { role: node.role, rect: node.rect });
        }
    }
    unplace_artifacts(canvas, &mut origins);
    unplace_links(canvas, work, &reshaped);
    let nodes = canvas.nodes.iter_mut().map(|node| (node.element, &mut node.label));
    let labels = nodes.chain(canvas.links.iter_mut().map(|link| (link.element, &mut link.label)));
    labels.filter(|(owner, _)| work.renamed.contains(owner)).for_each(|(_, label)| label.refit());
    origins
}

/// Marks the steps as pending that only the boundary events of a moving activity lead to.
fn unplace_handlers(canvas: &mut Canvas, origins: &mut Origins) {
    let is_moved = |host: &usize| matches!(origins.get(host), Some(Reason::Reordered | Reason::Reparented));
    let mut open: Vec<_> =
        (0..canvas.nodes.len()).filter(|&at| canvas.nodes[at].host.as_ref().is_some_and(is_moved)).collect();
    let mut moving = FxHashSet::from_iter(open.iter().copied());
    while let Some(node) = open.pop() {
        let flows = |node: usize| {
            let links = canvas.links_at(node).filter(|(_, link)| link.line != Line::Message && canvas.is_flow(link));
            links.filter_map(|(_, link)| link.nodes())
        };
        let is_handler = |&next: &usize| {
            canvas.nodes[next].state == State::Placed
                && flows(next).all(|[from, to]| to != next || moving.contains(&from))
        };
        let handlers: Vec<_> =
            flows(node).filter(|&[from, _]| from == node).map(|[_, to]| to).filter(is_handler).collect();
        for handler in handlers {
            canvas.nodes[handler].state = State::Pending;
            origins.insert(handler, Reason::Reordered);
            moving.insert(handler);
            open.push(handler);
        }
    }
}

/// Lets each pending node carry its boundary events and contents. Events on a resized host become pending themselves.
fn unplace_carried(canvas: &mut Canvas, reshaped: &[bool], origins: &mut Origins) {
    for index in 0..canvas.nodes.len() {
        let node = canvas.nodes[index];
        if node.state != State::Placed {
            continue;
        }
        let is_pending = |host_or_self: &usize| canvas.nodes[*host_or_self].state == State::Pending;
        let carrier = node.host.into_iter().chain(canvas.scopes(index)).find(is_pending);
        let has_lost_host = node.host.is_some_and(|host| reshaped[host] || canvas.nodes[host].shape.is_none());
        if has_lost_host {
            canvas.nodes[index].state = State::Pending;
            origins.insert(index, Reason::Reordered);
        } else if let Some(carrier) = carrier.filter(|carrier| origins.contains_key(carrier)) {
            canvas.nodes[index].state = State::Carried(carrier);
        }
    }
}

/// Marks annotations and data as pending if everything that they are linked to is moving.
fn unplace_artifacts(canvas: &mut Canvas, origins: &mut Origins) {
    for index in 0..canvas.nodes.len() {
        let node = &canvas.nodes[index];
        let ends = canvas.links_at(index).flat_map(|(_, link)| link.ends);
        let partners: Vec<_> = ends.filter(|&end| end != End::Node(index)).collect();
        let moves =
            |end| host_or_self(canvas, end).and_then(|at| origins.get(&at)).is_some_and(|&why| why != Reason::Grown);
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

fn unplace_links(canvas: &mut Canvas, work: &Work, reshaped: &[bool]) {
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
