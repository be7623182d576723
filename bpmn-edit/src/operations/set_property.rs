use bpmn_ir::{ModelError, Transaction};

use crate::{Dialect, Property};

arguments! {
    /// Sets an engine's assignee, candidate groups, job type or topic, called process or form, in the file's own dialect.
    ///
    /// The dialect is told from the file's execution platform and namespaces. What the engine would take in place of
    /// the value, such as a Java class beside a topic, is dropped with a note. A property that the engine does not
    /// have on this type of element is refused.
    SetProperty {
        /// The element to change.
        element_id: String,
        /// What to set.
        property: Property,
        /// Its value. An empty one removes it.
        value: String,
    } optional {
        /// The engine. Needed only if the file shows none, or several.
        dialect with_dialect: Dialect,
    }
}

impl SetProperty {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "chase", "property": "assignee", "value": "maria"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let element = tx.model().find(&self.element_id)?.handle();
        let dialect = self.dialect.map_or_else(|| Dialect::of(tx.model()), Ok)?;
        self.property.write(tx, element, dialect, self.value.trim())
    }
}
