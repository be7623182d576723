//! Partial-order reduction towards a goal, by strong stubborn sets.
//!
//! To get somewhere, one of a few transitions must fire. A search need try only those, what can enable them, and what
//! conflicts with either. Concurrent branches then wait until they are needed, and the cheapest run is still found.

use crate::firing::{IndexedNet, is_any_marked, is_marked};
use crate::net::{Place, Role, TransitionsByPlace};

/// Picks the transitions to try in the markings of one net.
#[derive(Debug)]
pub struct StubbornSets<'n> {
    indexed: &'n IndexedNet,
    resetters: TransitionsByPlace,
    /// For each place, the transitions that a token there keeps from firing.
    inhibited: TransitionsByPlace,
    /// The round in which each transition was last in a set, so that a new set needs no clearing.
    rounds: Vec<usize>,
    round: usize,
    /// How many transitions have been looked at so far.
    pub work: usize,
}

impl<'n> StubbornSets<'n> {
    pub fn new(indexed: &'n IndexedNet) -> Self {
        let net = &indexed.net;
        let resetters = net.by_place(|transition| transition.resets.clone());
        let inhibited = net.by_place(|transition| transition.inhibitors.iter().flat_map(Clone::clone));
        Self { indexed, resetters, inhibited, rounds: vec![0; net.transitions.len()], round: 0, work: 0 }
    }

    /// Returns the enabled transitions to try in `marking`, if the goal needs one of `needed` to fire.
    pub fn towards(&mut self, marking: &[Place], needed: &[usize]) -> Vec<usize> {
        let transitions = &self.indexed.net.transitions;
        let mut enabled = self.indexed.enabled(marking);
        self.work += marking.len() + enabled.len();
        // The choices of a single token stand or fall together.
        if enabled.windows(2).all(|pair| transitions[pair[0]].inputs[0] == transitions[pair[1]].inputs[0]) {
            return enabled;
        }
        self.round += 1;
        let mut open = needed.to_vec();
        while let Some(index) = open.pop() {
            self.work += 1;
            if std::mem::replace(&mut self.rounds[index], self.round) == self.round {
                continue;
            }
            if enabled.binary_search(&index).is_err() {
                self.add_enablers(marking, index, &mut open);
            } else if transitions[index].is_inclusive_join {
                // What it consumes depends on every token in its scope.
                return enabled;
            } else {
                self.add_rivals(index, &mut open);
            }
        }
        enabled.retain(|&index| self.rounds[index] == self.round);
        enabled
    }

    /// Returns the enabled transitions to try in `marking`, if the goal is that all processes end.
    pub fn towards_end(&mut self, marking: &[Place]) -> Vec<usize> {
        let token = marking.last().filter(|&&place| self.indexed.net.role(place) != Role::Message);
        let needed: Vec<_> = token.into_iter().flat_map(|&place| self.emptiers(place)).collect();
        self.towards(marking, &needed)
    }

    /// Returns whether a token can leave a place without being consumed.
    pub fn can_be_reset(&self, place: Place) -> bool {
        !self.resetters[place].is_empty()
    }

    fn emptiers(&self, place: Place) -> impl Iterator<Item = usize> {
        self.indexed.consumers[place].iter().chain(&self.resetters[place]).copied()
    }

    /// Adds transitions of which one must fire before a disabled one can.
    fn add_enablers(&self, marking: &[Place], index: usize, open: &mut Vec<usize>) {
        let (transition, producers) = (&self.indexed.net.transitions[index], &self.indexed.producers);
        if transition.is_inclusive_join {
            match self.indexed.awaited_token(index, marking) {
                Some((token, inputs)) => {
                    open.extend(self.emptiers(token).chain(inputs.into_iter().flat_map(|at| producers[at].clone())));
                }
                None => open.extend(transition.inputs.iter().flat_map(|&input| &producers[input])),
            }
        } else if let Some(&empty) = transition.inputs.iter().find(|&&input| !is_marked(marking, input)) {
            open.extend(&producers[empty]);
        } else if let Some(range) = transition.inhibitors.iter().find(|range| is_any_marked(marking, range)) {
            open.extend(self.emptiers(marking[marking.partition_point(|&place| place < range.start)]));
        }
    }

    /// Adds the transitions whose order with an enabled one can matter.
    fn add_rivals(&self, index: usize, open: &mut Vec<usize>) {
        let IndexedNet { net, consumers, producers, .. } = self.indexed;
        let transition = &net.transitions[index];
        open.extend(transition.inputs.iter().flat_map(|&input| self.emptiers(input)));
        open.extend(transition.resets.clone().flat_map(|place| consumers[place].iter().chain(&producers[place])));
        open.extend(transition.inhibitors.iter().flat_map(Clone::clone).flat_map(|place| &producers[place]));
        // What its own token holds back cannot fire before it anyway.
        let is_held_back = |other: &usize| {
            let inhibitors = &net.transitions[*other].inhibitors;
            inhibitors.iter().any(|range| transition.inputs.iter().any(|input| range.contains(input)))
        };
        for output in transition.output_places() {
            open.extend(&self.resetters[output]);
            open.extend(self.inhibited[output].iter().filter(|other| !is_held_back(other)));
        }
    }
}
