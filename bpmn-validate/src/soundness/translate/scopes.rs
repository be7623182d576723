//! How processes, sub-processes and activities with boundary events start and end.

use bpmn_ir::{Element, FlowNode, Kind, Process};

use super::Translator;
use super::places::contents;
use crate::elements::is_event_sub_process;
use crate::soundness::net::{Place, Transition};

impl<'m> Translator<'_, 'm> {
    /// A process runs one instance at a time. It starts once by itself, and once for each message that starts it.
    pub(super) fn process(&mut self, process: Process<'m>) {
        let (scope, block) = (process.element(), self.places.block(process));
        for (first, entries) in self.starts(scope) {
            for message in first.map_or(vec![None], |node| self.awaited(node)) {
                if message.is_none() && !self.net.initial.contains(&block.entry) {
                    self.net.initial.push(block.entry);
                }
                let mut start = self.opening(scope, &entries).taking([message.unwrap_or(block.entry)]);
                // An event behind a gateway takes its message itself.
                start = start.giving(message.filter(|_| !first.is_some_and(opens_scope)));
                (start.clears, start.is_silent) = (block.entry..block.running, true);
                self.add(start);
            }
        }
        self.close(scope, Transition::of(scope.handle()));
    }

    /// Adds the ways in which an activity ends, and returns those in which it starts.
    pub(super) fn activity(&mut self, node: FlowNode<'m>) -> Vec<Transition> {
        // Whatever ends it early, a partner then has the message that it may be waiting for.
        let sends_first = self.awaited(node) == [None];
        self.completions(node, !sends_first).into_iter().for_each(|way| self.close(node.element(), way));
        node.boundary_events().for_each(|event| self.happenings(event));
        if is_event_sub_process(node.element()) {
            contents(node.element())
                .filter(|child| child.kind() == Kind::StartEvent)
                .filter_map(Element::cast)
                .for_each(|start| self.happenings(start));
        }
        let sent = if sends_first { self.sent(node) } else { Vec::new() };
        let starts = self.starts(node.element()).into_iter();
        starts.map(|(_, entries)| self.opening(node.element(), &entries).giving(sent.clone())).collect()
    }

    pub(super) fn opening(&self, scope: Element<'m>, entries: &[Place]) -> Transition {
        let block = self.places.block(scope);
        let opening = Transition::of(scope.handle()).giving([block.running]).giving(block.armed());
        Transition { needs_empty: vec![block.whole()], ..opening.giving(entries.iter().copied()) }
    }

    fn close(&mut self, scope: Element<'m>, mut way: Transition) {
        let block = self.places.block(scope);
        way.inputs.insert(0, block.running);
        self.add(Transition { needs_empty: vec![block.contents()], clears: block.armed(), is_silent: true, ..way });
    }

    /// The alternative ways to start a scope: the node whose trigger does it, and the places that it marks.
    fn starts(&self, scope: Element<'m>) -> Vec<(Option<FlowNode<'m>>, Vec<Place>)> {
        let nodes = || contents(scope).filter_map(Element::cast::<FlowNode<'m>>);
        let entry = |node: FlowNode<'m>| self.places.block(node).entry;
        let mut starts = Vec::new();
        for node in nodes() {
            if instantiates(node) && node.kind() == Kind::EventBasedGateway {
                starts.extend(node.outgoing().into_iter().map(|flow| (flow.target(), vec![entry(node)])));
            } else if instantiates(node) || node.kind() == Kind::StartEvent {
                starts.push((Some(node), vec![entry(node)]));
            }
        }
        if starts.is_empty() {
            let heads = nodes().filter(|node| node.can_be_entered() && node.incoming().is_empty());
            starts.push((None, heads.map(entry).collect()));
        }
        starts
    }
}

/// Whether a node's trigger starts the scope around it, so that it has had its message when its token comes.
pub(super) fn opens_scope(node: FlowNode<'_>) -> bool {
    let is_triggered = |scope: Element<'_>| scope.kind() == Kind::Process || is_event_sub_process(scope);
    (node.kind() == Kind::StartEvent || instantiates(node)) && node.parent().is_some_and(is_triggered)
}

fn instantiates(node: FlowNode<'_>) -> bool {
    node.flag("instantiate") == Some(true) && node.incoming().is_empty()
}
