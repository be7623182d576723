//! Boundary events, event sub-processes, and the events that throw to them or end a whole scope.

use std::ops::Range;

use bpmn_ir::{Element, Event, FlowNode, Kind, Trigger};

use super::{Translator, interrupts};
use crate::net::{Place, Priority, Transition, reachable};

const THROWN: [Kind; 3] = [Kind::ErrorEventDefinition, Kind::CancelEventDefinition, Kind::EscalationEventDefinition];

impl<'m> Translator<'_, 'm> {
    /// Lets a boundary event, or the start event of an event sub-process, happen without a node throwing to it.
    pub(super) fn add_external_trigger(&mut self, event: Event<'m>) {
        let is_boundary = event.kind() == Kind::BoundaryEvent;
        let has = |kind: Kind| event.trigger(kind).is_some();
        let Some(catching) = self.catching(event) else { return };
        if self.catchers.contains(&event.handle()) || is_boundary && has(Kind::CompensateEventDefinition) {
            return;
        }
        let armed = if is_boundary { Some(event.element()) } else { event.parent() };
        let armed = armed.and_then(|element| self.places.single(element));
        let is_expected = if is_boundary { !THROWN.into_iter().any(has) } else { has(Kind::TimerEventDefinition) };
        for message in self.awaited(*event) {
            // The event happens once for each message that the model sends, and otherwise at most once.
            let rearmed = armed.filter(|_| message.is_some() && !interrupts(event));
            let transition = catching.clone().consuming(armed).consuming(message).producing(rearmed);
            let priority = match message {
                None if !is_expected => Priority::Exceptional,
                None if interrupts(event) => Priority::Timeout,
                _ => Priority::Normal,
            };
            self.add(Transition { priority, ..transition });
        }
    }

    /// Returns the transitions of an event that throws to a catcher or ends a scope, and `None` for any other node.
    pub(super) fn throws(&self, node: FlowNode<'m>) -> Option<Vec<Transition>> {
        let event = node.cast::<Event<'m>>().filter(|event| !event.kind().is_catch_event())?;
        // The net of a single scope has no catcher: each lies outside it, or inside an event sub-process.
        if self.places.only_scope.is_none()
            && let Some(catcher) = catcher(node)
            && let Some(catching) = self.catching(catcher)
        {
            let onward = if interrupts(catcher) { Vec::new() } else { self.outputs(node.outgoing()) };
            let throw = Transition { node: node.handle(), catcher: Some(catching.node), ..catching };
            return Some(vec![throw.producing(onward).producing(self.sent(node))]);
        }
        let resets = self.places.block(self.scope_ended_by(event)?).inside();
        Some(vec![Transition { resets, ..Transition::of(node.handle()).producing(self.sent(node)) }])
    }

    /// Returns the scope that a throw event ends, given that the net has nothing to catch it.
    fn scope_ended_by(&self, event: Event<'m>) -> Option<Element<'m>> {
        let has = |kind: Kind| event.trigger(kind).is_some();
        let is_error = has(Kind::ErrorEventDefinition);
        let terminates = has(Kind::TerminateEventDefinition) || has(Kind::CancelEventDefinition);
        match self.places.only_scope {
            Some(scope) => (is_error || terminates || catcher(*event).is_some_and(interrupts)).then_some(scope),
            None if is_error => event.process().map(Element::from),
            None if terminates => event.ancestors().find(|scope| !scope.is_event_sub_process()),
            None => None,
        }
    }

    /// Returns what a boundary event or the start event of an event sub-process does, whatever triggers it.
    fn catching(&self, event: Event<'m>) -> Option<Transition> {
        if event.kind() == Kind::StartEvent {
            let handler = event.parent()?;
            let opening = self.opening(handler, &[self.places.block(event).entry]);
            let resets = if interrupts(event) { self.places.block(handler.parent()?).inside() } else { 0..0 };
            return Some(Transition { resets, ..opening });
        }
        let host = self.places.block(event.host()?);
        let catch = Transition::of(event.handle()).consuming([host.running]).producing(self.outputs(event.outgoing()));
        Some(if interrupts(event) {
            Transition { resets: host.whole(), ..catch }
        } else {
            Transition { inhibitors: self.handler_places(event), ..catch.producing([host.running]) }
        })
    }

    /// Returns the places that only this boundary event leads to. The event does not happen again while they are
    /// marked, since instances of a handler are meant to overlap and would count as two tokens on one flow.
    fn handler_places(&self, event: Event<'m>) -> Vec<Range<Place>> {
        let successors = |node: FlowNode<'m>| {
            let targets = node.outgoing().into_iter().filter_map(|flow| flow.target());
            targets.chain(node.boundary_events().map(|event| *event)).filter(move |next| *next != *event)
        };
        let downstream = reachable([*event], successors);
        let is_shared = |node: &FlowNode<'m>| {
            Some(*node) == event.host()
                || node.incoming().iter().any(|flow| flow.source().is_none_or(|source| !downstream.contains(&source)))
        };
        let shared = reachable(downstream.iter().copied().filter(is_shared), successors);
        let own = downstream.difference(&shared);
        let flows = own.clone().flat_map(|node| self.outputs(node.outgoing())).map(|flow| flow.place..flow.place + 1);
        flows.chain(own.map(|&node| self.places.block(node)).map(|block| block.entry..block.whole().end)).collect()
    }
}

/// Returns the nearest event that catches the error, cancellation or escalation that a node throws.
pub(super) fn catcher(node: FlowNode<'_>) -> Option<Event<'_>> {
    let event = node.cast::<Event<'_>>().filter(|event| !event.kind().is_catch_event())?;
    let thrown = THROWN.into_iter().find_map(|kind| event.trigger(kind))?;
    let mut inner = node.element();
    for scope in node.ancestors().filter(|scope| scope.kind().is_scope()) {
        // What an event sub-process throws is not caught by the event sub-processes beside it.
        let handlers = scope.children().filter(|child| child.is_event_sub_process() && !inner.is_event_sub_process());
        let starts = handlers.flat_map(|handler| handler.children_of(Kind::StartEvent)).filter_map(Element::cast);
        let events = scope.cast::<FlowNode<'_>>().into_iter().flat_map(FlowNode::boundary_events);
        let nearest = best_match(thrown, starts).or_else(|| best_match(thrown, events));
        if nearest.is_some() {
            return nearest;
        }
        inner = scope;
    }
    None
}

/// An event that names what is thrown comes before one that catches all of its kind.
fn best_match<'m>(thrown: Trigger<'m>, events: impl Iterator<Item = Event<'m>>) -> Option<Event<'m>> {
    let code = |subject: Element<'m>| subject.attribute("errorCode").or(subject.attribute("escalationCode"));
    let rank = |event: Event<'m>| match (thrown.subject(), event.trigger(thrown.kind())?.subject()) {
        (Some(one), Some(other)) => (one == other || code(one).is_some() && code(one) == code(other)).then_some(0),
        (_, None) => Some(1),
        (None, Some(_)) => Some(2),
    };
    events.filter_map(|event| Some((rank(event)?, event))).min_by_key(|(rank, _)| *rank).map(|(_, event)| event)
}
