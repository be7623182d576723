//! Proves that processes can finish, by exploring their reachable markings.
//!
//! `bpmn-tokens` translates each group of processes that exchange messages into one Petri net. Its structured parts are
//! reduced to single transitions, and the reduced net is searched with partial-order reduction. The path to each fault
//! is then replayed on the original net, to be explained in the diagram's own terms.

mod changes;
mod findings;
mod fixes;
mod fragments;
mod persistent;
mod progress;
#[cfg(test)]
mod random;
mod reduce;
mod search;
#[cfg(test)]
mod tests;
mod trace;

use bpmn_ir::{Changes, Check, Element, Fix, Handle, Model, Problem, Severity};
use bpmn_tokens::Options;
use bpmn_tokens::net::Net;
use bpmn_tokens::translate::{self, Group};
use findings::Findings;
use reduce::Reduced;
use rustc_hash::FxHashSet;
use search::{Interleavings, Search};

/// A [`Check`] that explores every way in which the processes of a model can run. It finds deadlocks, livelocks, two
/// tokens on one flow, and elements that never run. The first three come with a trace that leads to the fault.
///
/// ```
/// use bpmn_validate::{Soundness, Verdict};
///
/// let model = bpmn_xml::read_str(
///     r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="drink">
///          <startEvent id="start"/><exclusiveGateway id="which"/><parallelGateway id="both"/>
///          <sequenceFlow sourceRef="start" targetRef="which"/>
///          <sequenceFlow name="Hot" sourceRef="which" targetRef="both"/>
///          <sequenceFlow name="Cold" sourceRef="which" targetRef="both"/>
///        </process></definitions>"#,
/// )?;
/// let analysis = Soundness::new().analyze(&model);
/// assert_eq!(analysis.verdict(), Verdict::Unsound);
/// assert_eq!(analysis.problems()[0].elements(), ["both", "which"]);
/// # Ok::<(), bpmn_xml::ReadError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Soundness {
    budget: usize,
}

impl Soundness {
    /// Creates a validator that searches a model's runs for deadlocks and similar faults. It visits at most 100,000
    /// states for each group of processes that exchange messages.
    pub fn new() -> Self {
        Self { budget: 100_000 }
    }

    /// Sets the maximum number of states (distributions of tokens) that the search for deadlocks and similar faults
    /// visits for each group of processes that exchange messages. A group that needs more is reported as `undecided`.
    pub fn with_budget(mut self, states: usize) -> Self {
        self.budget = states;
        self
    }

    /// Returns the names of the kinds of problem that this validator reports, such as `deadlock`.
    pub fn names() -> impl Iterator<Item = &'static str> {
        ["deadlock", "unsafe", "livelock", "dead-element", "undecided"].into_iter()
    }

    /// Searches all processes of a model for deadlocks and similar faults. Returns whether the model is sound, the
    /// problems found and the number of states visited.
    pub fn analyze(&self, model: &Model) -> Analysis {
        self.analyze_groups(model, |_| true)
    }

    fn analyze_groups(&self, model: &Model, is_wanted: impl Fn(&Group<'_>) -> bool) -> Analysis {
        let (groups, connections) = translate::groups(model);
        let mut analysis = Analysis::default();
        for group in groups.into_iter().filter(is_wanted) {
            if group.has_broken_flow {
                analysis.is_incomplete = true;
            } else {
                let net = translate::group(&group, &connections, Options::new());
                self.analyze_net(model, &net, group.processes[0].element(), &mut analysis);
            }
        }
        analysis
    }

    /// `process` is the element at which a search that runs out of budget is reported.
    fn analyze_net(&self, model: &Model, net: &Net, process: Element<'_>, analysis: &mut Analysis) {
        let reduced = Reduced::of(net);
        let search = Search::of(&reduced.indexed, self.budget, Interleavings::Persistent);
        let findings = Findings::new(model, net, &reduced, &search);
        let mut problems = findings.faults();
        analysis.states += search.states();
        analysis.effort += net.transitions.len() + search.effort();
        if search.is_out_of_budget {
            analysis.is_incomplete = true;
            let doubt = if problems.is_empty() { "is not known to be sound" } else { "may have further faults" };
            let message = format!("the search of {process} stopped at {} states, so it {doubt}", search.states());
            let problem = Problem::new("undecided", Severity::Warning, process, message);
            problems.push(problem.with_hint("raise the budget, or join each split's branches before the next"));
        } else {
            let live = findings.live_nodes();
            // Nodes that never run because of a deadlock or a livelock are not reported separately.
            if problems.iter().all(|problem| problem.rule() == "unsafe") {
                problems.extend(findings.dead_parts(&live));
            }
            let is_activity = |node: &Handle| model.get(*node).is_some_and(|node| node.kind().is_activity());
            let nodes = net.transitions.iter().map(|transition| transition.node);
            let mut listed = live;
            analysis.idle_activities.extend(nodes.filter(|&node| listed.insert(node)).filter(is_activity));
        }
        analysis.problems.append(&mut problems);
    }

    /// Analyses these processes, and those that they exchange messages with.
    fn analyze_processes(&self, model: &Model, processes: &FxHashSet<Handle>) -> Analysis {
        if processes.is_empty() {
            return Analysis::default();
        }
        self.analyze_groups(model, |group| group.processes.iter().any(|it| processes.contains(&it.handle())))
    }

    fn problems_around(&self, model: &Model, elements: impl IntoIterator<Item = Handle>) -> Vec<Problem> {
        self.analyze_processes(model, &processes_of(model, elements)).problems
    }
}

