//! Where a process has lanes, each step should be in one, or nobody is responsible for it.

use std::collections::HashSet;

use bpmn_ir::{Element, Kind, Scope};

use super::support::{Edit, Findings, Rule, Wiring, has_twin, list, scopes};

pub(super) const RULE: Rule = Rule::warning("no-lane", check, suspects);

/// The first `flowNodeRef` of a process makes the rule apply to it, even if it names a node inside a sub-process.
fn suspects<'m>(edit: &Edit<'m>) -> Vec<Element<'m>> {
    let entries = edit.changes.iter().map(|&(element, _)| element).filter(|entry| entry.kind() == Kind::FlowNodeRef);
    entries.filter_map(Element::scope).chain(scopes(edit)).collect()
}

fn check(element: Element<'_>, findings: &mut Findings) {
    let Some(scope) = element.cast::<Scope<'_>>() else { return };
    // Tools differ on whether they list boundary events, and some leave all lanes empty and go by the drawing.
    let lists_any = || scope.lanes().any(|lane| lane.descendants().any(|entry| entry.kind() == Kind::FlowNodeRef));
    if !lists_any() {
        return;
    }
    let mut nodes: Vec<_> =
        scope.nodes().filter(|node| node.kind() != Kind::BoundaryEvent && node.lane().is_none()).collect();
    let misnamed = if nodes.is_empty() { HashSet::new() } else { Wiring(scope).misnamed() };
    nodes.retain(|node| !misnamed.contains(node) && !has_twin(node.element()));
    let nodes: Vec<_> = nodes.into_iter().map(Element::from).collect();
    if !nodes.is_empty() {
        let cause = format!("{scope} has lanes, but none lists {}", list(&nodes));
        findings.report(element, &nodes, cause, "move each to a lane");
    }
}
