use bpmn_ir::outline::Step;
use bpmn_ir::{ModelError, Transaction};

use crate::graph::Spot;

arguments! {
    /// Inserts an element into the flow, which may be a whole gateway with its branches.
    AddElement {
        /// The new element. It joins the lane of its anchor unless it names one.
        element: Step,
    } optional {
        /// The element that it follows, or the flow that it goes on.
        after_id after: String,
        /// The element that it precedes. With `after_id`, it goes on the flow between the two.
        before_id before: String,
    }
}

impl AddElement {
    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let spot = Spot::find(tx.model(), self.before_id.as_deref(), self.after_id.as_deref())?;
        let added = tx.add_step(spot.scope, &self.element, spot.lane, spot.next)?;
        added.entry().map_or(Ok(()), |entry| spot.enter(tx, entry))
    }
}
