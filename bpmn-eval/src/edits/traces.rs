//! Decides whether two games have the same traces, by determinising both and exploring them side by side.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::labelled::{LabelledGame, State};

/// How many states are visited. The search is breadth first, so only differences in long traces can go unseen.
const BUDGET: usize = 200_000;
const END: &str = "the end";

/// All states that a game can be in after the same named steps.
type States = BTreeSet<State>;

/// Describes the last step of a shortest trace that only one of the two games has.
pub(super) fn difference(wanted: &LabelledGame, found: &LabelledGame) -> Option<String> {
    let start = (States::from([wanted.initial_state()]), States::from([found.initial_state()]));
    let (mut seen, mut open, mut budget) = (BTreeSet::new(), VecDeque::from([(start, "the start")]), BUDGET);
    while let Some(((one, other), last)) = open.pop_front() {
        let (ones, mut others) = (successors(wanted, one, &mut budget)?, successors(found, other, &mut budget)?);
        if let Some(name) = ones.keys().find(|name| !others.contains_key(*name)) {
            return Some(format!("{name} should be able to follow {last}"));
        } else if let Some(name) = others.keys().find(|name| !ones.contains_key(*name)) {
            return Some(format!("{name} should not be able to follow {last}"));
        }
        for (name, one) in ones {
            let pair = (one, others.remove(name).unwrap_or_default());
            if seen.insert(pair.clone()) {
                open.push_back((pair, name));
            }
        }
    }
    None
}

/// Returns the states after each name that can come next, or `None` once the budget is spent.
fn successors<'g>(game: &'g LabelledGame, mut states: States, budget: &mut usize) -> Option<BTreeMap<&'g str, States>> {
    let (mut successors, mut open) = (BTreeMap::<_, States>::new(), Vec::from_iter(states.clone()));
    while let Some(state) = open.pop() {
        *budget = budget.checked_sub(1)?;
        if game.is_final(&state) {
            successors.entry(END).or_default();
        }
        for (name, next) in game.steps(&state) {
            if let Some(name) = name {
                successors.entry(name).or_default().insert(next);
            } else if states.insert(next.clone()) {
                open.push(next);
            }
        }
    }
    Some(successors)
}