fn processes_of(model: &Model, elements: impl IntoIterator<Item = Handle>) -> FxHashSet<Handle> {
    elements.into_iter().filter_map(|element| changes::process_of(model.get(element)?)).collect()
}

impl Default for Soundness {
    fn default() -> Self {
        Self::new()
    }
}

impl Check for Soundness {
    fn check(&self, model: &Model) -> Vec<Problem> {
        self.analyze(model).problems
    }

    fn rules(&self) -> Vec<&str> {
        Self::names().collect()
    }

    fn check_changes(&self, model: &Model, changes: &Changes) -> Vec<Problem> {
        self.analyze_processes(model, &changes::altered_processes(model, changes)).problems
    }

    fn recheck(&self, model: &Model, problems: &[Problem]) -> Vec<Problem> {
        self.problems_around(model, problems.iter().map(Problem::culprit))
    }

    /// A repair may take several edits, so only a process that was sound must stay so.
    fn excuses(&self, before: &Model, problem: &Problem) -> bool {
        self.analyze_processes(before, &processes_of(before, [problem.culprit()])).verdict() != Verdict::Sound
    }

    fn fixes(&self, model: &Model, problem: &Problem) -> Vec<Fix> {
        fixes::fixes(self, model, problem)
    }

    fn effort(&self, model: &Model) -> usize {
        self.check_with_effort(model).1
    }

    /// An edit is searched, and so is the state before it. A fix is searched once more, to see whether it helped.
    fn check_with_effort(&self, model: &Model) -> (Vec<Problem>, usize) {
        let analysis = self.analyze(model);
        (analysis.problems, analysis.effort.saturating_mul(3))
    }
}

/// The result of [`Soundness::analyze`]: a verdict on the model, and the problems behind it.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    problems: Vec<Problem>,
    idle_activities: Vec<Handle>,
    states: usize,
    /// The work that the analysis took, in the unit of [`Check::effort`].
    effort: usize,
    is_incomplete: bool,
}

impl Analysis {
    /// Returns whether the model as a whole is sound (free of deadlocks and similar faults), unsound, or undecided
    /// because the search was incomplete.
    pub fn verdict(&self) -> Verdict {
        if self.problems.iter().any(|problem| problem.rule() != "undecided") {
            Verdict::Unsound
        } else if self.is_incomplete {
            Verdict::Undecided
        } else {
            Verdict::Sound
        }
    }

    /// Returns the faults that the search of the model's runs found, such as deadlocks, one for each cause.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Returns the activities that the search of a BPMN model's runs found can never run. This includes those that lie
    /// behind a deadlock, for which [`Analysis::problems`] reports only the deadlock.
    pub fn idle_activities(&self) -> &[Handle] {
        &self.idle_activities
    }

    /// Returns how many states (distributions of tokens) the soundness analysis visited, summed over all processes.
    pub fn states(&self) -> usize {
        self.states
    }
}

/// The outcome of the soundness check. A model is sound if its processes can always finish, no flow ever holds two
/// tokens, and every node that a start leads to can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// Every way in which the model can run was explored, and no deadlock or other fault was found.
    Sound,
    /// The search found a deadlock, a livelock, two tokens on one flow, or an element that never runs.
    Unsound,
    /// No fault was found, but the search ran out of its budget of states, or skipped a process in which a sequence
    /// flow lacks its source or target.
    Undecided,
}
