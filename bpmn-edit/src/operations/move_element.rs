use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, ModelError, SequenceFlow, Transaction};

use super::{find_optional, swimlanes};
use crate::graph::{Piece, Spot, choice, crossing_notes, handlers, handles, tie_between, widen_data_scopes};

arguments! {
    /// Moves an element to another place in the flow and closes the gap. A gateway moves with its branches.
    ///
    /// An activity takes its boundary events and their handlers along. A pool or lane is put after or before another.
    MoveElement {
        /// The id of the element to move. It keeps its lane unless it moves to another process or sub-process.
        element_id: String => "The element to move. Within its pool it keeps its lane.",
    } optional {
        /// The id of the element that the moved element will follow, or of the flow on which it is inserted.
        after_id after: String => "The element that it then follows, or the flow that it goes on.",
        /// The id of the element in front of which the moved element is inserted. If a predecessor (`after_id`) is
        /// given too, the moved element goes on the sequence flow between the two.
        before_id before: String
            => "The element that it then precedes. With `after_id`, it goes on the flow between the two.",
        /// The label or condition of a gateway's outgoing flow, to move the element to the start of that branch. If
        /// several gateways have such a flow, give the gateway's id as the argument `after_id`.
        branch_condition on_branch: String
            => "The name of the branch that it goes first on, also an empty one. `after_id` may then name the gateway.",
    }
}

impl MoveElement {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "ship", "before_id": "pack"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let element = tx.model().find(&self.element_id)?;
        let (after, before) = (find_optional(tx.model(), &self.after_id)?, find_optional(tx.model(), &self.before_id)?);
        if matches!(element.kind(), Kind::Participant | Kind::Lane) && after.or(before).is_some() {
            return swimlanes::reorder(tx, element.handle(), after, before);
        }
        let node: FlowNode<'_> = element.expect()?;
        if !node.can_be_entered() {
            let reason = "cannot be entered by a flow, so it has no place in the flow to move to";
            return Err(ModelError::unsuitable(node, reason));
        }
        let mut piece = Piece::at(node)?;
        let carried = [piece.nodes.clone(), handles(handlers(node))].concat();
        let mut spot = Spot::find(
            tx.model(),
            self.before_id.as_deref(),
            self.after_id.as_deref(),
            self.branch_condition.as_deref(),
        )?;
        for anchor in [after, before, spot.flow].into_iter().flatten() {
            let anchor = tx.element(anchor)?;
            let source = anchor.ends().filter(|_| !piece.leaving.contains(&anchor.handle())).map(|ends| ends.0);
            if [anchor].into_iter().chain(anchor.ancestors()).chain(source).any(|e| carried.contains(&e.handle())) {
                let reason = format!("cannot be moved beside {anchor}, which moves with it");
                return Err(ModelError::unsuitable(node, reason));
            }
        }
        if spot.flow.is_some_and(|flow| piece.leaving.contains(&flow)) {
            return Ok(());
        }
        // A node that is moved onto one of its own incoming flows stays on that flow and leaves the others.
        if let Some(own) = piece.entering.iter().position(|&flow| Some(flow) == spot.flow) {
            piece.entering.remove(own);
            spot.next = piece.next;
        }
        let (first, scope) = (node.handle(), node.parent().map(Element::handle));
        let last = piece.join.or(Some(first).filter(|_| piece.nodes.len() == 1 && node.can_be_left()));

        piece.bypass(tx)?;
        if scope != Some(spot.scope) {
            let nodes = carried.iter().map(|&node| tx.element(node)).collect::<Result<Vec<_>, _>>()?;
            crossing_notes(&nodes, tx.element(spot.scope)?).into_iter().for_each(|note| tx.note(note));
            move_to_scope(tx, &carried, &piece.leaving, spot.scope, spot.lane)?;
        }
        spot.enter(tx, first)?;
        match (spot.next, last) {
            (Some(next), Some(last)) if piece.leaving.is_empty() => tx.connect(last, next).map(drop),
            (Some(next), _) => piece.leaving.iter().try_for_each(|&flow| tx.set_target(flow, next)),
            (None, _) => piece.leaving.iter().try_for_each(|&flow| tx.remove(flow)),
        }
    }
}

