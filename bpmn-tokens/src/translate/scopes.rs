//! How processes, sub-processes and activities with boundary events start and complete.

use bpmn_ir::{Activity, Element, FlowNode, Kind, LoopKind};

use super::Translator;
use crate::Options;
use crate::net::{Place, Transition};

/// One of the alternative ways to start a scope.
struct Start<'m> {
    /// The node whose trigger starts the scope, if there is one.
    trigger: Option<FlowNode<'m>>,
    entries: Vec<Place>,
}

impl<'m> Translator<'_, 'm> {
    /// A process runs one instance at a time. It starts once by itself, and once for each message that starts it.
    pub(super) fn add_root(&mut self, root: Element<'m>) {
        let block = self.places.block(root);
        for Start { trigger, entries } in self.starts(root) {
            for message in trigger.map_or(vec![None], |node| self.awaited(node)) {
                if message.is_none() && !self.net.initial.contains(&block.entry) {
                    self.net.initial.push(block.entry);
                }
                // An event after an instantiating gateway consumes its message itself.
                let kept = message.filter(|_| !trigger.is_some_and(starts_its_scope));
                let start = self.opening(root, &entries).consuming([message.unwrap_or(block.entry)]).producing(kept);
                self.add(Transition { resets: block.entry..block.running, is_silent: true, ..start });
            }
        }
        self.add_closing(root, Transition::of(root.handle()));
    }

    /// Returns whether things can happen while a node runs, so that it starts and completes in two transitions.
    pub(super) fn has_duration(&self, node: FlowNode<'m>) -> bool {
        node.kind().is_activity()
            && (node.is_event_sub_process()
                || self.repeats(node)
                || !self.connections.of(node).boundary_events.is_empty()
                || self.places.contents(node.element()).any(|child| child.kind().is_flow_node()))
    }

    /// Returns whether a node is a loop or a multi-instance activity that the options let repeat.
    pub(super) fn repeats(&self, node: FlowNode<'m>) -> bool {
        let Options { repeats_loops, repeats_instances } = self.options;
        let repetition = || node.cast::<Activity<'m>>()?.repetition();
        let may_repeat = |kind| if kind == LoopKind::Standard { repeats_loops } else { repeats_instances };
        (repeats_loops || repeats_instances) && repetition().is_some_and(|it| may_repeat(it.loop_kind()))
    }

    /// Adds all that can happen while an activity runs, and returns the transitions that start it.
    pub(super) fn add_activity(&mut self, node: FlowNode<'m>) -> Vec<Transition> {
        let activity = node.element();
        // Sending at the start gives a waiting partner its message even if the activity is interrupted.
        let sends_first = self.awaited(node) == [None];
        for completion in self.completions(node, !sends_first) {
            self.add_closing(activity, completion);
        }
        for event in node.boundary_events() {
            self.add_external_trigger(event);
        }
        if activity.is_event_sub_process() {
            let start_events = self.places.contents(activity).filter(|child| child.kind() == Kind::StartEvent);
            for event in start_events.filter_map(Element::cast) {
                self.add_external_trigger(event);
            }
        }
        let starts = self.starts(activity);
        if self.repeats(node) {
            for start in &starts {
                self.add_iteration(activity, &start.entries);
            }
        }
        let sent = if sends_first { self.sent(node) } else { Vec::new() };
        starts.iter().map(|start| self.opening(activity, &start.entries).producing(sent.clone())).collect()
    }

    /// Returns the transition, still without inputs, that starts a scope which is not running and arms its events.
    pub(super) fn opening(&self, scope: Element<'m>, entries: &[Place]) -> Transition {
        let block = self.places.block(scope);
        let opening = Transition::of(scope.handle()).producing([block.running]).producing(block.armed());
        Transition { inhibitors: vec![block.whole()], ..opening.producing(entries.iter().copied()) }
    }

    /// Adds a completion that waits until no token is left in the scope.
    fn add_closing(&mut self, scope: Element<'m>, mut completion: Transition) {
        let block = self.places.block(scope);
        completion.inputs.insert(0, block.running);
        let inhibitors = vec![block.contents()];
        self.add(Transition { inhibitors, resets: block.armed(), is_silent: true, ..completion });
    }

    /// Lets a loop start again instead of completing. Its boundary events span all iterations, and are not armed anew.
    fn add_iteration(&mut self, activity: Element<'m>, entries: &[Place]) {
        let block = self.places.block(activity);
        let again = Transition::of(activity.handle()).consuming([block.running]).producing([block.running]);
        let again = again.producing(block.handlers()).producing(entries.iter().copied());
        self.add(Transition { inhibitors: vec![block.contents()], resets: block.handlers(), ..again });
    }

    fn starts(&self, scope: Element<'m>) -> Vec<Start<'m>> {
        let nodes = || self.places.contents(scope).filter_map(Element::cast::<FlowNode<'m>>);
        let entry = |node: FlowNode<'m>| self.places.block(node).entry;
        let mut starts = Vec::new();
        for node in nodes() {
            let start = |trigger| Start { trigger, entries: vec![entry(node)] };
            if instantiates(node) && node.kind() == Kind::EventBasedGateway {
                starts.extend(node.outgoing().into_iter().map(|flow| start(flow.target())));
            } else if instantiates(node) || node.kind() == Kind::StartEvent {
                starts.push(start(Some(node)));
            }
        }
        if starts.is_empty() {
            let sources = nodes().filter(|node| node.can_be_entered() && node.incoming().is_empty());
            starts.push(Start { trigger: None, entries: sources.map(entry).collect() });
        }
        starts
    }
}

/// Returns whether a node's trigger starts the scope around it, so that its message is consumed before its token comes.
pub(super) fn starts_its_scope(node: FlowNode<'_>) -> bool {
    let is_triggered = |scope: Element<'_>| scope.kind() == Kind::Process || scope.is_event_sub_process();
    (node.kind() == Kind::StartEvent || instantiates(node)) && node.parent().is_some_and(is_triggered)
}

fn instantiates(node: FlowNode<'_>) -> bool {
    node.flag("instantiate") == Some(true) && node.incoming().is_empty()
}
