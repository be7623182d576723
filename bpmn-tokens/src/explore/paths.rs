//! A short list of runs that together take every flow.
//!
//! Each run heads for the nearest flow that none has taken, goes on like that while it can, and then for the end.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;

use bpmn_ir::{Handle, Kind, ModelError, SequenceFlow};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::Explorer;
use super::search::{Goal, Run, Search, Undecided};
use crate::net::{Place, Priority};
use crate::step::summary;
use crate::words::address;
use crate::{Game, MoveKind, Options, Status, Step};

/// A run gives up on a further flow after so many states, and on all after so many failures. A later run will take them.
const DETOUR_STATES: usize = 2000;
const DETOUR_FAILURES: usize = 12;

/// Runs that together take every sequence flow of a model that can be taken. It displays as a numbered list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Paths {
    paths: Vec<Path>,
    /// The sequence flows that no run can take.
    untaken: Vec<String>,
    /// The sequence flows to which the search found no run within its budget.
    undecided: Vec<String>,
}

/// One run of a process, and of those that it exchanges messages with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Path {
    /// The run in the diagram's labels.
    text: String,
    /// It is `running` if the search found no end within its budget.
    status: Status,
    /// The ids of the activities and events, in the order in which they complete.
    trace: Vec<String>,
    /// The ids of the sequence flows and message flows that it takes, each once.
    flows: Vec<String>,
    steps: Vec<Step>,
}

impl Explorer<'_> {
    /// Returns a short list of runs that together take every sequence flow that can be taken, timers and errors included.
    /// Every node that can happen does so in one of them. The first run of a process has no timer or error if it can end
    /// without.
    pub fn paths(&self) -> Paths {
        let (mut paths, mut undecided) = (Vec::new(), FxHashSet::default());
        for group in self.groups() {
            let game = Game::of_processes(self.model, |process| group.contains(&process), Options::new());
            let mut cover = Cover::new(self, &game);
            let runs = cover.runs();
            paths.extend(
                cover
                    .essential(runs)
                    .into_iter()
                    .map(|(run, status)| self.path(cover.search.steps(self.model, run), status)),
            );
            undecided.extend(cover.undecided);
        }
        let taken: FxHashSet<_> = paths.iter().flat_map(|path: &Path| &path.flows).collect();
        let flows = self.model.processes().flat_map(|process| process.descendants().filter_map(|it| it.cast()));
        let missing = flows.filter(|flow: &SequenceFlow<'_>| !taken.contains(&address(flow.element())));
        let (undecided, untaken): (Vec<_>, Vec<_>) = missing.partition(|flow| undecided.contains(&flow.handle()));
        let [undecided, untaken] =
            [undecided, untaken].map(|flows| flows.iter().map(|it| address(it.element())).collect());
        Paths { paths, untaken, undecided }
    }

    fn path(&self, steps: Vec<Step>, status: Status) -> Path {
        let kind = |id: &str| self.model.find(id).map_or(Kind::Foreign, |element| element.kind());
        let is_done = |step: &&Step| matches!(step.kind(), MoveKind::Execute | MoveKind::Complete);
        // An event sub-process only starts when it catches, and completes later.
        let caught = |step: &Step| step.catcher().filter(|&id| kind(id).is_event()).map(str::to_owned);
        let done =
            steps.iter().filter(is_done).flat_map(|step| [step.element().to_owned()].into_iter().chain(caught(step)));
        let mut listed = FxHashSet::default();
        let flows = steps.iter().flat_map(Step::produced).filter(|id| !kind(id).is_flow_node() && listed.insert(*id));
        Path {
            text: summary(&steps),
            status,
            trace: done.filter(|id| kind(id).is_activity() || kind(id).is_event()).collect(),
            flows: flows.cloned().collect(),
            steps,
        }
    }
}

/// The search for the runs of one group of processes.
struct Cover<'g> {
    search: Search<'g>,
    /// For each transition, its node and its catcher, if they are flow nodes.
    nodes: Vec<Vec<Handle>>,
    /// For each place, its sequence flow, if it stands for one.
    flows: Vec<Option<Handle>>,
    /// The flows and nodes that a run has, or that none can have.
    settled: FxHashSet<Handle>,
    undecided: Vec<Handle>,
}

#[derive(Clone, Copy)]
enum Target {
    Flow(Place),
    Node,
}

