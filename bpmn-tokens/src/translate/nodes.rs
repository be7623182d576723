//! How tasks, events and gateways consume tokens, and which of their outgoing flows they mark.

use bpmn_ir::{Element, Event, FlowNode, Kind, SequenceFlow};

use super::connections::NodeConnections;
use super::{Translator, scopes};
use crate::net::{Output, Place, Transition};

impl<'m> Translator<'_, 'm> {
    pub(super) fn add_node(&mut self, node: FlowNode<'m>) {
        let plain = Transition::of(node.handle());
        let NodeConnections { incoming, outgoing, boundary_events, sent, received } = self.connections.of(node);
        // A shortcut: most nodes are tasks between two flows, and pass a token on whatever their type.
        if let (&[from], &[to]) = (&incoming[..], &outgoing[..])
            && node.kind().is_task()
            && boundary_events.is_empty()
            && sent.is_empty()
            && received.is_empty()
            && !self.repeats(node)
            && let Some(input) = self.places.single(from)
        {
            return self.add(plain.consuming([input]).producing(self.places.single(to)));
        }
        let (kind, entry) = (node.kind(), self.places.block(node).entry);
        let mut inputs: Vec<_> = incoming.iter().filter_map(|&flow| self.places.single(flow)).collect();
        if inputs.is_empty() || kind.is_catch_event() && !node.can_be_entered() {
            inputs.push(entry);
        }
        if kind == Kind::ParallelGateway {
            // A flow without a source has no place, and never brings the token that the join waits for.
            if inputs.len() == incoming.len() || incoming.iter().all(|flow| flow.source().is_some()) {
                self.add(plain.consuming(inputs).producing(self.outputs(outgoing.iter().copied())));
            }
            return;
        }
        if is_inclusive(kind) && inputs.len() > 1 {
            // The join leaves one token at the gateway's entry, from where it splits like any other node.
            let joined = std::mem::replace(&mut inputs, vec![entry]);
            let output = (!outgoing.is_empty()).then_some(entry);
            self.add(Transition { is_inclusive_join: true, ..plain.consuming(joined).producing(output) });
        }
        let alternatives = match kind {
            Kind::EventBasedGateway if !outgoing.is_empty() => self.event_choices(node),
            _ if self.has_duration(node) => self.add_activity(node),
            _ => self.throws(node).unwrap_or_else(|| self.completions(node, true)),
        };
        for input in inputs {
            for mut transition in alternatives.iter().cloned() {
                transition.inputs.insert(0, input);
                self.add(transition);
            }
        }
    }

    /// Returns a transition for each way to complete a node: with each message that it awaits, and by each of its
    /// exits.
    pub(super) fn completions(&self, node: FlowNode<'m>, sends: bool) -> Vec<Transition> {
        let sent = if sends { self.sent(node) } else { Vec::new() };
        let exits = self.exits(node);
        let completion = |message: Option<Place>, exit: &Vec<Output>| {
            let kept = message.filter(|&message| self.is_sent_repeatedly(node.model(), message));
            let transition = Transition::of(node.handle()).consuming(message);
            transition.producing(exit.clone()).producing(sent.clone()).producing(kept)
        };
        let messages = if scopes::starts_its_scope(node) { vec![None] } else { self.awaited(node) };
        messages.into_iter().flat_map(|message| exits.iter().map(move |exit| completion(message, exit))).collect()
    }

    /// Returns the alternative sets of outputs that a node marks when it completes.
    fn exits(&self, node: FlowNode<'m>) -> Vec<Vec<Output>> {
        let mut flows = self.connections.of(node).outgoing.to_vec();
        if flows.is_empty() {
            return vec![link_target(node).map(|catch| self.places.block(catch).entry.into()).into_iter().collect()];
        }
        let kind = node.kind();
        if kind == Kind::ExclusiveGateway || flows.len() == 1 {
            return flows.into_iter().map(|flow| self.outputs([flow])).collect();
        }
        let is_conditional = |flow: &SequenceFlow<'_>| {
            is_inclusive(kind) || kind.is_activity() && flow.child(Kind::ConditionExpression).is_some()
        };
        let default = flows.iter().position(|flow| flow.is_default()).map(|at| flows.remove(at));
        let (conditional, certain): (Vec<_>, Vec<_>) = flows.into_iter().partition(is_conditional);
        let (conditional, certain, default) = (self.outputs(conditional), self.outputs(certain), self.outputs(default));
        let is_optional = conditional.len() > 1;
        let chosen = conditional.iter().map(|&output| Output { is_optional, ..output });
        let if_any_holds = certain.iter().copied().chain(chosen).collect();
        // Beside a default, a flow without a condition is one whose condition was not written down.
        let if_none_holds = if conditional.is_empty() { default } else { [certain, default].concat() };
        [if_any_holds, if_none_holds].into_iter().filter(|outputs| !outputs.is_empty()).collect()
    }

    /// An event-based gateway takes a flow once the event at its end can happen, and leaves the message to that event.
    fn event_choices(&self, gateway: FlowNode<'m>) -> Vec<Transition> {
        let choices = |flow: SequenceFlow<'m>| {
            let messages = flow.target().map_or(vec![None], |target| self.awaited(target));
            let choice = Transition::of(gateway.handle()).producing(self.outputs([flow]));
            messages.into_iter().map(move |message| choice.clone().consuming(message).producing(message))
        };
        gateway.outgoing().into_iter().flat_map(choices).collect()
    }
}

fn is_inclusive(kind: Kind) -> bool {
    matches!(kind, Kind::InclusiveGateway | Kind::ComplexGateway)
}

fn link_target(throw: FlowNode<'_>) -> Option<Event<'_>> {
    let event = throw.cast::<Event<'_>>().filter(|event| event.kind() == Kind::IntermediateThrowEvent)?;
    let link = event.trigger(Kind::LinkEventDefinition)?;
    let catches = throw.parent()?.children_of(Kind::IntermediateCatchEvent).filter_map(Element::cast::<Event<'_>>);
    let linked =
        catches.filter(|catch| catch.trigger(Kind::LinkEventDefinition).is_some_and(|it| link.is_linked_to(it)));
    // Links without a name of their own go by the labels of their events.
    linked.min_by_key(|catch| catch.label() != throw.label())
}
