//! Finds runs that reach a goal. A search goes on from where earlier ones arrived, so goals can be chained.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bpmn_ir::Model;
use rustc_hash::FxHashSet;

use crate::firing::is_overgrown;
use crate::net::{Place, Priority};
use crate::stubborn::StubbornSets;
use crate::{Game, Marking, Step};

/// A timer or an error costs as much as so many other moves, so that a run takes one only if it has to.
const EXCEPTION: usize = 1000;

#[derive(Clone, Copy)]
pub(super) enum Goal<'g> {
    /// One of these transitions has just fired.
    Fires(&'g [usize]),
    /// The place has a token.
    Marks(Place),
    /// All processes have ended.
    End,
}

/// The search ran out of its budget.
pub(super) struct Undecided;

/// The end of a run, as a place in the search's tree.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Run(usize);

struct Node {
    marking: Marking,
    /// The run before, the transition that fired, and the places that it marked.
    last: Option<(Run, usize, Vec<Place>)>,
}

/// Says whether a run may fire a transition, given the marking that results.
pub(super) type Allowed<'a> = &'a dyn Fn(usize, &[Place]) -> bool;

pub(super) struct Search<'g> {
    pub(super) game: &'g Game,
    sets: StubbornSets<'g>,
    nodes: Vec<Node>,
    /// The most states for one goal.
    pub(super) budget: usize,
    /// The most work for all goals together, in the unit of [`StubbornSets::work`].
    most_work: usize,
}

impl<'g> Search<'g> {
    pub(super) const START: Run = Run(0);

    pub(super) fn new(game: &'g Game, budget: usize) -> Self {
        let nodes = vec![Node { marking: game.initial_marking(), last: None }];
        Self { game, sets: StubbornSets::new(game.net()), nodes, budget, most_work: budget.saturating_mul(2000) }
    }

    pub(super) fn marking(&self, run: Run) -> &[Place] {
        &self.nodes[run.0].marking.0
    }

    /// Returns the cheapest run that goes on from one of `from` to the goal.
    pub(super) fn first(
        &mut self,
        from: &[Run],
        goal: Goal<'_>,
        allowed: Allowed<'_>,
    ) -> Result<Option<Run>, Undecided> {
        let known = self.nodes.len();
        let found = self.explore(from, goal, allowed, false).map(|runs| runs.first().copied());
        self.keep_only(known, found)
    }

    /// Returns enough runs to the goal that whatever can follow the goal can follow one of them.
    pub(super) fn all(&mut self, from: &[Run], goal: Goal<'_>, allowed: Allowed<'_>) -> Result<Vec<Run>, Undecided> {
        self.explore(from, goal, allowed, true)
    }

    /// Returns a run that reaches the goals one after the other.
    pub(super) fn both(&mut self, [one, other]: [Goal<'_>; 2], allowed: Allowed<'_>) -> Result<Option<Run>, Undecided> {
        let Some(shortest) = self.first(&[Self::START], one, allowed)? else { return Ok(None) };
        if let Ok(Some(run)) = self.first(&[shortest], other, allowed) {
            return Ok(Some(run));
        }
        let known = self.nodes.len();
        let found = self.all(&[Self::START], one, allowed).and_then(|runs| self.first(&runs, other, allowed));
        self.keep_only(known, found)
    }

    /// Returns each transition of a run with the places that it marked, from the last to the first.
    pub(super) fn firings(&self, run: Run) -> impl Iterator<Item = &(Run, usize, Vec<Place>)> {
        std::iter::successors(self.nodes[run.0].last.as_ref(), |(before, ..)| self.nodes[before.0].last.as_ref())
    }

    pub(super) fn steps(&self, model: &Model, run: Run) -> Vec<Step> {
        let step = |(before, transition, outputs): &(Run, usize, Vec<Place>)| {
            Step::of(model, &self.game.move_of(&self.nodes[before.0].marking, *transition, outputs.clone()))
        };
        let mut steps: Vec<_> = self.firings(run).map(step).collect();
        steps.reverse();
        steps
    }

    /// Forgets all nodes past the `known` ones, but for those on the run that was found.
    fn keep_only(&mut self, known: usize, found: Result<Option<Run>, Undecided>) -> Result<Option<Run>, Undecided> {
        let mut new: Vec<_> = self.nodes.drain(known..).map(Some).collect();
        let Some(mut run) = found? else { return Ok(None) };
        let mut kept = Vec::new();
        while let Some(node) = run.0.checked_sub(known).and_then(|at| new[at].take()) {
            run = node.last.as_ref().map_or(Self::START, |(before, ..)| *before);
            kept.push(node);
        }
        for mut node in kept.into_iter().rev() {
            node.last = node.last.map(|(_, transition, outputs)| (run, transition, outputs));
            run = Run(self.nodes.len());
            self.nodes.push(node);
        }
        Ok(Some(run))
    }

    fn explore(
        &mut self,
        from: &[Run],
        goal: Goal<'_>,
        allowed: Allowed<'_>,
        wants_all: bool,
    ) -> Result<Vec<Run>, Undecided> {
        let (indexed, known) = (self.game.net(), self.nodes.len());
        let mut open: BinaryHeap<_> = from.iter().map(|&run| Reverse((0, run))).collect();
        let (mut seen, mut found, mut is_cut_short) = (FxHashSet::default(), Vec::new(), false);
        while let Some(Reverse((cost, run))) = open.pop() {
            let Node { marking: Marking(marking), last } = &self.nodes[run.0];
            let has_arrived = match goal {
                Goal::Fires(wanted) => run.0 >= known && last.as_ref().is_some_and(|last| wanted.contains(&last.1)),
                Goal::Marks(place) => marking.contains(&place),
                Goal::End => indexed.is_final(marking),
            };
            if !seen.insert((marking.clone(), has_arrived)) {
                continue;
            }
            found.extend(has_arrived.then_some(run));
            if has_arrived && !wants_all {
                break;
            } else if seen.len() > self.budget || self.sets.work > self.most_work {
                return Err(Undecided);
            } else if is_overgrown(marking) {
                is_cut_short = true;
                continue;
            }
            let marking = marking.clone();
            let tried = match goal {
                Goal::Fires(wanted) => self.sets.towards(&marking, wanted),
                Goal::Marks(place) => self.sets.towards(&marking, &indexed.producers[place]),
                Goal::End => self.sets.towards_end(&marking),
            };
            for index in tried {
                let transition = &indexed.net.transitions[index];
                let cost = cost + if transition.priority == Priority::Normal { 1 } else { EXCEPTION };
                is_cut_short |= transition.has_unlisted_choices();
                for outputs in transition.listed_choices() {
                    let next = transition.fire(&marking, outputs.iter().copied());
                    if allowed(index, &next) {
                        open.push(Reverse((cost, Run(self.nodes.len()))));
                        self.nodes.push(Node { marking: Marking(next), last: Some((run, index, outputs)) });
                    }
                }
            }
        }
        if is_cut_short && (wants_all || found.is_empty()) { Err(Undecided) } else { Ok(found) }
    }
}
