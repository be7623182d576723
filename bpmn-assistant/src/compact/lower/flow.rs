//! Questions about the order of the flow, for reading a command the way that it was meant.

use std::collections::HashSet;

use bpmn_ir::{Event, FlowNode};

pub(super) fn successors(node: FlowNode<'_>) -> Vec<FlowNode<'_>> {
    node.outgoing().into_iter().filter_map(|flow| flow.target()).collect()
}

pub(super) fn predecessors(node: FlowNode<'_>) -> Vec<FlowNode<'_>> {
    let host = node.cast::<Event<'_>>().and_then(Event::host);
    node.incoming().into_iter().filter_map(|flow| flow.source()).chain(host).collect()
}

/// `start` and all that `next` leads to from there, by their distance.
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

/// How far the nearest start is.
pub(super) fn depth(node: FlowNode<'_>) -> usize {
    let rings = rings(node, predecessors);
    rings.iter().position(|ring| ring.iter().any(|&node| predecessors(node).is_empty())).unwrap_or(rings.len())
}

/// The first node that every branch of a split comes to.
pub(super) fn meeting(split: FlowNode<'_>) -> Option<FlowNode<'_>> {
    let onward = |node| if node == split { Vec::new() } else { successors(node) };
    let reached: Vec<_> = successors(split).into_iter().map(|first| rings(first, onward).concat()).collect();
    let (first, others) = reached.split_first()?;
    first.iter().copied().find(|node| *node != split && others.iter().all(|nodes| nodes.contains(node)))
}

/// The steps around a node up to the next place where the flow parts or meets, in order.
pub(super) fn straight_run(node: FlowNode<'_>) -> Vec<FlowNode<'_>> {
    let is_link = |from: FlowNode<'_>, to: FlowNode<'_>| {
        !from.kind().is_gateway() && !to.kind().is_gateway() && from.outgoing().len() == 1 && to.incoming().len() == 1
    };
    let before = rings(node, |at| predecessors(at).into_iter().filter(|&from| is_link(from, at)).collect());
    let first = before.concat().pop().unwrap_or(node);
    rings(first, |at| successors(at).into_iter().filter(|&to| is_link(at, to)).collect()).concat()
}
