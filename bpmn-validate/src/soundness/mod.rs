//! Proves that processes can finish, by playing all their runs.
//!
//! Processes that exchange messages become one net. Its structured parts are reduced to single steps, its states are
//! searched in as few orders as will do, and what the search meets is replayed on the whole net to be explained.

mod findings;
mod fixes;
mod game;
mod groups;
mod independence;
mod net;
mod reduce;
mod run;
mod search;
#[cfg(test)]
mod tests;
mod trace;
mod translate;
mod wiring;

use bpmn_ir::{Changes, Check, Fix, Handle, Model, Problem, Severity};
use findings::Findings;
use groups::{Group, groups, process_of};
use reduce::Reduced;
use rustc_hash::FxHashSet;
use search::Search;
use wiring::Wiring;

/// Finds deadlocks, doubled tokens, livelocks and elements that never run, each with a run that shows it.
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
pub struct Soundness {
    budget: usize,
}

impl Soundness {
    /// With a budget of 100,000 states.
    pub fn new() -> Self {
        Self { budget: 100_000 }
    }

    /// Sets the most states to visit for each set of processes that exchange messages. Past it they are undecided.
    pub fn with_budget(mut self, states: usize) -> Self {
        self.budget = states;
        self
    }

    /// The names of the rules that it reports.
    pub fn names() -> impl Iterator<Item = &'static str> {
        ["deadlock", "unsafe", "livelock", "dead-element", "undecided"].into_iter()
    }

    /// The problems of all processes, with the verdict and what it took.
    pub fn analyze(&self, model: &Model) -> Analysis {
        self.analyze_groups(model, |_| true)
    }

    fn analyze_groups(&self, model: &Model, is_wanted: impl Fn(&Group<'_>) -> bool) -> Analysis {
        let (groups, wiring) = groups(model);
        let mut analysis = Analysis::default();
        for group in groups.into_iter().filter(is_wanted) {
            if group.has_broken_flow {
                analysis.is_incomplete = true;
            } else {
                self.analyze_group(model, &group, &wiring, &mut analysis);
            }
        }
        analysis
    }

    fn analyze_group<'m>(&self, model: &Model, group: &Group<'m>, wiring: &Wiring<'m>, analysis: &mut Analysis) {
        let net = translate::translate(group, wiring);
        let reduced = Reduced::of(&net);
        let search = Search::of(&reduced.net, self.budget, true);
        let findings = Findings::new(model, &net, &reduced, &search);
        let mut problems = findings.faults();
        analysis.states += search.states();
        if search.is_cut_short {
            analysis.is_incomplete = true;
            let process = group.processes[0].element();
            let doubt = if problems.is_empty() { "is not known to be sound" } else { "may have further faults" };
            let message = format!("the search of {process} stopped at {} states, so it {doubt}", search.states());
            let problem = Problem::new("undecided", Severity::Warning, process, message);
            problems.push(problem.with_hint("raise the budget, or join each split's branches before the next"));
        } else {
            let live = findings.live_nodes();
            // What never runs behind a deadlock or a livelock has that for its cause.
            if problems.iter().all(|problem| problem.severity() < Severity::Error) {
                problems.extend(findings.dead_parts(&live));
            }
            let is_activity = |node: &Handle| model.get(*node).is_some_and(|node| node.kind().is_activity());
            let nodes = net.transitions.iter().map(|transition| transition.node);
            let mut listed = live;
            analysis.idle_activities.extend(nodes.filter(|&node| listed.insert(node)).filter(is_activity));
        }
        analysis.problems.append(&mut problems);
    }

    /// The analysis of these processes, and of those that they exchange messages with.
    fn within(&self, model: &Model, processes: &FxHashSet<Handle>) -> Analysis {
        if processes.is_empty() {
            return Analysis::default();
        }
        self.analyze_groups(model, |group| group.has_any(processes))
    }

    fn around(&self, model: &Model, elements: impl IntoIterator<Item = Handle>) -> Vec<Problem> {
        self.within(model, &processes_of(model, elements)).problems
    }
}

fn processes_of(model: &Model, elements: impl IntoIterator<Item = Handle>) -> FxHashSet<Handle> {
    elements.into_iter().filter_map(|element| process_of(model.get(element)?)).collect()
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
        self.within(model, &groups::altered(model, changes)).problems
    }

    fn recheck(&self, model: &Model, problems: &[Problem]) -> Vec<Problem> {
        self.around(model, problems.iter().map(Problem::culprit))
    }

    /// A repair may take several edits, so only a process that was sound must stay so.
    fn excuses(&self, before: &Model, problem: &Problem) -> bool {
        self.within(before, &processes_of(before, [problem.culprit()])).verdict() != Verdict::Sound
    }

    fn fixes(&self, model: &Model, problem: &Problem) -> Vec<Fix> {
        fixes::fixes(self, model, problem)
    }
}

/// What [`Soundness::analyze`] found.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    problems: Vec<Problem>,
    idle_activities: Vec<Handle>,
    states: usize,
    is_incomplete: bool,
}

impl Analysis {
    /// The answer for the whole model.
    pub fn verdict(&self) -> Verdict {
        if self.problems.iter().any(|problem| problem.rule() != "undecided") {
            Verdict::Unsound
        } else if self.is_incomplete {
            Verdict::Undecided
        } else {
            Verdict::Sound
        }
    }

    /// One problem for each cause.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The activities that take part in no run, whatever the cause. Only some are a `dead-element` of their own.
    pub fn idle_activities(&self) -> &[Handle] {
        &self.idle_activities
    }

    /// How many states were visited.
    pub fn states(&self) -> usize {
        self.states
    }
}

/// Whether the processes of a model can always finish, with one token at most on a flow and no node that never runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// All runs were searched, and none goes wrong.
    Sound,
    /// A run goes wrong.
    Unsound,
    /// The budget ran out, or a sequence flow lacks an end.
    Undecided,
}
