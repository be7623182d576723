use bpmn_ir::{ModelError, Transaction};

use crate::graph::{Run, lead_as_one};

arguments! {
    /// Lets two steps change places in the flow. Each keeps its lane.
    SwapElements {
        /// The id of one of the two flow nodes that change places in the flow.
        first_id: String => "The one step.",
        /// The id of the second of the two flow nodes that change places in the flow.
        second_id: String => "The other.",
    } optional {}
}

impl SwapElements {
    pub(super) const EXAMPLE: &str = r#"{"first_id": "pack", "second_id": "ship"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let (one, other) =
            (Run::find(tx.model(), &self.first_id, None)?, Run::find(tx.model(), &self.second_id, None)?);
        let (first, second) = (tx.element(one.first)?, tx.element(other.first)?);
        if one.carried.iter().any(|node| other.carried.contains(node)) || first.parent() != second.parent() {
            let cause = "one holds the other, or they are not in the same process or sub-process; use `move_element`";
            return Err(ModelError::unsuitable(first, format!("cannot change places with {second}: {cause}")));
        }
        for (this, that) in [(&one, &other), (&other, &one)] {
            let entering: Vec<_> =
                this.whole.entering.iter().copied().filter(|flow| !that.whole.leaving.contains(flow)).collect();
            lead_as_one(tx, &entering, that.first)?;
            lead_as_one(tx, &this.whole.leaving, if that.next == this.first { that.first } else { that.next })?;
        }
        Ok(())
    }
}
