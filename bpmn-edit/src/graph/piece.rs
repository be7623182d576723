//! A part of a process that can be moved or deleted as a unit: a single node, or a gateway with its branches.

use std::collections::HashSet;

use bpmn_ir::paths::arrivals;
use bpmn_ir::{FlowNode, Handle, ModelError, SequenceFlow, Transaction};

use super::{choice, downstream, handles, lead, lead_as_one, only_behind, onward, synchronises};

pub(crate) struct Piece {
    /// The piece's nodes, starting with its entry. The boundary events of a single node are not among them.
    pub(crate) nodes: Vec<Handle>,
    pub(crate) entering: Vec<Handle>,
    /// The flows that lead on to `next`.
    pub(crate) leaving: Vec<Handle>,
    pub(crate) next: Option<Handle>,
    /// The gateway that joins the piece's branches, if no other flow enters that gateway.
    pub(crate) join: Option<Handle>,
    /// Whether the piece is a split whose branches meet again.
    pub(crate) meets: bool,
}

impl Piece {
    /// The piece that starts at a node.
    ///
    /// # Errors
    /// If the node has several outgoing flows, and is not a gateway that starts a [`Self::block`].
    pub(crate) fn at(first: FlowNode<'_>) -> Result<Self, ModelError> {
        let outgoing: Vec<_> = first.outgoing().into_iter().filter(|flow| flow.target() != Some(first)).collect();
        if outgoing.len() < 2 {
            return Ok(Self::of(&[first], outgoing.first().and_then(|flow| flow.target()), None));
        }
        let unclear = || {
            let cause = format!(
                "{first} has {} ways out, and it is unclear which carries on; first remove the others, by the id of their flow",
                outgoing.len()
            );
            ModelError::ambiguous(cause, outgoing.iter().copied().map(choice))
        };
        first.kind().is_gateway().then(|| Self::block(first)).flatten().ok_or_else(unclear)
    }

    /// The block that starts at a split. It reaches to the node where the branches meet or, if all branches but one
    /// loop back, to the start of that one.
    pub(crate) fn block(split: FlowNode<'_>) -> Option<Self> {
        let branches: Vec<_> = split.outgoing().into_iter().map(|flow| (flow, only_behind([flow]))).collect();
        let mut nodes: Vec<_> =
            std::iter::once(split).chain(branches.iter().flat_map(|(_, own)| own.iter().copied())).collect();
        if let Some(meeting) = grow_to_single_exit(split, &mut nodes).filter(|&exit| branches_meet_at(split, exit)) {
            let is_own =
                meeting.incoming().iter().all(|flow| flow.source().is_some_and(|source| nodes.contains(&source)));
            let block = match meeting.outgoing()[..] {
                [] | [_] if is_own && meeting.kind().is_gateway() => {
                    nodes.push(meeting);
                    Self::of(&nodes, meeting.outgoing().first().and_then(|flow| flow.target()), Some(meeting))
                }
                _ => Self::of(&nodes, Some(meeting), None),
            };
            return Some(Self { meets: true, ..block });
        }
        let loops_back =
            |(flow, _): &(SequenceFlow<'_>, _)| downstream(flow.target(), &HashSet::new()).contains(&split);
        let (back, forward): (Vec<_>, Vec<_>) = branches.into_iter().partition(loops_back);
        let [(forward, _)] = &forward[..] else { return None };
        let nodes: Vec<_> = std::iter::once(split).chain(back.into_iter().flat_map(|(_, own)| own)).collect();
        Some(Self::of(&nodes, forward.target(), None))
    }

    pub(crate) fn of(nodes: &[FlowNode<'_>], next: Option<FlowNode<'_>>, join: Option<FlowNode<'_>>) -> Self {
        let inside: HashSet<_> = nodes.iter().copied().collect();
        let next = next.filter(|next| !inside.contains(next));
        // A handler that retries its own activity is part of the piece, and does not enter it.
        let own: HashSet<_> = super::handlers(nodes[0]).into_iter().chain(nodes.iter().copied()).collect();
        let entering =
            nodes[0].incoming().into_iter().filter(|flow| flow.source().is_none_or(|source| !own.contains(&source)));
        let leaving =
            nodes.iter().flat_map(|node| node.outgoing()).filter(|flow| next.is_some() && flow.target() == next);
        Self {
            nodes: handles(nodes.iter().copied()),
            entering: handles(entering),
            leaving: handles(leaving),
            next: next.map(|next| next.handle()),
            join: join.map(|join| join.handle()),
            meets: false,
        }
    }

    /// Redirects the flows that enter the piece to the node after it. A flow is removed instead if no node follows, or
    /// if it would become a self-loop.
    pub(crate) fn bypass(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let mut kept = Vec::new();
        for &flow in &self.entering {
            let source = tx.view::<SequenceFlow<'_>>(flow)?.source().map(|source| source.handle());
            match self.next.filter(|&next| Some(next) != source) {
                Some(_) => kept.push(flow),
                None => tx.remove(flow)?,
            }
        }
        let Some(next) = self.next else { return Ok(()) };
        if synchronises(tx.view(self.nodes[0])?) { lead(tx, &kept, next) } else { lead_as_one(tx, &kept, next) }
    }
}

/// Whether at least two of a split's outgoing flows lead to `node`.
fn branches_meet_at<'m>(split: FlowNode<'m>, node: FlowNode<'m>) -> bool {
    let flows = split.outgoing();
    let cut = flows.iter().map(|flow| flow.handle()).collect();
    arrivals(flows.iter().filter_map(|flow| flow.target()), |at| onward(at, &cut)).any(|arrival| arrival == (node, 2))
}

/// Adds inner joins to the `nodes` of a block until its flows lead on to a single node, and returns that node.
///
/// That node is usually the split's [`FlowNode::meeting_point`]. It differs where a flow bypasses the meeting point
/// or enters a branch from outside, because a block can only be moved or deleted if it is closed.
fn grow_to_single_exit<'m>(split: FlowNode<'m>, nodes: &mut Vec<FlowNode<'m>>) -> Option<FlowNode<'m>> {
    let dominated: HashSet<_> = only_behind(split.outgoing()).into_iter().collect();
    loop {
        let inside: HashSet<_> = nodes.iter().copied().collect();
        let targets = nodes.iter().flat_map(|node| node.outgoing()).filter_map(|flow| flow.target());
        let (own, shared): (Vec<_>, Vec<_>) =
            targets.filter(|target| !inside.contains(target)).partition(|exit| dominated.contains(exit));
        // A join that other flows lead to as well counts only if the split has none of its own.
        let exits = if own.is_empty() { &shared } else { &own };
        let first = *exits.first()?;
        if exits.iter().all(|&exit| exit == first) {
            return Some(first);
        }
        let has_no_other_entry = |node: &FlowNode<'m>| {
            let behind = only_behind(node.outgoing());
            let mut sources = node.incoming().into_iter().filter_map(|flow| flow.source());
            sources.all(|source| inside.contains(&source) || behind.contains(&source))
        };
        let inner_join = own.into_iter().find(has_no_other_entry)?;
        nodes.push(inner_join);
        nodes.extend(super::handlers(inner_join));
        nodes.extend(only_behind(inner_join.outgoing()));
    }
}
