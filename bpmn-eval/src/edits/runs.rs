//! Whether two games have the same runs, by playing both at once. Loops end where a pair of states comes again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::game::{Game, Marking};

/// How many markings are looked at. Short runs go first, so beyond this only long ones stay unseen.
const BUDGET: usize = 200_000;
const END: &str = "the end";

/// All that a game may be in after the same named moves.
type State = BTreeSet<Marking>;

/// A shortest run that only one of the two has, in words.
pub(super) fn difference(wanted: &Game, found: &Game) -> Option<String> {
    let start = (State::from([wanted.start()]), State::from([found.start()]));
    let (mut seen, mut open, mut budget) = (BTreeSet::new(), VecDeque::from([(start, "the start")]), BUDGET);
    while let Some(((one, other), last)) = open.pop_front() {
        let (ones, mut others) = (next(wanted, one, &mut budget)?, next(found, other, &mut budget)?);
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

/// The state after each name that can come next, or `None` once the budget is spent.
fn next<'g>(game: &'g Game, mut state: State, budget: &mut usize) -> Option<BTreeMap<&'g str, State>> {
    let (mut states, mut open) = (BTreeMap::<_, State>::new(), Vec::from_iter(state.clone()));
    while let Some(marking) = open.pop() {
        *budget = budget.checked_sub(1)?;
        if marking.iter().all(|&tokens| tokens == 0) {
            states.entry(END).or_default();
        }
        for (name, after) in game.after(&marking) {
            if let Some(name) = name {
                states.entry(name).or_default().insert(after);
            } else if state.insert(after.clone()) {
                open.push(after);
            }
        }
    }
    Some(states)
}
