//! Builds the reachability graph of a net breadth first, so that the trace to each fault is short.

use std::cell::OnceCell;
use std::rc::Rc;

use bpmn_tokens::firing::IndexedNet;
use bpmn_tokens::net::{Place, Role};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::persistent::PersistentSets;
use super::progress::{drainable_places, is_quiescent};

/// A place that can collect tokens or messages without bound is not explored past this many.
const MAX_TOKENS_IN_PLACE: usize = 2;
/// Time and memory grow with the tokens, so markings with more than these use up the budget sooner.
const TOKENS_PER_STATE: usize = 32;
/// In an unsafe net, the firings of all states together may copy this many tokens for each state of the budget.
const COPIES_PER_STATE: usize = 64;
/// A state takes at least as long as checking this many elements.
const EFFORT_PER_STATE: usize = 2;
/// An inclusive split with more branches has more choices than any search has states.
const MAX_OPTIONAL_OUTPUTS: usize = 24;

/// A marking in the reachability graph. States are numbered in the order in which they were found.
pub(super) type State = NodeIndex<u32>;
/// The index of a transition, and its choice of optional outputs.
pub(super) type Firing = (usize, u32);

/// Which orders of concurrent transitions a search explores.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interleavings {
    /// Every order, which the tests compare the reduction with.
    #[cfg(test)]
    All,
    /// Only a persistent set of each marking, where it has one.
    Persistent,
}

pub(super) struct Search<'n> {
    indexed: &'n IndexedNet,
    interleavings: Interleavings,
    budget: usize,
    persistent: PersistentSets<'n>,
    drainable: OnceCell<Vec<bool>>,
    /// The number of tokens in all states together.
    tokens: usize,
    /// About how many tokens the firings have copied since the net was found to be unsafe.
    copies: usize,
    graph: DiGraph<Rc<[Place]>, Firing>,
    known: FxHashMap<Rc<[Place]>, State>,
    parents: Vec<Option<(State, Firing)>>,
    /// The states in which a trace can end, or is not explored further.
    ends: FxHashSet<State>,
    pub(super) deadlocks: Vec<State>,
    /// Each flow that can hold two tokens, with the first state in which it does.
    pub(super) unsafe_places: Vec<(State, Place)>,
    pub(super) is_out_of_budget: bool,
    pub(super) is_unbounded: bool,
}

impl<'n> Search<'n> {
    pub(super) fn of(indexed: &'n IndexedNet, budget: usize, interleavings: Interleavings) -> Self {
        let mut search = Self {
            indexed,
            interleavings,
            budget,
            persistent: PersistentSets::new(indexed),
            drainable: OnceCell::new(),
            tokens: 0,
            copies: 0,
            graph: DiGraph::default(),
            known: FxHashMap::default(),
            parents: Vec::new(),
            ends: FxHashSet::default(),
            deadlocks: Vec::new(),
            unsafe_places: Vec::new(),
            is_out_of_budget: false,
            is_unbounded: false,
        };
        search.add_state(indexed.initial_marking(), None);
        let (mut next, mut known_unsafe) = (0, FxHashSet::default());
        while next < search.states() {
            let state = State::new(next);
            search.note_unsafe_places(state, &mut known_unsafe);
            search.is_out_of_budget = search.is_out_of_budget || !search.expand(state);
            if search.is_out_of_budget {
                search.ends.insert(state);
            }
            next += 1;
        }
        search
    }

    pub(super) fn states(&self) -> usize {
        self.graph.node_count()
    }

    /// Returns the work of the search, in the unit of [`bpmn_ir::Check::effort`].
    pub(super) fn effort(&self) -> usize {
        EFFORT_PER_STATE * (self.states() + (self.tokens + self.copies) / TOKENS_PER_STATE)
    }

    /// Returns every firing that occurs in the graph.
    pub(super) fn firings(&self) -> FxHashSet<Firing> {
        self.graph.edge_weights().copied().collect()
    }

    pub(super) fn path_to(&self, state: State) -> Vec<Firing> {
        let mut path: Vec<_> = self.ancestry(state).map(|(_, firing)| firing).collect();
        path.reverse();
        path
    }

    /// Returns each strongly connected component that no trace leaves or ends in: its first state, and its firings.
    pub(super) fn livelocks(&self) -> Vec<(State, Vec<Firing>)> {
        let livelock = |mut states: Vec<State>| {
            states.sort_unstable();
            let edges = || states.iter().flat_map(|&state| self.graph.edges(state));
            let is_livelock = states.iter().all(|state| !self.ends.contains(state))
                && edges().all(|edge| states.binary_search(&edge.target()).is_ok());
            is_livelock.then(|| (states[0], edges().map(|edge| *edge.weight()).collect()))
        };
        let mut livelocks: Vec<_> = kosaraju_scc(&self.graph).into_iter().filter_map(livelock).collect();
        livelocks.sort_unstable();
        livelocks
    }

