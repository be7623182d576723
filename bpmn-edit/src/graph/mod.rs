//! Queries about the flow graph that operations share. None of them assumes that a process is block-structured.

mod branch;
mod endings;
mod piece;
mod rejoin;
mod run;
mod scope;
mod spot;

use std::collections::HashSet;

use bpmn_ir::paths::walk;
use bpmn_ir::{Activity, Element, Event, FlowNode, Handle, Kind, SequenceFlow};
pub(crate) use branch::find_branch;
pub(crate) use endings::{Endings, run_in_words};
pub(crate) use piece::Piece;
pub(crate) use rejoin::Rejoin;
pub(crate) use run::{Run, add_beside, lead, lead_as_one};
pub(crate) use scope::{crossing_notes, data_clash, is_compensation_boundary, tie_between, widen_data_scopes};
pub(crate) use spot::Spot;

use crate::facts::brief_name;

/// An edge of the flow graph, seen from one of its ends.
#[derive(Clone, Copy)]
struct Link<'m> {
    /// The flow, or else the boundary event or compensation association, that makes the link.
    by: Handle,
    other: FlowNode<'m>,
}

/// What can run after a node: the targets of its flows, its boundary events, and a compensation event's handler.
fn links_from(node: FlowNode<'_>) -> impl Iterator<Item = Link<'_>> {
    let flows = node.outgoing().into_iter().filter_map(|flow| Some(Link { by: flow.handle(), other: flow.target()? }));
    let events = node.boundary_events().map(|event| Link { by: event.handle(), other: *event });
    let handlers = node.associations().filter_map(move |association| {
        let handler = association.target()?.cast::<Activity<'_>>().filter(|handler| handler.is_for_compensation())?;
        (handler.handle() != node.handle()).then_some(Link { by: association.handle(), other: *handler })
    });
    flows.chain(events).chain(handlers)
}

fn links_to(node: FlowNode<'_>) -> impl Iterator<Item = Link<'_>> {
    let flows = node.incoming().into_iter().filter_map(|flow| Some(Link { by: flow.handle(), other: flow.source()? }));
    let host = node.cast::<Event<'_>>().and_then(Event::host).map(|host| Link { by: node.handle(), other: host });
    let is_handler = node.cast::<Activity<'_>>().is_some_and(Activity::is_for_compensation);
    let events = node.associations().filter(move |_| is_handler).filter_map(|association| {
        Some(Link { by: association.handle(), other: *association.source()?.cast::<Event<'_>>()? })
    });
    flows.chain(host).chain(events)
}

/// The nodes that can run directly after `node` without using a link in `cut`.
fn onward<'m>(node: FlowNode<'m>, cut: &HashSet<Handle>) -> impl Iterator<Item = FlowNode<'m>> {
    links_from(node).filter(|link| !cut.contains(&link.by)).map(|link| link.other)
}

/// The nodes that can be reached from `starts` without using a link in `cut`, nearest first.
fn downstream<'m>(starts: impl IntoIterator<Item = FlowNode<'m>>, cut: &HashSet<Handle>) -> Vec<FlowNode<'m>> {
    walk(starts, |node| onward(node, cut)).collect()
}

/// The nodes that would be unreachable without these links, nearest first.
fn only_through<'m>(links: impl IntoIterator<Item = Link<'m>>) -> Vec<FlowNode<'m>> {
    let (cut, starts): (HashSet<_>, Vec<_>) = links.into_iter().map(|link| (link.by, link.other)).unzip();
    let mut candidates = downstream(starts, &cut);
    let inside: HashSet<_> = candidates.iter().copied().collect();
    let has_other_entry =
        |node: &FlowNode<'m>| links_to(*node).any(|link| !cut.contains(&link.by) && !inside.contains(&link.other));
    let shared: HashSet<_> = downstream(candidates.iter().copied().filter(has_other_entry), &cut).into_iter().collect();
    candidates.retain(|node| !shared.contains(node));
    candidates
}

/// The nodes that can be reached only through these flows, nearest first.
pub(crate) fn only_behind<'m>(flows: impl IntoIterator<Item = SequenceFlow<'m>>) -> Vec<FlowNode<'m>> {
    let (links, sources): (Vec<_>, Vec<_>) = flows
        .into_iter()
        .filter_map(|flow| Some((Link { by: flow.handle(), other: flow.target()? }, flow.source()?)))
        .unzip();
    short_of(only_through(links.clone()), &links, &sources)
}

/// A node's boundary events, and the nodes that only they lead to. For a boundary event, the nodes that only it leads
/// to.
pub(crate) fn handlers(node: FlowNode<'_>) -> Vec<FlowNode<'_>> {
    let is_attached = node.cast::<Event<'_>>().and_then(Event::host).is_some();
    let links: Vec<_> = links_from(node).filter(|link| is_attached || link.by == link.other.handle()).collect();
    short_of(only_through(links.clone()), &links, &[node])
}

/// Removes `sources`, and the nodes that lead to them, from `nodes`. This matters only in a loop that no flow enters,
/// where every node seems to be reachable only through any one of the loop's flows.
fn short_of<'m>(mut nodes: Vec<FlowNode<'m>>, links: &[Link<'m>], sources: &[FlowNode<'m>]) -> Vec<FlowNode<'m>> {
    if sources.iter().any(|source| nodes.contains(source)) {
        let cut = links.iter().map(|link| link.by).collect();
        nodes.retain(|&node| !downstream([node], &cut).iter().any(|reached| sources.contains(reached)));
    }
    nodes
}

/// Returns whether a flow leads straight from a parallel split to a parallel join.
pub(crate) fn is_empty_parallel_branch(flow: SequenceFlow<'_>) -> bool {
    let split = flow.source().filter(|split| split.outgoing().len() > 1);
    let join = flow.target().filter(|join| join.incoming().len() > 1);
    [split, join].iter().all(|end| end.is_some_and(|end| end.kind() == Kind::ParallelGateway))
}

/// Returns whether an event neither throws nor catches anything.
pub(crate) fn is_plain(event: Event<'_>) -> bool {
    event.triggers().next().is_none() && event.message_flows().next().is_none()
}

pub(crate) fn is_plain_end(node: FlowNode<'_>) -> bool {
    node.kind() == Kind::EndEvent && node.cast().is_some_and(is_plain)
}

/// Returns whether a node waits for a token on several of its incoming flows.
pub(crate) fn synchronises(node: FlowNode<'_>) -> bool {
    matches!(node.kind(), Kind::ParallelGateway | Kind::InclusiveGateway | Kind::ComplexGateway)
        && node.incoming().len() > 1
}

/// Describes a flow for a list of choices in an error message: its id, its name and its ends.
pub(crate) fn choice(flow: SequenceFlow<'_>) -> String {
    let end = |node: Option<FlowNode<'_>>| node.map_or("nowhere".to_owned(), |node| brief_name(node.element()));
    format!("{flow} from {} to {}", end(flow.source()), end(flow.target()))
}

pub(crate) fn handles<'m, V: Into<Element<'m>>>(views: impl IntoIterator<Item = V>) -> Vec<Handle> {
    views.into_iter().map(|view| view.into().handle()).collect()
}
