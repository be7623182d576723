use bpmn_ir::{ModelError, Transaction};

use super::delete_element::discard;
use crate::graph::{find_branch, handles, only_behind};

arguments! {
    /// Removes a branch, with all that only it leads to.
    ///
    /// The gateway stays, even with one way out. Deleting it then closes the gap.
    RemoveBranch {
        /// Selects the gateway branch to remove: by the label, condition expression or id of its sequence flow, or by
        /// the id of an element on it.
        branch_condition: String
            => "The name or expression on the branch, or the id of its flow or of an element on it.",
    } optional {
        /// The id of the gateway from which a branch is removed. Needed only if the label or condition that selects the
        /// branch occurs at several gateways.
        gateway_id at: String => "The gateway that it leaves, where that is unclear.",
    }
}

impl RemoveBranch {
    pub(super) const EXAMPLE: &str = r#"{"branch_condition": "no"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let branch = find_branch(tx.model(), self.gateway_id.as_deref(), &self.branch_condition)?;
        discard(tx, &[vec![branch.handle()], handles(only_behind([branch]))].concat())
    }
}
