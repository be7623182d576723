//! What is attached to each node. Resolving every reference once is several times quicker than asking each node.

use bpmn_ir::{Element, Event, FlowNode, Handle, MessageFlow, Scope, SequenceFlow};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct NodeConnections<'m> {
    pub(super) incoming: SmallVec<[SequenceFlow<'m>; 1]>,
    pub(super) outgoing: SmallVec<[SequenceFlow<'m>; 1]>,
    pub(super) boundary_events: Vec<Event<'m>>,
    pub(super) sent: Vec<MessageFlow<'m>>,
    pub(super) received: Vec<MessageFlow<'m>>,
}

/// The flows and boundary events of every node in a model.
#[derive(Default)]
pub struct Connections<'m> {
    positions: FxHashMap<Handle, usize>,
    nodes: Vec<NodeConnections<'m>>,
    none: NodeConnections<'m>,
}

impl<'m> Connections<'m> {
    /// Returns the sequence flows and boundary events of the nodes that lie directly in a scope.
    pub(super) fn of_scope(scope: Scope<'m>) -> Self {
        let mut connections = Self::default();
        for node in scope.nodes() {
            let entry = connections.entry(node);
            (entry.incoming, entry.outgoing) = (node.incoming().into(), node.outgoing().into());
            entry.boundary_events.extend(node.boundary_events());
        }
        connections
    }

    pub(super) fn of(&self, node: FlowNode<'m>) -> &NodeConnections<'m> {
        self.positions.get(&node.handle()).map_or(&self.none, |&at| &self.nodes[at])
    }

    pub(super) fn entry(&mut self, node: impl Into<Element<'m>>) -> &mut NodeConnections<'m> {
        let at = *self.positions.entry(node.into().handle()).or_insert(self.nodes.len());
        self.nodes.resize_with(self.nodes.len().max(at + 1), NodeConnections::default);
        &mut self.nodes[at]
    }
}
