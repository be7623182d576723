use bpmn_ir::outline::Branch;
use bpmn_ir::{FlowNode, ModelError, Transaction};

use crate::graph::Piece;

arguments! {
    /// Gives a gateway one more branch.
    ///
    /// Without a `next`, the branch leads to where the others meet. If they never do, it gets an end event.
    AddBranch {
        /// The id of the splitting gateway that gets another branch.
        gateway_id: String => "The splitting gateway.",
        /// The branch to add to the gateway: the condition of its outgoing flow, and the flow nodes along it.
        branch: Branch => "The new branch.",
    } optional {}
}

impl AddBranch {
    pub(super) const EXAMPLE: &str = r#"{"gateway_id": "approved", "branch": {"condition": "unsure", "path": [{"type": "userTask", "label": "Ask for deposit"}], "next": "pack"}}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let gateway: FlowNode<'_> = tx.model().find(&self.gateway_id)?.expect()?;
        let next = match gateway.outgoing()[..] {
            [only] => only.target().map(|target| target.handle()),
            _ => Piece::block(gateway).filter(|block| block.meets).and_then(|block| block.join.or(block.next)),
        };
        tx.add_branch(gateway.handle(), &self.branch, next).map(drop)
    }
}
