use bpmn_ir::{DataReference, Element, FlowNode, Handle, Kind, ModelError, Pool, Transaction, VendorElement};

use super::{find_whole, swimlanes};
use crate::graph::{Piece, find_branch, handlers, handles, only_behind, synchronises};

arguments! {
    /// Removes an element and closes the gap. A gateway goes with its branches, an activity with its boundary events.
    ///
    /// It takes along its message flows, associations, lane entries and shapes, annotations that were attached only to
    /// it, and all that only its boundary events lead to. A splitting gateway goes with its branches up to where they
    /// meet, or with those that loop back if one other carries on; if it is unclear which carries on, the delete is
    /// refused. A pool goes with its process. A lane leaves its nodes to its neighbour. A flow goes alone.
    DeleteElement {
        /// The id of the element or flow to remove.
        element_id: String => "The element or flow to remove.",
    } optional {
        /// For a gateway that splits, the branch that stays in its place, by its label or condition, or by the id of its
        /// flow or of an element on it. The other branches are removed.
        keep_branch keeping: String => "Of a gateway: the name of the one branch that stays, or the id of an element on it.",
    }
}

impl DeleteElement {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "pack"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let element = find_whole(tx.model(), &self.element_id, "update or delete that")?;
        if let Some(branch) = &self.keep_branch {
            return keep_only(tx, element.handle(), find_branch(tx.model(), Some(&self.element_id), branch)?.handle());
        } else if element.kind() == Kind::Lane {
            return swimlanes::remove_lane(tx, element.handle());
        }
        let Some(node) = element.cast::<FlowNode<'_>>() else {
            let process = element.cast::<Pool<'_>>().and_then(Pool::process);
            let has_no_other_pool = |process: &Element<'_>| {
                process.referrers().filter(|r| r.holder().kind() == Kind::Participant).count() == 1
            };
            return discard(
                tx,
                &handles([element].into_iter().chain(process.map(Element::from).filter(has_no_other_pool))),
            );
        };
        let mut removed = handles(handlers(node));
        if node.kind() == Kind::BoundaryEvent || node.incoming().is_empty() && !node.kind().is_gateway() {
            removed.push(node.handle());
        } else {
            let piece = Piece::at(node)?;
            removed.extend(&piece.nodes);
            piece.bypass(tx)?;
        }
        discard(tx, &removed)
    }
}

/// Removes a split with all its branches but one, and the gateways that only joined those.
fn keep_only(tx: &mut Transaction<'_>, gateway: Handle, kept: Handle) -> Result<(), ModelError> {
    let split: FlowNode<'_> = tx.view(gateway)?;
    if !split.kind().is_gateway() {
        return Err(ModelError::unsuitable(split, "is not a gateway, so it has no `keep_branch`"));
    }
    let others: Vec<_> = split.outgoing().into_iter().filter(|flow| flow.handle() != kept).collect();
    let behind = only_behind(others.iter().copied());
    let leaving = behind.iter().flat_map(|node| node.outgoing()).chain(others.iter().copied());
    let joins = handles(leaving.filter_map(|flow| flow.target()));
    discard(tx, &[handles(others), handles(behind)].concat())?;
    tx.set_default(kept, false)?;
    tx.set_condition(kept, "")?;
    skip_gateway(tx, gateway)?;
    joins.into_iter().try_for_each(|join| dissolve(tx, join))
}

/// Removes a node if it is a gateway that neither splits nor joins, and has no label or settings.
pub(super) fn dissolve(tx: &mut Transaction<'_>, gateway: Handle) -> Result<(), ModelError> {
    let is_idle = |node: &FlowNode<'_>| {
        let has_settings =
            node.vendor_elements().next().is_some() || node.attributes().any(|it| it.namespace().is_some());
        let passes =
            matches!((&node.incoming()[..], &node.outgoing()[..]), ([_], [only]) if only.condition().is_none());
        node.kind().is_gateway() && passes && node.label().is_none() && node.documentation().is_none() && !has_settings
    };
    if tx.view(gateway).is_ok_and(|node| is_idle(&node)) { skip_gateway(tx, gateway) } else { Ok(()) }
}

/// Removes a gateway that has one way out. The flows into it take the place of that flow, and get its listeners.
fn skip_gateway(tx: &mut Transaction<'_>, gateway: Handle) -> Result<(), ModelError> {
    let node: FlowNode<'_> = tx.view(gateway)?;
    let piece = Piece::at(node)?;
    // On the flows into a parallel join, a listener would run once for each of them.
    let leaving = node.outgoing().into_iter().filter(|_| !synchronises(node));
    let listeners = leaving.flat_map(|flow| flow.vendor_elements()).filter(|it| it.local_name().ends_with("Listener"));
    let listeners: Vec<_> = listeners.map(VendorElement::read).collect::<Result<_, _>>()?;
    for &flow in &piece.entering {
        for listener in &listeners {
            tx.add_vendor_element(flow, listener)?;
        }
    }
    piece.bypass(tx)?;
    discard(tx, &[gateway])
}

/// Removes elements, and then what was there only for them: their own annotations and data object definitions.
pub(super) fn discard(tx: &mut Transaction<'_>, removed: &[Handle]) -> Result<(), ModelError> {
    let mut dependants = Vec::new();
    for part in removed.iter().filter_map(|&handle| tx.element(handle).ok()).flat_map(Element::descendants) {
        let flows =
            part.cast::<FlowNode<'_>>().into_iter().flat_map(|node| [node.incoming(), node.outgoing()]).flatten();
        let annotated =
            [part].into_iter().chain(flows.map(Element::from)).chain(part.message_flows().map(Element::from));
        let ends = annotated.flat_map(Element::associations).flat_map(|link| [link.source(), link.target()]).flatten();
        let definition = part.cast::<DataReference<'_>>().and_then(DataReference::definition);
        dependants.extend(handles(
            ends.chain(definition).filter(|e| matches!(e.kind(), Kind::TextAnnotation | Kind::DataObject)),
        ));
    }
    for &handle in removed {
        if tx.element(handle).is_ok() {
            tx.remove(handle)?;
        }
    }
    for handle in dependants {
        if tx.element(handle).is_ok_and(|element| element.referrers().all(|r| r.holder().kind().is_drawing())) {
            tx.remove(handle)?;
        }
    }
    Ok(())
}
