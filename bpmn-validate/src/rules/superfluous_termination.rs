//! A terminate event stops other paths, so it misleads where there never are any.

use bpmn_ir::{Element, Event, FlowNode, Kind};

use super::support::{Findings, Rule, Wiring, scopes};

pub(super) const RULE: Rule = Rule::warning("superfluous-termination", check, scopes);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(wiring) = Wiring::of(element) else { return };
    let terminates = |end: &Element<'_>| {
        end.cast::<Event<'_>>().is_some_and(|end| end.trigger(Kind::TerminateEventDefinition).is_some())
    };
    let ends: Vec<_> = element.children_of(Kind::EndEvent).filter(terminates).collect();
    // Without a start event all first steps begin at once, and an event sub-process may run beside its parent.
    if ends.is_empty() || !wiring.has(Kind::StartEvent) || element.is_event_sub_process() || wiring.0.nodes().any(forks)
    {
        return;
    }
    for end in ends {
        let cause = format!("{end} terminates {element}, where nothing else can be running");
        findings.report(end, &[], cause, "make it a plain end event");
    }
}

fn forks(node: FlowNode<'_>) -> bool {
    let chooses_one = matches!(node.kind(), Kind::ExclusiveGateway | Kind::EventBasedGateway);
    !chooses_one && node.outgoing().len() > 1
        || node.is_event_sub_process()
        || node.cast::<Event<'_>>().is_some_and(|event| !event.is_interrupting())
}
