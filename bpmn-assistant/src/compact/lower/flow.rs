//! Queries about the order of the flow, which help to interpret a command.

use std::collections::{HashMap, HashSet, VecDeque};

use bpmn_ir::paths::{self, arrivals, walk};
use bpmn_ir::{FlowNode, Kind, SequenceFlow};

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

/// The node that `next` leads to from all of `nodes` in the fewest steps, which may be one of them. Within one
/// sequence, a way round a loop does not count.
pub(super) fn nearest_common<'m>(
    nodes: &[FlowNode<'m>],
    next: impl Fn(FlowNode<'m>) -> Vec<FlowNode<'m>> + Copy,
) -> Option<FlowNode<'m>> {
    let first = *nodes.first()?;
    let sequence = sequence_around(first);
    if nodes.iter().all(|node| sequence.contains(node)) {
        let onward = |at| next(at).into_iter().filter(|it| sequence.contains(it));
        return walk([first], onward).filter(|node| nodes.contains(node)).last();
    }
    let distances = |&start: &FlowNode<'m>| -> HashMap<_, _> {
        let rings = rings(start, next).into_iter().enumerate();
        rings.flat_map(|(distance, ring)| ring.into_iter().map(move |node| (node, distance))).collect()
    };
    let distances: Vec<_> = nodes.iter().map(distances).collect();
    let total = |node| distances.iter().map(|from| from.get(node)).sum::<Option<usize>>();
    let common = distances.first()?.keys().filter_map(|node| Some((total(node)?, *node)));
    common.min_by_key(|&(total, node)| (total, node.handle())).map(|(_, node)| node)
}

/// The flow that only the way from `from` to `to` takes, if nothing but gateways lies between them: the last one out of
/// a split, or else the first.
pub(super) fn link<'m>(from: FlowNode<'m>, to: FlowNode<'m>) -> Option<SequenceFlow<'m>> {
    let (mut queue, mut seen) = (VecDeque::from([(from, None)]), HashSet::from([from]));
    while let Some((node, own)) = queue.pop_front() {
        let flows = node.outgoing();
        for &flow in &flows {
            let own = if flows.len() > 1 { flow } else { own.unwrap_or(flow) };
            match flow.target() {
                Some(target) if target == to => return Some(own),
                Some(target) if target.kind().is_gateway() && seen.insert(target) => {
                    queue.push_back((target, Some(own)))
                }
                _ => {}
            }
        }
    }
    None
}

/// The flow by which a branch ends, meets others or splits for good.
pub(super) fn last_flow(branch: SequenceFlow<'_>) -> SequenceFlow<'_> {
    fn onward(flow: SequenceFlow<'_>) -> Option<SequenceFlow<'_>> {
        let node = flow.target().filter(|node| node.incoming().len() == 1)?;
        let closes = |join: &FlowNode<'_>| join.kind().is_gateway() && join.incoming().len() == node.outgoing().len();
        let last = if node.outgoing().len() > 1 { join_of_all(node).filter(closes)? } else { node };
        <[_; 1]>::try_from(last.outgoing()).ok().map(|[next]| next)
    }
    let mut seen = HashSet::new();
    let flows = std::iter::successors(Some(branch), |&flow| onward(flow));
    flows.take_while(|flow| seen.insert(flow.handle())).last().unwrap_or(branch)
}

/// Whether a node lies on a branch between a parallel split and its join.
pub(super) fn is_before_parallel_join(node: FlowNode<'_>) -> bool {
    let splits = walk([node], predecessors).filter(|it| it.kind() == Kind::ParallelGateway && it.outgoing().len() > 1);
    splits.filter_map(|split| Some((split, join_of_all(split)?))).any(|(split, join)| {
        let onward = |at| successors(at).into_iter().filter(move |&next| next != join);
        join.kind() == Kind::ParallelGateway && walk(onward(split), onward).any(|inside| inside == node)
    })
}

/// Which of a split's branches a node lies on, before they meet.
pub(super) fn branch_of(split: FlowNode<'_>, node: FlowNode<'_>) -> Option<usize> {
    let join = join_of_all(split);
    let is_inside =
        |at: &FlowNode<'_>| Some(at.handle()) != join.map(|it| it.handle()) && at.handle() != split.handle();
    let onward = |at| successors(at).into_iter().filter(is_inside);
    let has_node = |first| walk(Some(first).filter(is_inside), onward).any(|at| at.handle() == node.handle());
    successors(split).into_iter().position(has_node)
}

/// The parallel gateway at which the paths to these nodes part.
pub(super) fn parallel_split<'m>(nodes: &[FlowNode<'m>]) -> Option<FlowNode<'m>> {
    nearest_common(nodes, predecessors).filter(|split| split.kind() == Kind::ParallelGateway)
}

/// Whether each of a split's branches has one of these nodes.
pub(super) fn covers(split: FlowNode<'_>, nodes: &[FlowNode<'_>]) -> bool {
    nodes.iter().filter_map(|&node| branch_of(split, node)).collect::<HashSet<_>>().len() == split.outgoing().len()
}
