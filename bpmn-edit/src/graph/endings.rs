//! How the runs of a sub-process end, which decides whether its border can be added or taken away.

use std::collections::{HashMap, HashSet, VecDeque};

use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, Model, SubProcess};
use bpmn_tokens::{Game, MoveKind, Options};

use crate::facts::brief_name;

/// The most states to visit. Only a sub-process with many parallel branches has more.
const BUDGET: usize = 20_000;

/// The nodes at which the paths of a sub-process end normally, and how runs reach them.
pub(crate) struct Endings {
    pub(crate) exits: Vec<Handle>,
    /// A run in which a path ends while another is still under way.
    pub(crate) early: Option<Vec<Handle>>,
    /// Whether every run that ends normally passes each exit exactly once, so that a parallel join can collect them.
    pub(crate) is_joinable: bool,
    /// Whether all runs were looked at.
    pub(crate) is_complete: bool,
    /// A shortest run to each exit that can be reached.
    pub(crate) runs: HashMap<Handle, Vec<Handle>>,
}

impl Endings {
    pub(crate) fn of(sub_process: SubProcess<'_>) -> Self {
        let exits = super::handles(sub_process.contents().nodes().filter(|node| is_exit(*node)));
        let mut endings = Self { exits, early: None, is_joinable: true, is_complete: true, runs: HashMap::new() };
        let game = Game::of_scope(sub_process.contents(), Options::new());
        // Each state has the exits passed so far, and the index in `steps` of the move that led to it.
        let mut open = VecDeque::from([(game.initial_marking(), Vec::new(), None)]);
        let (mut seen, mut steps) = (HashSet::new(), Vec::new());
        while let Some((marking, passed, last)) = open.pop_front() {
            if seen.len() > BUDGET {
                (endings.is_complete, endings.is_joinable) = (false, false);
                break;
            }
            for next in game.enabled_moves(&marking) {
                let (node, after, mut passed) = (next.element(), next.fire(), passed.clone());
                let run = |steps: &[_]| [run_to(steps, last), vec![node]].concat();
                if next.kind() != MoveKind::Start && next.catcher().is_none() && endings.exits.contains(&node) {
                    endings.runs.entry(node).or_insert_with(|| run(&steps));
                    match passed.binary_search(&node) {
                        Ok(_) => endings.is_joinable = false,
                        Err(at) => passed.insert(at, node),
                    }
                    if game.tokens(&after).chain(game.running(&after)).all(|at| at == sub_process.handle()) {
                        endings.is_joinable &= passed.len() == endings.exits.len();
                    } else {
                        endings.early.get_or_insert_with(|| run(&steps));
                    }
                }
                if seen.insert((after.clone(), passed.clone())) {
                    steps.push((node, last));
                    open.push_back((after, passed, Some(steps.len() - 1)));
                }
            }
        }
        endings
    }
}

/// Returns whether a path ends at a node and lets the sub-process complete. An error breaks the sub-process off instead.
fn is_exit(node: FlowNode<'_>) -> bool {
    let has = |kind| node.cast::<Event<'_>>().is_some_and(|event| event.trigger(kind).is_some());
    match node.kind() {
        Kind::EndEvent => !has(Kind::ErrorEventDefinition),
        Kind::BoundaryEvent if has(Kind::CompensateEventDefinition) => false,
        _ => node.can_be_left() && node.outgoing().is_empty(),
    }
}

fn run_to(steps: &[(Handle, Option<usize>)], last: Option<usize>) -> Vec<Handle> {
    let mut run: Vec<_> = std::iter::successors(last, |&at| steps[at].1).map(|at| steps[at].0).collect();
    run.reverse();
    run
}

/// Lists the steps of a run for a message, without its gateways and start events.
pub(crate) fn run_in_words(model: &Model, run: &[Handle]) -> String {
    let is_step =
        |node: &Element<'_>| node.kind().is_flow_node() && !node.kind().is_gateway() && node.kind() != Kind::StartEvent;
    let mut names: Vec<_> = run.iter().filter_map(|&node| model.get(node)).filter(is_step).map(brief_name).collect();
    names.dedup();
    names.join(", then ")
}
