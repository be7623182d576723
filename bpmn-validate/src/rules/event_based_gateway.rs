//! An event-based gateway waits for the first of the events after it, so each must catch and have no other incoming
//! flow.

use bpmn_ir::{Element, Event, FlowNode, Kind, SequenceFlow};

use super::support::{Findings, Rule, near};

pub(super) const RULE: Rule = Rule::error("event-based-gateway", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(gateway) = element.cast::<FlowNode<'_>>().filter(|node| node.kind() == Kind::EventBasedGateway) else {
        return;
    };
    let targets: Vec<_> = gateway.outgoing().into_iter().filter_map(SequenceFlow::target).collect();
    let is_message = |node: &FlowNode<'_>| {
        node.cast::<Event<'_>>().is_some_and(|event| event.trigger(Kind::MessageEventDefinition).is_some())
    };
    let has_message_event = targets.iter().any(is_message);
    // A target that no flow may enter is another rule's finding.
    for target in targets.into_iter().filter(|target| target.can_be_entered() && target.parent() == element.parent()) {
        let is_task = target.kind() == Kind::ReceiveTask;
        let (fault, way_out) = if !is_task && target.kind() != Kind::IntermediateCatchEvent {
            ("waits for nothing", "put a catching event or a receive task first on that branch")
        } else if is_task && has_message_event {
            ("races with a message event", "use receive tasks or message events here, not both")
        } else if target.boundary_events().next().is_some() {
            ("has a boundary event", "make that event another branch of the gateway")
        } else if target.incoming().len() > 1 {
            ("has a further incoming flow", "lead that flow to the gateway, or past the event")
        } else {
            continue;
        };
        return findings.report(element, &[*target], format!("{gateway} leads to {target}, which {fault}"), way_out);
    }
}
