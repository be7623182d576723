use bpmn_ir::{Element, ModelError, Transaction};

arguments! {
    /// Mends every reference to an id that no element has.
    ///
    /// With `new_id` they all name that element. Without it they are removed, with what cannot stand without them: a
    /// flow that ends there, a shape, an entry in a lane or in `incoming`. It is refused if an element has `stale_id`.
    RepairReference {
        /// The id that is named and missing.
        stale_id: String,
    } optional {
        /// The element that was meant.
        new_id with_new_id: String,
    }
}

impl RepairReference {
    pub(super) const EXAMPLE: &str = r#"{"stale_id": "pakc", "new_id": "pack"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let target = self.new_id.as_ref().map(|id| tx.model().find(id).map(Element::handle)).transpose()?;
        tx.repair_reference(self.stale_id.trim(), target)
    }
}
