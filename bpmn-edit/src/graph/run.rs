//! A sequence of steps, from a first element to a last, with a single entry and a single exit.

use std::collections::HashSet;

use bpmn_ir::outline::Step;
use bpmn_ir::{FlowNode, Handle, Kind, Model, ModelError, Transaction};

use super::{Piece, choice, handlers, synchronises};

pub(crate) struct Run {
    pub(crate) pieces: Vec<Piece>,
    /// All the pieces combined into one.
    pub(crate) whole: Piece,
    /// The nodes of the sequence, with their boundary events and the nodes that only those lead to.
    pub(crate) carried: Vec<Handle>,
    pub(crate) first: Handle,
    pub(crate) last: Handle,
    pub(crate) next: Handle,
}

impl Run {
    /// Finds the sequence between two elements, given in either order. A gateway includes its branches.
    ///
    /// # Errors
    /// If no sequence leads from one element to the other, a flow enters in the middle, or nothing follows.
    pub(crate) fn find(model: &Model, first_id: &str, last_id: Option<&str>) -> Result<Self, ModelError> {
        let first: FlowNode<'_> = model.find(first_id)?.expect()?;
        let last = last_id.map_or(Ok(first), |id| model.find(id)?.expect())?;
        let pieces = walk(first, last).or_else(|error| walk(last, first).map_err(|_| error))?;
        let node = |handle: Handle| model.get(handle).and_then(|element| element.cast::<FlowNode<'_>>());
        let nodes: Vec<_> = pieces.iter().flat_map(|piece| &piece.nodes).filter_map(|&handle| node(handle)).collect();
        let end = &pieces[pieces.len() - 1];
        let whole = Piece::of(&nodes, end.next.and_then(node), end.join.and_then(node));
        if !nodes[0].can_be_entered() {
            return Err(ModelError::unsuitable(
                nodes[0],
                "cannot be entered by a flow; start with the element after it",
            ));
        }
        if synchronises(nodes[0]) {
            let reason = "waits for branches that come before these steps; start with the element after it";
            return Err(ModelError::unsuitable(nodes[0], reason));
        }
        let next = whole
            .next
            .ok_or_else(|| ModelError::unsuitable(last, "has nothing after it; stop at the element before the end"))?;
        let mut inside = HashSet::new();
        let own = nodes.iter().flat_map(|&node| std::iter::once(node).chain(handlers(node)));
        let carried: Vec<_> = own.filter(|&node| inside.insert(node)).collect();
        let mut side_entries = nodes[1..].iter().flat_map(|node| node.incoming());
        if let Some(flow) = side_entries.find(|flow| flow.source().is_some_and(|source| !inside.contains(&source))) {
            return Err(ModelError::Arguments(format!(
                "{} enters in the middle of these steps; choose a run with one way in",
                choice(flow)
            )));
        }
        let (first, last) = (whole.nodes[0], end.join.unwrap_or(end.nodes[0]));
        Ok(Self { pieces, whole, carried: super::handles(carried), first, last, next })
    }
}

fn walk(first: FlowNode<'_>, last: FlowNode<'_>) -> Result<Vec<Piece>, ModelError> {
    let (mut pieces, mut seen, mut node) = (Vec::new(), HashSet::new(), Some(first));
    while let Some(here) = node.filter(|&here| seen.insert(here)) {
        let piece = Piece::at(here)?;
        let (is_last, is_inside) =
            (here == last || piece.join == Some(last.handle()), piece.nodes.contains(&last.handle()));
        node = piece.next.and_then(|next| first.model().get(next)?.cast());
        pieces.push(piece);
        if is_last {
            return Ok(pieces);
        } else if is_inside {
            return Err(ModelError::unsuitable(
                last,
                format!("lies on a branch of {here}; name that gateway to take all its branches"),
            ));
        }
    }
    Err(ModelError::unsuitable(last, format!("does not follow {first} in one run of steps")))
}

/// Adds an unconnected node in the scope and lane of `neighbour`.
pub(crate) fn add_beside(
    tx: &mut Transaction<'_>,
    neighbour: Handle,
    kind: Kind,
    label: Option<&str>,
) -> Result<Handle, ModelError> {
    let node: FlowNode<'_> = tx.view(neighbour)?;
    let (scope, lane) = (node.parent().ok_or(ModelError::Gone)?.handle(), node.lane().map(|lane| lane.handle()));
    let step = match label {
        Some(label) => Step::new(kind).with_label(label),
        None => Step::new(kind),
    };
    Ok(tx.add_step(scope, &step, lane, None)?.elements()[0])
}

/// Makes `target` the target of all `flows`.
pub(crate) fn lead(tx: &mut Transaction<'_>, flows: &[Handle], target: Handle) -> Result<(), ModelError> {
    flows.iter().try_for_each(|&flow| tx.set_target(flow, target))
}

/// Redirects alternative flows into a node. Before a parallel gateway, several flows get an exclusive join first, or
/// the gateway would wait for all of them.
pub(crate) fn lead_as_one(tx: &mut Transaction<'_>, flows: &[Handle], gateway: Handle) -> Result<(), ModelError> {
    if flows.len() < 2 || tx.element(gateway)?.kind() != Kind::ParallelGateway {
        return lead(tx, flows, gateway);
    }
    add_merge(tx, flows, gateway, gateway).map(drop)
}

/// Leads `flows` to `target` through a new exclusive gateway in the lane of `neighbour`, and returns that gateway.
pub(super) fn add_merge(
    tx: &mut Transaction<'_>,
    flows: &[Handle],
    target: Handle,
    neighbour: Handle,
) -> Result<Handle, ModelError> {
    let merge = add_beside(tx, neighbour, Kind::ExclusiveGateway, None)?;
    lead(tx, flows, merge)?;
    tx.connect(merge, target)?;
    Ok(merge)
}
