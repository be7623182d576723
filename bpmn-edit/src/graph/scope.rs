//! What ties nodes to their process or sub-process besides their flows: compensation, links and data objects.

use bpmn_ir::text::quoted;
use bpmn_ir::{DataReference, Element, Event, FlowNode, Handle, Kind, ModelError, Repetition, Transaction, Trigger};

fn trigger(node: Element<'_>, kind: Kind) -> Option<Trigger<'_>> {
    node.cast::<Event<'_>>()?.trigger(kind)
}

pub(crate) fn is_compensation_boundary(node: Element<'_>) -> bool {
    node.kind() == Kind::BoundaryEvent && trigger(node, Kind::CompensateEventDefinition).is_some()
}

/// Returns whether a node, or something inside it, has a compensation handler.
fn is_compensable(node: Element<'_>) -> bool {
    let is_handler_start =
        |it: Element<'_>| it.kind() == Kind::StartEvent && trigger(it, Kind::CompensateEventDefinition).is_some();
    node.descendants().any(|it| is_compensation_boundary(it) || is_handler_start(it))
}

/// Says why a border cannot be put between, or taken from between, the `inner` nodes and the `outer` ones.
pub(crate) fn tie_between<'m>(inner: &[Element<'m>], outer: &[Element<'m>]) -> Option<String> {
    let thrown =
        |node: Element<'m>| trigger(node, Kind::CompensateEventDefinition).filter(|_| !node.kind().is_catch_event());
    let link = |node: Element<'m>| trigger(node, Kind::LinkEventDefinition)?.attribute("name");
    for (these, those) in [(inner, outer), (outer, inner)] {
        for &node in these {
            let named = thrown(node).and_then(|trigger| trigger.compensated_activity()).map(Element::from);
            if let Some(activity) = named.filter(|activity| those.contains(activity)) {
                return Some(format!("{node} compensates {activity}, and can do so only in its own scope"));
            }
            let partner = link(node).and_then(|name| those.iter().find(|other| link(**other) == Some(name)));
            if let Some(partner) = partner {
                return Some(format!("{node} and {partner} have the same link, which counts within one scope"));
            }
        }
    }
    // Compensation reaches into sub-processes, but not out of them.
    let throw = inner.iter().find(|node| thrown(**node).is_some_and(|it| it.compensated_activity().is_none()))?;
    let other = outer.iter().find(|node| is_compensable(**node))?;
    Some(format!("{throw} compensates its whole scope, so whether {other} takes part would change"))
}

/// Moves the data objects that `nodes` use outwards, until they are in a scope that encloses all their users.
pub(crate) fn widen_data_scopes(tx: &mut Transaction<'_>, nodes: &[Handle]) -> Result<(), ModelError> {
    let mut uses = Vec::new();
    for node in nodes.iter().filter_map(|&node| tx.element(node).ok()).flat_map(Element::descendants) {
        let links = node.cast::<FlowNode<'_>>().into_iter().flat_map(FlowNode::data_associations);
        let data = links.filter_map(|link| link.data()).filter(|data| data.kind() == Kind::DataObjectReference);
        let definition = |data: Element<'_>| Some(data.cast::<DataReference<'_>>()?.definition()?.handle());
        uses.extend(data.flat_map(|it| [Some(it.handle()), definition(it)]).flatten().map(|it| (node.handle(), it)));
    }
    for (node, data) in uses {
        let (user, object) = (tx.element(node)?, tx.element(data)?);
        let shared = object.ancestors().find(|scope| user.ancestors().any(|outer| outer == *scope));
        if let Some(scope) = shared.filter(|scope| scope.kind().is_scope() && object.parent() != Some(*scope)) {
            if let Some(clash) = data_clash(object, scope) {
                return Err(ModelError::Arguments(clash));
            }
            tx.relocate(data, scope.handle(), None)?;
        }
    }
    Ok(())
}

/// Says why an element cannot move into `scope`, if it is a data object with a namesake there.
pub(crate) fn data_clash(object: Element<'_>, scope: Element<'_>) -> Option<String> {
    // Modelers name either the object or its reference.
    fn name(object: Element<'_>) -> Option<&str> {
        object.label().or_else(|| object.referrers().find_map(|reference| reference.holder().label()))
    }
    let own = name(object).filter(|_| object.kind() == Kind::DataObject)?;
    scope.children_of(Kind::DataObject).find(|other| name(*other) == Some(own))?;
    Some(format!("{scope} has a data object {} too, and the two would become one; rename one first", quoted(own)))
}

/// Describes what changes for `nodes`, beyond their place, when they move into `scope`.
pub(crate) fn crossing_notes(nodes: &[Element<'_>], scope: Element<'_>) -> Vec<String> {
    let Some(first) = nodes.first() else { return Vec::new() };
    let (old, new): (Vec<_>, Vec<_>) =
        (first.ancestors().collect(), [scope].into_iter().chain(scope.ancestors()).collect());
    let mut notes = Vec::new();
    for (these, those, verb) in [(&old, &new, "no longer applies"), (&new, &old, "now applies")] {
        for outer in these.iter().filter(|outer| !those.contains(outer)) {
            let events = outer.cast().into_iter().flat_map(FlowNode::boundary_events).map(Element::from);
            let inner = outer
                .children()
                .filter(|it| it.cast::<Repetition<'_>>().is_some() || it.flag("triggeredByEvent") == Some(true));
            notes.extend(events.chain(inner).map(|part| format!("{part} of {outer} {verb} to {first}")));
        }
    }
    let scoped = [Kind::EscalationEventDefinition, Kind::CompensateEventDefinition];
    let throws =
        |node: Element<'_>| !node.kind().is_catch_event() && scoped.iter().any(|&kind| trigger(node, kind).is_some());
    let events = nodes.iter().filter(|node| node.kind() == Kind::EndEvent || throws(**node));
    notes.extend(events.map(|event| format!("{event} now acts on {scope}, and no longer on {}", old[0])));
    notes
}
