//! Finds moves that can go first, because nothing that may happen before them makes any difference to them.
//!
//! Exploring only those spares the search the other orders of concurrent branches: a persistent set, in the terms of
//! partial-order reduction.

use rustc_hash::FxHashSet;

use super::game::{Game, holds_any};
use super::net::{Place, Role, Transition, Urge, closure};

/// The sets of enabled transitions of which each is enough to explore.
pub(super) fn sufficient_sets(
    game: &Game<'_>,
    marking: &[Place],
    enabled: &[usize],
) -> impl Iterator<Item = Vec<usize>> {
    let transitions = &game.net.transitions;
    let mut tried = FxHashSet::default();
    let rival_sets = enabled.iter().filter_map(move |&first| {
        if tried.contains(&first) {
            return None;
        }
        let rivals = closure([first], |index| {
            let sharing = transitions[index].inputs.iter().flat_map(|&input| &game.consumers[input]);
            sharing.copied().filter(|other| enabled.binary_search(other).is_ok())
        });
        tried.extend(rivals.iter().copied());
        let mut rivals: Vec<_> = rivals.into_iter().collect();
        rivals.sort_unstable();
        Some(rivals)
    });
    rival_sets.filter(move |set| {
        set.len() < enabled.len()
            && set.iter().all(|&index| !transitions[index].is_inclusive_join)
            && set.iter().any(|&index| transitions[index].urge == Urge::Usual)
            && is_undisturbed(game, marking, set)
    })
}

/// Follows all that may fire while `set` waits, as if no token were ever used up.
fn is_undisturbed(game: &Game<'_>, marking: &[Place], set: &[usize]) -> bool {
    let transitions = &game.net.transitions;
    let waiting = || set.iter().map(|&index| &transitions[index]);
    let mut held: Vec<_> = waiting().flat_map(|transition| transition.inputs.iter().copied()).collect();
    held.sort_unstable();
    let mut available: FxHashSet<_> = marking.iter().copied().collect();
    let mut seen: FxHashSet<_> = set.iter().copied().collect();
    let mut open = marking.to_vec();
    while let Some(place) = open.pop() {
        for &index in &game.consumers[place] {
            let other = &transitions[index];
            let may_fire = (other.is_inclusive_join || other.inputs.iter().all(|input| available.contains(input)))
                && !other.needs_empty.iter().any(|range| holds_any(&held, range));
            if !may_fire || !seen.insert(index) {
                continue;
            }
            if waiting().any(|own| competes(game, own, other)) {
                return false;
            }
            // After such an event it is all the same whether the set went first, so what follows needs no look.
            if waiting().all(|own| touched(own).all(|place| other.clears.contains(&place))) {
                continue;
            }
            if waiting().any(|own| crosses(game, own, other)) {
                return false;
            }
            open.extend(other.targets().filter(|&target| available.insert(target)));
        }
    }
    true
}

/// Whether firing `own` may keep `other` from firing, or change what it does.
fn competes(game: &Game<'_>, own: &Transition, other: &Transition) -> bool {
    let scope = |place: Place| game.net.spots[place].scope;
    other.inputs.iter().any(|input| own.inputs.contains(input) || own.clears.contains(input))
        || other.needs_empty.iter().any(|range| own.targets().any(|target| range.contains(&target)))
        || other.is_inclusive_join && touched(own).any(|place| scope(place) == scope(other.inputs[0]))
}

/// Whether firing `other` may keep `own` from firing, change what it does, or put a second token where it takes one.
fn crosses(game: &Game<'_>, own: &Transition, other: &Transition) -> bool {
    let disturbs = |target: Place| {
        own.inputs.contains(&target) && game.net.role(target) == Role::Flow
            || own.clears.contains(&target)
            || own.needs_empty.iter().any(|range| range.contains(&target))
    };
    other.targets().any(disturbs) || touched(own).any(|place| other.clears.contains(&place))
}

fn touched(transition: &Transition) -> impl Iterator<Item = Place> {
    let cleared = transition.clears.clone();
    let ends = cleared.clone().next().into_iter().chain(cleared.last());
    transition.inputs.iter().copied().chain(transition.targets()).chain(ends)
}
