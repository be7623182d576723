//! Queries about the order of the flow, which help to interpret a command.

use std::collections::HashSet;

use bpmn_ir::paths::{self, arrivals, walk};
use bpmn_ir::{FlowNode, Kind};

/// The targets of a node's outgoing flows. Boundary events are left out, since commands mean the normal flow.
pub(super) fn successors(node: FlowNode<'_>) -> Vec<FlowNode<'_>> {
    node.outgoing().into_iter().filter_map(|flow| flow.target()).collect()
}

pub(super) fn predecessors(node: FlowNode<'_>) -> Vec<FlowNode<'_>> {
    paths::predecessors(node).collect()
}

/// `start` and all nodes that `next` leads to from there, grouped by their distance from `start`.
pub(super) fn rings<'m>(
    start: FlowNode<'m>,
    next: impl Fn(FlowNode<'m>) -> Vec<FlowNode<'m>>,
) -> Vec<Vec<FlowNode<'m>>> {
    let mut seen = HashSet::from([start]);
    let onward = |ring: &Vec<FlowNode<'m>>| {
        let ring: Vec<_> = ring.iter().flat_map(|&node| next(node)).filter(|&node| seen.insert(node)).collect();
        (!ring.is_empty()).then_some(ring)
    };
    std::iter::successors(Some(vec![start]), onward).collect()
}

/// The distance from the nearest node that has no predecessor.
pub(super) fn depth(node: FlowNode<'_>) -> usize {
    let rings = rings(node, predecessors);
    rings.iter().position(|ring| ring.iter().any(|&node| predecessors(node).is_empty())).unwrap_or(rings.len())
}

/// The first node on a split's first branch that all its branches reach in the normal flow. Unlike
/// [`FlowNode::meeting_point`], this is `None` if one branch ends by itself.
pub(super) fn join_of_all(split: FlowNode<'_>) -> Option<FlowNode<'_>> {
    let onward = |node| successors(node).into_iter().filter(move |&next| next != split);
    let branches = successors(split).len();
    let common: HashSet<_> =
        arrivals(onward(split), onward).filter(|&(_, count)| count == branches).map(|(node, _)| node).collect();
    walk(onward(split).take(1), onward).find(|node| common.contains(node))
}

/// Whether a node is all that lies on its branch between a parallel split and a parallel join.
pub(super) fn is_whole_parallel_branch(node: FlowNode<'_>) -> bool {
    let ([split], [join]) = (&predecessors(node)[..], &successors(node)[..]) else { return false };
    [split.kind(), join.kind()] == [Kind::ParallelGateway; 2] && split.outgoing().len() > 1 && join.incoming().len() > 1
}

/// The sequence of steps that a node is part of, up to the nearest split or join on each side.
pub(super) fn sequence_around(node: FlowNode<'_>) -> Vec<FlowNode<'_>> {
    let is_link = |from: FlowNode<'_>, to: FlowNode<'_>| {
        !from.kind().is_gateway() && !to.kind().is_gateway() && from.outgoing().len() == 1 && to.incoming().len() == 1
    };
    let first = walk([node], |at| paths::predecessors(at).filter(move |&from| is_link(from, at))).last();
    walk(first, |at| successors(at).into_iter().filter(move |&to| is_link(at, to))).collect()
}
