//! When a transition is enabled, and what firing it does. A marking is the sorted list of the places of its tokens.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::net::{Net, Place, Role, Transition, TransitionsByPlace, reachable};

/// A Petri net with the lookup tables that it takes to find its enabled transitions quickly.
#[derive(Debug)]
pub struct IndexedNet {
    pub net: Net,
    pub consumers: TransitionsByPlace,
    pub producers: TransitionsByPlace,
    /// For each inclusive join and each of its inputs, the places of its scope from which that input can be reached.
    upstream: Vec<OnceLock<Vec<FxHashSet<Place>>>>,
}

impl IndexedNet {
    pub fn new(net: Net) -> Self {
        let upstream = vec![OnceLock::new(); net.transitions.len()];
        Self { consumers: net.consumers(), producers: net.producers(), upstream, net }
    }

    pub fn initial_marking(&self) -> Vec<Place> {
        let mut marking = self.net.initial.clone();
        marking.sort_unstable();
        marking
    }

    /// Returns whether a marking (the sorted places of the Petri net's tokens) holds nothing but unreceived messages.
    pub fn is_final(&self, marking: &[Place]) -> bool {
        marking.last().is_none_or(|&place| self.net.role(place) == Role::Message)
    }

    /// Returns the indices of the Petri net's transitions that can fire in `marking` (the sorted places of its tokens),
    /// in ascending order.
    pub fn enabled(&self, marking: &[Place]) -> Vec<usize> {
        let mut enabled: Vec<_> = marking.iter().flat_map(|&place| &self.consumers[place]).copied().collect();
        enabled.sort_unstable();
        enabled.dedup();
        enabled.retain(|&index| {
            let transition = &self.net.transitions[index];
            if transition.is_inclusive_join {
                return self.can_join(index, marking);
            }
            transition.inputs.iter().all(|&input| is_marked(marking, input))
                && !transition.inhibitors.iter().any(|range| is_any_marked(marking, range))
        });
        enabled
    }

    /// As the standard has it, an inclusive join waits for each token that can reach an empty input and no marked one.
    fn can_join(&self, join: usize, marking: &[Place]) -> bool {
        self.awaited_token(join, marking).is_none()
    }

    /// Returns a token that an inclusive join waits for, with the inputs that it can reach.
    pub(crate) fn awaited_token(&self, join: usize, marking: &[Place]) -> Option<(Place, Vec<Place>)> {
        let inputs = &self.net.transitions[join].inputs;
        let upstream =
            self.upstream[join].get_or_init(|| inputs.iter().map(|&at| self.upstream_of(at, join)).collect());
        let ahead = |token: Place| {
            inputs.iter().zip(upstream).filter(move |(_, places)| places.contains(&token)).map(|(&input, _)| input)
        };
        let is_awaited =
            |&&token: &&Place| ahead(token).next().is_some() && !ahead(token).any(|input| is_marked(marking, input));
        marking.iter().find(is_awaited).map(|&token| (token, ahead(token).collect()))
    }

    fn upstream_of(&self, input: Place, join: usize) -> FxHashSet<Place> {
        let places = &self.net.places;
        reachable([input], |place| {
            let producers = self.producers[place].iter().filter(move |&&producer| producer != join);
            let before = producers.flat_map(|&producer| {
                // The path through a non-interrupting event is open only while the event is armed.
                let inputs = &self.net.transitions[producer].inputs;
                let armed = inputs.iter().find(|&&at| places[at].role == Role::Armed);
                inputs.iter().copied().filter(move |at| armed.is_none_or(|armed| armed == at))
            });
            before.filter(|&at| places[at].scope == places[input].scope)
        })
    }
}

impl Transition {
    /// Fires this enabled Petri net transition in `marking` (the sorted places of the tokens), putting a token on each
    /// of `outputs`, and returns the new marking.
    pub fn fire(&self, marking: &[Place], outputs: impl Iterator<Item = Place>) -> Vec<Place> {
        let mut next = marking.to_vec();
        for input in &self.inputs {
            if let Ok(at) = next.binary_search(input) {
                next.remove(at);
            }
        }
        next.retain(|place| !self.resets.contains(place));
        next.extend(outputs);
        next.sort_unstable();
        next
    }
}

/// Returns whether a place holds so many tokens that a search should go no further, since it may grow without bound.
pub fn is_overgrown(marking: &[Place]) -> bool {
    const MOST_TOKENS: usize = 64;
    marking.windows(MOST_TOKENS + 1).any(|tokens| tokens[0] == tokens[MOST_TOKENS])
}

pub(crate) fn is_marked(marking: &[Place], place: Place) -> bool {
    marking.binary_search(&place).is_ok()
}

/// Returns whether any place in `range` holds a token in `marking`, the sorted places of a Petri net's tokens.
#[inline]
pub fn is_any_marked(marking: &[Place], range: &Range<Place>) -> bool {
    marking.get(marking.partition_point(|&place| place < range.start)).is_some_and(|place| range.contains(place))
}
