//! Walks along sequence flows.

use bpmn_ir::paths::{predecessors, successors, walk};
use bpmn_ir::{Element, FlowNode, Kind};

use crate::xml;

pub(crate) fn can_collaborate(kind: Kind) -> bool {
    matches!(kind, Kind::ParallelGateway | Kind::InclusiveGateway)
}

/// The gateway at which the branches of a split meet, if that is of a kind that can merge results.
pub(crate) fn join_of(split: FlowNode<'_>) -> Option<FlowNode<'_>> {
    split.meeting_point().filter(|join| can_collaborate(join.kind()))
}

/// The agentic split whose branches meet at this gateway.
pub(crate) fn split_of(join: FlowNode<'_>) -> Option<FlowNode<'_>> {
    let diverges = |node: &FlowNode<'_>| xml::read(node.element()).is_some_and(|profile| !profile.merges());
    splits_before(join).filter(diverges).find(|&split| join_of(split) == Some(join))
}

pub(crate) fn splits_before(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    walk([node], predecessors).skip(1).filter(|node| can_collaborate(node.kind()) && node.outgoing().len() > 1)
}

/// A number that is the larger the further `to` comes after `from`, or `None` if it does not. A pool, as an end of a
/// message flow, comes both before and after anything.
pub(crate) fn remoteness(from: Element<'_>, to: Element<'_>) -> Option<usize> {
    let (Some(from), Some(to)) = (from.cast::<FlowNode<'_>>(), to.cast::<FlowNode<'_>>()) else { return Some(0) };
    let (from, to) = around(from).find_map(|from| Some((from, around(to).find(|to| to.parent() == from.parent())?)))?;
    walk([from], successors).position(|node| node == to)
}

/// A node, and the sub-processes that it lies in.
pub(crate) fn around(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    std::iter::once(node).chain(node.ancestors().filter_map(Element::cast))
}
