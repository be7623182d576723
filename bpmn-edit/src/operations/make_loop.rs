use bpmn_ir::{Kind, ModelError, Transaction};

use super::make_optional::decide;
use crate::graph::{Run, add_beside, lead};

arguments! {
    /// Repeats a step, or a run of steps: a new decision after it either goes back to its start or carries on.
    MakeLoop {
        /// The first step, which the loop goes back to.
        first_id: String,
    } optional {
        /// The last step, if there are several.
        last_id until: String,
        /// The question on the new gateway.
        label with_label: String,
        /// The name of the branch that goes back.
        condition with_condition: String,
        /// The name of the branch that carries on.
        else_condition with_else_condition: String,
        /// The formal condition for going back. Carrying on is then the default.
        expression with_expression: String,
    }
}

impl MakeLoop {
    pub(super) const EXAMPLE: &str =
        r#"{"first_id": "pack", "label": "Sealed?", "condition": "no", "else_condition": "yes"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let run = Run::find(tx.model(), &self.first_id, self.last_id.as_deref())?;
        let merge = add_beside(tx, run.first, Kind::ExclusiveGateway, None)?;
        let split = add_beside(tx, run.last, Kind::ExclusiveGateway, self.label.as_deref())?;
        lead(tx, &run.whole.entering, merge)?;
        tx.connect(merge, run.first)?;
        lead(tx, &run.whole.leaving, split)?;
        decide(tx, split, [(merge, &self.condition), (run.next, &self.else_condition)], &self.expression)
    }
}
