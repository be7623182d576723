//! Partial-order reduction by persistent sets.
//!
//! A set of enabled transitions is persistent if nothing that can fire before them makes any difference to them.
//! Exploring only such a set spares the search the other interleavings of concurrent branches.

use std::cell::RefCell;

use bpmn_tokens::firing::{IndexedNet, is_any_marked};
use bpmn_tokens::net::{Net, Place, Priority, Role, Transition};

/// Finds the persistent sets in the markings of one net.
pub(super) struct PersistentSets<'n> {
    indexed: &'n IndexedNet,
    scratch: RefCell<Scratch>,
}

/// Sets that are kept between markings, since making them anew would take most of a search's time.
struct Scratch {
    places: Marks,
    transitions: Marks,
}

/// A set of the numbers below a limit, which is cleared in constant time.
struct Marks {
    /// The round in which each number was last inserted.
    rounds: Vec<u64>,
    round: u64,
}

impl Marks {
    fn new(limit: usize) -> Self {
        Self { rounds: vec![0; limit], round: 1 }
    }

    /// Replaces the contents of the set.
    fn reset(&mut self, numbers: &[usize]) {
        self.round += 1;
        for &number in numbers {
            self.rounds[number] = self.round;
        }
    }

    fn contains(&self, number: usize) -> bool {
        self.rounds[number] == self.round
    }

    /// Returns whether the number is new.
    fn insert(&mut self, number: usize) -> bool {
        std::mem::replace(&mut self.rounds[number], self.round) != self.round
    }
}

impl<'n> PersistentSets<'n> {
    pub(super) fn new(indexed: &'n IndexedNet) -> Self {
        let net = &indexed.net;
        let scratch = Scratch { places: Marks::new(net.places.len()), transitions: Marks::new(net.transitions.len()) };
        Self { indexed, scratch: RefCell::new(scratch) }
    }

    /// Returns the persistent sets that are smaller than `enabled`. Any one of them is enough to explore.
    pub(super) fn of(&self, marking: &[Place], enabled: &[usize]) -> impl Iterator<Item = Vec<usize>> {
        let transitions = &self.indexed.net.transitions;
        let mut is_taken = vec![false; enabled.len()];
        let conflict_sets = (0..enabled.len()).map(move |first| self.conflict_set(enabled, first, &mut is_taken));
        conflict_sets.filter(move |set| {
            set.len() < enabled.len()
                && set.iter().all(|&index| !transitions[index].is_inclusive_join)
                && set.iter().any(|&index| transitions[index].priority == Priority::Normal)
                && is_persistent(self.indexed, marking, set, &mut self.scratch.borrow_mut())
        })
    }

    /// Takes the transition at position `first` of `enabled`, and those that share inputs with it, directly or through
    /// others. The result is sorted, and is empty if the transition was taken before.
    fn conflict_set(&self, enabled: &[usize], first: usize, is_taken: &mut [bool]) -> Vec<usize> {
        let followed = &mut self.scratch.borrow_mut().places;
        followed.reset(&[]);
        let (mut set, mut open) = (Vec::new(), vec![first]);
        while let Some(at) = open.pop() {
            if std::mem::replace(&mut is_taken[at], true) {
                continue;
            }
            set.push(enabled[at]);
            // Following each place once keeps a decision with many branches linear.
            let inputs = self.indexed.net.transitions[enabled[at]].inputs.iter().filter(|&&it| followed.insert(it));
            let sharing = inputs.flat_map(|&input| &self.indexed.consumers[input]);
            open.extend(sharing.filter_map(|other| enabled.binary_search(other).ok()));
        }
        set.sort_unstable();
        set
    }
}

/// Overestimates what can fire while `set` waits, as if no token were ever consumed, and looks for a dependency.
fn is_persistent(indexed: &IndexedNet, marking: &[Place], set: &[usize], scratch: &mut Scratch) -> bool {
    let net = &indexed.net;
    let waiting = || set.iter().map(|&index| &net.transitions[index]);
    let mut held: Vec<_> = waiting().flat_map(|transition| transition.inputs.iter().copied()).collect();
    held.sort_unstable();
    let Scratch { places: available, transitions: seen } = scratch;
    available.reset(marking);
    seen.reset(set);
    let mut open = marking.to_vec();
    while let Some(place) = open.pop() {
        for &index in &indexed.consumers[place] {
            let other = &net.transitions[index];
            let may_fire = (other.is_inclusive_join || other.inputs.iter().all(|&input| available.contains(input)))
                && !other.inhibitors.iter().any(|range| is_any_marked(&held, range));
            if !may_fire || !seen.insert(index) {
                continue;
            }
            if waiting().any(|own| affects(net, own, other)) {
                return false;
            }
            // `other` resets all that the set touches, so afterwards it does not matter whether the set fired first.
            if waiting().all(|own| touched_places(own).all(|place| other.resets.contains(&place))) {
                continue;
            }
            if waiting().any(|own| is_affected_by(net, own, other)) {
                return false;
            }
            open.extend(other.output_places().filter(|&place| available.insert(place)));
        }
    }
    true
}

/// Returns whether firing `own` may disable `other`, or change what it does.
fn affects(net: &Net, own: &Transition, other: &Transition) -> bool {
    let scope = |place: Place| net.places[place].scope;
    other.inputs.iter().any(|input| own.inputs.contains(input) || own.resets.contains(input))
        || other.inhibitors.iter().any(|range| own.output_places().any(|place| range.contains(&place)))
        || other.is_inclusive_join && touched_places(own).any(|place| scope(place) == scope(other.inputs[0]))
}

/// Returns whether firing `other` may disable `own`, change what it does, or put a second token in one of its inputs.
fn is_affected_by(net: &Net, own: &Transition, other: &Transition) -> bool {
    let disturbs = |place: Place| {
        own.inputs.contains(&place) && net.role(place) == Role::Flow
            || own.resets.contains(&place)
            || own.inhibitors.iter().any(|range| range.contains(&place))
    };
    other.output_places().any(disturbs) || touched_places(own).any(|place| other.resets.contains(&place))
}

/// Returns the inputs and outputs of a transition, and the first and last of the places that it resets.
fn touched_places(transition: &Transition) -> impl Iterator<Item = Place> {
    let resets = transition.resets.clone();
    let ends = resets.clone().next().into_iter().chain(resets.last());
    transition.inputs.iter().copied().chain(transition.output_places()).chain(ends)
}
