use std::collections::HashSet;

use bpmn_ir::json::JsonError;
use bpmn_ir::outline::{EventReference, Outline, Step, is_host_key};
use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, MessageFlow, ModelError, Task, Transaction};
use serde::Deserialize;
use serde_json::Value;

use super::delete_element::discard;
use super::find_whole;
use super::move_to_lane::change_lane;
use crate::graph::{choice, handles};
use crate::tools::json_children;

arguments! {
    /// Changes the given fields of an element, such as its label, type or lane, and keeps all else.
    ///
    /// It sets triggers, timers, loops, documentation and all other fields of an outline's element, on pools and lanes
    /// too. An empty text clears a field. A retype keeps vendor data and all else that the new type can hold, and says
    /// what it dropped; it is refused while the element has flows or boundary events that the new type cannot have.
    /// Given `branches`, `process` or `boundary_events`, those replace what the outline shows there.
    UpdateElement {
        /// The `id` of the BPMN element to update, with new values for the properties to change, such as its label or
        /// type. Properties that are left out keep their values.
        new_element: Step => "The element's `id`, and the fields to change.",
    } optional {}
}

impl UpdateElement {
    pub(super) const EXAMPLE: &str =
        r#"{"new_element": {"id": "late", "label": "3 days", "timer": {"type": "duration", "value": "P3D"}}}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let step = &self.new_element;
        let Some(id) = &step.id else {
            return Err(ModelError::Arguments("`new_element` needs the `id` of the element to change".into()));
        };
        let old = find_whole(tx.model(), id, "update that")?;
        let element = old.handle();
        if step.has_structure() {
            return restructure(tx, element, step);
        }
        if let Some(kind) = step.kind.filter(|kind| kind.0 != old.kind()) {
            retype_with_message(tx, element, kind.0)?;
        }
        tx.set_fields(element, step)?;
        match step.lane_id.as_deref() {
            None => Ok(()),
            Some("") => change_lane(tx, element, None),
            Some(lane) => change_lane(tx, element, Some(tx.model().find(lane)?.handle())),
        }
    }
}

/// Tasks and events refer to their message in different ways, so between the two it is removed and then set again.
fn retype_with_message(tx: &mut Transaction<'_>, handle: Handle, kind: Kind) -> Result<(), ModelError> {
    let element = tx.element(handle)?;
    let takes_message = kind.is_event() || matches!(kind, Kind::SendTask | Kind::ReceiveTask);
    let message = message_of(element).filter(|_| takes_message && kind.is_event() != element.kind().is_event());
    let Some(id) = message else { return retype(tx, handle, kind) };
    tx.set_fields(handle, &Step::default().with_event_reference(EventReference::default()))?;
    retype(tx, handle, kind)?;
    let mut kept = Step::default().with_event_reference(EventReference::default().with_id(id));
    kept.event_definition = kind.is_event().then(|| Kind::MessageEventDefinition.into());
    tx.set_fields(handle, &kept)
}

/// The id of the message that a task or event sends or receives.
fn message_of(element: Element<'_>) -> Option<String> {
    let of_event = || element.cast::<Event<'_>>()?.triggers().next()?.subject();
    let message =
        element.cast().and_then(Task::message).or_else(of_event).filter(|message| message.kind() == Kind::Message);
    message?.id().map(str::to_owned)
}

/// Replaces an element's contents, branches or boundary events, by changing the model's outline and applying that.
fn restructure(tx: &mut Transaction<'_>, element: Handle, step: &Step) -> Result<(), ModelError> {
    let (mut outline, _) = Outline::of(tx.model(), tx.extensions())?;
    let view = tx.element(element)?;
    let unshown =
        || ModelError::unsuitable(view, "has no entry of its own in the outline, so it has no structure to update");
    let old = view.id().and_then(|id| outline.step_mut(id)).ok_or_else(unshown)?;
    let given = serde_json::to_value(step).map_err(JsonError::from)?;
    let mut merged = serde_json::to_value(&*old).map_err(JsonError::from)?;
    let held = ids_in(&merged);
    for (key, value) in given.as_object().into_iter().flatten().filter(|(key, _)| *key != "id") {
        merged[key] = value.clone();
    }
    let gone = &held - &ids_in(&merged);
    *old = Deserialize::deserialize(&merged).map_err(JsonError::from)?;
    old.dead_end = step.dead_end.or(old.dead_end.filter(|_| step.next.is_none() && step.branches.is_none()));
    let mut whole = serde_json::to_value(outline).map_err(JsonError::from)?;
    drop_links(&mut whole, &gone);
    tx.replace_outline(&Deserialize::deserialize(&whole).map_err(JsonError::from)?)
}

fn ids_in(outline: &Value) -> HashSet<String> {
    json_children(outline).flat_map(ids_in).chain(outline["id"].as_str().map(str::to_owned)).collect()
}

/// Removes from an outline the message flows, associations and data links to the elements in `gone`.
fn drop_links(outline: &mut Value, gone: &HashSet<String>) {
    let is_gone = |id: &Value| id.as_str().is_some_and(|id| gone.contains(id));
    for (key, value) in outline.as_object_mut().into_iter().flatten().filter(|(key, _)| !is_host_key(key)) {
        let names_data = matches!(key.as_str(), "reads" | "writes");
        if let Some(list) = value.as_array_mut() {
            list.retain(|item| {
                !(names_data && is_gone(item) || is_gone(&item["source_ref"]) || is_gone(&item["target_ref"]))
            });
        }
        drop_links(value, gone);
    }
    for item in outline.as_array_mut().into_iter().flatten() {
        drop_links(item, gone);
    }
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

/// Why a node cannot get a new kind: it has a flow or boundary event that is too important to drop with a note.
fn obstacle(node: FlowNode<'_>, kind: Kind) -> Option<String> {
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
    entering.chain(leaving).map(choice).chain(events).chain(messages).next().map(|what| format!("first remove {what}"))
}
