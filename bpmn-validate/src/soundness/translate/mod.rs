//! Turns processes into a net. `docs/soundness.md` states these semantics and each approximation in them.

mod exceptions;
mod places;
mod scopes;

use bpmn_ir::{Activity, Element, Event, FlowNode, Handle, Kind, SequenceFlow};
use places::{Places, contents};
use rustc_hash::FxHashSet;

use super::groups::Group;
use super::net::{Net, Output, Place, Transition};
use super::wiring::{Links, Wiring};
use crate::elements::is_event_sub_process;

pub(super) fn translate<'m>(group: &Group<'m>, wiring: &Wiring<'m>) -> Net {
    let places = Places::of(&group.processes, &group.messages, wiring);
    let mut translator = Translator {
        places: &places,
        wiring,
        net: Net::default(),
        thrown_at: places.nodes.iter().filter_map(thrown_at).collect(),
    };
    group.processes.iter().for_each(|&process| translator.process(process));
    places.nodes.iter().for_each(|&node| translator.node(node));
    let net = translator.net;
    Net { spots: places.spots, ..net }
}

fn thrown_at(node: &FlowNode<'_>) -> Option<Handle> {
    exceptions::catcher(*node).map(|event| event.handle())
}

struct Translator<'p, 'm> {
    places: &'p Places<'m>,
    wiring: &'p Wiring<'m>,
    net: Net,
    /// The events that catch what the model itself throws. They do not happen by themselves.
    thrown_at: FxHashSet<Handle>,
}

