//! Turns the results of a search into problems: one for each cause, at the node where it shows.

mod dead;
mod deadlock;
mod livelock;
mod sketch;
mod unsafe_flow;

use bpmn_ir::{Element, Handle, Model, Problem, Severity};
use bpmn_tokens::net::{Net, Place, Transition, TransitionsByPlace};
use rustc_hash::FxHashSet;

use super::reduce::Reduced;
use super::search::{Firing, Search, State};
use super::trace::Trace;

/// How many states of each kind of fault are explained. Later ones mostly repeat the causes of the first.
const MAX_WITNESSES: usize = 64;

pub(super) struct Findings<'a> {
    model: &'a Model,
    /// The original net, which `consumers` and `producers` refer to. The search was of the reduced one.
    net: &'a Net,
    reduced: &'a Reduced,
    search: &'a Search<'a>,
    consumers: TransitionsByPlace,
    producers: TransitionsByPlace,
}

/// A problem, and the node that causes it if that is not the node at which it is reported.
type Finding = (Problem, Option<Handle>);

impl<'a> Findings<'a> {
    pub(super) fn new(model: &'a Model, net: &'a Net, reduced: &'a Reduced, search: &'a Search<'a>) -> Self {
        Self { model, net, reduced, search, consumers: net.consumers(), producers: net.producers() }
    }

    /// Returns the deadlocks, the unsafe flows and the livelocks.
    pub(super) fn faults(&self) -> Vec<Problem> {
        let deadlocks = self.search.deadlocks.iter().map(|&state| self.deadlock(state));
        let unsafe_flows = self.search.unsafe_places.iter().map(|&(state, place)| self.unsafe_flow(state, place));
        let livelocks = self.search.livelocks().into_iter().map(|(state, firings)| self.livelock(state, firings));
        [distinct(deadlocks), distinct(unsafe_flows), distinct(livelocks)].concat()
    }

    fn trace_to(&self, state: State) -> Trace<'a> {
        let fragments = self.search.path_to(state).into_iter().flat_map(|firing| self.reduced.expand(firing));
        Trace::replay(self.model, self.net, self.reduced.fragments.effects(fragments.collect()))
    }

    /// Returns the transitions of the original net that these firings of the reduced net can stand for.
    fn original_transitions(&self, firings: impl IntoIterator<Item = Firing>) -> impl Iterator<Item = &'a Transition> {
        let fragments = firings.into_iter().flat_map(|firing| self.reduced.expand(firing));
        self.reduced.fragments.transitions(fragments).into_iter().map(|index| &self.net.transitions[index])
    }

    fn element(&self, handle: Handle) -> Element<'a> {
        self.model.get(handle).unwrap_or(self.model.root())
    }

    fn element_of(&self, place: Place) -> Element<'a> {
        self.element(self.net.places[place].element)
    }
}

fn distinct(findings: impl Iterator<Item = Finding>) -> Vec<Problem> {
    let (mut culprits, mut causes) = (FxHashSet::default(), FxHashSet::default());
    let is_new = |(problem, cause): &Finding| {
        // Both are recorded either way: a second cause at a known culprit must not be reported at another culprit.
        let is_new_cause = cause.is_none_or(|cause| causes.insert(cause));
        culprits.insert(problem.culprit()) && is_new_cause
    };
    findings.take(MAX_WITNESSES).filter(is_new).map(|(problem, _)| problem).collect()
}

/// Returns a problem at the first of `named`, with the others as its related elements.
fn problem(rule: &str, severity: Severity, named: &[Element<'_>], message: String, hint: &str) -> Problem {
    let others = named.iter().enumerate().filter(|&(at, element)| at > 0 && !named[..at].contains(element));
    let problem = Problem::new(rule, severity, named[0], message).with_hint(hint);
    others.fold(problem, |problem, (_, &element)| problem.with_related(element))
}
