//! Decides which diagrams an edit concerns, and moves shapes and edges from one diagram to another.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::{Diagram, Element, Handle, Kind, Model, ModelError, Process, Transaction};

use super::survey::{Reason, Work, is_node, links_of};
use crate::canvas::Canvas;

/// One diagram's share of the work.
#[derive(Clone)]
pub(super) struct DiagramWork {
    pub diagram: Handle,
    /// The nodes that belong on this diagram and need a position.
    pub nodes: BTreeMap<Handle, Reason>,
    /// The sub-processes among `nodes` that get their first contents, and are expanded to show them.
    pub opened: BTreeSet<Handle>,
    links: BTreeSet<Handle>,
}

impl DiagramWork {
    pub fn read(&self, tx: &Transaction<'_>) -> Result<Canvas, ModelError> {
        let nodes: Vec<_> = self.nodes.keys().filter_map(|&node| tx.element(node).ok()).collect();
        let links = self.links.iter().filter_map(|&link| tx.element(link).ok());
        let links: Vec<_> = links.chain(nodes.iter().flat_map(|&node| links_of(node))).collect();
        Ok(Canvas::read(tx.view(self.diagram)?, &nodes, &links))
    }
}

/// Splits the work by diagram, and moves each node's shape to a diagram that shows the node's scope.
pub(super) fn distribute(tx: &mut Transaction<'_>, work: &Work) -> Result<Vec<DiagramWork>, ModelError> {
    let mut parts = Distribution::default();
    let mut nodes: Vec<_> = work.nodes.iter().map(|(&node, &reason)| (node, reason)).collect();
    // Outer nodes first, since contents follow their sub-process; and artifacts last, since they follow their nodes.
    nodes.sort_by_cached_key(|&(node, _)| {
        tx.element(node).ok().map(|node| (!node.kind().is_flow_node(), node.ancestors().count()))
    });
    for (node, reason) in nodes {
        let element = tx.element(node)?;
        let is_new_in_scope = matches!(reason, Reason::Added | Reason::Reparented);
        let diagrams = if is_new_in_scope { parts.diagrams_of_node(element, work) } else { shown_on(element) };
        for &diagram in &diagrams {
            parts.on(diagram).nodes.insert(node, reason);
        }
        if reason == Reason::Reparented {
            move_shapes(tx, node, &diagrams)?;
        }
    }
    for &node in work.resized.union(&work.renamed) {
        for diagram in shown_on(tx.element(node)?) {
            parts.on(diagram);
        }
    }
    for &link in work.links.keys() {
        let element = tx.element(link)?;
        let ends = element.ends().map(|(source, target)| &shown_on(source) & &shown_on(target));
        for diagram in &shown_on(element) | &ends.unwrap_or_default() {
            parts.on(diagram).links.insert(link);
        }
    }
    for &diagram in work.gaps.keys() {
        parts.on(diagram);
    }
    Ok(parts.all.into_values().collect())
}

