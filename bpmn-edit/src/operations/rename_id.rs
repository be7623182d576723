use bpmn_ir::{ModelError, Transaction};

arguments! {
    /// Gives an element another id. Every reference to it follows.
    ///
    /// That includes the drawing, and vendor attributes whose name ends in `Ref`. Ids inside expressions and scripts
    /// are not touched. One of two elements that share an id is named by its short name.
    RenameId {
        /// The present id.
        element_id: String,
        /// The new one.
        new_id: String,
    } optional {}
}

impl RenameId {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "pack", "new_id": "pack_goods"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        // `find` leaves the drawing aside, but a shape's id can be at fault too.
        let drawn = |error| {
            let last = tx.model().with_id(&self.element_id).last();
            last.filter(|_| matches!(error, ModelError::UnknownId { .. })).ok_or(error)
        };
        tx.rename_id(tx.model().find(&self.element_id).or_else(drawn)?.handle(), &self.new_id)
    }
}
