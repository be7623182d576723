//! A* over pairs of a marking and a place in the trace, pruned by stubborn sets.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::estimate::TraceEstimator;
use super::markings::{Firing, Markings, choices};
use super::{LabelledNet, Move};

/// The firings that are remembered from one trace to the next. More are forgotten, to bound the memory.
const MOST_REMEMBERED: usize = 200_000;
/// Among alignments with as few deviations, a timer or an error weighs as much as so many other moves.
const EXCEPTION: u32 = 1000;

/// Why a trace has no alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Undecided {
    Budget,
    /// No run of the model reaches its end.
    NoEnd,
    /// A split has too many combinations, or tokens pile up without bound.
    Unbounded,
}

/// How a state was reached from the one before.
#[derive(Clone, Copy)]
enum Via {
    Start,
    Log,
    /// With whether the transition's own node and its catcher each took an event.
    Model(Firing, [bool; 2]),
}

#[derive(Clone, Copy)]
struct State {
    marking: u32,
    /// How many events are behind.
    done: u32,
    deviations: u32,
    /// The weight of the moves so far, which breaks ties.
    effort: u32,
    before: u32,
    via: Via,
}

/// The order in which states are expanded, least first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    estimate: u32,
    done: Reverse<u32>,
    effort: u32,
    number: u32,
}

/// Aligns traces with one net, one after the other.
pub(crate) struct Aligner<'n> {
    net: &'n LabelledNet<'n>,
    budget: usize,
    markings: Markings<'n>,
    states: Vec<State>,
    /// The best state so far for each marking and number of events behind.
    best: FxHashMap<(u32, u32), u32>,
    open: BinaryHeap<Reverse<Rank>>,
}

impl<'n> Aligner<'n> {
    pub(crate) fn new(net: &'n LabelledNet<'n>, budget: usize) -> Self {
        let (states, best, open) = Default::default();
        Self { net, budget, markings: Markings::new(net), states, best, open }
    }

    /// Returns an optimal alignment and the number of its deviations.
    pub(crate) fn align(&mut self, trace: &[u32]) -> Result<(Vec<Move>, usize), Undecided> {
        if self.markings.firings.len().max(self.states.len()) > MOST_REMEMBERED {
            *self = Self::new(self.net, self.budget);
        }
        self.states.clear();
        self.best.clear();
        self.open.clear();
        let estimator = self.net.estimator.for_trace(trace);
        self.offer(
            &estimator,
            State { marking: Markings::INITIAL, done: 0, deviations: 0, effort: 0, before: 0, via: Via::Start },
        );
        // The least that an alignment through the firings that were left out can cost.
        let mut least_left_out = None;
        while let Some(Reverse(Rank { estimate, number, .. })) = self.open.pop() {
            let state = self.states[number as usize];
            if self.best[&(state.marking, state.done)] != number {
                continue;
            } else if least_left_out.is_some_and(|least| estimate > least) {
                break;
            } else if state.done as usize == trace.len() && self.markings.is_final(state.marking) {
                return Ok((self.moves(state), state.deviations as usize));
            } else if self.states.len() > self.budget {
                return Err(Undecided::Budget);
            }
            if !self.expand(&estimator, number, &trace[state.done as usize..]) {
                least_left_out.get_or_insert(estimate);
            }
        }
        Err(if least_left_out.is_some() { Undecided::Unbounded } else { Undecided::NoEnd })
    }

    /// Offers the states that follow one, given the events that are left. Returns whether those were all that can matter.
    fn expand(&mut self, estimator: &TraceEstimator, before: u32, rest: &[u32]) -> bool {
        let (state, net) = (State { before, ..self.states[before as usize] }, self.net);
        let successors = self.markings.successors(state.marking, rest.first().copied());
        for at in successors.firings {
            let firing = self.markings.firings[at];
            let label = net.labels[firing.transition as usize];
            let fits = |ahead: usize, node: usize| rest.get(ahead).is_some_and(|&it| net.fits(it, label.done[node]));
            let ways = [
                ([true, true], fits(0, 0) && fits(1, 1)),
                ([true, false], fits(0, 0)),
                ([false, true], fits(0, 1)),
                ([false, false], true),
            ];
            for (taken, _) in ways.into_iter().filter(|(_, is_possible)| *is_possible) {
                let next = State {
                    marking: firing.marking,
                    done: state.done + u32::from(taken[0]) + u32::from(taken[1]),
                    deviations: state.deviations + u32::from(label.is_expected && !taken[0]),
                    effort: state.effort.saturating_add(if firing.is_exception { EXCEPTION } else { 1 }),
                    before,
                    via: Via::Model(firing, taken),
                };
                self.offer(estimator, next);
            }
        }
        if !rest.is_empty() {
            self.offer(
                estimator,
                State { done: state.done + 1, deviations: state.deviations + 1, via: Via::Log, ..state },
            );
        }
        !successors.is_incomplete
    }

    fn offer(&mut self, estimator: &TraceEstimator, state: State) {
        let number = self.states.len() as u32;
        match self.best.entry((state.marking, state.done)) {
            Entry::Occupied(known) if self.states[*known.get() as usize].deviations <= state.deviations => return,
            entry => drop(entry.insert_entry(number)),
        }
        let ahead = estimator.deviations(self.markings.outlooks[state.marking as usize], state.done as usize);
        self.open.push(Reverse(Rank {
            estimate: state.deviations + ahead,
            done: Reverse(state.done),
            effort: state.effort,
            number,
        }));
        self.states.push(state);
    }

    fn moves(&self, mut state: State) -> Vec<Move> {
        let mut moves = Vec::new();
        loop {
            let before = self.states[state.before as usize];
            let next = before.done as usize;
            moves.push(match state.via {
                Via::Start => break,
                Via::Log => Move::Log(next),
                Via::Model(Firing { transition, choice, .. }, [own, caught]) => Move::Model {
                    transition: transition as usize,
                    outputs: choices(&self.net.net().transitions[transition as usize]).swap_remove(choice as usize),
                    events: [own.then_some(next), caught.then_some(next + usize::from(own))],
                },
            });
            state = before;
        }
        moves.reverse();
        moves
    }
}
