//! Searches along sequence flows, above all for the node at which the branches of a split meet.
//!
//! The free functions are shared by this family's crates and are not public API. All searches are lazy and iterative,
//! so their cost follows the number of nodes that the caller takes.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Event, FlowNode};

impl FlowNode<'_> {
    /// Returns the node at which the branches leaving this node (usually a splitting gateway) meet: the first that a
    /// breadth-first search reaches along all of them or, failing that, along the largest number of them. Returns
    /// `None` if no two branches meet.
    ///
    /// A branch follows sequence flows and boundary events, and stops if it loops back to the split. If all branches
    /// meet, the search ends there and does not visit the rest of the process.
    pub fn meeting_point(self) -> Option<Self> {
        let branches = successors(self).count();
        let onward = |node| successors(node).filter(move |&next| next != self);
        let (mut best, mut most) = (None, 1);
        for (node, count) in arrivals(onward(self), onward) {
            if count > most {
                (best, most) = (Some(node), count);
            }
            if most == branches {
                break;
            }
        }
        best
    }
}

/// Searches breadth-first from each of `starts` at the same pace, where `next` gives a node's successors. Yields a node
/// each time that another of these searches reaches it, with the number that have reached it so far.
pub fn arrivals<'m, I: IntoIterator<Item = FlowNode<'m>>>(
    starts: impl IntoIterator<Item = FlowNode<'m>>,
    mut next: impl FnMut(FlowNode<'m>) -> I,
) -> impl Iterator<Item = (FlowNode<'m>, usize)> {
    // Every branch of a wide split passes its join, whose flows are dear to look up.
    let mut known = FxHashMap::<_, Vec<_>>::default();
    let onward = move |(node, branch): (_, usize)| {
        let nodes = known.entry(node).or_insert_with(|| next(node).into_iter().collect());
        nodes.iter().map(|&node| (node, branch)).collect::<Vec<_>>()
    };
    let mut counts = FxHashMap::default();
    walk(starts.into_iter().zip(0..), onward).map(move |(node, _)| {
        let count = counts.entry(node).or_insert(0);
        *count += 1;
        (node, *count)
    })
}

/// Yields `starts` and everything that `next` leads to from them, once each, in breadth-first order.
pub fn walk<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> I,
) -> impl Iterator<Item = T> {
    let mut seen = FxHashSet::default();
    let mut queue: VecDeque<_> = starts.into_iter().filter(|&start| seen.insert(start)).collect();
    std::iter::from_fn(move || {
        let item = queue.pop_front()?;
        queue.extend(next(item).into_iter().filter(|&item| seen.insert(item)));
        Some(item)
    })
}

/// Returns the targets of a node's outgoing flows, and then its boundary events.
pub fn successors(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    node.outgoing().into_iter().filter_map(|flow| flow.target()).chain(node.boundary_events().map(|event| *event))
}

/// Returns the sources of a node's incoming flows and then, for a boundary event, the activity that it is attached to.
pub fn predecessors(node: FlowNode<'_>) -> impl Iterator<Item = FlowNode<'_>> {
    node.incoming().into_iter().filter_map(|flow| flow.source()).chain(node.cast().and_then(Event::host))
}
