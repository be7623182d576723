use bpmn_ir::{ModelError, Task, Transaction};

use crate::graph::{add_beside, handles};

arguments! {
    /// Turns one task into several of its type, one after the other.
    ///
    /// The first is the old task under a new label, with its id, vendor data, messages and boundary events.
    SplitTask {
        /// The id of the task to split into several.
        element_id: String => "The task.",
        /// The labels of the resulting tasks in the order of the flow, at least two.
        labels: Vec<String> => "The labels of the parts, in order.",
    } optional {}
}

impl SplitTask {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "ship", "labels": ["Print label", "Hand to carrier"]}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let task: Task<'_> = tx.model().find(&self.element_id)?.expect()?;
        if self.labels.len() < 2 {
            return Err(ModelError::Arguments("`labels` needs one label for each part, and at least two".into()));
        }
        let (leaving, default) = (handles(task.outgoing()), task.default_flow().map(|flow| flow.handle()));
        let (kind, mut last) = (task.kind(), task.handle());
        tx.set_label(last, &self.labels[0])?;
        for label in &self.labels[1..] {
            let part = add_beside(tx, last, kind, Some(label))?;
            tx.connect(std::mem::replace(&mut last, part), part)?;
        }
        for flow in leaving {
            tx.set_source(flow, last)?;
            tx.set_default(flow, Some(flow) == default)?;
        }
        Ok(())
    }
}
