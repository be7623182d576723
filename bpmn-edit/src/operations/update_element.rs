use std::collections::HashSet;

use bpmn_ir::json::JsonError;
use bpmn_ir::outline::{EventReference, Outline, Step};
use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, MessageFlow, ModelError, Task, Transaction};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::delete_element::discard;
use super::move_to_lane::change_lane;
use crate::facts::is_subject;
use crate::graph::{choice, handles};

arguments! {
    /// Changes the given fields of an element, such as its label, type or lane, and keeps all else.
    ///
    /// It sets triggers, timers, loops, documentation and all other fields of an outline's element, on pools and lanes
    /// too. An empty text clears a field. A retype keeps vendor data and all else that the new type can hold, and says
    /// what it dropped; it is refused while the element has flows or boundary events that the new type cannot have.
    /// Given `branches`, `process` or `boundary_events`, those replace what the outline shows there.
    UpdateElement {
        /// The element's `id`, and the fields to change.
        new_element: Step,
    } optional {}
}

impl UpdateElement {
    pub(super) const EXAMPLE: &str =
        r#"{"new_element": {"id": "late", "label": "3 days", "timer": {"type": "duration", "value": "P3D"}}}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let step = &self.new_element;
        let id = step
            .id
            .as_ref()
            .ok_or_else(|| ModelError::Arguments("`new_element` needs the `id` of the element to change".into()))?;
        let element = tx.model().find(id)?;
        if let Some(whole) = element.ancestors().find(|&whole| is_subject(whole)).filter(|_| !is_subject(element)) {
            return Err(ModelError::unsuitable(element, format!("is a part of {whole}; update that")));
        } else if step.has_structure() {
            return restructure(tx, element.handle(), step);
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

/// Replaces what an element holds or leads to, by way of the outline.
fn restructure(tx: &mut Transaction<'_>, element: Handle, step: &Step) -> Result<(), ModelError> {
    let (mut outline, _) = Outline::of(tx.model(), tx.extensions())?;
    let view = tx.element(element)?;
    let unshown =
        || ModelError::unsuitable(view, "has no entry of its own in the outline, so it has no structure to update");
    let old = view.id().and_then(|id| outline.step_mut(id)).ok_or_else(unshown)?;
    let given = serde_json::to_value(step).map_err(JsonError::from)?;
    let mut merged = serde_json::to_value(&*old).map_err(JsonError::from)?;
    let held = ids_in(&merged);
    given
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| *key != "id")
        .for_each(|(key, value)| merged[key] = value.clone());
    let gone = &held - &ids_in(&merged);
    *old = Deserialize::deserialize(&merged).map_err(JsonError::from)?;
    old.dead_end = step.dead_end.or(old.dead_end.filter(|_| step.next.is_none() && step.branches.is_none()));
    let mut whole = serde_json::to_value(outline).map_err(JsonError::from)?;
    drop_links(&mut whole, &gone);
    tx.replace_outline(&Deserialize::deserialize(&whole).map_err(JsonError::from)?)
}

fn ids_in(outline: &Value) -> HashSet<String> {
    let inner = outline.as_array().into_iter().flatten().chain(outline.as_object().into_iter().flat_map(Map::values));
    inner.flat_map(ids_in).chain(outline["id"].as_str().map(str::to_owned)).collect()
}

/// Takes the message flows, associations and data links to elements that are gone out of an outline.
fn drop_links(outline: &mut Value, gone: &HashSet<String>) {
    let is_gone = |id: &Value| id.as_str().is_some_and(|id| gone.contains(id));
    for (key, value) in outline.as_object_mut().into_iter().flatten().filter(|(key, _)| !key.starts_with("x-")) {
        let names_data = matches!(key.as_str(), "reads" | "writes");
        value.as_array_mut().into_iter().for_each(|list| {
            list.retain(|item| {
                !(names_data && is_gone(item) || is_gone(&item["source_ref"]) || is_gone(&item["target_ref"]))
            })
        });
        drop_links(value, gone);
    }
    outline.as_array_mut().into_iter().flatten().for_each(|item| drop_links(item, gone));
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
