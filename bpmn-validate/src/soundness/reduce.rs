//! Structural reduction: shrinks sequences, choices, loops, and splits with their joins to single transitions.
//!
//! A part is removed only if nothing in it can wait or send, so the net keeps its deadlocks, livelocks and unsafe
//! flows.

use std::collections::VecDeque;

use bpmn_tokens::firing::IndexedNet;
use bpmn_tokens::net::{Net, Place, Role, TransitionsByPlace};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::fragments::{Effect, Fragment, Fragments};
use super::search::Firing;

/// Bypassing a place rewrites each of its producers. With more than these, it waits until they have been merged.
const MAX_PRODUCERS: usize = 16;

/// A net with the same places as the original, and what each of its transitions stands for in the original.
pub(super) struct Reduced {
    pub(super) indexed: IndexedNet,
    pub(super) fragments: Fragments,
    expansions: Vec<Expansion>,
}

/// What happens in the original net when a transition of the reduced net fires.
struct Expansion {
    firing: Fragment,
    /// What happens on the way to each output.
    outputs: SmallVec<[Fragment; 2]>,
}

impl Reduced {
    pub(super) fn of(net: &Net) -> Self {
        let mut reducer = Reducer::new(net);
        reducer.enqueue(0..net.places.len());
        while let Some(place) = reducer.queue.pop_front() {
            reducer.is_queued[place] = false;
            reducer.merge_alternatives(place);
            reducer.bypass(place);
            reducer.merge_parallel_places(place);
            reducer.remove_side_branch(place);
        }
        reducer.finish()
    }

    #[cfg(test)]
    pub(super) fn unchanged(net: &Net) -> Self {
        Reducer::new(net).finish()
    }

    /// Returns the fragments of the original net's trace that a firing stands for.
    pub(super) fn expand(&self, (transition, choice): Firing) -> impl Iterator<Item = Fragment> {
        let expansion = &self.expansions[transition];
        let chosen = self.indexed.net.transitions[transition].chosen_outputs(choice);
        std::iter::once(expansion.firing).chain(chosen.map(|at| expansion.outputs[at]))
    }
}

/// A transition is called simple here if all it does is move a token from one flow to another in the same scope.
struct Reducer {
    net: Net,
    fragments: Fragments,
    expansions: Vec<Expansion>,
    producers: TransitionsByPlace,
    consumers: TransitionsByPlace,
    is_removed: Vec<bool>,
    is_queued: Vec<bool>,
    /// The flows at which a reduction may apply.
    queue: VecDeque<Place>,
}

impl Reducer {
    fn new(net: &Net) -> Self {
        let mut fragments = Fragments::default();
        let expansions = net.transitions.iter().enumerate().map(|(index, transition)| Expansion {
            firing: fragments.single(Effect::Fired(index)),
            outputs: transition.output_places().map(|place| fragments.single(Effect::Marked(index, place))).collect(),
        });
        Self {
            net: net.clone(),
            expansions: expansions.collect(),
            fragments,
            producers: net.producers(),
            consumers: net.consumers(),
            is_removed: vec![false; net.transitions.len()],
            is_queued: vec![false; net.places.len()],
            queue: VecDeque::new(),
        }
    }

    fn finish(self) -> Reduced {
        let Self { mut net, fragments, mut expansions, is_removed, .. } = self;
        let (mut for_transitions, mut for_expansions) = (is_removed.iter(), is_removed.iter());
        net.transitions.retain(|_| for_transitions.next() == Some(&false));
        expansions.retain(|_| for_expansions.next() == Some(&false));
        Reduced { indexed: IndexedNet::new(net), fragments, expansions }
    }

    /// Returns the output place of a transition, if the transition is simple.
    fn simple_target(&self, index: usize) -> Option<Place> {
        let (net, transition) = (&self.net, &self.net.transitions[index]);
        let (&[from], &[to]) = (&transition.inputs[..], &transition.outputs[..]) else { return None };
        let is_plain = transition.inhibitors.is_empty() && transition.resets.is_empty();
        let stays = net.role(to.place) == Role::Flow && net.places[to.place].scope == net.places[from].scope;
        (is_plain && stays).then_some(to.place)
    }

    /// Returns the consumer of a flow that has exactly one producer and one consumer.
    fn sole_consumer(&self, place: Place) -> Option<usize> {
        let [consumer] = self.consumers[place][..] else { return None };
        (self.producers[place].len() == 1 && self.net.role(place) == Role::Flow).then_some(consumer)
    }

    /// Merges the simple transitions from a place that lead to the same place or the same inclusive join, and removes
    /// self-loops if the place can be left.
    fn merge_alternatives(&mut self, place: Place) {
        if self.consumers[place].len() < 2 {
            return;
        }
        let simple = self.consumers[place].iter().filter_map(|&index| Some((index, self.simple_target(index)?)));
        let (loops, exits): (Vec<_>, Vec<_>) = simple.partition(|&(_, to)| to == place);
        let mut first_to = FxHashMap::default();
        for &(index, to) in &exits {
            let join = self.sole_consumer(to).filter(|&at| self.net.transitions[at].is_inclusive_join);
            let first = *first_to.entry(join.ok_or(to)).or_insert(index);
            if first != index {
                self.absorb(first, index);
                if let Some(join) = join {
                    self.remove_input(join, to);
                }
            }
        }
        if let Some(&(exit, _)) = exits.first() {
            for (index, _) in loops {
                self.absorb(exit, index);
            }
        }
    }

