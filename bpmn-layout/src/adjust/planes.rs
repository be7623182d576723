//! Decides which diagrams an edit concerns, and hands shapes and edges over from one to another.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::{Diagram, Element, Handle, Kind, Model, ModelError, Process, Transaction};

use super::survey::{Reason, Work, is_node, links_of};
use crate::canvas::Canvas;

/// One diagram's share of the work.
pub(super) struct Sheet {
    pub diagram: Handle,
    /// The nodes that belong on it and need a place.
    pub nodes: BTreeMap<Handle, Reason>,
    /// The sub-processes among them that get their first contents, and show them.
    pub opened: BTreeSet<Handle>,
    links: BTreeSet<Handle>,
}

impl Sheet {
    pub fn read(&self, tx: &Transaction<'_>) -> Result<Canvas, ModelError> {
        let nodes: Vec<_> = self.nodes.keys().filter_map(|&node| tx.element(node).ok()).collect();
        let links = self.links.iter().filter_map(|&link| tx.element(link).ok());
        let links: Vec<_> = links.chain(nodes.iter().flat_map(|&node| links_of(node))).collect();
        Ok(Canvas::read(tx.view(self.diagram)?, &nodes, &links))
    }
}

/// Afterwards each node's shape, if it has one, is on a diagram that shows the node's scope.
pub(super) fn distribute(tx: &mut Transaction<'_>, work: &Work) -> Result<Vec<Sheet>, ModelError> {
    let mut sheets = Sheets::default();
    let mut nodes: Vec<_> = work.nodes.iter().map(|(&node, &reason)| (node, reason)).collect();
    // Outer nodes first, since contents follow their sub-process; and artifacts last, since they follow their nodes.
    nodes.sort_by_cached_key(|&(node, _)| {
        tx.element(node).ok().map(|node| (!node.kind().is_flow_node(), node.ancestors().count()))
    });
    for (node, reason) in nodes {
        let element = tx.element(node)?;
        let is_newcomer = matches!(reason, Reason::Added | Reason::Rehomed);
        let homes = if is_newcomer { sheets.homes(element, work) } else { shown_on(element) };
        for &home in &homes {
            sheets.on(home).nodes.insert(node, reason);
        }
        if reason == Reason::Rehomed {
            hand_over(tx, node, &homes)?;
        }
    }
    for &node in &work.resized {
        shown_on(tx.element(node)?).into_iter().for_each(|home| _ = sheets.on(home));
    }
    for &link in work.links.keys() {
        let element = tx.element(link)?;
        let ends = element.ends().map(|(source, target)| &shown_on(source) & &shown_on(target));
        for home in &shown_on(element) | &ends.unwrap_or_default() {
            sheets.on(home).links.insert(link);
        }
    }
    work.gaps.keys().for_each(|&diagram| _ = sheets.on(diagram));
    Ok(sheets.all.into_values().collect())
}

/// Removes the edges that lost an end, and what a shape says that no longer fits its element.
pub(super) fn tidy(tx: &mut Transaction<'_>, work: &Work) -> Result<(), ModelError> {
    for (&link, &is_new) in &work.links {
        let element = tx.element(link)?;
        let new_ends = element.ends().into_iter().flat_map(|(source, target)| [source, target]).zip(is_new);
        let homes: Vec<_> = new_ends.filter(|(_, is_new)| *is_new).map(|(end, _)| shown_on(end)).collect();
        let edges: Vec<_> = element.edges().filter_map(|e| Some((e.handle(), e.diagram()?.handle()))).collect();
        for (edge, diagram) in edges {
            if homes.iter().all(|homes| homes.contains(&diagram)) { tx.rebind_edge(edge)? } else { tx.remove(edge)? }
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
struct Sheets {
    all: BTreeMap<Handle, Sheet>,
    /// The diagrams that show the contents of each scope.
    of_scope: BTreeMap<Handle, BTreeSet<Handle>>,
}

impl Sheets {
    fn on(&mut self, diagram: Handle) -> &mut Sheet {
        let (nodes, opened, links) = Default::default();
        self.all.entry(diagram).or_insert(Sheet { diagram, nodes, opened, links })
    }

    /// The diagrams that show an element, or are about to.
    fn showing(&self, element: Element<'_>) -> BTreeSet<Handle> {
        let coming = self.all.values().filter(|sheet| sheet.nodes.contains_key(&element.handle()));
        coming.map(|sheet| sheet.diagram).chain(shown_on(element)).collect()
    }

    /// The diagrams that a newcomer to its scope belongs on.
    fn homes(&mut self, node: Element<'_>, work: &Work) -> BTreeSet<Handle> {
        if !node.kind().is_flow_node() {
            let partners = links_of(node).filter_map(Element::ends).flat_map(|(source, target)| [source, target]);
            let beside: BTreeSet<_> = partners.filter(|&p| p != node).flat_map(|p| self.showing(p)).collect();
            if !beside.is_empty() {
                return beside;
            }
        }
        let Some(scope) = node.parent() else { return BTreeSet::new() };
        if !self.of_scope.contains_key(&scope.handle()) {
            let homes = self.find_homes(scope, work);
            self.of_scope.insert(scope.handle(), homes);
        }
        self.of_scope[&scope.handle()].clone()
    }

    fn find_homes(&mut self, scope: Element<'_>, work: &Work) -> BTreeSet<Handle> {
        let is_newcomer =
            |n: &Element<'_>| matches!(work.nodes.get(&n.handle()), Some(Reason::Added | Reason::Rehomed));
        let residents: Vec<_> = scope.children().filter(|n| n.kind().is_flow_node() && !is_newcomer(n)).collect();
        let beside: BTreeSet<_> = residents.iter().flat_map(|&node| shown_on(node)).collect();
        if !beside.is_empty() {
            return beside;
        }
        let pool = scope.cast().and_then(Process::pool).into_iter().flat_map(|pool| pool.shapes());
        let frames = scope.shapes().filter(|shape| shape.is_expanded()).chain(pool).filter_map(|shape| shape.diagram());
        let framed: BTreeSet<_> = frames.chain(scope.diagrams()).map(|diagram| diagram.handle()).collect();
        if !framed.is_empty() || !residents.is_empty() || !scope.kind().is_sub_process() {
            return framed;
        }
        let homes = self.showing(scope);
        for &home in &homes {
            let sheet = self.on(home);
            sheet.opened.insert(scope.handle());
            sheet.nodes.entry(scope.handle()).or_insert(Reason::Grown);
        }
        homes
    }
}

pub(super) fn shown_on(element: Element<'_>) -> BTreeSet<Handle> {
    let diagrams = element.shapes().map(|shape| shape.diagram()).chain(element.edges().map(|edge| edge.diagram()));
    diagrams.flatten().map(|diagram| diagram.handle()).collect()
}

/// Takes a node's shape, with its contents and its flows, off the diagrams that do not show its new scope. They go
/// to one that does, and so keep their colours.
fn hand_over(tx: &mut Transaction<'_>, node: Handle, homes: &BTreeSet<Handle>) -> Result<(), ModelError> {
    let shown = shown_on(tx.element(node)?);
    let mut vacant = homes.difference(&shown).copied();
    for &left in shown.difference(homes) {
        let plane = vacant.next().and_then(|home| plane_of(tx.model(), home));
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
