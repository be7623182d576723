use bpmn_ir::{Handle, Kind, ModelError, Transaction};

use crate::graph::{Run, add_beside, lead};

arguments! {
    /// Makes a step, or a run of steps, optional: a new decision either enters it or skips it.
    MakeOptional {
        /// The first step.
        first_id: String,
    } optional {
        /// The last step, if there are several.
        last_id until: String,
        /// The question on the new gateway.
        label with_label: String,
        /// The name of the branch that does the steps.
        condition with_condition: String,
        /// The name of the branch that skips them.
        else_condition with_else_condition: String,
        /// The formal condition for doing them. Skipping is then the default.
        expression with_expression: String,
    }
}

impl MakeOptional {
    pub(super) const EXAMPLE: &str =
        r#"{"first_id": "ship", "label": "Collected?", "condition": "no", "else_condition": "yes"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let run = Run::find(tx.model(), &self.first_id, self.last_id.as_deref())?;
        let split = add_beside(tx, run.first, Kind::ExclusiveGateway, self.label.as_deref())?;
        let join = add_beside(tx, run.last, Kind::ExclusiveGateway, None)?;
        lead(tx, &run.whole.entering, split)?;
        lead(tx, &run.whole.leaving, join)?;
        decide(tx, split, [(run.first, &self.condition), (join, &self.else_condition)], &self.expression)?;
        tx.connect(join, run.next).map(drop)
    }
}

/// Gives a gateway two named branches. With an expression for the first, the second is the default.
pub(super) fn decide(
    tx: &mut Transaction<'_>,
    gateway: Handle,
    branches: [(Handle, &Option<String>); 2],
    expression: &Option<String>,
) -> Result<(), ModelError> {
    let flows = [tx.connect(gateway, branches[0].0)?, tx.connect(gateway, branches[1].0)?];
    flows
        .iter()
        .zip(branches)
        .try_for_each(|(&flow, (_, name))| tx.set_label(flow, name.as_deref().unwrap_or_default()))?;
    tx.set_condition(flows[0], expression.as_deref().unwrap_or_default())?;
    tx.set_default(flows[1], expression.is_some())
}
