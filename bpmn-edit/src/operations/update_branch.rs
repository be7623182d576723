use bpmn_ir::outline::Branch;
use bpmn_ir::{ModelError, Transaction};

use crate::graph::find_branch;

arguments! {
    /// Changes the name or expression of a branch, or makes it the default.
    ///
    /// It works on any sequence flow. An empty text clears the name or the expression.
    UpdateBranch {
        /// Names the branch to change: by its present label or condition expression, or by the id of its flow or of an
        /// element on it.
        branch_condition: String
            => "The present name or expression on the branch, or the id of its flow or of an element on it.",
    } optional {
        /// The id of the gateway at which the branch starts, if `branch_condition` alone is ambiguous.
        gateway_id at: String => "The gateway that it leaves, where that is unclear.",
        /// The new label of the branch's flow. An empty text clears the label.
        condition with_condition: String => "Its new name.",
        /// The new condition expression of the branch's flow. An empty text clears the expression.
        expression with_expression: String => "Its new formal condition.",
        /// Whether the branch is the default flow, which is taken when no other condition holds.
        is_default with_is_default: bool => "Whether it is taken when no other condition holds.",
    }
}

impl UpdateBranch {
    pub(super) const EXAMPLE: &str =
        r#"{"branch_condition": "yes", "condition": "good", "expression": "${score >= 650}"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let flow = find_branch(tx.model(), self.gateway_id.as_deref(), &self.branch_condition)?.handle();
        let mut update = Branch::default();
        (update.condition, update.expression, update.is_default) =
            (self.condition.clone(), self.expression.clone(), self.is_default);
        tx.describe_flow(flow, &update)
    }
}