    fn absorb(&mut self, kept: usize, other: usize) {
        let other = self.remove_simple(other);
        self.expansions[kept].firing = self.fragments.choice(self.expansions[kept].firing, other);
    }

    /// Lets the producers of a place mark its successor directly, if its only consumer is simple.
    fn bypass(&mut self, place: Place) {
        let [only] = self.consumers[place][..] else { return };
        let Some(to) = self.simple_target(only).filter(|&to| to != place) else { return };
        if self.producers[place].len() > MAX_PRODUCERS {
            return;
        }
        let onward = self.remove_simple(only);
        for producer in std::mem::take(&mut self.producers[place]) {
            let (transition, expansion) = (&mut self.net.transitions[producer], &mut self.expansions[producer]);
            let Some(at) = transition.output_places().position(|output| output == place) else { continue };
            transition.outputs[at].place = to;
            expansion.outputs[at] = self.fragments.sequence(expansion.outputs[at], onward);
            self.producers[to].push(producer);
            let first_input = transition.inputs.first().copied();
            self.enqueue(first_input);
        }
    }

    /// Keeps one of two places that lie between the same split and join, if the join waits for just what is marked.
    fn merge_parallel_places(&mut self, place: Place) {
        let Some(join) = self.sole_consumer(place) else { return };
        let split = self.producers[place][0];
        let Some((kept, dropped)) = self.parallel_outputs(split, join, place) else { return };
        let (outputs, expansion) = (&mut self.net.transitions[split].outputs, &mut self.expansions[split]);
        let other = expansion.outputs.remove(dropped);
        expansion.outputs[kept] = self.fragments.sequence(expansion.outputs[kept], other);
        let (kept, dropped) = (outputs[kept].place, outputs.remove(dropped).place);
        if outputs.iter().filter(|output| output.is_optional).count() == 1 {
            outputs.iter_mut().for_each(|output| output.is_optional = false);
        }
        self.producers[dropped].clear();
        self.remove_input(join, dropped);
        self.enqueue([kept, self.net.transitions[split].inputs[0]]);
    }

    /// Returns the positions among the split's outputs of `place` and of a place parallel to it, the lower first.
    fn parallel_outputs(&self, split: usize, join: usize, place: Place) -> Option<(usize, usize)> {
        let transitions = &self.net.transitions;
        // Without this, a split into many branches that never meet would be searched once for each.
        if transitions[join].inputs.len() < 2 {
            return None;
        }
        let outputs = &transitions[split].outputs;
        let own = outputs.iter().position(|output| output.place == place)?;
        let is_optional = outputs[own].is_optional;
        if split == join || is_optional && !transitions[join].is_inclusive_join {
            return None;
        }
        let other = outputs.iter().position(|output| {
            output.place != place
                && output.is_optional == is_optional
                && self.net.places[output.place].scope == self.net.places[place].scope
                && self.sole_consumer(output.place) == Some(join)
        })?;
        Some((own.min(other), own.max(other)))
    }

    /// Removes a non-interrupting boundary event whose handler just ends, since it has no effect on the rest.
    fn remove_side_branch(&mut self, place: Place) {
        let Some(end) = self.sole_consumer(place) else { return };
        let event = self.producers[place][0];
        let (catching, ending) = (&self.net.transitions[event], &self.net.transitions[end]);
        let [host, armed] = catching.inputs[..] else { return };
        let is_side_branch = self.net.role(armed) == Role::Armed
            && catching.output_places().eq([place, host])
            && catching.inhibitors.iter().any(|range| range.contains(&place));
        let just_ends = ending.inputs.len() == 1 && ending.outputs.is_empty() && ending.resets.is_empty();
        if !is_side_branch || !just_ends {
            return;
        }
        let Self { fragments, expansions, .. } = self;
        let caught = fragments.sequence(expansions[event].firing, expansions[event].outputs[0]);
        let branch = fragments.sequence(caught, expansions[end].firing);
        for &start in &self.producers[armed] {
            expansions[start].firing = fragments.choice(expansions[start].firing, branch);
        }
        (self.is_removed[event], self.is_removed[end]) = (true, true);
        self.consumers[place].clear();
    }

    fn remove_input(&mut self, join: usize, place: Place) {
        let transition = &mut self.net.transitions[join];
        transition.inputs.retain(|input| *input != place);
        transition.is_inclusive_join &= transition.inputs.len() > 1;
        self.consumers[place].clear();
        let first = transition.inputs[0];
        self.enqueue([first]);
    }

    /// Takes a simple transition out of the net, and returns all that it stood for.
    fn remove_simple(&mut self, index: usize) -> Fragment {
        let transition = &self.net.transitions[index];
        let (from, to) = (transition.inputs[0], transition.outputs[0].place);
        for list in [&mut self.consumers[from], &mut self.producers[to]] {
            if let Some(at) = list.iter().position(|&other| other == index) {
                list.remove(at);
            }
        }
        self.is_removed[index] = true;
        self.enqueue([to]);
        let expansion = &self.expansions[index];
        self.fragments.sequence(expansion.firing, expansion.outputs[0])
    }

    fn enqueue(&mut self, places: impl IntoIterator<Item = Place>) {
        for place in places {
            if self.net.role(place) == Role::Flow && !std::mem::replace(&mut self.is_queued[place], true) {
                self.queue.push_back(place);
            }
        }
    }
}
