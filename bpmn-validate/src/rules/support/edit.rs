//! Finds the elements at which an edit can have caused problems.

use std::collections::HashSet;

use bpmn_ir::{Change, Changes, Element, FlowNode, Kind, Model};

pub(crate) struct Edit<'m> {
    pub(crate) changes: Vec<(Element<'m>, &'m Change)>,
    /// The nodes, flows, lanes and pools whose structure changed, and the elements that they refer or referred to.
    /// Some may have been removed.
    pub(crate) touched: Vec<Element<'m>>,
    near: Vec<Element<'m>>,
}

impl<'m> Edit<'m> {
    pub(crate) fn of(model: &'m Model, changes: &'m Changes) -> Self {
        let mut touched = changes.released(model);
        let changes: Vec<_> = changes.iter().filter_map(|change| Some((model.get(change.handle())?, change))).collect();
        let mut inner = Vec::new();
        for &(element, change) in changes.iter().filter(|(element, change)| is_structural(*element, change)) {
            let owner = std::iter::once(element).chain(element.ancestors()).find(|outer| is_owner(outer.kind()));
            // A changed `flowNodeRef` touches the node that it names, and not every node of its lane.
            let owner = owner.filter(|_| element.kind() != Kind::FlowNodeRef);
            let named = owner.into_iter().chain([element]).flat_map(Element::references);
            touched.extend(named.filter_map(|reference| reference.target()).chain(owner));
            if element.kind().is_scope() && !matches!(change, Change::Rearranged(_)) {
                inner.extend(element.descendants().filter(|inside| inside.kind().is_flow_node()));
            }
        }
        let touched = distinct(touched.into_iter().chain(inner).filter(|element| !element.kind().is_drawing()));
        let near = distinct(touched.iter().copied().flat_map(around));
        Self { changes, touched, near }
    }
}

/// Returns the touched elements and their direct neighbours.
pub(crate) fn near<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    edit.near.clone()
}

/// Returns the elements of [`near`], those that were renamed, the source of a renamed flow, and a new lane's siblings.
pub(crate) fn labelled<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let renamed = edit.changes.iter().filter(|(_, change)| sets(change, "name"));
    let renamed = renamed.flat_map(|&(element, _)| [Some(element), element.ends().map(|(source, _)| source)]).flatten();
    let sets = edit.near.iter().filter(|element| matches!(element.kind(), Kind::LaneSet | Kind::ChildLaneSet));
    renamed.chain(sets.flat_map(|set| set.children())).chain(near(edit)).collect()
}

/// Returns the processes and sub-processes whose connections may have changed.
pub(crate) fn scopes<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let around = edit.touched.iter().flat_map(|&element| [Some(element), element.scope()]).flatten();
    around.filter(|element| element.kind().is_scope()).collect()
}

pub(crate) fn gives_id(change: &Change) -> bool {
    matches!(change, Change::Added(_)) || sets(change, "id")
}

pub(crate) fn sets(change: &Change, attribute: &str) -> bool {
    change.attribute() == Some(attribute)
}

fn is_structural(element: Element<'_>, change: &Change) -> bool {
    let kind = element.kind();
    // Links are paired by their names, or else by those of their events, so renaming one changes the structure.
    let is_link =
        kind == Kind::LinkEventDefinition || kind.is_event() && element.child(Kind::LinkEventDefinition).is_some();
    !(kind.is_drawing()
        || matches!(kind, Kind::Foreign | Kind::ExtensionElements | Kind::Documentation | Kind::Script | Kind::Text)
        || sets(change, "name") && !is_link)
}

fn is_owner(kind: Kind) -> bool {
    use Kind::*;
    kind.is_flow_node()
        || kind.is_scope()
        || kind.is_artifact()
        || kind.is_data_reference()
        || matches!(kind, SequenceFlow | MessageFlow | Lane | Participant | Message | Signal | Error | Escalation)
}

fn around(element: Element<'_>) -> Vec<Element<'_>> {
    let mut around = vec![element];
    around.extend(element.parent());
    around.extend(element.message_flows().map(Element::from));
    if let Some(node) = element.cast::<FlowNode<'_>>() {
        around.extend(node.boundary_events().map(Element::from));
        for flow in node.incoming().into_iter().chain(node.outgoing()) {
            around.extend([flow.source(), flow.target()].into_iter().flatten().map(Element::from).chain([*flow]));
        }
    }
    around
}

fn distinct<'m>(elements: impl Iterator<Item = Element<'m>>) -> Vec<Element<'m>> {
    let mut seen = HashSet::new();
    elements.filter(|element| seen.insert(element.handle())).collect()
}
