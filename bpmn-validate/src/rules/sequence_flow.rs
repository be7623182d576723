//! A sequence flow stays in one process or sub-process, between nodes that can be left and entered.

use bpmn_ir::{Element, Event, FlowNode, Kind, SequenceFlow};

use super::support::{Findings, Rule, near};

pub(super) const RULE: Rule = Rule::error("sequence-flow", check, near);

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(flow) = element.cast::<SequenceFlow<'_>>() else { return };
    let Some((source, target)) = flow.source().zip(flow.target()) else { return };
    // A boundary event that is not in the scope of its host is another rule's finding.
    if source.cast().and_then(Event::host).is_some_and(|host| host.parent() != source.parent()) {
        return;
    }
    let (fault, way_out) = if source.process() != target.process() {
        ("but they are in different processes".to_owned(), "between pools, use a message flow")
    } else if source.parent() != target.parent() {
        (
            "across the border of a sub-process".to_owned(),
            "connect to the sub-process itself, or leave it by a boundary event",
        )
    } else if !source.can_be_left() {
        (format!("but no flow may leave {}", role(source)), "let it start elsewhere, or delete it")
    } else if !target.can_be_entered() {
        (format!("but no flow may enter {}", role(target)), "lead it elsewhere, or delete it")
    } else {
        return;
    };
    findings.report(element, &[*source, *target], format!("{flow} leads from {source} to {target}, {fault}"), way_out);
}

fn role(node: FlowNode<'_>) -> &'static str {
    match node.kind() {
        Kind::StartEvent => "a start event",
        Kind::EndEvent => "an end event",
        Kind::BoundaryEvent => "a boundary event",
        Kind::IntermediateThrowEvent => "the throwing end of a link",
        Kind::IntermediateCatchEvent => "the catching end of a link",
        _ if node.is_event_sub_process() => "an event sub-process",
        _ => "a compensation handler",
    }
}
