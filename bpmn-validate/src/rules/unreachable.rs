//! Every node should be on some path from a start. This is advice, since people build a step at a time.

use std::collections::HashSet;

use bpmn_ir::{Activity, Change, Element, Event, FlowNode, Kind, Scope, Severity, SubProcess, Trigger};

use super::{Findings, Rule, sets};

pub(super) const RULE: Rule = Rule { name: "unreachable", severity: Severity::Warning, check, suspects };

fn suspects<'m>(element: Element<'m>, change: &Change) -> Vec<Element<'m>> {
    let kind = element.kind();
    let matters = match change {
        _ if kind == Kind::LinkEventDefinition => true,
        Change::Attribute(..) => sets(
            change,
            &["id", "sourceRef", "targetRef", "attachedToRef", "isForCompensation", "triggeredByEvent", "instantiate"],
        ),
        Change::Rearranged(_) => true,
        _ => kind.is_flow_node() || kind == Kind::SequenceFlow,
    };
    // A broken flow may end in another scope than its own.
    let beyond = element.ends().filter(|_| matters).and_then(|(_, target)| target.scope());
    [Some(element), element.scope(), beyond]
        .into_iter()
        .flatten()
        .filter(|scope| matters && scope.kind().is_scope())
        .collect()
}

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(scope) = element.cast::<Scope<'_>>().filter(|scope| scope.kind() != Kind::AdHocSubProcess) else { return };
    let has_start = scope.nodes().any(|node| node.kind() == Kind::StartEvent);
    let catches: Vec<_> =
        scope.nodes().filter_map(|node| Some((node, link(node, Kind::IntermediateCatchEvent)?))).collect();
    let mut reached = HashSet::new();
    let mut spread = |starts: Vec<_>| {
        let mut found: Vec<FlowNode<'_>> = starts.into_iter().filter(|node| reached.insert(*node)).collect();
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            let throw = link(node, Kind::IntermediateThrowEvent);
            let linked =
                throw.into_iter().flat_map(|throw| catches.iter().filter(move |(_, catch)| throw.is_linked_to(*catch)));
            let onward = node.outgoing().into_iter().filter_map(|flow| flow.target());
            let onward = onward.chain(node.boundary_events().map(|event| *event)).chain(linked.map(|(node, _)| *node));
            found.extend(onward.filter(|node| reached.insert(*node)));
            next += 1;
        }
        found
    };
    spread(scope.nodes().filter(|&node| is_start(node, scope, has_start)).collect());

    // One finding for each part that is cut off, at its head. A loop has none, so any of its nodes will do.
    let is_head = |node: &FlowNode<'_>| node.kind() != Kind::BoundaryEvent && node.incoming().is_empty();
    for head in scope.nodes().filter(is_head).chain(scope.nodes()) {
        let part: Vec<_> = spread(vec![head]).into_iter().map(Element::from).collect();
        let Some((_, behind)) = part.split_first() else { continue };
        let others = match behind {
            [] => String::new(),
            [only] => format!(", nor can {only} after it"),
            _ => format!(", nor can the {} elements after it", behind.len()),
        };
        findings.report(
            head.element(),
            behind,
            format!("{head} cannot be reached from a start{others}"),
            "lead a flow to it, or delete it",
        );
    }
}

fn is_start<'m>(node: FlowNode<'m>, scope: Scope<'m>, has_start: bool) -> bool {
    let incoming = node.incoming();
    let event = node.cast::<Event<'m>>().filter(|event| event.kind() == Kind::BoundaryEvent);
    // What hangs on a broken reference, or on a flow from another scope, is another rule's finding.
    let is_excused =
        incoming.iter().any(|flow| flow.source().is_none_or(|source| source.parent() != Some(scope.element())));
    is_excused
        || event.is_some_and(|event| event.host().is_none_or(|host| host.parent() != Some(scope.element())))
        || node.kind() == Kind::StartEvent
        || node.cast::<SubProcess<'m>>().is_some_and(SubProcess::is_triggered_by_event)
        || node.cast::<Activity<'m>>().is_some_and(Activity::is_for_compensation)
        || incoming.is_empty() && event.is_none() && (!has_start || node.attribute("instantiate") == Some("true"))
}

fn link(node: FlowNode<'_>, kind: Kind) -> Option<Trigger<'_>> {
    node.cast::<Event<'_>>().filter(|event| event.kind() == kind)?.trigger(Kind::LinkEventDefinition)
}
