//! The token game of one process or sub-process as a labelled transition system: each step has a name or is silent.

use std::collections::HashMap;

use bpmn_ir::{FlowNode, Handle, Scope, SequenceFlow};
use bpmn_tokens::{Game, Marking, MoveKind, Options};

/// Keeps the number of states finite where a loop adds tokens without bound.
const MAX_TOKENS_ON_FLOW: usize = 2;

/// The names under which nodes and flows appear in a trace. `None` makes one silent.
pub(super) trait Names {
    fn node(&self, node: FlowNode<'_>) -> Option<String>;
    fn flow(&self, flow: SequenceFlow<'_>) -> Option<String>;
}

pub(super) struct LabelledGame {
    game: Game,
    node_names: HashMap<Handle, String>,
    flow_names: HashMap<Handle, String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct State {
    marking: Marking,
    /// The named flows whose tokens have not appeared in the trace yet, sorted. Appearing is a step of its own, so that
    /// the branches of one split can appear in any order.
    pending: Vec<Handle>,
}

impl LabelledGame {
    pub(super) fn of(scope: Scope<'_>, names: &impl Names) -> Self {
        let flows = scope.nodes().flat_map(FlowNode::outgoing);
        Self {
            game: Game::of_scope(scope, Options::new().with_repeating_loops(true)),
            node_names: scope.nodes().filter_map(|node| Some((node.handle(), names.node(node)?))).collect(),
            flow_names: flows.filter_map(|flow| Some((flow.handle(), names.flow(flow)?))).collect(),
        }
    }

    pub(super) fn initial_state(&self) -> State {
        State { marking: self.game.initial_marking(), pending: Vec::new() }
    }

    pub(super) fn is_final(&self, state: &State) -> bool {
        self.game.is_final(&state.marking)
    }

    /// Returns the steps that are possible in a state, each with its name and the state that it leads to.
    pub(super) fn steps(&self, state: &State) -> Vec<(Option<&str>, State)> {
        let mut steps = Vec::new();
        for (at, flow) in state.pending.iter().enumerate() {
            let mut next = state.clone();
            next.pending.remove(at);
            steps.push((Some(self.flow_names[flow].as_str()), next));
        }
        let has_appeared =
            |flow| self.tokens_on(&state.marking, flow) > state.pending.iter().filter(|&&it| it == flow).count();
        for step in self.game.enabled_moves(&state.marking).iter().filter(|step| step.consumed().all(has_appeared)) {
            let marking = step.fire();
            if step.produced().any(|flow| self.tokens_on(&marking, flow) > MAX_TOKENS_ON_FLOW) {
                continue;
            }
            let mut pending = state.pending.clone();
            // Ending the scope discards tokens without consuming them.
            pending.retain(|&flow| self.tokens_on(&marking, flow) > 0);
            pending.extend(step.produced().filter(|flow| self.flow_names.contains_key(flow)));
            pending.sort_unstable();
            let name = self.node_names.get(&step.element()).filter(|_| step.kind() != MoveKind::Complete);
            steps.push((name.map(String::as_str), State { marking, pending }));
        }
        steps
    }

    fn tokens_on(&self, marking: &Marking, flow: Handle) -> usize {
        self.game.tokens(marking).filter(|&element| element == flow).count()
    }
}
