//! Which processes an edit can have altered, so that only those are searched again.

use bpmn_ir::{Change, Changes, Element, Handle, Kind, Model};
use rustc_hash::FxHashSet;

pub(super) fn process_of(element: Element<'_>) -> Option<Handle> {
    std::iter::once(element).chain(element.ancestors()).find(|e| e.kind() == Kind::Process).map(Element::handle)
}

/// Returns the processes whose behaviour the changes can have altered. Labels, lanes, data, vendor data and drawing
/// cannot.
pub(super) fn altered_processes(model: &Model, changes: &Changes) -> FxHashSet<Handle> {
    let mut processes = FxHashSet::default();
    for change in changes {
        let Some(element) = model.get(change.handle()).filter(|&it| affects_net(it, change)) else { continue };
        match process_of(element) {
            Some(process) => _ = processes.insert(process),
            // A message flow, or an error that several processes may name. Its former ends are not known.
            None => return model.processes().map(|process| process.handle()).collect(),
        }
        // A process that lost a sender or a node to another is altered too, though it is no longer in the node's group.
        if matches!(change, Change::Moved(_)) && element.kind().is_flow_node() {
            return model.processes().map(|process| process.handle()).collect();
        }
    }
    processes
}

/// Returns whether a change touches anything that `bpmn-tokens` reads when it builds a net.
fn affects_net(element: Element<'_>, change: &Change) -> bool {
    const ATTRIBUTES: [&str; 14] = [
        "id",
        "sourceRef",
        "targetRef",
        "attachedToRef",
        "default",
        "cancelActivity",
        "isInterrupting",
        "instantiate",
        "triggeredByEvent",
        "isForCompensation",
        "errorRef",
        "escalationRef",
        "errorCode",
        "escalationCode",
    ];
    let kind = element.kind();
    let leaves_activity =
        || element.parent().and_then(Element::ends).is_some_and(|(from, _)| from.kind().is_activity());
    let is_translated = match kind {
        Kind::ConditionExpression => leaves_activity(),
        Kind::SequenceFlow | Kind::MessageFlow | Kind::Error | Kind::Escalation | Kind::EventDefinitionRef => true,
        Kind::StandardLoopCharacteristics | Kind::MultiInstanceLoopCharacteristics | Kind::Source | Kind::Target => {
            true
        }
        _ => kind.is_flow_node() || kind.is_trigger(),
    };
    is_translated
        && match change {
            Change::Attribute { name, .. } => kind == Kind::LinkEventDefinition || ATTRIBUTES.contains(&name.as_str()),
            Change::Text(_) => kind != Kind::ConditionExpression,
            _ => true,
        }
}
