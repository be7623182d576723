use bpmn_ir::{Kind, ModelError, Transaction};

use super::move_element::move_to_scope;
use crate::graph::{Run, add_beside, lead};

arguments! {
    /// Wraps a step, or a run of steps, in a new sub-process.
    ExtractSubprocess {
        /// The id of the first of the consecutive flow nodes that go into the new sub-process.
        first_id: String => "The first step.",
        /// The label of the new sub-process that wraps the extracted flow nodes.
        label: String => "The label of the sub-process.",
    } optional {
        /// The id of the last of the consecutive flow nodes that go into the new sub-process. Leave it out to wrap just
        /// one.
        last_id until: String => "The last step, if there are several.",
        /// The id to give the new sub-process. Without it, one is generated.
        id with_id: String => "The id of the sub-process.",
    }
}

impl ExtractSubprocess {
    pub(super) const EXAMPLE: &str = r#"{"first_id": "pack", "last_id": "ship", "label": "Deliver"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let run = Run::find(tx.model(), &self.first_id, self.last_id.as_deref())?;
        let sub_process = add_beside(tx, run.first, Kind::SubProcess, Some(&self.label))?;
        if let Some(id) = &self.id {
            tx.rename_id(sub_process, id)?;
        }
        lead(tx, &run.whole.entering, sub_process)?;
        tx.connect(sub_process, run.next)?;

        let start = tx.add(sub_process, Kind::StartEvent)?;
        move_to_scope(tx, &run.carried, &run.whole.leaving, sub_process, None)?;
        let end = tx.add(sub_process, Kind::EndEvent)?;
        tx.connect(start, run.first)?;
        lead(tx, &run.whole.leaving, end)?;
        for &node in &run.carried {
            let node = tx.element(node)?;
            if node.kind() == Kind::EndEvent {
                tx.note(format!("{node} now ends only a path of the sub-process, and the process goes on after that"));
            }
        }
        Ok(())
    }
}
