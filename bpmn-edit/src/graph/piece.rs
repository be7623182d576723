//! A part of a process that can be taken out as one: a single node, or a gateway with its branches.

use std::collections::HashSet;

use bpmn_ir::{FlowNode, Handle, ModelError, SequenceFlow, Transaction};

use super::{choice, downstream, handles, only_behind};

pub(crate) struct Piece {
    /// Its nodes, the first one first. The boundary events of a single node are not among them.
    pub(crate) nodes: Vec<Handle>,
    pub(crate) entering: Vec<Handle>,
    /// The flows that lead on to `next`.
    pub(crate) leaving: Vec<Handle>,
    pub(crate) next: Option<Handle>,
    /// The gateway in which its branches meet, if it has one to itself.
    pub(crate) join: Option<Handle>,
    /// Whether it is a split whose branches come together again.
    pub(crate) meets: bool,
}

impl Piece {
    /// The piece that starts at a node.
    ///
    /// # Errors
    /// If it has several ways out that do not come together again.
    pub(crate) fn at(first: FlowNode<'_>) -> Result<Self, ModelError> {
        let ways_out: Vec<_> = first.outgoing().into_iter().filter(|flow| flow.target() != Some(first)).collect();
        if ways_out.len() < 2 {
            return Ok(Self::of(&[first], ways_out.first().and_then(|flow| flow.target()), None));
        }
        let unclear = || {
            let cause = format!(
                "{first} has {} ways out, and it is unclear which carries on; first remove the others, by the id of their flow",
                ways_out.len()
            );
            ModelError::ambiguous(cause, ways_out.iter().copied().map(choice))
        };
        first.kind().is_gateway().then(|| Self::block(first)).flatten().ok_or_else(unclear)
    }

    /// A split with all up to the place where its branches meet, or where the only one that does not loop back starts.
    pub(crate) fn block(split: FlowNode<'_>) -> Option<Self> {
        let branches: Vec<_> = split.outgoing().into_iter().map(|flow| (flow, only_behind([flow]))).collect();
        let mut nodes: Vec<_> =
            std::iter::once(split).chain(branches.iter().flat_map(|(_, own)| own.iter().copied())).collect();
        if let Some(meeting) = meeting(split, &mut nodes) {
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
        let (back, onward): (Vec<_>, Vec<_>) = branches.into_iter().partition(loops_back);
        let [(onward, _)] = &onward[..] else { return None };
        let nodes: Vec<_> = std::iter::once(split).chain(back.into_iter().flat_map(|(_, own)| own)).collect();
        Some(Self::of(&nodes, onward.target(), None))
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

    /// Lets all that enters the piece go past it. A flow that is left with nowhere to go, or as a bare loop, is removed.
    pub(crate) fn bypass(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        for &flow in &self.entering {
            let source = tx.view::<SequenceFlow<'_>>(flow)?.source().map(|source| source.handle());
            match self.next.filter(|&next| Some(next) != source) {
                Some(next) => tx.set_target(flow, next)?,
                None => tx.remove(flow)?,
            }
        }
        Ok(())
    }
}

/// The node in which the branches of a split meet. `nodes` holds what only one branch leads to, and takes in
/// whatever else lies before that node, such as the meeting of two branches out of three.
fn meeting<'m>(split: FlowNode<'m>, nodes: &mut Vec<FlowNode<'m>>) -> Option<FlowNode<'m>> {
    let behind: HashSet<_> = only_behind(split.outgoing()).into_iter().collect();
    let past_split = split.outgoing().iter().map(|flow| flow.handle()).collect();
    loop {
        let inside: HashSet<_> = nodes.iter().copied().collect();
        let exits: Vec<_> = nodes
            .iter()
            .flat_map(|node| node.outgoing())
            .filter_map(|flow| flow.target())
            .filter(|target| !inside.contains(target))
            .collect();
        let ahead: Vec<_> = exits.iter().copied().filter(|exit| behind.contains(exit)).collect();
        let Some(&first) = ahead.first() else {
            // The branches may still all end in a join that they share with others.
            let shared = *exits.first().filter(|shared| exits.iter().all(|exit| exit == *shared))?;
            let leads_there = |flow: &SequenceFlow<'m>| downstream(flow.target(), &past_split).contains(&shared);
            return (split.outgoing().iter().filter(|flow| leads_there(flow)).count() > 1).then_some(shared);
        };
        if ahead.iter().all(|exit| *exit == first) {
            return Some(first);
        }
        let has_no_other_way_in = |node: &FlowNode<'m>| {
            let own = only_behind(node.outgoing());
            node.incoming()
                .iter()
                .filter_map(|flow| flow.source())
                .all(|source| inside.contains(&source) || own.contains(&source))
        };
        let earliest = ahead.into_iter().find(has_no_other_way_in)?;
        nodes.push(earliest);
        nodes.extend(super::handlers(earliest));
        nodes.extend(only_behind(earliest.outgoing()));
    }
}
