use bpmn_ir::{ModelError, Task, Transaction};

use crate::graph::{add_beside, handles};

arguments! {
    /// Turns one task into several of its type, one after the other.
    ///
    /// The first is the old task under a new label, with its id, vendor data, messages and boundary events.
    SplitTask {
        /// The task.
        element_id: String,
        /// The labels of the parts, in order.
        labels: Vec<String>,
    } optional {}
}

impl SplitTask {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "ship", "labels": ["Print label", "Hand to carrier"]}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let task: Task<'_> = tx.model().find(&self.element_id)?.expect()?;
        let [first_label, further @ ..] = &self.labels[..] else { return Err(too_few()) };
        if further.is_empty() {
            return Err(too_few());
        }
        let (leaving, default) = (handles(task.outgoing()), task.default_flow().map(|flow| flow.handle()));
        let (kind, mut last) = (task.kind(), task.handle());
        tx.set_label(last, first_label)?;
        for label in further {
            let part = add_beside(tx, last, kind, Some(label))?;
            tx.connect(std::mem::replace(&mut last, part), part)?;
        }
        leaving
            .into_iter()
            .try_for_each(|flow| tx.set_source(flow, last).and_then(|()| tx.set_default(flow, Some(flow) == default)))
    }
}

fn too_few() -> ModelError {
    ModelError::Arguments("`labels` needs one label for each part, and at least two".into())
}
