//! Boundary events, event sub-processes, and the events that throw to them or end a whole scope.

use std::ops::Range;

use bpmn_ir::{Element, Event, FlowNode, Kind, Trigger};

use super::Translator;
use super::places::{contents, interrupts};
use crate::elements::is_event_sub_process;
use crate::soundness::net::{Place, Transition, Urge, closure};

const THROWN: [Kind; 3] = [Kind::ErrorEventDefinition, Kind::CancelEventDefinition, Kind::EscalationEventDefinition];

impl<'m> Translator<'_, 'm> {
    /// Adds the ways in which a boundary event, or the start of an event sub-process, happens without being thrown.
    pub(super) fn happenings(&mut self, event: Event<'m>) {
        let is_boundary = event.kind() == Kind::BoundaryEvent;
        let has = |kind: Kind| event.trigger(kind).is_some();
        let Some(catching) = self.catching(event) else { return };
        if self.thrown_at.contains(&event.handle()) || is_boundary && has(Kind::CompensateEventDefinition) {
            return;
        }
        let armed = if is_boundary { Some(event.element()) } else { event.parent() };
        let armed = armed.and_then(|element| self.places.single(element));
        for message in self.awaited(*event) {
            let is_sure = if is_boundary { !THROWN.into_iter().any(has) } else { has(Kind::TimerEventDefinition) };
            // It happens once for each message that the model sends, and else at most once.
            let rearmed = armed.filter(|_| message.is_some() && !interrupts(event));
            let way = catching.clone().taking(armed).taking(message).giving(rearmed);
            let urge = match message {
                None if !is_sure => Urge::Accident,
                None if interrupts(event) => Urge::Timeout,
                _ => Urge::Usual,
            };
            self.add(Transition { urge, ..way });
        }
    }

    /// The ways in which a node ends that does more than pass its token on. `None` for all others.
    pub(super) fn throws(&self, node: FlowNode<'m>) -> Option<Vec<Transition>> {
        let event = node.cast::<Event<'m>>().filter(|event| !event.kind().is_catch_event())?;
        let has = |kind: Kind| event.trigger(kind).is_some();
        if let Some((catcher, catching)) = catcher(node).and_then(|catcher| Some((catcher, self.catching(catcher)?))) {
            let onward = if interrupts(catcher) { Vec::new() } else { self.flows(node.outgoing()) };
            let way = Transition { node: node.handle(), catcher: Some(catching.node), ..catching };
            return Some(vec![way.giving(onward).giving(self.sent(node))]);
        }
        let ended = if has(Kind::ErrorEventDefinition) {
            node.process()?.element()
        } else if has(Kind::TerminateEventDefinition) || has(Kind::CancelEventDefinition) {
            node.ancestors().find(|scope| !is_event_sub_process(*scope))?
        } else {
            return None;
        };
        let way = Transition::of(node.handle()).giving(self.sent(node));
        Some(vec![Transition { clears: self.places.block(ended).inside(), ..way }])
    }

    /// What a boundary event or the start of an event sub-process does, whatever sets it off.
    fn catching(&self, event: Event<'m>) -> Option<Transition> {
        if event.kind() == Kind::StartEvent {
            let handler = event.parent()?;
            let opening = self.opening(handler, &[self.places.block(event).entry]);
            let clears = if interrupts(event) { self.places.block(handler.parent()?).inside() } else { 0..0 };
            return Some(Transition { clears, ..opening });
        }
        let host = self.places.block(event.host()?);
        let way = Transition::of(event.handle()).taking([host.running]).giving(self.flows(event.outgoing()));
        Some(if interrupts(event) {
            Transition { clears: host.whole(), ..way }
        } else {
            Transition { needs_empty: self.handler_places(event), ..way.giving([host.running]) }
        })
    }

    /// The places that only this event leads to. It does not happen again while they are marked, since instances of
    /// a handler are meant to overlap and would count as two tokens on one flow.
    fn handler_places(&self, event: Event<'m>) -> Vec<Range<Place>> {
        let onward = |node: FlowNode<'m>| {
            let targets = node.outgoing().into_iter().filter_map(|flow| flow.target());
            targets.chain(node.boundary_events().map(|event| *event)).filter(move |next| *next != *event)
        };
        let behind = closure([*event], onward);
        let is_shared = |node: &FlowNode<'m>| {
            Some(*node) == event.host()
                || node.incoming().iter().any(|flow| flow.source().is_none_or(|source| !behind.contains(&source)))
        };
        let shared = closure(behind.iter().copied().filter(is_shared), onward);
        let own = behind.difference(&shared);
        let flows = own.clone().flat_map(|node| self.flows(node.outgoing())).map(|flow| flow.place..flow.place + 1);
        flows.chain(own.map(|&node| self.places.block(node)).map(|block| block.entry..block.whole().end)).collect()
    }
}

/// The nearest event that catches the error, cancellation or escalation that a node throws.
pub(super) fn catcher(node: FlowNode<'_>) -> Option<Event<'_>> {
    let event = node.cast::<Event<'_>>().filter(|event| !event.kind().is_catch_event())?;
    let thrown = THROWN.into_iter().find_map(|kind| event.trigger(kind))?;
    let mut inner = node.element();
    for scope in node.ancestors().filter(|scope| scope.kind().is_scope()) {
        // What a handler throws goes past the handlers beside it.
        let handlers = contents(scope).filter(|child| is_event_sub_process(*child) && !is_event_sub_process(inner));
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
