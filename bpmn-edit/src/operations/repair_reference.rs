use bpmn_ir::{ModelError, Transaction};

use super::find_optional;

arguments! {
    /// Mends every reference to an id that no element has.
    ///
    /// With `new_id` they all name that element. Without it they are removed, with what cannot stand without them: a
    /// flow that ends there, a shape, an entry in a lane or in `incoming`. It is refused if an element has `stale_id`.
    RepairReference {
        /// The id that the broken references name, and that no element has.
        stale_id: String => "The id that is named and missing.",
    } optional {
        /// The id of the element that the broken references should name. Without it, they are removed.
        new_id with_new_id: String => "The element that was meant.",
    }
}

impl RepairReference {
    pub(super) const EXAMPLE: &str = r#"{"stale_id": "pakc", "new_id": "pack"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        tx.repair_reference(self.stale_id.trim(), find_optional(tx.model(), &self.new_id)?)
    }
}
