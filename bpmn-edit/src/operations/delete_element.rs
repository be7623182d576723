use bpmn_ir::{DataReference, Element, FlowNode, Handle, Kind, ModelError, Pool, Transaction};

use super::{find_whole, swimlanes};
use crate::graph::{Piece, handlers, handles};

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
    } optional {}
}

impl DeleteElement {
    pub(super) const EXAMPLE: &str = r#"{"element_id": "pack"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let element = find_whole(tx.model(), &self.element_id, "update or delete that")?;
        if element.kind() == Kind::Lane {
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
