//! The loop that a run cannot leave.

use bpmn_ir::{FlowNode, RunStep, Severity};
use rustc_hash::FxHashSet;

use super::{Finding, Findings, problem};
use crate::soundness::run::name;
use crate::soundness::search::{Move, State};

/// A message names no more of a loop than this.
const MOST_NAMED: usize = 8;

impl Findings<'_> {
    pub(super) fn livelock(&self, state: State, moves: &[Move]) -> Finding {
        let run = self.run(&self.search.path_to(state));
        let traces = moves.iter().flat_map(|&(transition, choice)| self.reduced.step(transition, choice));
        let nodes: FxHashSet<_> = self.reduced.traces.fired(traces).map(|at| self.net.transitions[at].node).collect();
        let mut nodes: Vec<_> = nodes.into_iter().map(|node| self.element(node)).collect();
        // Where the loop is entered comes first.
        let is_entry = |node: FlowNode<'_>| node.incoming().len() > 1;
        nodes.sort_unstable_by_key(|node| (!node.cast().is_some_and(is_entry), node.handle()));
        nodes.truncate(MOST_NAMED);
        nodes.extend(nodes.is_empty().then(|| self.model.root()));

        let message = format!("the loop through {} can never be left, so the process never ends", nodes[0]);
        let hint = "add a decision with a branch that leaves the loop";
        let mut told = run.tell(0..run.steps.len(), &nodes[..1]);
        told.push(RunStep::new(format!("round again through {}", name(nodes[0])), nodes.iter().copied()));
        (problem("livelock", Severity::Error, &nodes, message, hint).with_run(told), None)
    }
}
