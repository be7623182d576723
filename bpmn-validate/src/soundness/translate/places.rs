//! Numbers the places of a net, so that all that is inside a scope is one range.

use std::ops::Range;

use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, MessageFlow, Process};
use rustc_hash::FxHashMap;

use crate::elements::is_event_sub_process;
use crate::soundness::net::{Place, Role, Spot};
use crate::soundness::wiring::Wiring;

/// The places of one process or node, in this order: `entry`, `running`, its armed boundary events, its armed event
/// sub-processes, and its contents.
#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    /// Where a token stands that comes without a flow.
    pub(super) entry: Place,
    pub(super) running: Place,
    handlers: Place,
    contents: Place,
    end: Place,
}

impl Block {
    pub(super) fn whole(self) -> Range<Place> {
        self.running..self.end
    }

    pub(super) fn armed(self) -> Range<Place> {
        self.running + 1..self.contents
    }

    pub(super) fn contents(self) -> Range<Place> {
        self.contents..self.end
    }

    /// What ends when the scope is terminated from within. It then completes as usual.
    pub(super) fn inside(self) -> Range<Place> {
        self.handlers..self.end
    }
}

#[derive(Default)]
pub(super) struct Places<'m> {
    pub(super) spots: Vec<Spot>,
    pub(super) nodes: Vec<FlowNode<'m>>,
    /// Of flows, message flows, and what can be armed.
    single: FxHashMap<Handle, Place>,
    blocks: FxHashMap<Handle, Block>,
}

impl<'m> Places<'m> {
    pub(super) fn of(processes: &[Process<'m>], messages: &[MessageFlow<'m>], wiring: &Wiring<'m>) -> Self {
        let mut places = Self::default();
        for flow in messages {
            places.add_single(Role::Message, flow.element());
        }
        let mut open: Vec<_> = processes.iter().rev().map(|process| (process.element(), false)).collect();
        while let Some((element, is_done)) = open.pop() {
            if is_done {
                let end = places.spots.len();
                places.blocks.entry(element.handle()).and_modify(|block| block.end = end);
                // A flow lies where it starts, even if it is written in another scope.
                for flow in element.cast::<FlowNode<'m>>().into_iter().flat_map(|node| &wiring.of(node).outgoing) {
                    let place = places.add_single(Role::Flow, flow.element());
                    places.spots[place].scope = element.scope().map(Element::handle);
                }
            } else {
                places.add_block(element, wiring);
                open.push((element, true));
                let first = open.len();
                open.extend(contents(element).filter(|child| child.kind().is_flow_node()).map(|child| (child, false)));
                open[first..].reverse();
            }
        }
        places
    }

    pub(super) fn single(&self, element: impl Into<Element<'m>>) -> Option<Place> {
        self.single.get(&element.into().handle()).copied()
    }

    pub(super) fn block(&self, element: impl Into<Element<'m>>) -> Block {
        self.blocks.get(&element.into().handle()).copied().unwrap_or_default()
    }

    fn add_block(&mut self, element: Element<'m>, wiring: &Wiring<'m>) {
        let node = element.cast::<FlowNode<'m>>();
        self.nodes.extend(node);
        let entry = self.add(if node.is_some() { Role::Flow } else { Role::Unstarted }, element);
        let running = self.add(Role::Running, element);
        let events = node.into_iter().flat_map(|node| &wiring.of(node).boundary_events);
        for event in events.filter(|event| !interrupts(**event)) {
            self.add_single(Role::Armed, event.element());
        }
        let handlers = self.spots.len();
        for handler in contents(element).filter(|child| is_event_sub_process(*child)) {
            self.add_single(Role::Armed, handler);
        }
        let contents = self.spots.len();
        self.blocks.insert(element.handle(), Block { entry, running, handlers, contents, end: contents });
    }

    fn add_single(&mut self, role: Role, element: Element<'m>) -> Place {
        let place = self.add(role, element);
        self.single.insert(element.handle(), place);
        place
    }

    fn add(&mut self, role: Role, element: Element<'m>) -> Place {
        self.spots.push(Spot { role, element: element.handle(), scope: element.scope().map(Element::handle) });
        self.spots.len() - 1
    }
}

/// The children that take part in the token game. An ad-hoc sub-process has no order to check, and counts as a task.
pub(super) fn contents(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let is_open = matches!(element.kind(), Kind::Process | Kind::SubProcess | Kind::Transaction);
    is_open.then(|| element.children()).into_iter().flatten()
}

/// Compensation comes after the work is done, so it stops none.
pub(super) fn interrupts(event: Event<'_>) -> bool {
    event.is_interrupting() && event.trigger(Kind::CompensateEventDefinition).is_none()
}
