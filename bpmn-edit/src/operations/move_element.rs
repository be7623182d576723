use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, ModelError, SequenceFlow, Transaction};

use crate::graph::{Piece, Spot, choice, handlers, handles};

arguments! {
    /// Moves an element to another place in the flow and closes the gap. A gateway moves with its branches.
    ///
    /// An activity takes its boundary events and their handlers along. A pool or lane is put after or before another.
    MoveElement {
        /// The element to move. Within its pool it keeps its lane.
        element_id: String,
    } optional {
        /// The element that it then follows, or the flow that it goes on.
        after_id after: String,
        /// The element that it then precedes. With `after_id`, it goes on the flow between the two.
        before_id before: String,
        /// The name of the branch that it goes first on, also an empty one. `after_id` may then name the gateway.
        branch_condition on_branch: String,
    }
}

impl MoveElement {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "ship", "before_id": "pack"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let element = tx.model().find(&self.element_id)?;
        let find = |id: &Option<String>| id.as_ref().map(|id| tx.model().find(id).map(Element::handle)).transpose();
        let (after, before) = (find(&self.after_id)?, find(&self.before_id)?);
        if matches!(element.kind(), Kind::Participant | Kind::Lane) && after.or(before).is_some() {
            return super::bands::reorder(tx, element.handle(), after, before);
        }
        let node: FlowNode<'_> = element.expect()?;
        if !node.can_be_entered() {
            return Err(ModelError::unsuitable(
                node,
                "cannot be entered by a flow, so it has no place in the flow to move to",
            ));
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
                return Err(ModelError::unsuitable(
                    node,
                    format!("cannot be moved beside {anchor}, which moves with it"),
                ));
            }
        }
        if spot.flow.is_some_and(|flow| piece.leaving.contains(&flow)) {
            return Ok(());
        }
        // Moved onto one of its own ways in, it stays on that one and leaves the others.
        if let Some(own) = piece.entering.iter().position(|&flow| Some(flow) == spot.flow) {
            piece.entering.remove(own);
            spot.next = piece.next;
        }
        let (first, scope) = (node.handle(), node.parent().map(Element::handle));
        let last = piece.join.or(Some(first).filter(|_| piece.nodes.len() == 1 && node.can_be_left()));

        piece.bypass(tx)?;
        if scope != Some(spot.scope) {
            rehouse(tx, &carried, &piece.leaving, spot.scope, spot.lane)?;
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
pub(super) fn rehouse(
    tx: &mut Transaction<'_>,
    nodes: &[Handle],
    leaving: &[Handle],
    scope: Handle,
    lane: Option<Handle>,
) -> Result<(), ModelError> {
    let destination = tx.element(scope)?;
    let process = [destination].into_iter().chain(destination.ancestors()).find(|e| e.kind() == Kind::Process);
    let (mut flows, mut inner) = (Vec::new(), Vec::new());
    for &handle in nodes {
        let node: FlowNode<'_> = tx.view(handle)?;
        let is_inside = |end: Option<FlowNode<'_>>| end.is_some_and(|end| nodes.contains(&end.handle()));
        let crosses = |flow: &SequenceFlow<'_>| {
            !(is_inside(flow.source()) && is_inside(flow.target()) || leaving.contains(&flow.handle()))
        };
        if let Some(flow) = node.outgoing().into_iter().chain(node.incoming()).find(crosses) {
            return Err(ModelError::unsuitable(
                node,
                format!("cannot leave its process or sub-process while {} is attached to it", choice(flow)),
            ));
        }
        let mut attached = node.boundary_events().map(|event| *event).chain(node.cast().and_then(Event::host));
        if let Some(partner) = attached.find(|&partner| !is_inside(Some(partner))) {
            return Err(ModelError::unsuitable(
                node,
                format!("cannot leave its process or sub-process without {partner}"),
            ));
        }
        if node.process().map(Element::from) != process {
            if let Some(tie) = ties_to_pool(node, process) {
                return Err(ModelError::unsuitable(
                    node,
                    format!("cannot move to another pool while it has {tie}; remove that first"),
                ));
            }
            inner.extend(handles(node.descendants().skip(1).filter(|part| part.kind().is_flow_node())));
        }
        flows.extend(handles(node.outgoing()));
    }
    for &handle in nodes.iter().chain(&flows) {
        tx.relocate(handle, scope, None)?;
    }
    inner.retain(|&handle| {
        tx.view::<FlowNode<'_>>(handle)
            .ok()
            .and_then(FlowNode::lane)
            .is_some_and(|lane| lane.scope().is_some_and(|s| s.kind() == Kind::Process))
    });
    inner.iter().try_for_each(|&handle| tx.set_lane(handle, None))?;
    nodes.iter().try_for_each(|&handle| tx.set_lane(handle, lane))
}

/// A message that would stay within one pool, or a link to a data object that would cross pools.
fn ties_to_pool<'m>(node: FlowNode<'m>, process: Option<Element<'m>>) -> Option<Element<'m>> {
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
