use std::collections::HashSet;

use bpmn_ir::{FlowNode, Handle, Kind, ModelError, SequenceFlow, Transaction};

use super::delete_element::discard;
use crate::graph::{Piece, Rejoin, choice, find_branch, handles, is_plain_end, lead, only_behind};

arguments! {
    /// Lets a branch end at another element. The steps on the branch stay.
    ///
    /// An end event that only this branch reached is removed. If `next_id` lies on the branch itself, the branch skips
    /// ahead to it. With the id of a flow that is no branch, just that flow is redirected.
    RedirectBranch {
        /// Selects the gateway branch that will lead to another element: by the label, condition expression or id of
        /// its sequence flow, or by the id of an element on it.
        branch_condition: String
            => "The name or expression on the branch, or the id of its flow or of an element on it.",
        /// The id of the element to which the redirected gateway branch will lead, in place of where it ends now.
        next_id: String => "The element that the branch then leads to.",
    } optional {
        /// The id of the gateway whose outgoing branch will lead to another element. Needed only if the label or
        /// condition that selects the branch occurs at several gateways.
        gateway_id at: String => "The gateway that it leaves, where that is unclear.",
    }
}

impl RedirectBranch {
    pub(super) const EXAMPLE: &str = r#"{"branch_condition": "no", "next_id": "check"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let branch = find_branch(tx.model(), self.gateway_id.as_deref(), &self.branch_condition)?;
        let next: FlowNode<'_> = tx.model().find(&self.next_id)?.expect()?;
        if !next.can_be_entered() {
            return Err(ModelError::unsuitable(next, "cannot be entered by a flow; name the element after it"));
        }
        let own: HashSet<_> = only_behind([branch]).into_iter().collect();
        let is_branch =
            branch.source().is_some_and(|source| source.outgoing().len() > 1 || source.kind() == Kind::BoundaryEvent);
        // A target on the branch itself means skipping ahead to it.
        let tail =
            if is_branch && !own.contains(&next) { tail(branch, &own)? } else { Tail::Flows(vec![branch.handle()]) };
        let rejoin = branch.source().and_then(|source| Rejoin::of_event(*source));
        let rejoin = rejoin.filter(|rejoin| rejoin.join == next.handle() && !own.contains(&next));
        let next = next.handle();
        let next = rejoin.map_or(Ok(next), |rejoin| rejoin.merge(tx))?;
        tail.lead_to(tx, next)
    }
}

/// Leads the handler of a boundary event that has come to interrupt back into its host's parallel branch, if it leads
/// straight to that branch's join or does not say how it ends.
pub(super) fn rejoin_handler(tx: &mut Transaction<'_>, event: Handle) -> Result<(), ModelError> {
    let view: FlowNode<'_> = tx.view(event)?;
    let (Some(rejoin), &[branch]) = (Rejoin::of_event(*view), &view.outgoing()[..]) else { return Ok(()) };
    let Ok(tail) = tail(branch, &only_behind([branch]).into_iter().collect()) else { return Ok(()) };
    if let Tail::Flows(flows) = &tail {
        let is_open = |end: FlowNode<'_>| end.handle() == rejoin.join || is_plain_end(end) && end.label().is_none();
        if !tx.view::<SequenceFlow<'_>>(flows[0])?.target().is_some_and(is_open) {
            return Ok(());
        }
    }
    let note =
        format!("{view} interrupts now, so its path leads on to {}, which waits for it", tx.element(rejoin.join)?);
    tx.note(note);
    let merge = rejoin.merge(tx)?;
    tail.lead_to(tx, merge)
}

/// Where a branch stops.
enum Tail {
    /// The flows by which it rejoins the process, or reaches its end event.
    Flows(Vec<Handle>),
    /// Its last node, which nothing follows.
    Node(Handle),
}

impl Tail {
    /// Lets the branch go on to `next`, and removes an end event that only it reached.
    fn lead_to(self, tx: &mut Transaction<'_>, next: Handle) -> Result<(), ModelError> {
        let flows = match self {
            Self::Node(last) => return tx.connect(last, next).map(drop),
            Self::Flows(flows) => flows,
        };
        let is_obsolete = |end: &FlowNode<'_>| {
            end.kind() == Kind::EndEvent
                && end.handle() != next
                && end.incoming().iter().all(|flow| flows.contains(&flow.handle()))
        };
        let obsolete = handles(tx.view::<SequenceFlow<'_>>(flows[0])?.target().filter(is_obsolete));
        lead(tx, &flows, next)?;
        discard(tx, &obsolete)
    }
}

/// Follows a branch through `own`, the nodes that only it leads to.
fn tail<'m>(branch: SequenceFlow<'m>, own: &HashSet<FlowNode<'m>>) -> Result<Tail, ModelError> {
    let (mut flows, mut passed) = (vec![branch], HashSet::new());
    while let Some(node) =
        flows[0].target().filter(|node| own.contains(node) && node.kind() != Kind::EndEvent && passed.insert(*node))
    {
        let mut outgoing = node.outgoing();
        if outgoing.is_empty() && !node.can_be_left() {
            return Err(ModelError::unsuitable(node, "ends the branch, and no flow can leave it; delete it first"));
        } else if outgoing.is_empty() {
            return Ok(Tail::Node(node.handle()));
        }
        outgoing.retain(|flow| flow.target().is_none_or(|target| !passed.contains(&target)));
        if outgoing.len() != 1 {
            let leaving = Piece::block(node).map(|block| block.leaving).unwrap_or_default();
            outgoing = leaving.into_iter().filter_map(|flow| node.model().get(flow)?.cast()).collect();
        }
        if outgoing.is_empty() {
            let cause =
                format!("the branch splits again at {node}; give the id of the flow to redirect as `branch_condition`");
            return Err(ModelError::ambiguous(cause, node.outgoing().into_iter().map(choice)));
        }
        flows = outgoing;
    }
    Ok(Tail::Flows(handles(flows)))
}
