use bpmn_ir::{Kind, ModelError, Transaction};

use super::make_optional::decide;
use crate::graph::{Run, add_beside, lead};

arguments! {
    /// Repeats a step, or a run of steps: a new decision after it either goes back to its start or carries on.
    MakeLoop {
        /// The id of the first flow node to repeat, to which the new loop goes back.
        first_id: String => "The first step, which the loop goes back to.",
    } optional {
        /// The id of the last flow node in the body of the new loop. Leave it out to repeat just one.
        last_id until: String => "The last step, if there are several.",
        /// The label of the new gateway that decides whether to repeat, usually a question.
        label with_label: String => "The question on the new gateway.",
        /// The label of the flow that goes back to the start of the loop.
        condition with_condition: String => "The name of the branch that goes back.",
        /// The label of the flow that leaves the loop.
        else_condition with_else_condition: String => "The name of the branch that carries on.",
        /// The condition expression under which the new loop's gateway goes back to repeat its flow nodes. The flow
        /// that leaves the loop then becomes the gateway's default flow.
        expression with_expression: String => "The formal condition for going back. Carrying on is then the default.",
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
