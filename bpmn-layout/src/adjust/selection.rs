//! Lays out a selection anew: finds its nodes and links, and has them placed and routed as after an edit.

use std::collections::BTreeSet;

use bpmn_ir::{Element, FlowNode, Handle, Kind, ModelError, Pool, Transaction};

use super::survey::{Reason, Work, is_link, is_node, links_of};

pub(crate) fn arrange(tx: &mut Transaction<'_>, selection: &[Handle]) -> Result<(), ModelError> {
    let (mut work, mut notes) = (Work { is_selection: true, ..Work::default() }, BTreeSet::new());
    // The batch may have removed some after it selected them.
    for part in selection.iter().filter_map(|&handle| tx.element(handle).ok()).flat_map(contents) {
        if let Some(choreography) = part.ancestors().find(|outer| outer.kind() == Kind::Choreography) {
            notes.insert(format!("{choreography} is not laid out, and keeps any drawing that it has"));
        } else if is_link(part.kind()) {
            work.links.insert(part.handle(), [false; 2]);
        } else if is_node(part.kind()) {
            let events = part.cast::<FlowNode<'_>>().into_iter().flat_map(FlowNode::boundary_events);
            for node in events.map(|event| event.element()).chain([part]) {
                let reason = if node.shapes().next().is_some() { Reason::Reordered } else { Reason::Added };
                work.nodes.insert(node.handle(), reason);
                work.links.extend(links_of(node).map(|link| (link.handle(), [false; 2])));
            }
        }
    }
    super::follow(tx, &work)?;
    if notes.is_empty() && tx.changes().is_empty() {
        notes.insert("the selection stays as it is drawn, since no arrangement of it alone is better".to_owned());
    }
    notes.into_iter().for_each(|note| tx.note(note));
    Ok(())
}

/// Returns an element with all that is drawn inside it. The contents of a collapsed sub-process are on another diagram.
fn contents(element: Element<'_>) -> Vec<Element<'_>> {
    let (mut found, mut open) = (Vec::new(), vec![element]);
    while let Some(part) = open.pop() {
        found.push(part);
        match part.kind() {
            Kind::Participant => open.extend(part.cast().and_then(Pool::process).map(|process| process.element())),
            Kind::Lane => {
                let entries = part.descendants().filter(|entry| entry.kind() == Kind::FlowNodeRef);
                open.extend(entries.flat_map(Element::references).filter_map(|entry| entry.target()));
            }
            kind if kind == Kind::Process || kind.is_sub_process() && part.shapes().any(|it| it.is_expanded()) => {
                open.extend(part.children().filter(|child| is_node(child.kind()) || is_link(child.kind())));
            }
            _ => {}
        }
    }
    found
}
