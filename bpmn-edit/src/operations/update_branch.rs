use bpmn_ir::outline::Branch;
use bpmn_ir::{ModelError, Transaction};

use crate::graph::find_branch;

arguments! {
    /// Changes the name or expression of a branch, or makes it the default.
    ///
    /// It works on any sequence flow. An empty text clears the name or the expression.
    UpdateBranch {
        /// Selects the gateway branch to change: by the present label, condition expression or id of its sequence flow,
        /// or by the id of an element on it.
        branch_condition: String
            => "The present name or expression on the branch, or the id of its flow or of an element on it.",
    } optional {
        /// The id of the gateway whose outgoing flow gets a new label, condition or default status. Needed only if the
        /// label or condition that selects the flow occurs at several gateways.
        gateway_id at: String => "The gateway that it leaves, where that is unclear.",
        /// The new label of the sequence flow that starts a gateway's branch. An empty text clears the label.
        condition with_condition: String => "Its new name.",
        /// The new condition expression of the sequence flow that starts a gateway's branch. An empty text clears it.
        expression with_expression: String => "Its new formal condition.",
        /// Whether the updated sequence flow is its gateway's default flow, which is taken when no other condition
        /// holds.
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
