//! Pools and lanes, which are added, ordered and removed by the same operations as nodes but by other rules.

use bpmn_ir::outline::Step;
use bpmn_ir::{Element, FlowNode, Handle, Kind, Lane, ModelError, Process, Scope, Transaction};

use super::add_element::scope_of;
use crate::graph::handles;

pub(super) fn add_pool(
    tx: &mut Transaction<'_>,
    step: &Step,
    after: Option<Handle>,
    before: Option<Handle>,
) -> Result<(), ModelError> {
    // A process can be drawn beside a pool only if it has a pool of its own.
    let needs_pool = |process: &Process<'_>| {
        process.pool().is_none() && (step.process_id.is_none() || process.id() != step.process_id.as_deref())
    };
    let mut bare: Vec<_> = tx.model().processes().filter(needs_pool).collect();
    if tx.model().pools().next().is_none() && (step.process_id.is_none() || step.process.is_some()) {
        bare.sort_by_key(|process| process.diagrams().next().is_none());
        if let Some(process) = bare.first() {
            tx.ensure_pool(process.handle())?;
        }
    }
    let pool = tx.add_step(tx.model().root().handle(), step, None, None)?.elements()[0];
    reorder(tx, pool, after, before)
}

pub(super) fn add_lane(
    tx: &mut Transaction<'_>,
    step: &Step,
    parent: Option<Handle>,
    after: Option<Handle>,
    before: Option<Handle>,
) -> Result<(), ModelError> {
    let sibling = after.or(before).map(|sibling| tx.view::<Lane<'_>>(sibling)).transpose()?;
    let outer = parent.and_then(|parent| tx.view::<Lane<'_>>(parent).ok()).map(Element::from);
    let holder =
        sibling.and_then(|lane| lane.ancestors().nth(1)).or(outer).map_or_else(|| scope_of(tx.model(), parent), Ok)?;
    let taken: Vec<FlowNode<'_>> = match (holder.cast::<Lane<'_>>(), holder.cast::<Scope<'_>>()) {
        (Some(outer), _) if outer.lanes().next().is_none() => outer.nodes().collect(),
        (_, Some(scope)) if scope.lanes().next().is_none() => scope.nodes().collect(),
        _ => Vec::new(),
    };
    let (taken, holder) = (handles(taken), holder.handle());
    let lane = tx.add_step(holder, step, None, None)?.elements()[0];
    let innermost = first_innermost(tx.view(lane)?).handle();
    taken.into_iter().try_for_each(|node| tx.set_lane(node, Some(innermost)))?;
    reorder(tx, lane, after, before)
}

/// The first lane at the deepest level inside a lane, or the lane itself if it has none inside.
pub(super) fn first_innermost(lane: Lane<'_>) -> Lane<'_> {
    std::iter::successors(Some(lane), |lane| lane.lanes().next()).last().unwrap_or(lane)
}

/// Puts a pool or lane after or before another of the same parent.
pub(super) fn reorder(
    tx: &mut Transaction<'_>,
    swimlane: Handle,
    after: Option<Handle>,
    before: Option<Handle>,
) -> Result<(), ModelError> {
    let Some(anchor) = after.or(before) else { return Ok(()) };
    let (moved, anchor) = (tx.element(swimlane)?, tx.element(anchor)?);
    let parent = moved.parent().ok_or(ModelError::Gone)?;
    let order = handles(parent.children_of(moved.kind()));
    let others: Vec<_> = order.iter().copied().filter(|&other| other != swimlane).collect();
    let at = others.iter().position(|&other| other == anchor.handle());
    let at = at
        .ok_or_else(|| ModelError::unsuitable(anchor, format!("is not another {} beside {moved}", moved.kind())))?
        + usize::from(after.is_some());
    if order[at] == swimlane { Ok(()) } else { tx.relocate(swimlane, parent.handle(), others.get(at).copied()) }
}

/// Removes a lane. Its nodes go to the lane before it, or else the one after it, or else the one that contains it.
pub(super) fn remove_lane(tx: &mut Transaction<'_>, handle: Handle) -> Result<(), ModelError> {
    let lane: Lane<'_> = tx.view(handle)?;
    let set = lane.parent().ok_or(ModelError::Gone)?;
    let all: Vec<Lane<'_>> = set.children_as().collect();
    let previous = all.iter().take_while(|&&other| other != lane).last();
    let above = std::iter::successors(previous.copied(), |lane| lane.lanes().last()).last();
    let below = all.get(1).copied().map(first_innermost);
    let receiver = above.or(below).or(lane.outer_lane()).map(|lane| lane.handle());
    let listed =
        lane.descendants().filter(|inner| inner.kind() == Kind::Lane).filter_map(Element::cast).flat_map(Lane::nodes);
    let nodes = handles(listed.filter(|node| node.ancestors().any(|scope| Some(scope) == lane.scope())));
    tx.remove(if all.len() == 1 { set.handle() } else { handle })?;
    nodes.into_iter().try_for_each(|node| tx.set_lane(node, receiver))
}
