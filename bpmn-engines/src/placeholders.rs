//! Turns a diagram into one that deploys, with made-up values for what only its author can know.

use bpmn_ir::json::JsonError;
use bpmn_ir::outline::Step;
use bpmn_ir::{Element, Handle, Kind, Model, ModelError, Transaction};
use serde::Deserialize;

use crate::Engine;
use crate::check::{Remedy, obstacles};
use crate::engine::{platform_version, set_platform_version};
use crate::extension::KEY;

/// One remedy can call for another, as a new message needs a correlation key.
const ROUNDS: usize = 3;

impl Engine {
    /// Creates an empty BPMN model that is marked as being for this engine.
    pub fn new_model(self) -> Model {
        let mut model = Model::new();
        let mut tx = model.transaction();
        // An empty model has room, and the names are legal, so this cannot fail.
        _ = self.mark(&mut tx);
        tx.commit();
        model
    }

    /// Marks the model that `tx` edits as being for this engine, unless it is so marked already.
    ///
    /// # Errors
    /// If the model has reached its size limit.
    pub fn mark(self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        if Self::of(tx.model()) != Some(self) {
            self.record(tx, None)?;
        }
        if platform_version(tx.model()).is_none() && self.usual_version().is_some() {
            self.record(tx, Some(self.namespace_in(tx.model())))?;
            set_platform_version(tx, self.usual_version())?;
        }
        Ok(())
    }

    /// Makes the model that `tx` edits executable on this engine. A setting without which the engine would refuse it,
    /// such as a job type or a condition, gets a placeholder made from the element's label, and a note in the
    /// transaction. Faults that no setting can mend remain, and [`Engines`](crate::Engines) reports them.
    ///
    /// # Errors
    /// If the model has reached its size limit.
    pub fn make_executable(self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        self.mark(tx)?;
        let has_nodes = |process: &Element<'_>| process.children().any(|child| child.kind().is_flow_node());
        let processes = tx.model().root().children_of(Kind::Process).filter(has_nodes).map(Element::handle);
        for process in processes.collect::<Vec<_>>() {
            tx.set_attribute(process, "isExecutable", Some("true"))?;
            self.add_defaults(tx, process)?;
        }
        for _ in 0..ROUNDS {
            let found = obstacles(self, tx.model()).into_iter();
            let remedies: Vec<_> = found.filter_map(|it| Some((it.culprit.handle(), it.remedy?))).collect();
            remedies.into_iter().try_for_each(|(element, remedy)| self.apply(tx, element, remedy))?;
        }
        Ok(())
    }

    fn apply(self, tx: &mut Transaction<'_>, element: Handle, remedy: Remedy) -> Result<(), ModelError> {
        tx.note(format!(
            "{} got a placeholder to run on {self}, so check it: {}",
            tx.element(element)?,
            remedy.value()
        ));
        let mut step = match remedy {
            Remedy::Condition(condition) => return tx.set_condition(element, &condition),
            Remedy::Fields(fields) => Step::deserialize(&fields).map_err(JsonError::from)?,
        };
        let settings = step.extra.remove(KEY).and_then(|settings| settings.as_object().cloned());
        if let Some(kind) = step.kind {
            tx.retype(element, kind.0)?;
        }
        tx.set_fields(element, &step)?;
        self.update_values(tx, element, settings.unwrap_or_default())
    }
}
