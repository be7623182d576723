//! Which messages a node waits for, and which it sends.

use bpmn_ir::{Activity, Element, Event, FlowNode, Kind, MessageFlow, Model};

use super::Translator;
use crate::net::Place;

impl<'m> Translator<'_, 'm> {
    /// Returns the messages of which a node needs one, or a single `None` if it waits for nothing that the net sends.
    pub(super) fn awaited(&self, node: FlowNode<'m>) -> Vec<Option<Place>> {
        let event = node.cast::<Event<'m>>().filter(|event| event.kind().is_catch_event());
        let mut triggers = event.into_iter().flat_map(Event::triggers).peekable();
        let waits = node.kind() == Kind::ReceiveTask
            || triggers.peek().is_some() && triggers.all(|trigger| trigger.kind() == Kind::MessageEventDefinition);
        let incoming = self.connections.of(node).received.iter().copied();
        let messages: Vec<_> = if waits { incoming.map(|flow| self.places.single(flow)).collect() } else { Vec::new() };
        if messages.is_empty() || messages.contains(&None) { vec![None] } else { messages }
    }

    /// Returns the messages that a node sends and their receivers wait for.
    pub(super) fn sent(&self, node: FlowNode<'m>) -> Vec<Place> {
        let outgoing = self.connections.of(node).sent.iter().copied();
        let is_awaited = |flow: &MessageFlow<'m>| {
            flow.target().and_then(Element::cast).is_some_and(|target| self.awaited(target) != [None])
        };
        outgoing.filter(is_awaited).filter_map(|flow| self.places.single(flow)).collect()
    }

    /// A loop or multi-instance activity sends only once in the net, so its message can be received any number of
    /// times.
    pub(super) fn is_sent_repeatedly(&self, model: &'m Model, message: Place) -> bool {
        let flow = model.get(self.places.infos[message].element);
        let sender = flow.and_then(Element::ends).map(|(sender, _)| sender);
        let mut around = sender.into_iter().flat_map(|sender| std::iter::once(sender).chain(sender.ancestors()));
        around.any(|element| element.cast::<Activity<'m>>().and_then(Activity::repetition).is_some())
    }
}
