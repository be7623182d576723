use bpmn_ir::outline::Step;
use bpmn_ir::{Element, FlowNode, Kind, ModelError, Transaction};

use crate::graph::Rejoin;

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
            let mut event = self.event.clone();
            if let Some(rejoin) = self.rejoin(tx.view(host)?) {
                let merge = rejoin.merge(tx)?;
                event.next = Some(tx.ensure_id(merge)?);
            }
            return tx.add_boundary_event(host, &event).map(drop);
        };
        let is_listed = tx.view::<FlowNode<'_>>(event)?.lane().is_some();
        let lane = tx.view::<FlowNode<'_>>(host)?.lane().filter(|_| is_listed).map(|lane| lane.handle());
        tx.set_host(event, host)?;
        tx.set_lane(event, lane)?;
        tx.set_fields(event, &self.event)
    }

    /// Finds the parallel join after `host`, if the event's path must reach it in place of the host's branch: the event
    /// interrupts, and its path names that join as `next`, or does not say how it ends.
    fn rejoin(&self, host: FlowNode<'_>) -> Option<Rejoin> {
        let event = &self.event;
        let is_compensation = event.event_definition == Some(Kind::CompensateEventDefinition.into());
        let last = event.path.as_ref().and_then(|path| path.last()).unwrap_or(event);
        let is_open =
            last.kind != Some(Kind::EndEvent.into()) && last.dead_end != Some(true) && last.branches.is_none();
        let is_open = is_open && (std::ptr::eq(last, event) || last.next.is_none());
        if event.cancel_activity == Some(false) || is_compensation || !is_open {
            return None;
        }
        let names = |id: &String, join| host.model().find(id).is_ok_and(|it| it.handle() == join);
        Rejoin::after(host).filter(|rejoin| event.next.as_ref().is_none_or(|id| names(id, rejoin.join)))
    }
}
