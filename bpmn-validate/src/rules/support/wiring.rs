//! Which nodes of a scope are connected to which, allowing for faults that other rules report.

use std::collections::{HashMap, HashSet};

use bpmn_ir::{Element, Event, FlowNode, Kind, Scope, SequenceFlow, Trigger};
use rustc_hash::FxHashSet;

use super::{has_twin, is_near, is_true};

#[derive(Clone, Copy)]
pub(crate) struct Wiring<'m>(pub(crate) Scope<'m>);

impl<'m> Wiring<'m> {
    /// Returns `None` unless the element is a scope whose nodes must be connected, which excludes ad-hoc sub-processes.
    pub(crate) fn of(element: Element<'m>) -> Option<Self> {
        element.cast().filter(|_| element.kind() != Kind::AdHocSubProcess).map(Self)
    }

    pub(crate) fn has(self, kind: Kind) -> bool {
        self.0.child(kind).is_some()
    }

    /// Returns the nodes that could have an incoming flow and have none.
    pub(crate) fn heads(self) -> impl Iterator<Item = FlowNode<'m>> {
        self.0.nodes().filter(|node| node.incoming().is_empty() && node.can_be_entered())
    }

    /// Returns the nodes that could have an outgoing flow and have none.
    pub(crate) fn tails(self) -> impl Iterator<Item = FlowNode<'m>> {
        let compensates = |node: FlowNode<'m>| {
            node.kind() == Kind::BoundaryEvent && trigger(node, Kind::CompensateEventDefinition).is_some()
        };
        self.0.nodes().filter(move |&node| node.outgoing().is_empty() && node.can_be_left() && !compensates(node))
    }

    /// Returns the probable targets of broken flows if `list` is `Incoming`, and otherwise their probable sources.
    pub(crate) fn meant(self, list: Kind) -> HashSet<FlowNode<'m>> {
        let enters = list == Kind::Incoming;
        let is_broken = |flow: &SequenceFlow<'m>| {
            let end = if enters { flow.target().filter(|end| end.can_be_entered()) } else { flow.source() };
            end.is_none_or(|end| end.parent() != flow.parent())
        };
        let (mut meant, mut unknown) = (HashSet::new(), Vec::new());
        for flow in self.0.flows().filter(is_broken) {
            let listing = listers(*flow, list);
            if listing.is_empty() {
                unknown.push(flow.attribute(if enters { "targetRef" } else { "sourceRef" }).unwrap_or_default());
            }
            meant.extend(listing);
        }
        if !unknown.is_empty() {
            let mut loose: Vec<_> = if enters { self.heads().collect() } else { self.tails().collect() };
            loose.retain(|node| !meant.contains(node));
            // Only a few are compared, which keeps a file full of broken flows linear.
            let is_alike = |id| unknown.iter().take(16).any(|stale| is_near(stale, id));
            loose.sort_by_cached_key(|node| !node.id().is_some_and(is_alike));
            meant.extend(loose.into_iter().take(unknown.len()));
        }
        meant
    }

    /// Returns the nodes that broken flows probably refer to by a wrong id.
    pub(crate) fn misnamed(self) -> HashSet<FlowNode<'m>> {
        &self.meant(Kind::Incoming) | &self.meant(Kind::Outgoing)
    }

    /// Returns the parts that no path from a start reaches, each beginning with its first node.
    pub(crate) fn cut_off(self) -> Vec<Vec<FlowNode<'m>>> {
        let mut links = Links::of(self.0);
        let has_stray_throw = self.0.nodes().any(|node| links.is_stray_throw(node));
        let mut reached = FxHashSet::default();
        let mut spread = |mut found: Vec<FlowNode<'m>>| {
            found.retain(|node| reached.insert(node.handle()));
            let mut next = 0;
            while let Some(&node) = found.get(next) {
                let onward = node.outgoing().into_iter().filter_map(|flow| flow.target());
                let onward = onward.chain(node.boundary_events().map(|event| *event)).chain(links.follow(node));
                found.extend(onward.filter(|next| next.parent() == node.parent() && reached.insert(next.handle())));
                next += 1;
            }
            found
        };
        // In most scopes the start events reach everything, and no node has to be looked at twice.
        let first: FxHashSet<_> =
            spread(self.0.nodes().filter(|node| node.kind() == Kind::StartEvent).collect()).into_iter().collect();
        let left: Vec<_> = self.0.nodes().filter(|node| !first.contains(node)).collect();
        if left.is_empty() {
            return Vec::new();
        }
        let (has_start, meant) = (self.has(Kind::StartEvent), self.meant(Kind::Incoming));
        let starts = left.iter().copied().filter(|&node| {
            is_start(node, has_start) || meant.contains(&node) || has_stray_throw && Links::catch(node).is_some()
        });
        spread(starts.collect());
        // A loop has no first node, so any of its nodes will do.
        let is_head = |node: &&FlowNode<'m>| node.kind() != Kind::BoundaryEvent && node.incoming().is_empty();
        left.iter()
            .filter(is_head)
            .chain(&left)
            .map(|&head| spread(vec![head]))
            .filter(|part| !part.is_empty())
            .collect()
    }

    /// Returns the nodes at which a path from a start stops without an end event, given the parts that are cut off.
    pub(crate) fn dead_ends(self, cut_off: &[Vec<FlowNode<'m>>]) -> Vec<Element<'m>> {
        let mut excused = self.meant(Kind::Outgoing);
        excused.extend(cut_off.iter().flatten());
        self.tails().filter(|node| !excused.contains(node) && !has_twin(**node)).map(Element::from).collect()
    }

    /// Returns the source and target of a missing flow, if there is exactly one dead end and one unreachable part.
    pub(crate) fn gap(self, cut_off: &[Vec<FlowNode<'m>>]) -> Option<(Element<'m>, Element<'m>)> {
        let [part] = cut_off else { return None };
        let head = part.first().filter(|head| head.can_be_entered())?;
        let goes_on = part.iter().any(|node| node.kind() == Kind::EndEvent || !node.outgoing().is_empty());
        let [tail] = self.dead_ends(cut_off)[..] else { return None };
        (goes_on && self.has(Kind::EndEvent)).then_some((tail, head.element()))
    }
}

fn is_start(node: FlowNode<'_>, has_start: bool) -> bool {
    let incoming = node.incoming();
    let event = node.cast::<Event<'_>>().filter(|event| event.kind() == Kind::BoundaryEvent);
    // A node that depends on a broken reference, or on a flow from another scope, is reported by another rule.
    incoming.iter().any(|flow| flow.source().is_none_or(|source| source.parent() != node.parent()))
        || event.is_some_and(|event| event.host().is_none_or(|host| host.parent() != node.parent()))
        || node.kind() == Kind::StartEvent
        || node.is_event_sub_process()
        || is_true(*node, "isForCompensation")
        || incoming.is_empty() && event.is_none() && (!has_start || is_true(*node, "instantiate") || has_twin(*node))
}

/// Returns the nodes that name a flow in their `incoming` or `outgoing` list.
pub(crate) fn listers(flow: Element<'_>, list: Kind) -> Vec<FlowNode<'_>> {
    let entries = flow.referrers().map(|reference| reference.holder()).filter(|holder| holder.kind() == list);
    entries.filter_map(|entry| entry.parent()?.cast()).collect()
}

fn trigger(node: FlowNode<'_>, kind: Kind) -> Option<Trigger<'_>> {
    node.cast::<Event<'_>>()?.trigger(kind)
}

/// The link catch events of a scope, by the name of their link.
pub(crate) struct Links<'m>(HashMap<Option<&'m str>, Vec<FlowNode<'m>>>);

impl<'m> Links<'m> {
    pub(crate) fn of(scope: Scope<'m>) -> Self {
        let mut catches = HashMap::<_, Vec<_>>::new();
        for (node, link) in scope.nodes().filter_map(|node| Some((node, Self::catch(node)?))) {
            catches.entry(link.label().map(str::trim)).or_default().push(node);
        }
        Self(catches)
    }

    pub(crate) fn catch(node: FlowNode<'m>) -> Option<Trigger<'m>> {
        (node.kind() == Kind::IntermediateCatchEvent).then(|| trigger(node, Kind::LinkEventDefinition))?
    }

    pub(crate) fn throw(node: FlowNode<'m>) -> Option<Trigger<'m>> {
        (node.kind() == Kind::IntermediateThrowEvent).then(|| trigger(node, Kind::LinkEventDefinition))?
    }

    /// Returns whether a node throws a link that nothing catches.
    pub(crate) fn is_stray_throw(&self, node: FlowNode<'m>) -> bool {
        Self::throw(node).is_some_and(|link| {
            !self.0.contains_key(&link.label().map(str::trim)) && Self::named(link).next().is_none()
        })
    }

    /// Returns the catch events that a link throw event leads to. Those of one name are returned only the first time.
    fn follow(&mut self, node: FlowNode<'m>) -> Vec<FlowNode<'m>> {
        let Some(link) = Self::throw(node) else { return Vec::new() };
        self.0.remove(&link.label().map(str::trim)).into_iter().flatten().chain(Self::named(link)).collect()
    }

    /// Returns the catch events that a link refers to by id, or that refer to it.
    fn named(link: Trigger<'m>) -> impl Iterator<Item = FlowNode<'m>> {
        let forward = link.children().flat_map(Element::references).filter_map(|reference| reference.target());
        let backward = link.referrers().filter_map(|reference| reference.holder().parent());
        let events = forward.chain(backward).filter_map(|end| end.cast().or_else(|| end.parent()?.cast()));
        events.filter(|&event| Self::catch(event).is_some())
    }
}
