//! Finds dead nodes: those that flows lead to, but that take part in no trace.

use bpmn_ir::{Element, Handle, Problem, Severity};
use bpmn_tokens::net::{Place, Role, Transition, reachable};
use rustc_hash::FxHashSet;

use super::{Findings, problem};

impl Findings<'_> {
    /// Returns the nodes that take part in some trace.
    pub(crate) fn live_nodes(&self) -> FxHashSet<Handle> {
        let fired = self.original_transitions(self.search.firings());
        fired.flat_map(|transition| std::iter::once(transition.node).chain(transition.catcher)).collect()
    }

    /// Returns one problem for each dead part of the net, at its first node. Nodes that no path leads to are left to
    /// the rule `unreachable`.
    pub(crate) fn dead_parts(&self, live: &FxHashSet<Handle>) -> Vec<Problem> {
        let transitions = &self.net.transitions;
        let is_flow_node = |index: usize| self.element(transitions[index].node).kind().is_flow_node();
        let is_dead = |&index: &usize| !live.contains(&transitions[index].node) && is_flow_node(index);
        if !(0..transitions.len()).any(|index| is_dead(&index)) {
            return Vec::new();
        }
        let dead: FxHashSet<_> = self.connected_with_senders().into_iter().filter(is_dead).collect();
        let dead_successors = |index: usize| {
            let next = transitions[index].output_places().flat_map(|place| &self.consumers[place]).copied();
            next.filter(|&next| dead.contains(&next) || !is_flow_node(next))
        };
        let (mut reported, mut problems) = (FxHashSet::default(), Vec::new());
        for head in self.heads_first(&dead, live) {
            if !reported.insert(transitions[head].node) {
                continue;
            }
            let mut part: Vec<_> = reachable([head], dead_successors).into_iter().filter(is_dead).collect();
            part.sort_unstable();
            let after = part.into_iter().map(|index| transitions[index].node).filter(|&node| reported.insert(node));
            let named: Vec<_> = [transitions[head].node].into_iter().chain(after).map(|it| self.element(it)).collect();
            problems.push(self.dead_part(&transitions[head], &named));
        }
        problems
    }

    /// Sorts dead transitions so that the first of each dead part comes before the rest of it.
    fn heads_first(&self, dead: &FxHashSet<usize>, live: &FxHashSet<Handle>) -> Vec<usize> {
        let transitions = &self.net.transitions;
        let follows_dead = |index: usize| {
            let mut before = transitions[index].inputs.iter().flat_map(|&input| &self.producers[input]);
            before.any(|producer| *producer != index && dead.contains(producer))
        };
        // A token waits in vain at the head of a part, unless an event starts the part.
        let follows_live = |index: usize| {
            let flows = transitions[index].inputs.iter().filter(|&&input| self.net.role(input) == Role::Flow);
            flows.flat_map(|&input| &self.producers[input]).any(|&before| live.contains(&transitions[before].node))
        };
        let mut sorted: Vec<_> = dead.iter().copied().collect();
        sorted.sort_unstable_by_key(|&index| (!follows_live(index), follows_dead(index), index));
        sorted
    }

    fn dead_part(&self, head: &Transition, named: &[Element<'_>]) -> Problem {
        let others = match &named[1..] {
            [] => String::new(),
            [only] => format!(", nor does {only} after it"),
            many => format!(", nor do the {} elements after it", many.len()),
        };
        let waits = head.inputs.len() > 1 || self.net.role(head.inputs[0]) == Role::Message;
        let cause = if waits { "what it waits for never comes in time" } else { "no run gets that far" };
        let message = format!("{} never runs{others}: {cause}", named[0]);
        problem("dead-element", Severity::Warning, named, message, "mend the way to it, or delete it")
    }

    /// Returns the transitions that a path leads to from a start, and to the senders of their messages as well.
    fn connected_with_senders(&self) -> FxHashSet<usize> {
        let connected = self.connected(|_| true);
        self.connected(|message| {
            let sends = |sender: &usize| !self.net.transitions[*sender].inputs.contains(&message);
            self.producers[message].iter().any(|sender| connected.contains(sender) && sends(sender))
        })
    }

    /// Returns the transitions that a path leads to from a start, using only the messages that are `available`.
    fn connected(&self, available: impl Fn(Place) -> bool) -> FxHashSet<usize> {
        let transitions = &self.net.transitions;
        let is_message = |place: &Place| self.net.role(*place) == Role::Message;
        let has_its_messages =
            |index: &usize| transitions[*index].inputs.iter().all(|place| !is_message(place) || available(*place));
        let is_start = |index: &usize| {
            transitions[*index].inputs.iter().all(|place| is_message(place) || self.net.initial.contains(place))
        };
        // A throw event also consumes the token of the activity that it interrupts, but is not reached through that.
        let successors = |place: Place| {
            let is_reached = move |next: &Transition| next.catcher.is_none() || next.inputs[0] == place;
            self.consumers[place].iter().copied().filter(move |&next| is_reached(&transitions[next]))
        };
        reachable((0..transitions.len()).filter(is_start).filter(has_its_messages), |index| {
            let places = transitions[index].output_places().filter(|place| !is_message(place));
            places.flat_map(successors).filter(has_its_messages)
        })
    }
}