    fn note_unsafe_places(&mut self, state: State, known: &mut FxHashSet<Place>) {
        for pair in self.graph[state].windows(2) {
            if pair[0] == pair[1] && self.indexed.net.role(pair[0]) == Role::Flow && known.insert(pair[0]) {
                // An unsafe net has many more states, and is known to be unsound by now.
                if self.unsafe_places.is_empty() {
                    self.budget = self.budget.min(self.states() + self.budget / 10);
                }
                self.unsafe_places.push((state, pair[0]));
            }
        }
    }

    /// Adds the successors of a state. Returns `false` if they exceed the budget.
    fn expand(&mut self, state: State) -> bool {
        let (indexed, marking) = (self.indexed, Rc::clone(&self.graph[state]));
        let enabled = indexed.enabled(&marking);
        if is_quiescent(indexed, &marking, &enabled) {
            self.ends.insert(state);
            self.deadlocks.extend((!indexed.is_final(&marking)).then_some(state));
        }
        if enabled.iter().any(|&index| indexed.net.transitions[index].optional_outputs() > MAX_OPTIONAL_OUTPUTS) {
            return false;
        }
        // Tokens that multiply make each state dear, however few states there are.
        if !self.unsafe_places.is_empty() {
            self.copies = self.copies.saturating_add(enabled.len().saturating_mul(marking.len()));
            if self.copies / COPIES_PER_STATE > self.budget {
                return false;
            }
        }
        let explored = self.persistent_set(state, &enabled).unwrap_or(enabled);
        successors(indexed, &marking, &explored).all(|(firing, next)| self.add_edge(state, firing, next))
    }

    /// Returns a persistent set that leads only to later states. One that closed a cycle, or made a place grow without
    /// bound, could postpone the other transitions for ever.
    fn persistent_set(&self, state: State, enabled: &[usize]) -> Option<Vec<usize>> {
        if self.interleavings != Interleavings::Persistent {
            return None;
        }
        let marking = &self.graph[state];
        let is_progress = |next: &[Place]| {
            self.known.get(next).is_none_or(|&known| known > state) && !self.grows_unbounded(state, next)
        };
        self.persistent
            .of(marking, enabled)
            .find(|set| successors(self.indexed, marking, set).take(self.budget).all(|(_, next)| is_progress(&next)))
    }

    /// Returns `false` if the marking is new and exceeds the budget.
    fn add_edge(&mut self, state: State, firing: Firing, next: Vec<Place>) -> bool {
        let target = if let Some(&known) = self.known.get(&next[..]) {
            known
        } else if self.grows_unbounded(state, &next) {
            self.is_unbounded = true;
            let drainable = self.drainable.get_or_init(|| drainable_places(self.indexed));
            self.ends.extend(next.iter().all(|&place| drainable[place]).then_some(state));
            state
        } else if self.states() < self.budget && self.tokens / TOKENS_PER_STATE < self.budget {
            self.tokens += next.len();
            self.add_state(next, Some((state, firing)))
        } else {
            return false;
        };
        self.graph.add_edge(state, target, firing);
        true
    }

    fn add_state(&mut self, marking: Vec<Place>, parent: Option<(State, Firing)>) -> State {
        let marking: Rc<[Place]> = marking.into();
        let state = self.graph.add_node(Rc::clone(&marking));
        self.known.insert(marking, state);
        self.parents.push(parent);
        state
    }

    /// Returns whether `next` covers an earlier marking on its path, with more tokens in a place that is over the
    /// limit. The firings between the two can then be repeated without end.
    fn grows_unbounded(&self, state: State, next: &[Place]) -> bool {
        let count = |marking: &[Place], place: Place| {
            marking.partition_point(|&other| other <= place) - marking.partition_point(|&other| other < place)
        };
        let is_covered = |earlier: &[Place], grown: Place| {
            // Both markings are sorted, so one pass shows whether `next` has each token of the earlier one.
            let mut rest = next.iter();
            earlier.len() < next.len()
                && earlier.iter().all(|place| rest.find(|&other| other >= place) == Some(place))
                && count(earlier, grown) < count(next, grown)
        };
        let over_limit =
            next.windows(MAX_TOKENS_IN_PLACE + 1).filter(|tokens| tokens[0] == tokens[MAX_TOKENS_IN_PLACE]);
        let mut grown =
            over_limit.map(|tokens| tokens[0]).filter(|&at| count(next, at) > count(&self.graph[state], at));
        grown.any(|place| {
            let mut path = std::iter::once(state).chain(self.ancestry(state).map(|(parent, _)| parent));
            path.any(|earlier| is_covered(&self.graph[earlier], place))
        })
    }

    fn ancestry(&self, state: State) -> impl Iterator<Item = (State, Firing)> {
        std::iter::successors(self.parents[state.index()], |(parent, _)| self.parents[parent.index()])
    }
}

/// Returns each firing of these enabled transitions, with the marking that it leads to.
fn successors(indexed: &IndexedNet, marking: &[Place], set: &[usize]) -> impl Iterator<Item = (Firing, Vec<Place>)> {
    set.iter().flat_map(move |&index| {
        let transition = &indexed.net.transitions[index];
        let fire = move |choice| ((index, choice), transition.fire(marking, transition.chosen_places(choice)));
        transition.choices().map(fire)
    })
}
