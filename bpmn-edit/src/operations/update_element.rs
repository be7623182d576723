use bpmn_ir::outline::{EventReference, Step};
use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, MessageFlow, ModelError, Task, Transaction};

use super::delete_element::discard;
use crate::graph::{choice, handles};

arguments! {
    /// Changes the given fields of an element, such as its label, type or lane, and keeps all else.
    UpdateElement {
        /// The element's `id`, and the fields to change.
        new_element: Step,
    } optional {}
}

impl UpdateElement {
    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let step = &self.new_element;
        let id = step
            .id
            .as_ref()
            .ok_or_else(|| ModelError::Arguments("`new_element` needs the `id` of the element to change".into()))?;
        let element = tx.model().find(id)?;
        let structure =
            [step.branches.is_some(), step.process.is_some(), step.boundary_events.is_some(), step.path.is_some()];
        let flow = [
            step.next.is_some(),
            step.dead_end.is_some(),
            step.has_join.is_some(),
            step.join_id.is_some(),
            step.join_lane_id.is_some(),
        ];
        if structure.contains(&true) || flow.contains(&true) {
            return Err(ModelError::unsuitable(
                element,
                "keeps its branches, contents and flows in an update; change those with the other operations",
            ));
        }
        let (message, element) = (message_of(element), element.handle());
        if let Some(kind) = step.kind.filter(|kind| tx.element(element).is_ok_and(|old| old.kind() != kind.0)) {
            // Tasks and events name their message in different places, so it is taken off and put on again.
            let with_message = |reference| Step::default().with_event_reference(reference);
            let keeps = kind.0.is_event() != tx.element(element)?.kind().is_event()
                && (kind.0.is_event() || matches!(kind.0, Kind::SendTask | Kind::ReceiveTask));
            let message = message.filter(|_| keeps);
            message.iter().try_for_each(|_| tx.set_fields(element, &with_message(EventReference::default())))?;
            retype(tx, element, kind.0)?;
            if let Some(id) = message {
                let mut kept = with_message(EventReference::default().with_id(id));
                kept.event_definition = kind.0.is_event().then(|| Kind::MessageEventDefinition.into());
                tx.set_fields(element, &kept)?;
            }
        }
        tx.set_fields(element, step)?;
        match step.lane_id.as_deref() {
            None => Ok(()),
            Some("") => change_lane(tx, element, None),
            Some(lane) => change_lane(tx, element, Some(tx.model().find(lane)?.handle())),
        }
    }
}

fn message_of(element: Element<'_>) -> Option<String> {
    let of_event = || element.cast::<Event<'_>>()?.triggers().next()?.subject();
    let message =
        element.cast().and_then(Task::message).or_else(of_event).filter(|message| message.kind() == Kind::Message);
    message?.id().map(str::to_owned)
}

/// Puts a node in a lane, with those of its boundary events and contents that were listed beside it.
fn change_lane(tx: &mut Transaction<'_>, handle: Handle, lane: Option<Handle>) -> Result<(), ModelError> {
    let node: FlowNode<'_> = tx.view(handle)?;
    let attached =
        node.boundary_events().map(|event| *event).chain(node.descendants().skip(1).filter_map(Element::cast));
    let followers = handles(attached.filter(|other| other.lane().is_some() && other.lane() == node.lane()));
    [handle].into_iter().chain(followers).try_for_each(|node| tx.set_lane(node, lane))
}

fn retype(tx: &mut Transaction<'_>, handle: Handle, kind: Kind) -> Result<(), ModelError> {
    let element = tx.element(handle)?;
    let node: FlowNode<'_> = element.expect()?;
    if let Some(obstacle) = obstacle(node, kind) {
        return Err(ModelError::unsuitable(node, format!("cannot become a `{}`: {obstacle}", kind.name())));
    }
    let takes_conditions = kind.holds_default();
    let conditional =
        handles(node.outgoing().into_iter().filter(|flow| !takes_conditions && flow.condition().is_some()));
    let contents = handles(node.children().filter(|child| child.kind().is_flow_node() && !kind.is_sub_process()));
    let misfits =
        node.children().filter(|part| part.kind().is_trigger() && kind.is_event() && !kind.takes_trigger(part.kind()));
    let misfits = handles(misfits);
    discard(tx, &[contents, misfits].concat())?;
    conditional.into_iter().try_for_each(|flow| tx.set_condition(flow, ""))?;
    tx.retype(handle, kind)
}

/// What is attached to the node that its new kind cannot have, and that is too much to drop in passing.
fn obstacle(node: FlowNode<'_>, kind: Kind) -> Option<String> {
    let in_the_way = |what: String| format!("first remove {what}");
    if [node.kind(), kind].contains(&Kind::BoundaryEvent) {
        return Some("only a new event can be attached to an activity, and an attached one stays so".into());
    }
    let entering = node.incoming().into_iter().filter(|_| kind == Kind::StartEvent);
    let leaving = node.outgoing().into_iter().filter(|_| kind == Kind::EndEvent);
    let events = node.boundary_events().filter(|_| !kind.is_activity()).map(|event| event.to_string());
    let cannot_take = |flow: &MessageFlow<'_>| {
        kind.is_gateway() || kind.is_event() && kind.is_catch_event() == (flow.source() == Some(node.element()))
    };
    let messages = node.message_flows().filter(cannot_take).map(|flow| flow.to_string());
    entering.chain(leaving).map(choice).chain(events).chain(messages).next().map(in_the_way)
}