impl<'m> Translator<'_, 'm> {
    fn node(&mut self, node: FlowNode<'m>) {
        let plain = Transition::of(node.handle());
        let Links { incoming, outgoing, boundary_events, sent, received } = self.wiring.of(node);
        // Most nodes are tasks between two flows, and pass a token on whatever their type.
        if let (&[from], &[to]) = (&incoming[..], &outgoing[..])
            && node.kind().is_task()
            && boundary_events.is_empty()
            && sent.is_empty()
            && received.is_empty()
            && let Some(input) = self.places.single(from)
        {
            return self.add(plain.taking([input]).giving(self.places.single(to)));
        }
        let entry = self.places.block(node).entry;
        let mut inputs: Vec<_> = incoming.iter().filter_map(|&flow| self.places.single(flow)).collect();
        if inputs.is_empty() || node.kind().is_catch_event() && !node.can_be_entered() {
            inputs.push(entry);
        }
        let kind = node.kind();
        if kind == Kind::ParallelGateway {
            return self.add(plain.taking(inputs).giving(self.flows(outgoing.iter().copied())));
        }
        let is_inclusive = matches!(kind, Kind::InclusiveGateway | Kind::ComplexGateway);
        if is_inclusive && inputs.len() > 1 {
            let inputs = std::mem::replace(&mut inputs, vec![entry]);
            let outputs = (!outgoing.is_empty()).then_some(entry);
            self.add(Transition { is_inclusive_join: true, ..plain.clone().taking(inputs).giving(outputs) });
        }
        let ways = match kind {
            Kind::EventBasedGateway if !outgoing.is_empty() => self.races(node),
            _ if self.lasts(node) => self.activity(node),
            _ => self.throws(node).unwrap_or_else(|| self.completions(node, true)),
        };
        for input in inputs {
            for mut way in ways.iter().cloned() {
                way.inputs.insert(0, input);
                self.add(way);
            }
        }
    }

    /// The ways in which a node can end: with each message that it may be waiting for, and by each of its exits.
    fn completions(&self, node: FlowNode<'m>, sends: bool) -> Vec<Transition> {
        let sent = if sends { self.sent(node) } else { Vec::new() };
        let exits = self.exits(node);
        let way = |message: Option<Place>, exit: &Vec<Output>| {
            let kept = message.filter(|&message| self.comes_again(node, message));
            Transition::of(node.handle()).taking(message).giving(exit.clone()).giving(sent.clone()).giving(kept)
        };
        let messages = if scopes::opens_scope(node) { vec![None] } else { self.awaited(node) };
        messages.into_iter().flat_map(|message| exits.iter().map(move |exit| way(message, exit))).collect()
    }

    /// The alternatives of what a node marks when it ends.
    fn exits(&self, node: FlowNode<'m>) -> Vec<Vec<Output>> {
        let mut flows = self.wiring.of(node).outgoing.to_vec();
        if flows.is_empty() {
            return vec![link_target(node).map(|catch| self.places.block(catch).entry.into()).into_iter().collect()];
        }
        let kind = node.kind();
        if kind == Kind::ExclusiveGateway || flows.len() == 1 {
            return flows.into_iter().map(|flow| self.flows([flow])).collect();
        }
        let is_conditional = |flow: &SequenceFlow<'_>| match kind {
            Kind::InclusiveGateway | Kind::ComplexGateway => true,
            _ => kind.is_activity() && flow.child(Kind::ConditionExpression).is_some(),
        };
        let default = flows.iter().position(|flow| flow.is_default()).map(|at| flows.remove(at));
        let (conditional, certain): (Vec<_>, Vec<_>) = flows.into_iter().partition(is_conditional);
        let is_optional = conditional.len() > 1;
        let some = self.flows(conditional).into_iter().map(|output| Output { is_optional, ..output });
        let certain = self.flows(certain);
        // Beside a default, a flow without a condition is one whose condition was not written down.
        let some: Vec<_> = certain.iter().copied().chain(some).collect();
        let none =
            if some.len() == certain.len() { self.flows(default) } else { [certain, self.flows(default)].concat() };
        [some, none].into_iter().filter(|outputs| !outputs.is_empty()).collect()
    }

    /// An event-based gateway takes a flow once the event behind it can happen, and leaves it the message.
    fn races(&self, gateway: FlowNode<'m>) -> Vec<Transition> {
        let ways = |flow: SequenceFlow<'m>| {
            let messages = flow.target().map_or(vec![None], |target| self.awaited(target));
            let way = Transition::of(gateway.handle()).giving(self.flows([flow]));
            messages.into_iter().map(move |message| way.clone().taking(message).giving(message))
        };
        gateway.outgoing().into_iter().flat_map(ways).collect()
    }

    /// The messages of which a node needs one, or just `None` if it waits for nothing that the model sends.
    fn awaited(&self, node: FlowNode<'m>) -> Vec<Option<Place>> {
        let event = node.cast::<Event<'m>>().filter(|event| event.kind().is_catch_event());
        let mut triggers = event.into_iter().flat_map(Event::triggers).peekable();
        let waits = node.kind() == Kind::ReceiveTask
            || triggers.peek().is_some() && triggers.all(|trigger| trigger.kind() == Kind::MessageEventDefinition);
        let incoming = self.wiring.of(node).received.iter().copied();
        let messages: Vec<_> = if waits { incoming.map(|flow| self.places.single(flow)).collect() } else { Vec::new() };
        if messages.is_empty() || messages.contains(&None) { vec![None] } else { messages }
    }

    fn sent(&self, node: FlowNode<'m>) -> Vec<Place> {
        let outgoing = self.wiring.of(node).sent.iter().copied();
        let is_awaited = |flow: &bpmn_ir::MessageFlow<'m>| {
            flow.target().and_then(Element::cast).is_some_and(|target| self.awaited(target) != [None])
        };
        outgoing.filter(is_awaited).filter_map(|flow| self.places.single(flow)).collect()
    }

    /// A repeating activity runs once here, so what it sends is there for as many receipts as ask for it.
    fn comes_again(&self, receiver: FlowNode<'m>, message: Place) -> bool {
        let flow = receiver.model().get(self.places.spots[message].element);
        let sender = flow.and_then(Element::ends).map(|(sender, _)| sender);
        let mut around = sender.into_iter().flat_map(|sender| std::iter::once(sender).chain(sender.ancestors()));
        around.any(|element| element.cast::<Activity<'m>>().and_then(Activity::repetition).is_some())
    }

    /// Whether things can happen while the node runs, so that its start and its end are two steps.
    fn lasts(&self, node: FlowNode<'m>) -> bool {
        node.kind().is_activity()
            && (is_event_sub_process(node.element())
                || !self.wiring.of(node).boundary_events.is_empty()
                || contents(node.element()).any(|child| child.kind().is_flow_node()))
    }

    fn flows(&self, flows: impl IntoIterator<Item = SequenceFlow<'m>>) -> Vec<Output> {
        flows.into_iter().filter_map(|flow| self.places.single(flow)).map(Output::from).collect()
    }

    fn add(&mut self, transition: Transition) {
        self.net.transitions.push(transition);
    }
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
