use bpmn_ir::outline::Branch;
use bpmn_ir::{ModelError, Transaction};

use crate::graph::find_branch;

arguments! {
    /// Changes the name or expression of a branch, or makes it the default.
    ///
    /// It works on any sequence flow. An empty text clears the name or the expression.
    UpdateBranch {
        /// The present name or expression on the branch, or the id of its flow or of an element on it.
        branch_condition: String,
    } optional {
        /// The gateway that it leaves, where that is unclear.
        gateway_id at: String,
        /// Its new name.
        condition with_condition: String,
        /// Its new formal condition.
        expression with_expression: String,
        /// Whether it is taken when no other condition holds.
        is_default with_is_default: bool,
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
