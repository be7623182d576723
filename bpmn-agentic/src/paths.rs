//! Walks along sequence flows.

use std::collections::VecDeque;

use bpmn_ir::{Element, Event, FlowNode, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::xml;

pub(crate) fn can_collaborate(kind: Kind) -> bool {
    matches!(kind, Kind::ParallelGateway | Kind::InclusiveGateway)
}

pub(crate) fn successors(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    node.outgoing().into_iter().filter_map(|flow| flow.target()).chain(node.boundary_events().map(|event| *event))
}

pub(crate) fn predecessors(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    node.incoming().into_iter().filter_map(|flow| flow.source()).chain(node.cast().and_then(Event::host))
}

/// `first` and all that `next` leads to, the nearest first.
pub(crate) fn walk<'m, I: IntoIterator<Item = FlowNode<'m>>>(
    first: FlowNode<'m>,
    mut next: impl FnMut(FlowNode<'m>) -> I,
) -> impl Iterator<Item = FlowNode<'m>> {
    let (mut queue, mut seen) = (VecDeque::from([first]), FxHashSet::from_iter([first]));
    std::iter::from_fn(move || {
        let node = queue.pop_front()?;
        queue.extend(next(node).into_iter().filter(|&node| seen.insert(node)));
        Some(node)
    })
}

/// The first node at which all branches of a split meet, or else the most of them.
pub(crate) fn meeting(split: FlowNode<'_>) -> Option<FlowNode<'_>> {
    let mut queue: VecDeque<_> = successors(split).zip(0..).collect();
    let branches = queue.len();
    let (mut seen, mut counts, mut best) = (FxHashSet::default(), FxHashMap::default(), (1, None));
    while let Some((node, branch)) = queue.pop_front().filter(|_| best.0 < branches) {
        if node != split && seen.insert((node, branch)) {
            let count = counts.entry(node).or_insert(0);
            *count += 1;
            if *count > best.0 {
                best = (*count, Some(node));
            }
            queue.extend(successors(node).map(|next| (next, branch)));
        }
    }
    best.1
}

/// The gateway at which the branches of a split meet, if that is of a kind that can merge results.
pub(crate) fn join_of(split: FlowNode<'_>) -> Option<FlowNode<'_>> {
    meeting(split).filter(|join| can_collaborate(join.kind()))
}

/// The agentic split whose branches meet at this gateway.
pub(crate) fn split_of(join: FlowNode<'_>) -> Option<FlowNode<'_>> {
    let diverges = |node: &FlowNode<'_>| xml::read(node.element()).is_some_and(|profile| !profile.merges());
    splits_before(join).filter(diverges).find(|&split| join_of(split) == Some(join))
}

pub(crate) fn splits_before(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    walk(node, predecessors).skip(1).filter(|node| can_collaborate(node.kind()) && node.outgoing().len() > 1)
}

/// A number that is the larger the further `to` comes after `from`, or `None` if it does not. A pool, as an end of a
/// message flow, comes both before and after anything.
pub(crate) fn remoteness(from: Element<'_>, to: Element<'_>) -> Option<usize> {
    let (Some(from), Some(to)) = (from.cast::<FlowNode<'_>>(), to.cast::<FlowNode<'_>>()) else { return Some(0) };
    let (from, to) = around(from).find_map(|from| Some((from, around(to).find(|to| to.parent() == from.parent())?)))?;
    walk(from, successors).position(|node| node == to)
}

/// A node, and the sub-processes that it lies in.
pub(crate) fn around(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    std::iter::once(node).chain(node.ancestors().filter_map(Element::cast))
}
