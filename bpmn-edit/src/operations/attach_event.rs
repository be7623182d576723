use bpmn_ir::outline::Step;
use bpmn_ir::{Element, FlowNode, Kind, ModelError, Transaction};

arguments! {
    /// Attaches a boundary event, such as a timer or an error, to an activity, with the `path` that handles it.
    ///
    /// The handler gets an end event unless it has one or a `next`. With the `id` of an existing boundary event, that
    /// one moves to this activity. `update_element` changes an event, and `delete_element` detaches it with its handler.
    AttachEvent {
        /// The id of the activity to which the boundary event is attached.
        host_id: String => "The activity.",
        /// The boundary event to attach: its trigger, its label and the flow nodes that handle it. Its `type` may be
        /// left out.
        event: Step => "The event. It needs no `type`.",
    } optional {}
}

impl AttachEvent {
    pub(super) const EXAMPLE: &str = r#"{"host_id": "check", "event": {"eventDefinition": "errorEventDefinition", "path": [{"type": "userTask", "label": "Check by hand"}], "next": "approved"}}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let host = tx.model().find(&self.host_id)?.handle();
        let existing = self.event.id.as_ref().and_then(|id| tx.model().find(id).ok());
        let existing = existing.filter(|event| event.kind() == Kind::BoundaryEvent && !self.event.has_structure());
        let Some(event) = existing.map(Element::handle) else {
            return tx.add_boundary_event(host, &self.event).map(drop);
        };
        let is_listed = tx.view::<FlowNode<'_>>(event)?.lane().is_some();
        let lane = tx.view::<FlowNode<'_>>(host)?.lane().filter(|_| is_listed).map(|lane| lane.handle());
        tx.set_host(event, host)?;
        tx.set_lane(event, lane)?;
        tx.set_fields(event, &self.event)
    }
}