/// Moves nodes and their flows into another process or sub-process. The caller gives the `leaving` flows new targets.
pub(super) fn move_to_scope(
    tx: &mut Transaction<'_>,
    nodes: &[Handle],
    leaving: &[Handle],
    scope: Handle,
    lane: Option<Handle>,
) -> Result<(), ModelError> {
    let destination = tx.element(scope)?;
    let process = [destination].into_iter().chain(destination.ancestors()).find(|e| e.kind() == Kind::Process);
    let siblings =
        nodes.first().and_then(|&node| tx.element(node).ok()?.parent()).into_iter().flat_map(Element::children);
    let (moving, staying): (Vec<_>, Vec<_>) =
        siblings.filter(|it| *it != destination).partition(|it| nodes.contains(&it.handle()));
    if let Some(tie) = tie_between(&moving, &staying) {
        return Err(ModelError::Arguments(format!("these steps cannot leave their process or sub-process: {tie}")));
    }
    let (mut flows, mut inner) = (Vec::new(), Vec::new());
    for &handle in nodes {
        let node: FlowNode<'_> = tx.view(handle)?;
        if let Some(reason) = tie_to_scope(node, nodes, leaving) {
            return Err(ModelError::unsuitable(node, reason));
        }
        if node.process().map(Element::from) != process {
            if let Some(tie) = tie_to_pool(node, process) {
                let reason = format!("cannot move to another pool while it has {tie}; remove that first");
                return Err(ModelError::unsuitable(node, reason));
            }
            inner.extend(handles(node.descendants().skip(1).filter(|part| part.kind().is_flow_node())));
        }
        flows.extend(handles(node.outgoing()));
        // An engine looks for the link to a compensation handler beside its ends.
        let is_carried = |link: &Element<'_>| {
            link.kind() == Kind::Association
                && link.ends().is_some_and(|(source, target)| source == *node && nodes.contains(&target.handle()))
        };
        flows.extend(handles(node.referrers().map(|reference| reference.holder()).filter(is_carried)));
    }
    for &handle in nodes.iter().chain(&flows) {
        tx.relocate(handle, scope, None)?;
    }
    widen_data_scopes(tx, nodes)?;
    // The contents of a sub-process cannot stay in the lanes of the process that it left.
    let lane_scope = |handle| tx.view::<FlowNode<'_>>(handle).ok()?.lane()?.scope();
    inner.retain(|&handle| lane_scope(handle).is_some_and(|scope| scope.kind() == Kind::Process));
    inner.iter().try_for_each(|&handle| tx.set_lane(handle, None))?;
    nodes.iter().try_for_each(|&handle| tx.set_lane(handle, lane))
}

/// Why a node cannot leave its scope together with `nodes`: a flow, boundary event or host would stay behind.
fn tie_to_scope(node: FlowNode<'_>, nodes: &[Handle], leaving: &[Handle]) -> Option<String> {
    let is_inside = |end: Option<FlowNode<'_>>| end.is_some_and(|end| nodes.contains(&end.handle()));
    let crosses = |flow: &SequenceFlow<'_>| {
        !(is_inside(flow.source()) && is_inside(flow.target()) || leaving.contains(&flow.handle()))
    };
    if let Some(flow) = node.outgoing().into_iter().chain(node.incoming()).find(crosses) {
        return Some(format!("cannot leave its process or sub-process while {} is attached to it", choice(flow)));
    }
    let mut attached = node.boundary_events().map(|event| *event).chain(node.cast().and_then(Event::host));
    let partner = attached.find(|&partner| !is_inside(Some(partner)))?;
    Some(format!("cannot leave its process or sub-process without {partner}"))
}

/// What keeps a node from moving to `process`: a message flow that would then stay within one pool, or a link to a
/// data object that would then cross pools.
fn tie_to_pool<'m>(node: FlowNode<'m>, process: Option<Element<'m>>) -> Option<Element<'m>> {
    let is_there = |end: Element<'m>| {
        end.ancestors().chain(end.references().filter_map(|r| r.target())).any(|e| Some(e) == process)
    };
    let messages = node.descendants().flat_map(Element::message_flows).map(Element::from);
    let mut messages =
        messages.filter(|flow| flow.ends().is_some_and(|(source, target)| is_there(source) || is_there(target)));
    let mut links = node
        .data_associations()
        .filter(|link| link.data().is_some_and(|data| data.kind() == Kind::DataObjectReference));
    messages.next().or_else(|| links.next().map(Element::from))
}
