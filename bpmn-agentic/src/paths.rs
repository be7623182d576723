//! Queries about the flow: which join belongs to a split, and which node comes after another.

use bpmn_ir::paths::{predecessors, successors, walk};
use bpmn_ir::{Element, FlowNode, Kind, MessageFlow, Model};

use crate::{Mode, xml};

/// The flow nodes of all processes, including those inside sub-processes.
pub(crate) fn all_nodes(model: &Model) -> Vec<FlowNode<'_>> {
    model.processes().flat_map(|process| process.descendants()).filter_map(Element::cast).collect()
}

pub(crate) fn all_message_flows(model: &Model) -> impl Iterator<Item = MessageFlow<'_>> {
    model.root().children_of(Kind::Collaboration).flat_map(Element::children_as)
}

pub(crate) fn can_collaborate(kind: Kind) -> bool {
    matches!(kind, Kind::ParallelGateway | Kind::InclusiveGateway)
}

/// The gateway at which the branches of a split meet, if that is of a kind that can merge results.
pub(crate) fn join_of(split: FlowNode<'_>) -> Option<FlowNode<'_>> {
    split.meeting_point().filter(|join| can_collaborate(join.kind()))
}

/// The parallel and inclusive splits whose branches meet at `join`, nearest first.
pub(crate) fn splits_of(join: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    let is_split = |node: &FlowNode<'_>| can_collaborate(node.kind()) && node.outgoing().len() > 1;
    walk([join], predecessors).skip(1).filter(is_split).filter(move |&split| join_of(split) == Some(join))
}

/// The collaboration mode of the agentic split whose branches meet at `join`.
pub(crate) fn mode_of_split(join: FlowNode<'_>) -> Option<Mode> {
    splits_of(join).filter_map(|split| xml::read(split.element())).find(|profile| !profile.merges())?.mode
}

/// The position of `to` in a breadth-first search from `from`, or `None` if it is unreachable. If either is a pool, as
/// the end of a message flow can be, the result is 0.
pub(crate) fn remoteness(from: Element<'_>, to: Element<'_>) -> Option<usize> {
    let (Some(from), Some(to)) = (from.cast::<FlowNode<'_>>(), to.cast::<FlowNode<'_>>()) else { return Some(0) };
    let (from, to) = around(from).find_map(|from| Some((from, around(to).find(|to| to.parent() == from.parent())?)))?;
    walk([from], successors).position(|node| node == to)
}

/// A node, and the sub-processes that it lies in.
pub(crate) fn around(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    std::iter::once(node).chain(node.ancestors().filter_map(Element::cast))
}
