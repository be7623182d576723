use bpmn_ir::{FlowNode, Kind, ModelError, Transaction};

use super::delete_element::discard;
use crate::graph::{Piece, handles, lead_as_one, only_behind};

arguments! {
    /// Puts the branches of a parallel gateway one after the other, and removes its split and join.
    MakeSequential {
        /// The id of the parallel split whose branches are put in sequence.
        gateway_id: String => "The parallel gateway that splits.",
    } optional {
        /// The order in which the parallel gateway's branches will run, each named by the id of an element on it.
        /// Branches that are not listed follow in their present order.
        order with_order: Vec<String>
            => "Ids of elements on the branches that come first, in that order. The others follow as they are listed.",
    }
}

impl MakeSequential {
    pub(super) const EXAMPLE: &str = r#"{"gateway_id": "fork", "order": ["announce", "publish"]}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let split: FlowNode<'_> = tx.model().find(&self.gateway_id)?.expect()?;
        let unfit = || {
            ModelError::unsuitable(split, "is not a parallel split whose branches all meet in one join of their own")
        };
        let block = Piece::block(split).filter(|_| split.kind() == Kind::ParallelGateway).ok_or_else(unfit)?;
        let join: FlowNode<'_> = tx.view(block.join.ok_or_else(unfit)?)?;
        let mut branches: Vec<_> =
            split.outgoing().into_iter().map(|flow| only_behind([flow])).filter(|own| !own.is_empty()).collect();
        for id in self.order.iter().flatten().rev() {
            let element = tx.model().find(id)?;
            let at = branches.iter().position(|own| own.iter().any(|node| node.element() == element));
            let at = at.ok_or_else(|| ModelError::unsuitable(element, format!("is on no branch of {split}")))?;
            branches[..=at].rotate_right(1);
        }
        let arriving = join.incoming();
        let exits = |own: &[FlowNode<'_>]| {
            handles(arriving.iter().copied().filter(|flow| flow.source().is_some_and(|source| own.contains(&source))))
        };
        let chain: Vec<_> = branches.iter().map(|own| (own[0].handle(), exits(own))).collect();
        if chain.iter().any(|(_, exits)| exits.is_empty())
            || branches.iter().map(Vec::len).sum::<usize>() + 2 != block.nodes.len()
        {
            return Err(unfit());
        }
        let (gateways, mut open) = (handles([split, join]), block.entering);
        for (first, exits) in chain {
            lead_as_one(tx, &std::mem::replace(&mut open, exits), first)?;
        }
        if let Some(next) = block.next {
            lead_as_one(tx, &open, next)?;
        }
        discard(tx, &gateways)
    }
}