impl<'g> Cover<'g> {
    fn new(explorer: &Explorer<'_>, game: &'g Game) -> Self {
        let (net, kind) = (&game.net().net, |handle: &Handle| explorer.element(*handle).kind());
        let acting = net.transitions.iter().map(|it| it.catcher.into_iter().chain([it.node]));
        Self {
            search: Search::new(game, explorer.budget),
            nodes: acting.map(|nodes| nodes.filter(|node| kind(node).is_flow_node()).collect()).collect(),
            flows: net.places.iter().map(|it| Some(it.element).filter(|it| kind(it) == Kind::SequenceFlow)).collect(),
            settled: FxHashSet::default(),
            undecided: Vec::new(),
        }
    }

    fn runs(&mut self) -> Vec<(Run, Status)> {
        let mut runs = Vec::new();
        while let Some((element, target)) = self.nearest(Search::START, true, &FxHashSet::default()) {
            self.settled.insert(element);
            match self.reach(Search::START, element, target, true) {
                Ok(Some(run)) => {
                    let run = self.extended(run, !runs.is_empty());
                    let (run, status) = self.ended(run, element, target);
                    self.note(run, Search::START);
                    runs.push((run, status));
                }
                Ok(None) => {}
                Err(Undecided) => self.undecided.push(element),
            }
        }
        runs
    }

    /// Goes on to further flows. The first run is the plain one, so it takes no timer or error for them.
    fn extended(&mut self, mut run: Run, allows_exceptions: bool) -> Run {
        let budget = self.search.budget;
        self.search.budget = budget.min(DETOUR_STATES);
        let (settled, mut failed) = (self.settled.clone(), FxHashSet::default());
        self.note(run, Search::START);
        while let Some((element, target)) = self.nearest(run, allows_exceptions, &failed) {
            match self.reach(run, element, target, allows_exceptions) {
                Ok(Some(longer)) => {
                    self.note(longer, run);
                    self.settled.insert(element);
                    run = longer;
                }
                _ if failed.len() < DETOUR_FAILURES => drop(failed.insert(element)),
                _ => break,
            }
        }
        (self.search.budget, self.settled) = (budget, settled);
        run
    }

    /// Takes a run to the end. If it has none, another run through the element that it set out for may.
    fn ended(&mut self, run: Run, element: Handle, target: Target) -> (Run, Status) {
        let occurrences = self.search.game.occurrences(element);
        let anew = |search: &mut Search<'_>| search.both([goal(target, &occurrences), Goal::End], &|_, _| true);
        match self.search.first(&[run], Goal::End, &|_, _| true) {
            Ok(Some(ended)) => (ended, Status::Finished),
            failure => match anew(&mut self.search) {
                Ok(Some(ended)) => (ended, Status::Finished),
                _ => (run, if failure.is_ok() { Status::Stuck } else { Status::Running }),
            },
        }
    }

    fn reach(
        &mut self,
        from: Run,
        element: Handle,
        target: Target,
        allows_exceptions: bool,
    ) -> Result<Option<Run>, Undecided> {
        let (game, occurrences) = (self.search.game, self.search.game.occurrences(element));
        let allowed = |index: usize, _: &[Place]| {
            allows_exceptions || game.net().net.transitions[index].priority == Priority::Normal
        };
        self.search.first(&[from], goal(target, &occurrences), &allowed)
    }

    /// Returns the flow or node that is not settled and nearest to the tokens of a run, with timers and errors last.
    fn nearest(&self, run: Run, allows_exceptions: bool, failed: &FxHashSet<Handle>) -> Option<(Handle, Target)> {
        let indexed = self.search.game.net();
        let is_open = |element: &Handle| !self.settled.contains(element) && !failed.contains(element);
        let mut open: BinaryHeap<_> = self.search.marking(run).iter().map(|&place| Reverse((0, 0, place))).collect();
        let (mut seen, mut exceptional) = (FxHashSet::default(), None);
        while let Some(Reverse((exceptions, distance, place))) = open.pop() {
            if !seen.insert(place) {
                continue;
            } else if let Some(flow) = self.flows[place].filter(is_open) {
                return Some((flow, Target::Flow(place)));
            }
            for &index in &indexed.consumers[place] {
                let transition = &indexed.net.transitions[index];
                let is_exception = transition.priority != Priority::Normal;
                let node = self.nodes[index].iter().copied().find(is_open).map(|node| (node, Target::Node));
                match node {
                    _ if is_exception && !allows_exceptions => continue,
                    // A node with flows comes with the first of them.
                    Some(_)
                        if transition.output_places().any(|place| self.flows[place].is_some_and(|it| is_open(&it))) => {
                    }
                    Some(_) if is_exception => exceptional = exceptional.or(node),
                    Some(_) => return node,
                    None => {}
                }
                let next = |place: Place| Reverse((exceptions + usize::from(is_exception), distance + 1, place));
                open.extend(transition.output_places().map(next));
            }
        }
        exceptional
    }

