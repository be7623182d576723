//! Numbers the places of a net, so that everything inside a scope is one range.

use std::ops::Range;

use bpmn_ir::{Element, FlowNode, Handle, Kind, MessageFlow};
use rustc_hash::FxHashMap;

use super::{Connections, interrupts};
use crate::net::{Place, PlaceInfo, Role};

/// The places of one process or node, in this order: `entry`, `running`, its armed boundary events, its armed event
/// sub-processes, and its contents.
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    /// Holds a token that arrives without a sequence flow.
    pub(super) entry: Place,
    pub(super) running: Place,
    handlers: Place,
    contents: Place,
    end: Place,
}

impl Block {
    /// All places that can be marked while the process or node runs.
    pub(super) fn whole(self) -> Range<Place> {
        self.running..self.end
    }

    /// The places of the non-interrupting boundary events and the event sub-processes.
    pub(super) fn armed(self) -> Range<Place> {
        self.running + 1..self.contents
    }

    /// The places of the event sub-processes alone.
    pub(super) fn handlers(self) -> Range<Place> {
        self.handlers..self.contents
    }

    pub(super) fn contents(self) -> Range<Place> {
        self.contents..self.end
    }

    /// The places that are emptied when the scope is terminated from within. It then completes as usual.
    pub(super) fn inside(self) -> Range<Place> {
        self.handlers..self.end
    }
}

#[derive(Default)]
pub(super) struct Places<'m> {
    /// Set if the net has only the nodes that lie directly in this scope.
    pub(super) only_scope: Option<Element<'m>>,
    pub(super) infos: Vec<PlaceInfo>,
    /// The flow nodes of the net, in document order.
    pub(super) nodes: Vec<FlowNode<'m>>,
    singles: FxHashMap<Handle, Place>,
    blocks: FxHashMap<Handle, Block>,
}

impl<'m> Places<'m> {
    /// Numbers the places of the message flows, and then those of each root and all that is in it.
    pub(super) fn new(
        roots: &[Element<'m>],
        messages: &[MessageFlow<'m>],
        only_scope: Option<Element<'m>>,
        connections: &Connections<'m>,
    ) -> Self {
        let mut places = Self { only_scope, ..Self::default() };
        for flow in messages {
            places.add_single(Role::Message, flow.element());
        }
        // A root is played as a process even if it is a sub-process, so it has no node.
        let mut open: Vec<_> = roots.iter().rev().map(|&root| (root, None, false)).collect();
        while let Some((element, node, has_contents_numbered)) = open.pop() {
            if has_contents_numbered {
                places.end_block(element, node, connections);
            } else {
                places.begin_block(element, node, connections);
                open.push((element, node, true));
                let first = open.len();
                open.extend(places.contents(element).filter_map(|child| Some((child, Some(child.cast()?), false))));
                open[first..].reverse();
            }
        }
        places
    }

    /// Returns the one place of a sequence flow, a message flow, a non-interrupting boundary event or an event
    /// sub-process, if the net has the element.
    pub(super) fn single(&self, element: impl Into<Element<'m>>) -> Option<Place> {
        self.singles.get(&element.into().handle()).copied()
    }

    pub(super) fn block(&self, element: impl Into<Element<'m>>) -> Block {
        self.blocks.get(&element.into().handle()).copied().unwrap_or_default()
    }

    /// Returns the children that take part in the game. An ad-hoc sub-process has no order to play, and counts as a
    /// task.
    pub(super) fn contents(&self, element: Element<'m>) -> impl Iterator<Item = Element<'m>> + use<'m> {
        let is_open = match self.only_scope {
            Some(scope) => element == scope,
            None => matches!(element.kind(), Kind::Process | Kind::SubProcess | Kind::Transaction),
        };
        is_open.then(|| element.children()).into_iter().flatten()
    }

    fn begin_block(&mut self, element: Element<'m>, node: Option<FlowNode<'m>>, connections: &Connections<'m>) {
        self.nodes.extend(node);
        let entry = self.add(if node.is_some() { Role::Flow } else { Role::Unstarted }, element);
        let running = self.add(Role::Running, element);
        let events = node.into_iter().flat_map(|node| &connections.of(node).boundary_events);
        for event in events.filter(|event| !interrupts(**event)) {
            self.add_single(Role::Armed, event.element());
        }
        let handlers = self.infos.len();
        for handler in self.contents(element).filter(|child| child.is_event_sub_process()) {
            self.add_single(Role::Armed, handler);
        }
        let contents = self.infos.len();
        self.blocks.insert(element.handle(), Block { entry, running, handlers, contents, end: contents });
    }

    fn end_block(&mut self, element: Element<'m>, node: Option<FlowNode<'m>>, connections: &Connections<'m>) {
        let end = self.infos.len();
        self.blocks.entry(element.handle()).and_modify(|block| block.end = end);
        // A flow belongs to the scope of its source, even if it is written in another.
        for flow in node.into_iter().flat_map(|node| &connections.of(node).outgoing) {
            let place = self.add_single(Role::Flow, flow.element());
            self.infos[place].scope = element.scope().map(Element::handle);
        }
    }

    fn add_single(&mut self, role: Role, element: Element<'m>) -> Place {
        let place = self.add(role, element);
        self.singles.insert(element.handle(), place);
        place
    }

    fn add(&mut self, role: Role, element: Element<'m>) -> Place {
        self.infos.push(PlaceInfo { role, element: element.handle(), scope: element.scope().map(Element::handle) });
        self.infos.len() - 1
    }
}
