//! Explains a livelock: the loop that a trace cannot leave.

use bpmn_ir::{FlowNode, RunStep, Severity};
use rustc_hash::FxHashSet;

use super::sketch::awaits_sketch;
use super::{Finding, Findings, problem};
use crate::soundness::search::{Firing, State};
use crate::soundness::trace::name;

/// A problem names at most this many nodes of the loop.
const MAX_NAMED: usize = 8;

impl Findings<'_> {
    pub(super) fn livelock(&self, state: State, firings: Vec<Firing>) -> Finding {
        let members: FxHashSet<_> = self.original_transitions(firings).map(|transition| transition.node).collect();
        let mut nodes: Vec<_> = members.iter().map(|&node| self.element(node)).collect();
        let is_exit_sketched = |node: FlowNode<'_>| awaits_sketch(node, &members);
        let is_sketch = nodes.iter().filter_map(|node| node.cast()).any(is_exit_sketched);
        let severity = if is_sketch { Severity::Warning } else { Severity::Error };
        // The node at which the loop is entered comes first.
        let is_entry = |node: FlowNode<'_>| node.incoming().len() > 1;
        nodes.sort_unstable_by_key(|node| (!node.cast().is_some_and(is_entry), node.handle()));
        nodes.truncate(MAX_NAMED);
        nodes.extend(nodes.is_empty().then(|| self.model.root()));

        let message = format!("the loop through {} can never be left, so the process never ends", nodes[0]);
        let hint = "add a decision with a branch that leaves the loop";
        let trace = self.trace_to(state);
        let mut steps = trace.describe(0..trace.steps.len(), &nodes[..1]);
        steps.push(RunStep::new(format!("round again through {}", name(nodes[0])), nodes.iter().copied()));
        (problem("livelock", severity, &nodes, message, hint).with_run(steps), None)
    }
}
