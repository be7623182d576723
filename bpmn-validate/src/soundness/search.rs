//! Explores the states of a net breadth first, so that the run to each finding is short.

use std::rc::Rc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::game::Game;
use super::independence::sufficient_sets;
use super::net::{Net, Place, Role};

/// A run that can pile up tokens or messages without end is not followed past this many in one place.
const MOST_PILED: usize = 2;
/// Time and memory follow the tokens, so states with more than these use the budget up sooner.
const TOKENS_A_STATE: usize = 32;
/// An inclusive split with more branches has more choices than any search has states.
const MOST_OPTIONS: usize = 24;

pub(super) type State = NodeIndex<u32>;
/// A transition, and its choice of optional outputs.
pub(super) type Move = (usize, u32);

#[derive(Default)]
pub(super) struct Search {
    /// In all states together.
    tokens: usize,
    graph: DiGraph<Rc<[Place]>, Move>,
    known: FxHashMap<Rc<[Place]>, State>,
    parents: Vec<Option<(State, Move)>>,
    /// States in which a run ends, or is not followed further.
    ends: FxHashSet<State>,
    pub(super) deadlocks: Vec<State>,
    /// The first state with two tokens on each flow that can have them.
    pub(super) doubled: Vec<(State, Place)>,
    pub(super) is_cut_short: bool,
    pub(super) is_unbounded: bool,
}

impl Search {
    pub(super) fn of(net: &Net, mut budget: usize, skips_orders: bool) -> Self {
        let (game, mut search, mut doubled) = (Game::new(net), Self::default(), FxHashSet::default());
        let mut initial = net.initial.clone();
        initial.sort_unstable();
        search.enter(initial, None);
        let mut next = 0;
        while next < search.states() {
            let state = State::new(next);
            let marking = Rc::clone(&search.graph[state]);
            let twice = marking.windows(2).filter(|pair| pair[0] == pair[1] && net.role(pair[0]) == Role::Flow);
            let was_safe = search.doubled.is_empty();
            search.doubled.extend(twice.filter(|pair| doubled.insert(pair[0])).map(|pair| (state, pair[0])));
            // Doubled tokens multiply the states, and the net is known to be unsound by now.
            if was_safe && !search.doubled.is_empty() {
                budget = budget.min(search.states() + budget / 10);
            }
            search.is_cut_short = search.is_cut_short || !search.expand(&game, state, budget, skips_orders);
            if search.is_cut_short {
                search.ends.insert(state);
            }
            next += 1;
        }
        search
    }

    pub(super) fn states(&self) -> usize {
        self.graph.node_count()
    }

    /// Every move that was made.
    pub(super) fn moves(&self) -> FxHashSet<Move> {
        self.graph.edge_weights().copied().collect()
    }

    pub(super) fn path_to(&self, state: State) -> Vec<Move> {
        let mut path: Vec<_> = self.ancestry(state).map(|(_, step)| step).collect();
        path.reverse();
        path
    }

    /// Each set of states that no run leaves or ends in: its first state, and the moves within it.
    pub(super) fn traps(&self) -> Vec<(State, Vec<Move>)> {
        let trap = |mut states: Vec<State>| {
            states.sort_unstable();
            let edges = || states.iter().flat_map(|&state| self.graph.edges(state));
            let is_trap = states.iter().all(|state| !self.ends.contains(state))
                && edges().all(|edge| states.binary_search(&edge.target()).is_ok());
            is_trap.then(|| (states[0], edges().map(|edge| *edge.weight()).collect()))
        };
        let mut traps: Vec<_> = kosaraju_scc(&self.graph).into_iter().filter_map(trap).collect();
        traps.sort_unstable();
        traps
    }

    /// Adds the states that follow one. `false` if the budget does not hold them.
    fn expand(&mut self, game: &Game<'_>, state: State, budget: usize, skips_orders: bool) -> bool {
        let marking = Rc::clone(&self.graph[state]);
        let enabled = game.enabled(&marking);
        if game.is_at_rest(&marking, &enabled) {
            self.ends.insert(state);
            self.deadlocks.extend((!game.is_done(&marking)).then_some(state));
        }
        let options = |index: usize| game.net.transitions[index].outputs.iter().filter(|to| to.is_optional).count();
        if enabled.iter().any(|&index| options(index) > MOST_OPTIONS) {
            return false;
        }
        let successors = |set: Vec<usize>| {
            let moves = set.into_iter().flat_map(|index| (1..2.max(1 << options(index))).map(move |at| (index, at)));
            moves.map(|step| (step, game.fire(&marking, step.0, step.1)))
        };
        // A set that leads back, or on without end, could put the other moves off for ever.
        let leads_on = |set: &Vec<usize>| {
            successors(set.clone()).take(budget).all(|(_, next)| {
                self.known.get(&next[..]).is_none_or(|&known| known > state) && !self.piles_up(state, &next)
            })
        };
        let enough = skips_orders.then(|| sufficient_sets(game, &marking, &enabled).find(leads_on)).flatten();
        for (step, next) in successors(enough.unwrap_or_else(|| enabled.clone())) {
            let target = if let Some(&known) = self.known.get(&next[..]) {
                known
            } else if self.piles_up(state, &next) {
                self.is_unbounded = true;
                self.ends.extend(game.may_drain(&next).then_some(state));
                state
            } else if self.states() < budget && self.tokens / TOKENS_A_STATE < budget {
                self.tokens += next.len();
                self.enter(next, Some((state, step)))
            } else {
                return false;
            };
            self.graph.add_edge(state, target, step);
        }
        true
    }

    fn enter(&mut self, marking: Vec<Place>, parent: Option<(State, Move)>) -> State {
        let marking: Rc<[Place]> = marking.into();
        let state = self.graph.add_node(Rc::clone(&marking));
        self.known.insert(marking, state);
        self.parents.push(parent);
        state
    }

    /// Whether the run to `next` has come back to where it was, with more tokens in a place that has many.
    fn piles_up(&self, state: State, next: &[Place]) -> bool {
        let count = |marking: &[Place], place: Place| {
            marking.partition_point(|&other| other <= place) - marking.partition_point(|&other| other < place)
        };
        let grew = |place: Place| count(next, place) > count(&self.graph[state], place);
        let mut piles = next.windows(MOST_PILED + 1).filter(|run| run[0] == run[MOST_PILED] && grew(run[0]));
        piles.any(|pile| {
            let mut earlier = std::iter::once(state).chain(self.ancestry(state).map(|(parent, _)| parent));
            earlier.any(|state| {
                let marking = &self.graph[state];
                count(marking, pile[0]) < count(next, pile[0])
                    && marking.iter().all(|&place| count(marking, place) <= count(next, place))
            })
        })
    }

    fn ancestry(&self, state: State) -> impl Iterator<Item = (State, Move)> {
        std::iter::successors(self.parents[state.index()], |(parent, _)| self.parents[parent.index()])
    }
}
