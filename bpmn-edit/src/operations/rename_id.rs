use bpmn_ir::{ModelError, Transaction};

arguments! {
    /// Gives an element another id. Every reference to it follows.
    ///
    /// That includes the drawing, and the known references in vendor data. Ids inside expressions and scripts
    /// are not touched. One of two elements that share an id is named by its short name. Of shapes and other
    /// parts that have none, the last is renamed.
    RenameId {
        /// The present id of the element that gets a new id.
        element_id: String => "The present id.",
        /// The id that replaces the element's present one, on the element and in the references to it.
        new_id: String => "The new one.",
    } optional {}
}

impl RenameId {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "pack", "new_id": "pack_goods"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let model = tx.model();
        // `find` does not return shapes, lane sets and the like, but their ids may need to be repaired too.
        let part = |error| {
            let bearers = || model.with_id(&self.element_id);
            bearers().last().filter(|_| bearers().all(|bearer| bearer.address().is_none())).ok_or(error)
        };
        tx.rename_id(model.find(&self.element_id).or_else(part)?.handle(), &self.new_id)
    }
}
