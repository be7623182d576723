use bpmn_ir::{Element, FlowNode, Handle, Lane, ModelError, Transaction};

use crate::graph::handles;

arguments! {
    /// Hands steps over to another lane. Their place in the flow stays.
    MoveToLane {
        /// The ids of the flow nodes to put in another lane.
        element_ids: Vec<String> => "The steps.",
        /// The id of the lane to which the flow nodes move.
        lane_id: String => "The lane that takes them.",
    } optional {}
}

impl MoveToLane {
    pub(super) const EXAMPLE: &str = r#"{"element_ids": ["chase", "chased"], "lane_id": "office"}"#;

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let lane = tx.model().find(&self.lane_id)?.handle();
        self.element_ids.iter().try_for_each(|id| change_lane(tx, tx.model().find(id)?.handle(), Some(lane)))
    }
}

/// Puts a node in a lane, with those of its boundary events and contents that its old lane listed too.
pub(super) fn change_lane(tx: &mut Transaction<'_>, handle: Handle, lane: Option<Handle>) -> Result<(), ModelError> {
    let target = lane.map(|lane| tx.view::<Lane<'_>>(lane)).transpose()?;
    if let Some(outer) = target.filter(|lane| lane.lanes().next().is_some()) {
        let inner = outer.lanes().map(|lane| lane.to_string());
        return Err(ModelError::ambiguous(format!("{outer} has lanes inside it; name one of them"), inner));
    }
    let node: FlowNode<'_> = tx.view(handle)?;
    let attached =
        node.boundary_events().map(|event| *event).chain(node.descendants().skip(1).filter_map(Element::cast));
    let followers = handles(attached.filter(|other| other.lane().is_some() && other.lane() == node.lane()));
    [handle].into_iter().chain(followers).try_for_each(|node| tx.set_lane(node, lane))
}
