//! Translates processes into a Petri net. `docs/soundness.md` states these semantics and each approximation in them.
//!
//! `bpmn-validate` lists the elements and attributes that are read here, to know which edits need a new search.

mod connections;
mod exceptions;
mod groups;
mod messages;
mod nodes;
mod places;
mod scopes;

use bpmn_ir::{Activity, Element, Event, Handle, Kind, Scope, SequenceFlow};
pub use connections::Connections;
pub use groups::{Group, groups};
use places::Places;
use rustc_hash::FxHashSet;

use crate::Options;
use crate::net::{Net, Output, Transition};

/// Translates a group of processes that exchange messages into a Petri net, with their sub-processes. `connections`
/// holds each node's flows, and `options` says whether loop activities repeat.
pub fn group<'m>(group: &Group<'m>, connections: &Connections<'m>, options: Options) -> Net {
    let roots: Vec<_> = group.processes.iter().map(|process| process.element()).collect();
    translate(&roots, Places::new(&roots, &group.messages, None, connections), connections, options)
}

/// Returns the net of the nodes that lie directly in a scope.
pub(crate) fn scope(scope: Scope<'_>, options: Options) -> Net {
    let (root, connections) = (scope.element(), Connections::of_scope(scope));
    translate(&[root], Places::new(&[root], &[], Some(root), &connections), &connections, options)
}

fn translate<'m>(roots: &[Element<'m>], places: Places<'m>, connections: &Connections<'m>, options: Options) -> Net {
    let catchers = places.nodes.iter().filter_map(|&node| exceptions::catcher(node)).map(|it| it.handle()).collect();
    let mut translator = Translator { places: &places, connections, options, net: Net::default(), catchers };
    for &root in roots {
        translator.add_root(root);
    }
    for &node in &places.nodes {
        translator.add_node(node);
    }
    let net = translator.net;
    Net { places: places.infos, ..net }
}

struct Translator<'p, 'm> {
    places: &'p Places<'m>,
    connections: &'p Connections<'m>,
    options: Options,
    net: Net,
    /// The events that catch what a node of the net throws. They do not happen by themselves.
    catchers: FxHashSet<Handle>,
}

impl<'m> Translator<'_, 'm> {
    fn outputs(&self, flows: impl IntoIterator<Item = SequenceFlow<'m>>) -> Vec<Output> {
        flows.into_iter().filter_map(|flow| self.places.single(flow)).map(Output::from).collect()
    }

    fn add(&mut self, transition: Transition) {
        self.net.transitions.push(transition);
    }
}

/// Returns whether a node has no moves of its own: it is part of a compensation, or of an ad-hoc sub-process.
pub fn is_unplayed(node: Element<'_>) -> bool {
    let compensates = |event: Element<'_>| {
        event.cast::<Event<'_>>().is_some_and(|it| it.trigger(Kind::CompensateEventDefinition).is_some())
    };
    let is_handler = |part: Element<'_>| {
        part.cast().is_some_and(Activity::is_for_compensation)
            || part.is_event_sub_process() && part.children_of(Kind::StartEvent).any(compensates)
    };
    node.kind() == Kind::BoundaryEvent && compensates(node)
        || is_handler(node)
        || node.ancestors().any(|outer| outer.kind() == Kind::AdHocSubProcess || is_handler(outer))
}

/// Compensation comes after the work is done, so it interrupts nothing.
fn interrupts(event: Event<'_>) -> bool {
    event.is_interrupting() && event.trigger(Kind::CompensateEventDefinition).is_none()
}
