//! Partial-order reduction by persistent sets.
//!
//! A set of enabled transitions is persistent if nothing that can fire before them makes any difference to them.
//! Exploring only such a set spares the search the other interleavings of concurrent branches.

use bpmn_tokens::firing::{IndexedNet, is_any_marked};
use bpmn_tokens::net::{Net, Place, Priority, Role, Transition, reachable};
use rustc_hash::FxHashSet;

/// Returns the persistent sets that are smaller than `enabled`. Any one of them is enough to explore.
pub(super) fn persistent_sets(
    indexed: &IndexedNet,
    marking: &[Place],
    enabled: &[usize],
) -> impl Iterator<Item = Vec<usize>> {
    let transitions = &indexed.net.transitions;
    let mut tried = FxHashSet::default();
    let conflict_sets = enabled.iter().filter_map(move |&first| {
        if tried.contains(&first) {
            return None;
        }
        let conflicting = reachable([first], |index| {
            let sharing = transitions[index].inputs.iter().flat_map(|&input| &indexed.consumers[input]);
            sharing.copied().filter(|other| enabled.binary_search(other).is_ok())
        });
        tried.extend(conflicting.iter().copied());
        let mut conflicting: Vec<_> = conflicting.into_iter().collect();
        conflicting.sort_unstable();
        Some(conflicting)
    });
    conflict_sets.filter(move |set| {
        set.len() < enabled.len()
            && set.iter().all(|&index| !transitions[index].is_inclusive_join)
            && set.iter().any(|&index| transitions[index].priority == Priority::Normal)
            && is_persistent(indexed, marking, set)
    })
}

/// Overestimates what can fire while `set` waits, as if no token were ever consumed, and looks for a dependency.
fn is_persistent(indexed: &IndexedNet, marking: &[Place], set: &[usize]) -> bool {
    let net = &indexed.net;
    let waiting = || set.iter().map(|&index| &net.transitions[index]);
    let mut held: Vec<_> = waiting().flat_map(|transition| transition.inputs.iter().copied()).collect();
    held.sort_unstable();
    let mut available: FxHashSet<_> = marking.iter().copied().collect();
    let mut seen: FxHashSet<_> = set.iter().copied().collect();
    let mut open = marking.to_vec();
    while let Some(place) = open.pop() {
        for &index in &indexed.consumers[place] {
            let other = &net.transitions[index];
            let may_fire = (other.is_inclusive_join || other.inputs.iter().all(|input| available.contains(input)))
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
