//! The nodes that flows lead to, and that no run reaches all the same.

use bpmn_ir::{Handle, Problem, Severity};
use rustc_hash::FxHashSet;

use super::{Findings, problem};
use crate::soundness::net::{Role, Transition, closure};

impl Findings<'_> {
    /// The nodes that take part in some run.
    pub(crate) fn live_nodes(&self) -> FxHashSet<Handle> {
        let moves = self.search.moves().into_iter();
        let traces = moves.flat_map(|(transition, choice)| self.reduced.step(transition, choice));
        let fired = self.reduced.traces.fired(traces).map(|index| &self.net.transitions[index]);
        fired.flat_map(|transition| std::iter::once(transition.node).chain(transition.catcher)).collect()
    }

    /// One finding for each part that never runs, at its head. What no flow leads to is another rule's finding.
    pub(crate) fn dead_parts(&self, live: &FxHashSet<Handle>) -> Vec<Problem> {
        let transitions = &self.net.transitions;
        let is_dead = |index: &usize| {
            let node = transitions[*index].node;
            !live.contains(&node) && self.element(node).kind().is_flow_node()
        };
        if !(0..transitions.len()).any(|index| is_dead(&index)) {
            return Vec::new();
        }
        let senders = self.connected(|_| true);
        let is_sent = |message: usize| {
            self.producers[message]
                .iter()
                .any(|sender| senders.contains(sender) && !transitions[*sender].inputs.contains(&message))
        };
        let dead: FxHashSet<_> = self.connected(is_sent).into_iter().filter(is_dead).collect();
        let onward = |index: usize| {
            let next = transitions[index].targets().flat_map(|place| &self.consumers[place]).copied();
            next.filter(|next| dead.contains(next) || !self.element(transitions[*next].node).kind().is_flow_node())
        };
        let follows_dead = |index: &usize| {
            let mut before = transitions[*index].inputs.iter().flat_map(|&input| &self.producers[input]);
            before.any(|producer| producer != index && dead.contains(producer))
        };
        // A token waits in vain at the head of a part, unless the part is started by an event.
        let is_reached = |index: &usize| {
            let flows = transitions[*index].inputs.iter().filter(|&&input| self.net.role(input) == Role::Flow);
            flows.flat_map(|&input| &self.producers[input]).any(|&before| live.contains(&transitions[before].node))
        };
        let mut heads: Vec<_> = dead.iter().copied().collect();
        heads.sort_unstable_by_key(|index| (!is_reached(index), follows_dead(index), *index));

        let (mut reported, mut problems) = (FxHashSet::default(), Vec::new());
        for head in heads {
            if !reported.insert(transitions[head].node) {
                continue;
            }
            let mut part: Vec<_> = closure([head], onward).into_iter().filter(is_dead).collect();
            part.sort_unstable();
            let behind = part.into_iter().map(|index| transitions[index].node).filter(|&node| reported.insert(node));
            let named: Vec<_> = [transitions[head].node].into_iter().chain(behind).map(|it| self.element(it)).collect();
            let others = match &named[1..] {
                [] => String::new(),
                [only] => format!(", nor does {only} after it"),
                many => format!(", nor do the {} elements after it", many.len()),
            };
            let waits =
                transitions[head].inputs.len() > 1 || self.net.role(transitions[head].inputs[0]) == Role::Message;
            let cause = if waits { "what it waits for never comes in time" } else { "no run gets that far" };
            let message = format!("{} never runs{others}: {cause}", named[0]);
            problems.push(problem(
                "dead-element",
                Severity::Warning,
                &named,
                message,
                "mend the way to it, or delete it",
            ));
        }
        problems
    }

    /// The transitions that a path leads to from a start, if they take only messages that are `available`.
    fn connected(&self, available: impl Fn(usize) -> bool) -> FxHashSet<usize> {
        let is_message = |place: &usize| self.net.role(*place) == Role::Message;
        let is_served = |index: &usize| {
            self.net.transitions[*index].inputs.iter().filter(|place| is_message(place)).all(|&place| available(place))
        };
        let is_start = |transition: &Transition| {
            transition.inputs.iter().all(|place| is_message(place) || self.net.initial.contains(place))
        };
        let starts = (0..self.net.transitions.len()).filter(|&index| is_start(&self.net.transitions[index]));
        closure(starts.filter(is_served), |index| {
            let places = self.net.transitions[index].targets().filter(|place| !is_message(place));
            // A thrower also takes the token of the activity that it interrupts, but is not reached through that.
            let led_to = places.flat_map(|place| {
                self.consumers[place].iter().copied().filter(move |&next| {
                    let next = &self.net.transitions[next];
                    next.catcher.is_none() || next.inputs[0] == place
                })
            });
            led_to.filter(is_served)
        })
    }
}
