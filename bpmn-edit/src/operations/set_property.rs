use bpmn_engines::Engine;
use bpmn_ir::{ModelError, Transaction};

use crate::{Dialect, Property};

arguments! {
    /// Sets an engine's assignee, candidate groups, job type or topic, called process or form, in the file's own dialect.
    ///
    /// The dialect is told from the file's execution platform and namespaces. What the engine would take in place of
    /// the value, such as a Java class beside a topic, is dropped with a note. A property that the engine does not
    /// have on this type of element is refused.
    SetProperty {
        /// The id of the element on which to change a process engine's setting, such as a user task's assignee.
        element_id: String => "The element to change.",
        /// The engine setting to change, such as the assignee.
        property: Property => "What to set.",
        /// The new value of a process engine's setting, such as the name of an assignee. An empty value removes the
        /// setting.
        value: String => "Its value. An empty one removes it.",
    } optional {
        /// The process engine, such as Camunda 8, in whose XML attributes the setting is written. Needed only if the
        /// file shows no engine, or several.
        dialect with_dialect: Dialect => "The engine. Needed only if the file shows none, or several.",
    }
}

impl SetProperty {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "chase", "property": "assignee", "value": "maria"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let element = tx.model().find(&self.element_id)?.handle();
        let engine = match (self.dialect, Engine::named_in(tx.extensions())) {
            (Some(dialect), _) => dialect.engine(tx.model()),
            (None, Some(engine)) => engine,
            (None, None) => Dialect::of(tx.model())?.engine(tx.model()),
        };
        if self.dialect == Some(Dialect::Activiti) && !self.value.trim().is_empty() {
            tx.declare_namespace("activiti", engine.namespaces()[1])?;
        }
        self.property.write(tx, element, engine, self.value.trim())
    }
}
