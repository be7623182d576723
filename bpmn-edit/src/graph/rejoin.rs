//! Where the handler of an interrupting boundary event must come back, so that a parallel join does not wait for ever.

use std::collections::HashSet;

use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, ModelError, Transaction};

use super::run::add_merge;
use super::{Piece, is_compensation_boundary, synchronises};

/// The parallel join that waits for an activity's branch.
pub(crate) struct Rejoin {
    pub(crate) join: Handle,
    /// The flows by which the branch reaches the join.
    arriving: Vec<Handle>,
}

impl Rejoin {
    /// Follows the branch of an activity, and returns `None` unless it leads to a parallel join.
    pub(crate) fn after(host: FlowNode<'_>) -> Option<Self> {
        let (mut node, mut seen) = (host, HashSet::new());
        while seen.insert(node) {
            let piece = Piece::at(node).ok()?;
            node = host.model().get(piece.next?)?.cast()?;
            if node.kind() == Kind::ParallelGateway && synchronises(node) {
                return Some(Self { join: node.handle(), arriving: piece.leaving });
            }
        }
        None
    }

    /// Returns the join after the host of `event`, if that is a boundary event that interrupts.
    pub(crate) fn of_event(event: Element<'_>) -> Option<Self> {
        let interrupts = |event: &Event<'_>| event.is_interrupting() && !is_compensation_boundary(event.element());
        Self::after(event.cast().filter(interrupts)?.host()?)
    }

    /// Returns the exclusive gateway through which the branch enters the join, and adds one if there is none.
    pub(crate) fn merge(&self, tx: &mut Transaction<'_>) -> Result<Handle, ModelError> {
        let (last, _) = tx.element(self.arriving[0])?.ends().ok_or(ModelError::Gone)?;
        let is_merge = last.kind() == Kind::ExclusiveGateway
            && last.cast().is_some_and(|it: FlowNode<'_>| it.outgoing().len() == 1);
        let last = last.handle();
        if is_merge && self.arriving.len() == 1 { Ok(last) } else { add_merge(tx, &self.arriving, self.join, last) }
    }
}
