use bpmn_ir::{Handle, Kind, ModelError, Transaction};

use crate::graph::{Run, add_beside, lead};

arguments! {
    /// Makes a step, or a run of steps, optional: a new decision either enters it or skips it.
    MakeOptional {
        /// The id of the first of the consecutive flow nodes that a new gateway can skip.
        first_id: String => "The first step.",
    } optional {
        /// The id of the last of the consecutive flow nodes that a new gateway can skip. Leave it out to make just one
        /// optional.
        last_id until: String => "The last step, if there are several.",
        /// The label of the new gateway that decides whether to run or skip the optional flow nodes, usually a
        /// question.
        label with_label: String => "The question on the new gateway.",
        /// The label of the sequence flow from the new gateway to the flow nodes that become optional.
        condition with_condition: String => "The name of the branch that does the steps.",
        /// The label of the sequence flow by which the new gateway skips the flow nodes that become optional.
        else_condition with_else_condition: String => "The name of the branch that skips them.",
        /// The condition expression under which the new gateway runs the optional flow nodes. The flow that skips them
        /// then becomes its default flow.
        expression with_expression: String => "The formal condition for doing them. Skipping is then the default.",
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
    for (flow, (_, name)) in flows.into_iter().zip(branches) {
        tx.set_label(flow, name.as_deref().unwrap_or_default())?;
    }
    tx.set_condition(flows[0], expression.as_deref().unwrap_or_default())?;
    tx.set_default(flows[1], expression.is_some())
}
