//! Finds what is undrawn, and the diagram that each of those elements belongs on.

use std::collections::{BTreeMap, BTreeSet};

use bpmn_ir::{Element, Event, Handle, Kind, Model, ModelError, Pool, Process, Transaction};

use crate::adjust::planes::shown_on;
use crate::adjust::survey::{is_link, is_node, links_of};

/// Returns the undrawn elements. Each comes after those that decide its diagram, and otherwise in document order.
pub(crate) fn undrawn(model: &Model) -> Vec<Handle> {
    let rank = |element: &Element<'_>| match element.kind() {
        Kind::Participant => element.parent().filter(|parent| parent.kind() == Kind::Collaboration).map(|_| 0),
        Kind::BoundaryEvent => Some(2),
        Kind::Lane => Some(1),
        Kind::Association => Some(5),
        kind if is_node(kind) => Some(if kind.is_flow_node() { 1 } else { 3 }),
        kind => is_link(kind).then_some(4),
    };
    let drawable = model.root().children().filter(|top| top.kind() != Kind::Choreography);
    let all = drawable.flat_map(Element::descendants).filter_map(|element| Some((rank(&element)?, element)));
    let mut all: Vec<_> = all.filter(|(_, element)| shown_on(*element).is_empty()).collect();
    all.sort_by_key(|&(rank, _)| rank);
    all.into_iter().map(|(_, element)| element.handle()).collect()
}

/// Whether an element is still undrawn although a viewer should show it. Associations do not count, since they may end
/// at something that has no shape.
pub(super) fn is_missed(element: Element<'_>) -> bool {
    (!is_link(element.kind()) || matches!(element.kind(), Kind::SequenceFlow | Kind::MessageFlow))
        && shown_on(element).is_empty()
}

/// Returns the elements to draw on each diagram. A scope that no diagram shows gets a new one.
pub(super) fn assign(tx: &mut Transaction<'_>, wanted: &[Handle]) -> Result<BTreeMap<Handle, Vec<Handle>>, ModelError> {
    let (mut assignment, mut parts) = (Assignment::default(), BTreeMap::<_, Vec<_>>::new());
    for &handle in wanted {
        let element = tx.element(handle)?;
        let is_duplicate = |other: Element<'_>| other != element && (is_node(other.kind()) || is_link(other.kind()));
        if element.id().is_some_and(|id| tx.model().with_id(id).any(is_duplicate)) {
            continue;
        }
        let diagram = if is_link(element.kind()) {
            element.ends().and_then(|(from, to)| (&assignment.showing(from) & &assignment.showing(to)).pop_first())
        } else if let Some(diagram) = assignment.beside(element) {
            Some(diagram)
        } else {
            let scope = element.scope().filter(|_| element.kind() != Kind::Participant).or(element.parent());
            scope.map(Element::handle).map(|scope| assignment.of_scope(tx, scope)).transpose()?
        };
        if let Some(diagram) = diagram {
            assignment.planned.insert(handle, diagram);
            parts.entry(diagram).or_default().push(handle);
        }
    }
    Ok(parts)
}

#[derive(Default)]
struct Assignment {
    planned: BTreeMap<Handle, Handle>,
    scopes: BTreeMap<Handle, Handle>,
}

impl Assignment {
    fn showing(&self, element: Element<'_>) -> BTreeSet<Handle> {
        shown_on(element).into_iter().chain(self.planned.get(&element.handle()).copied()).collect()
    }

    /// Returns the diagram of a boundary event's host, or of what an artifact is linked to.
    fn beside(&self, element: Element<'_>) -> Option<Handle> {
        if element.kind().is_flow_node() {
            return self.showing(element.cast().and_then(Event::host)?.element()).pop_first();
        }
        let partners = links_of(element).filter_map(Element::ends).flat_map(|(from, to)| [from, to]);
        partners.filter(|_| is_node(element.kind())).find_map(|partner| self.showing(partner).pop_first())
    }

    /// Returns the diagram for the contents of a collaboration, process or sub-process.
    fn of_scope(&mut self, tx: &mut Transaction<'_>, handle: Handle) -> Result<Handle, ModelError> {
        if let Some(&diagram) = self.scopes.get(&handle) {
            return Ok(diagram);
        }
        let scope = tx.element(handle)?;
        let own = |scope: Element<'_>| scope.diagrams().next().map(|diagram| diagram.handle());
        let contents = |scope: Element<'_>| {
            let parts = scope.children().filter(|part| part.kind().is_flow_node() || part.kind() == Kind::Participant);
            parts.flat_map(shown_on).next()
        };
        let framed = || {
            let pool = scope.cast().and_then(Process::pool).and_then(|pool| self.showing(*pool).pop_first());
            pool.or_else(|| Some(scope.shapes().find(|shape| shape.is_expanded())?.diagram()?.handle()))
        };
        let diagram = match contents(scope).or_else(framed).or_else(|| own(scope)) {
            Some(diagram) => diagram,
            None => {
                // A modeler shows pools only on the plane of a collaboration.
                let plane = scope
                    .children_as()
                    .find_map(|pool: Pool<'_>| pool.process()?.diagrams().next()?.child(Kind::Plane));
                match (plane.and_then(|p| Some((p.handle(), p.parent()?.handle()))), scope.id().map(str::to_owned)) {
                    (Some((plane, diagram)), Some(id)) => {
                        tx.set_attribute(plane, "bpmnElement", Some(&id))?;
                        diagram
                    }
                    _ => tx.add_diagram(handle)?,
                }
            }
        };
        self.scopes.insert(handle, diagram);
        Ok(diagram)
    }
}