/// Removes the edges whose new end is not on their diagram, and `isExpanded` from what is no longer a sub-process.
pub(super) fn tidy(tx: &mut Transaction<'_>, work: &Work) -> Result<(), ModelError> {
    for (&link, &is_new) in &work.links {
        let element = tx.element(link)?;
        let new_ends = element.ends().into_iter().flat_map(|(source, target)| [source, target]).zip(is_new);
        let diagrams: Vec<_> = new_ends.filter(|(_, is_new)| *is_new).map(|(end, _)| shown_on(end)).collect();
        let edges: Vec<_> = element.edges().filter_map(|e| Some((e.handle(), e.diagram()?.handle()))).collect();
        for (edge, diagram) in edges {
            if diagrams.iter().all(|diagrams| diagrams.contains(&diagram)) {
                tx.rebind_edge(edge)?
            } else {
                tx.remove(edge)?
            }
        }
    }
    for &node in &work.resized {
        let shapes: Vec<_> = tx.element(node)?.shapes().map(|shape| shape.handle()).collect();
        if !tx.element(node)?.kind().is_sub_process() {
            shapes.into_iter().try_for_each(|shape| tx.set_expanded(shape, false))?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Distribution {
    all: BTreeMap<Handle, DiagramWork>,
    /// The diagrams that show the contents of each scope.
    of_scope: BTreeMap<Handle, BTreeSet<Handle>>,
}

impl Distribution {
    fn on(&mut self, diagram: Handle) -> &mut DiagramWork {
        let (nodes, opened, links) = Default::default();
        self.all.entry(diagram).or_insert(DiagramWork { diagram, nodes, opened, links })
    }

    /// Returns the diagrams that show an element, or are about to.
    fn showing(&self, element: Element<'_>) -> BTreeSet<Handle> {
        let coming = self.all.values().filter(|part| part.nodes.contains_key(&element.handle()));
        coming.map(|part| part.diagram).chain(shown_on(element)).collect()
    }

    /// Returns the diagrams that a node belongs on, which is new in its scope.
    fn diagrams_of_node(&mut self, node: Element<'_>, work: &Work) -> BTreeSet<Handle> {
        if !node.kind().is_flow_node() {
            let partners = links_of(node).filter_map(Element::ends).flat_map(|(source, target)| [source, target]);
            let beside: BTreeSet<_> = partners.filter(|&p| p != node).flat_map(|p| self.showing(p)).collect();
            if !beside.is_empty() {
                return beside;
            }
        }
        let Some(scope) = node.parent() else { return BTreeSet::new() };
        if !self.of_scope.contains_key(&scope.handle()) {
            let diagrams = self.diagrams_of_scope(scope, work);
            self.of_scope.insert(scope.handle(), diagrams);
        }
        self.of_scope[&scope.handle()].clone()
    }

    fn diagrams_of_scope(&mut self, scope: Element<'_>, work: &Work) -> BTreeSet<Handle> {
        let is_new_in_scope =
            |n: &Element<'_>| matches!(work.nodes.get(&n.handle()), Some(Reason::Added | Reason::Reparented));
        let siblings: Vec<_> = scope.children().filter(|n| n.kind().is_flow_node() && !is_new_in_scope(n)).collect();
        let beside: BTreeSet<_> = siblings.iter().flat_map(|&node| shown_on(node)).collect();
        if !beside.is_empty() {
            return beside;
        }
        let pool = scope.cast().and_then(Process::pool).into_iter().flat_map(|pool| pool.shapes());
        let frames = scope.shapes().filter(|shape| shape.is_expanded()).chain(pool).filter_map(|shape| shape.diagram());
        let framed: BTreeSet<_> = frames.chain(scope.diagrams()).map(|diagram| diagram.handle()).collect();
        if !framed.is_empty() || !siblings.is_empty() || !scope.kind().is_sub_process() {
            return framed;
        }
        let diagrams = self.showing(scope);
        for &diagram in &diagrams {
            let part = self.on(diagram);
            part.opened.insert(scope.handle());
            part.nodes.entry(scope.handle()).or_insert(Reason::Grown);
        }
        diagrams
    }
}

pub(super) fn shown_on(element: Element<'_>) -> BTreeSet<Handle> {
    let diagrams = element.shapes().map(|shape| shape.diagram()).chain(element.edges().map(|edge| edge.diagram()));
    diagrams.flatten().map(|diagram| diagram.handle()).collect()
}

/// Takes a node's shape, with its contents and its flows, off the diagrams that do not show its new scope. They go to
/// one of `diagrams`, and so keep their colours.
fn move_shapes(tx: &mut Transaction<'_>, node: Handle, diagrams: &BTreeSet<Handle>) -> Result<(), ModelError> {
    let shown = shown_on(tx.element(node)?);
    let mut vacant = diagrams.difference(&shown).copied();
    for &left in shown.difference(diagrams) {
        let plane = vacant.next().and_then(|diagram| plane_of(tx.model(), diagram));
        let element = tx.element(node)?;
        let is_left = |drawn: &Element<'_>| drawn.parent().map(Element::handle) == plane_of(tx.model(), left);
        let drawn = |part: Element<'_>| -> Vec<Handle> {
            let all = part.shapes().map(|shape| shape.element()).chain(part.edges().map(|edge| edge.element()));
            all.filter(is_left).map(Element::handle).collect()
        };
        let (inside, outside): (Vec<_>, Vec<_>) = (element.descendants().filter(|part| is_node(part.kind())))
            .flat_map(|part| links_of(part).chain([part]))
            .partition(|part| {
                is_node(part.kind()) || part.kind() == Kind::SequenceFlow || part.scope() == Some(element)
            });
        let [going, lost]: [BTreeSet<_>; 2] =
            [inside, outside].map(|parts| parts.into_iter().flat_map(drawn).collect());
        for drawn in going {
            match plane {
                Some(plane) => tx.relocate(drawn, plane, None)?,
                None => tx.remove(drawn)?,
            }
        }
        lost.into_iter().try_for_each(|edge| tx.remove(edge))?;
    }
    Ok(())
}

fn plane_of(model: &Model, diagram: Handle) -> Option<Handle> {
    Some(model.get(diagram)?.cast::<Diagram<'_>>()?.child(Kind::Plane)?.handle())
}
