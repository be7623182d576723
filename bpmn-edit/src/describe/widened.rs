//! Notes on elements that mean more after an edit, because something that narrowed them is gone. BPMN reads a missing
//! reference as "any", so the list of differences alone would not warn a reader.

use std::collections::BTreeSet;

use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, Model, SequenceFlow};

use super::conditions::has_condition;
use super::edit::present;
use crate::facts::owner;

/// What narrows the meaning of an element, such as the error that it catches.
pub(super) struct Limit {
    element: Handle,
    /// The kind of the event definition or task that has the limit, or of the sequence flow.
    kind: Kind,
    strength: Strength,
    /// What the element is limited to, in words.
    name: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Absent,
    /// It names an error or escalation that has no code, and so matches all.
    Nominal,
    Full,
}

/// The limits of the changed `subjects`, and of the events that depend on them, in the model before the edit.
pub(super) fn limits_before(model: &Model, subjects: &BTreeSet<Handle>) -> Vec<Limit> {
    let mut affected = subjects.clone();
    let mut open: Vec<_> = subjects.iter().filter_map(|&handle| present(model, handle)).collect();
    while let Some(element) = open.pop() {
        if matches!(element.kind(), Kind::Error | Kind::Escalation) || element.kind().is_trigger() {
            let users = element.referrers().filter_map(|reference| owner(reference.holder()));
            open.extend(users.filter(|user| affected.insert(user.handle())));
        }
    }
    affected.into_iter().filter_map(|handle| present(model, handle)).flat_map(limits).collect()
}

/// A note for each of the earlier limits that is weaker in `model`.
pub(super) fn notes(before: &[Limit], model: &Model) -> Vec<String> {
    let mut notes = Vec::new();
    for old in before.chunk_by(|a, b| a.element == b.element) {
        let Some(element) = present(model, old[0].element) else { continue };
        let new = limits(element);
        for kind in old.iter().map(|limit| limit.kind).collect::<BTreeSet<_>>() {
            // An event with several definitions of one kind is as wide as the widest.
            let [was, now] = [old, &new[..]]
                .map(|limits| limits.iter().filter(|limit| limit.kind == kind).min_by_key(|limit| limit.strength));
            if let Some((was, now)) = was.zip(now)
                && now.strength < was.strength
            {
                notes.push(note(element, was, now));
            }
        }
    }
    notes
}

fn limits(element: Element<'_>) -> Vec<Limit> {
    let limit = |kind, (strength, name)| Limit { element: element.handle(), kind, strength, name };
    if let Some(event) = element.cast::<Event<'_>>() {
        return event.triggers().map(|trigger| limit(trigger.kind(), narrowing(trigger.into()))).collect();
    }
    let is_tested = |flow: SequenceFlow<'_>| {
        let chooses = |source: FlowNode<'_>| match source.kind() {
            Kind::ParallelGateway | Kind::EventBasedGateway => false,
            _ => source.default_flow() != Some(flow) && has_several_flows(source),
        };
        flow.source().is_some_and(chooses)
    };
    match element.kind() {
        Kind::SendTask | Kind::ReceiveTask => vec![limit(element.kind(), narrowing(element))],
        Kind::SequenceFlow if has_condition(element) => vec![limit(element.kind(), (Strength::Full, String::new()))],
        Kind::SequenceFlow if element.cast().is_some_and(is_tested) => {
            vec![limit(element.kind(), (Strength::Absent, String::new()))]
        }
        _ => Vec::new(),
    }
}

/// Whether several sequence flows leave a node. It stops at the second, since a gateway may have thousands.
fn has_several_flows(node: FlowNode<'_>) -> bool {
    let starts = node.referrers().filter(|reference| reference.attribute() == Some("sourceRef"));
    starts.filter(|reference| reference.holder().kind() == Kind::SequenceFlow).nth(1).is_some()
}

/// How far an event definition, send task or receive task is narrowed, and to what.
fn narrowing(holder: Element<'_>) -> (Strength, String) {
    let narrows = |name| matches!(name, "errorRef" | "escalationRef" | "activityRef" | "messageRef" | "signalRef");
    let Some(reference) = holder.references().find(|reference| reference.attribute().is_some_and(narrows)) else {
        return (Strength::Absent, String::new());
    };
    // Some engines read an `errorRef` that names no element as the code itself.
    let Some(target) = reference.target() else { return (Strength::Full, format!("`{}`", reference.text())) };
    let lacks = |code| target.attribute(code).is_none_or(|code| code.trim().is_empty());
    let has_no_code = match target.kind() {
        Kind::Error => lacks("errorCode"),
        Kind::Escalation => lacks("escalationCode"),
        _ => false,
    };
    (if has_no_code { Strength::Nominal } else { Strength::Full }, target.to_string())
}

fn note(element: Element<'_>, was: &Limit, now: &Limit) -> String {
    let (name, catches) = (&was.name, element.kind().is_catch_event());
    let what = match was.kind {
        Kind::SequenceFlow => return format!("{element} lost its condition, so it can now always be taken"),
        Kind::CompensateEventDefinition if !catches => {
            return format!("{element} now compensates all completed activities in its scope, not only {name}");
        }
        Kind::CompensateEventDefinition => "activity",
        Kind::ErrorEventDefinition => "error",
        Kind::EscalationEventDefinition => "escalation",
        Kind::SignalEventDefinition => "signal",
        _ => "message",
    };
    let catches_all = catches && matches!(was.kind, Kind::ErrorEventDefinition | Kind::EscalationEventDefinition);
    match (catches_all, now.strength) {
        (true, Strength::Absent) => format!("{element} now catches all {what}s, not only {name}"),
        (true, _) => format!("{element} now catches all {what}s, since {} has no code", now.name),
        (false, Strength::Absent) => format!("{element} no longer says which {what} it is for; that was {name}"),
        (false, _) => format!("{element} now throws an {what} without a code, since {} has none", now.name),
    }
}
