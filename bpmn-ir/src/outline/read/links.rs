//! What refers to each node, found in one pass. Asking each node instead is quadratic where many share an id.

use rustc_hash::FxHashMap;

use crate::{Element, Event, FlowNode, Handle, Kind, Lane, Model, SequenceFlow, View};

/// The elements that refer to a node, by that node and their own kind.
pub(super) struct Links<'m>(FxHashMap<(Handle, Kind), Vec<Element<'m>>>);

impl<'m> Links<'m> {
    pub(super) fn of(model: &'m Model) -> Self {
        let mut links = FxHashMap::<_, Vec<Element<'m>>>::default();
        for link in model.root().descendants() {
            let node = match link.kind() {
                Kind::SequenceFlow => link.target_of("sourceRef"),
                Kind::BoundaryEvent => link.target_of("attachedToRef"),
                Kind::FlowNodeRef => link.text_target(),
                _ => None,
            };
            if let Some(node) = node {
                links.entry((node.handle(), link.kind())).or_default().push(link);
            }
        }
        // The order of creation, which is the one that the views give.
        for list in links.values_mut() {
            list.sort_by_key(|link| link.handle());
        }
        Self(links)
    }

    /// As [`FlowNode::outgoing`].
    pub(super) fn outgoing(&self, node: FlowNode<'m>) -> impl Iterator<Item = SequenceFlow<'m>> {
        self.to(node, Kind::SequenceFlow).filter_map(View::cast)
    }

    /// As [`FlowNode::boundary_events`].
    pub(super) fn boundary_events(&self, node: FlowNode<'m>) -> impl Iterator<Item = Event<'m>> {
        self.to(node, Kind::BoundaryEvent).filter_map(View::cast)
    }

    /// As [`FlowNode::lane`].
    pub(super) fn lane(&self, node: FlowNode<'m>) -> Option<Lane<'m>> {
        let lanes = self.to(node, Kind::FlowNodeRef).filter_map(|entry| entry.parent()?.cast::<Lane<'m>>());
        lanes.max_by_key(|lane| lane.ancestors().count())
    }

    fn to(&self, node: FlowNode<'m>, kind: Kind) -> impl Iterator<Item = Element<'m>> {
        self.0.get(&(node.handle(), kind)).into_iter().flatten().copied()
    }
}
