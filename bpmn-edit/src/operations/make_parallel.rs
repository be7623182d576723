use std::collections::HashSet;

use bpmn_ir::paths::walk;
use bpmn_ir::{Event, FlowNode, Kind, Model, ModelError, Transaction};

use crate::graph::{Piece, Run, add_beside, handlers, is_compensation_boundary, lead_as_one};

arguments! {
    /// Lets steps that follow one another run at the same time, each on a branch of its own.
    MakeParallel {
        /// The id of the first of the consecutive flow nodes that are put on parallel branches.
        first_id: String => "The first step.",
        /// The id of the last of the consecutive flow nodes that are put on parallel branches.
        last_id: String => "The last step.",
    } optional {}
}

impl MakeParallel {
    pub(super) const EXAMPLE: &str = r#"{"first_id": "pack", "last_id": "ship"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let run = Run::find(tx.model(), &step_at(tx.model(), &self.first_id), Some(&self.last_id))?;
        if run.pieces.len() < 2 {
            return Err(ModelError::Arguments(
                "this takes at least two steps; to add a parallel one, add it after the other first".into(),
            ));
        }
        // Flows between the steps become flows into the join, so a loop or a handler among them would be torn apart.
        let is_chain = |pair: &[Piece]| pair[0].leaving == pair[1].entering;
        if run.pieces[0].entering != run.whole.entering || !run.pieces.windows(2).all(is_chain) {
            return Err(ModelError::Arguments(
                "a loop or a handler leads from one of these steps to another, so they depend on their order".into(),
            ));
        }
        // A later operation of the batch may lead that path on, so refusing is left to the soundness check.
        if let Some(node) = run.pieces.iter().find_map(|piece| escape(tx.model(), piece)) {
            tx.note(format!("a path leaves the parallel steps at {node}, and must be led to their join"));
        }
        let split = add_beside(tx, run.first, Kind::ParallelGateway, None)?;
        let join = add_beside(tx, run.first, Kind::ParallelGateway, None)?;
        lead_as_one(tx, &run.whole.entering, split)?;
        for piece in &run.pieces {
            tx.connect(split, piece.nodes[0])?;
            lead_as_one(tx, &piece.leaving, join)?;
        }
        tx.connect(join, run.next).map(drop)
    }
}

/// Returns `id`, or that of the step after it if it names a gateway that only merges paths from before the steps.
fn step_at(model: &Model, id: &str) -> String {
    let node = model.find(id).ok().and_then(|element| element.cast::<FlowNode<'_>>());
    let merge = node.filter(|node| node.kind().is_gateway() && node.outgoing().len() == 1);
    merge.and_then(|merge| merge.outgoing()[0].target()?.address()).as_deref().unwrap_or(id).to_owned()
}

/// Finds where the token that enters a piece can end or go elsewhere, instead of leaving it for the next step.
fn escape<'m>(model: &'m Model, piece: &Piece) -> Option<FlowNode<'m>> {
    let nodes: Vec<FlowNode<'_>> = piece.nodes.iter().filter_map(|&node| model.get(node)?.cast()).collect();
    let own: HashSet<_> = nodes.iter().flat_map(|&node| handlers(node)).chain(nodes.iter().copied()).collect();
    let onward = |node: FlowNode<'m>| {
        let flows = node.outgoing().into_iter().filter(|flow| !piece.leaving.contains(&flow.handle()));
        let events =
            node.boundary_events().filter(|it| it.is_interrupting() && !is_compensation_boundary(it.element()));
        flows.filter_map(|flow| flow.target()).chain(events.map(|event| *event)).collect::<Vec<_>>()
    };
    // These ends take the other branches with them.
    let ends_all = |end: Event<'_>| {
        [Kind::TerminateEventDefinition, Kind::ErrorEventDefinition].iter().any(|&kind| end.trigger(kind).is_some())
    };
    let stops = |node: &FlowNode<'_>| {
        node.outgoing().is_empty() && !(node.kind() == Kind::EndEvent && node.cast().is_some_and(ends_all))
    };
    walk(nodes.first().copied(), onward).find(|node| !own.contains(node) || stops(node))
}