    /// Returns the flows and nodes that a run has had since it was `earlier`.
    fn passed(&self, run: Run, earlier: Run) -> FxHashSet<Handle> {
        let mut passed = FxHashSet::default();
        for (before, transition, outputs) in self.search.firings(run).take_while(|_| run != earlier) {
            passed.extend(outputs.iter().filter_map(|&place| self.flows[place]).chain(self.nodes[*transition].clone()));
            if *before == earlier {
                break;
            }
        }
        passed
    }

    fn note(&mut self, run: Run, earlier: Run) {
        self.settled.extend(self.passed(run, earlier));
    }

    /// Drops each run but the first whose flows and nodes are all in others.
    fn essential(&self, runs: Vec<(Run, Status)>) -> Vec<(Run, Status)> {
        let passed: Vec<_> = runs.iter().map(|&(run, _)| self.passed(run, Search::START)).collect();
        let mut counts = FxHashMap::<Handle, usize>::default();
        passed.iter().flatten().for_each(|&element| *counts.entry(element).or_default() += 1);
        let mut kept = Vec::new();
        for (run, own) in runs.into_iter().zip(&passed) {
            if kept.is_empty() || own.iter().any(|element| counts[element] == 1) {
                kept.push(run);
            } else {
                own.iter().for_each(|&element| *counts.entry(element).or_default() -= 1);
            }
        }
        kept
    }
}

fn goal(target: Target, occurrences: &[usize]) -> Goal<'_> {
    match target {
        Target::Flow(place) => Goal::Marks(place),
        Target::Node => Goal::Fires(occurrences),
    }
}

impl Paths {
    /// Returns the runs, process by process.
    pub fn paths(&self) -> &[Path] {
        &self.paths
    }

    /// Returns the run with this number in the list, counted from 1.
    ///
    /// # Errors
    /// If there is none.
    pub fn numbered(&self, number: usize) -> Result<&Path, ModelError> {
        let path = number.checked_sub(1).and_then(|at| self.paths.get(at));
        path.ok_or_else(|| {
            ModelError::Arguments(format!("there is no path {number}; the last is {}", self.paths.len()))
        })
    }

    /// Returns the ids of the sequence flows that no run can take, such as those behind a deadlock.
    pub fn untaken(&self) -> &[String] {
        &self.untaken
    }

    /// Returns the ids of the sequence flows to which the search found no run within its budget.
    pub fn undecided(&self) -> &[String] {
        &self.undecided
    }
}

impl Path {
    /// Returns this run in one line of the diagram's labels.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns whether this run ends, is stuck, or is still running since the search found no end within its budget.
    pub fn status(&self) -> Status {
        self.status
    }

    /// Returns the ids of this run's activities and events in the order in which they complete, as an event log has them.
    pub fn trace(&self) -> &[String] {
        &self.trace
    }

    /// Returns the ids of the sequence flows and message flows that this run takes, each once.
    pub fn flows(&self) -> &[String] {
        &self.flows
    }

    /// Returns every move of this run.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }
}

impl fmt::Display for Paths {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (path, number) in self.paths.iter().zip(1..) {
            let ending = match path.status {
                Status::Finished => "",
                Status::Stuck => " → (cannot end)",
                Status::Running => " → (no end found)",
            };
            let text = if path.text.is_empty() { "(no named step)" } else { &path.text };
            writeln!(out, "{number}. {text}{ending}")?;
        }
        if !self.untaken.is_empty() {
            writeln!(out, "No run takes these flows: {}", self.untaken.join(", "))?;
        }
        if !self.undecided.is_empty() {
            writeln!(out, "The budget ran out before a run took these flows: {}", self.undecided.join(", "))?;
        }
        Ok(())
    }
}
