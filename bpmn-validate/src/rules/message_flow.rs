//! A message passes between two pools, from something that can send to something that can receive.

use bpmn_ir::{Element, Event, FlowNode, Kind, MessageFlow};

use super::support::{Findings, Rule, near};

pub(super) const RULE: Rule = Rule::forbidden("message-flow", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some((source, target)) = element.cast::<MessageFlow<'_>>().and_then(|flow| flow.ends()) else { return };
    let (fault, way_out) = if !can_talk(source, true) {
        ("but the first cannot send a message", "let it start at a pool, an activity or a throwing message event")
    } else if !can_talk(target, false) {
        ("but the second cannot receive a message", "lead it to a pool, an activity or a catching message event")
    } else if side(source) == side(target) {
        ("which are in the same pool", "within a pool, use a sequence flow")
    } else {
        return;
    };
    findings.report(element, &[source, target], format!("{element} leads from {source} to {target}, {fault}"), way_out);
}

fn can_talk(end: Element<'_>, sends: bool) -> bool {
    let Some(event) = end.cast::<Event<'_>>() else {
        return end.kind() == Kind::Participant || end.kind().is_activity();
    };
    // A plain event may be one whose trigger is yet to be chosen.
    end.kind().is_catch_event() != sends
        && (event.triggers().next().is_none() || event.trigger(Kind::MessageEventDefinition).is_some())
}

/// Returns the pool that a source or target is in, or its process if that has no pool.
fn side(end: Element<'_>) -> Element<'_> {
    let process = end.cast().and_then(FlowNode::process);
    process.map_or(end, |process| process.pool().map_or(process.element(), Element::from))
}
