//! Turns what a search met into problems: one for each cause, at the node where it shows.

mod dead;
mod deadlock;
mod doubled;
mod livelock;

use bpmn_ir::{Element, Handle, Model, Problem, Severity};
use rustc_hash::FxHashSet;

use super::net::{ByPlace, Net};
use super::reduce::Reduced;
use super::run::Run;
use super::search::{Move, Search};

/// Later states of one kind of fault mostly repeat the causes of the first.
const MOST_WITNESSES: usize = 64;

pub(super) struct Findings<'a> {
    model: &'a Model,
    net: &'a Net,
    reduced: &'a Reduced,
    search: &'a Search,
    consumers: ByPlace,
    producers: ByPlace,
}

/// A problem, and the node that brings it about if that is another than its culprit.
type Finding = (Problem, Option<Handle>);

impl<'a> Findings<'a> {
    pub(super) fn new(model: &'a Model, net: &'a Net, reduced: &'a Reduced, search: &'a Search) -> Self {
        Self { model, net, reduced, search, consumers: net.consumers(), producers: net.producers() }
    }

    /// Deadlocks, doubled tokens and livelocks.
    pub(super) fn faults(&self) -> Vec<Problem> {
        let deadlocks = self.search.deadlocks.iter().take(MOST_WITNESSES).map(|&state| self.deadlock(state));
        let doubled = self.search.doubled.iter().take(MOST_WITNESSES).map(|&(state, place)| self.doubled(state, place));
        let traps = self.search.traps();
        let livelocks = traps.iter().take(MOST_WITNESSES).map(|(state, moves)| self.livelock(*state, moves));
        [distinct(deadlocks), distinct(doubled), distinct(livelocks)].concat()
    }

    fn run(&self, path: &[Move]) -> Run<'a> {
        let traces = path.iter().flat_map(|&(transition, choice)| self.reduced.step(transition, choice)).collect();
        Run::replay(self.model, self.net, self.reduced.traces.run(traces))
    }

    fn element(&self, handle: Handle) -> Element<'a> {
        self.model.get(handle).unwrap_or(self.model.root())
    }
}

fn distinct(findings: impl Iterator<Item = Finding>) -> Vec<Problem> {
    let (mut culprits, mut causes) = (FxHashSet::default(), FxHashSet::default());
    let is_new = |(problem, cause): &Finding| {
        // Both are noted either way: a second cause at a known culprit must not surface at another.
        let is_new_cause = cause.is_none_or(|cause| causes.insert(cause));
        culprits.insert(problem.culprit()) && is_new_cause
    };
    findings.filter(is_new).map(|(problem, _)| problem).collect()
}

fn problem(rule: &str, severity: Severity, named: &[Element<'_>], message: String, hint: &str) -> Problem {
    let others = named.iter().enumerate().filter(|&(at, element)| at > 0 && !named[..at].contains(element));
    let problem = Problem::new(rule, severity, named[0], message).with_hint(hint);
    others.fold(problem, |problem, (_, &element)| problem.with_related(element))
}
