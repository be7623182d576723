//! What is attached to each node. Resolving every reference once is several times quicker than asking each node.

use bpmn_ir::{Element, Event, FlowNode, Handle, MessageFlow, SequenceFlow};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Default)]
pub(super) struct Links<'m> {
    pub(super) incoming: SmallVec<[SequenceFlow<'m>; 1]>,
    pub(super) outgoing: SmallVec<[SequenceFlow<'m>; 1]>,
    pub(super) boundary_events: Vec<Event<'m>>,
    pub(super) sent: Vec<MessageFlow<'m>>,
    pub(super) received: Vec<MessageFlow<'m>>,
}

#[derive(Default)]
pub(super) struct Wiring<'m> {
    positions: FxHashMap<Handle, usize>,
    links: Vec<Links<'m>>,
    none: Links<'m>,
}

impl<'m> Wiring<'m> {
    pub(super) fn of(&self, node: FlowNode<'m>) -> &Links<'m> {
        self.positions.get(&node.handle()).map_or(&self.none, |&at| &self.links[at])
    }

    pub(super) fn entry(&mut self, node: impl Into<Element<'m>>) -> &mut Links<'m> {
        let at = *self.positions.entry(node.into().handle()).or_insert(self.links.len());
        self.links.resize_with(self.links.len().max(at + 1), Links::default);
        &mut self.links[at]
    }
}
