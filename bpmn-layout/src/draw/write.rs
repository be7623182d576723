//! Writes the geometry into the shapes and edges that the file has, adds the missing ones and drops the rest.

use bpmn_ir::{Diagram, Element, Handle, Kind, ModelError, Shape, Transaction};
use rustc_hash::{FxHashMap, FxHashSet};

use super::subjects::Plan;
use super::survey::is_ambiguous;
use crate::canvas::{Canvas, Line, Node, Role};
use crate::geometry::Rect;

/// The shapes and edges that the file had, by their kind and the element that they show.
#[derive(Default)]
struct OldDrawing {
    /// The ones that stay in their diagram, which is the first part of the key.
    kept: FxHashMap<(Handle, Kind, Handle), Handle>,
    /// The ones that their diagram no longer needs, and another may take over.
    spare: FxHashMap<(Kind, Handle), Handle>,
    unused: FxHashSet<Handle>,
}

pub(super) fn write(tx: &mut Transaction<'_>, drawings: &[(Plan, Canvas)]) -> Result<(), ModelError> {
    let mut old_drawing = OldDrawing::default();
    let mut old = Vec::new();
    for (plan, canvas) in drawings {
        let Some(diagram) = plan.diagram else { continue };
        let shapes = canvas.placed().map(|(_, node)| (Kind::Shape, node.element));
        let mut wanted: FxHashSet<_> = shapes.chain(canvas.links.iter().map(|it| (Kind::Edge, it.element))).collect();
        let view: Diagram<'_> = tx.view(diagram)?;
        let shapes = view.shapes().map(|shape| (shape.element(), shape.subject()));
        for (drawn, subject) in shapes.chain(view.edges().map(|edge| (edge.element(), edge.subject()))) {
            match subject.map(|subject| (drawn.kind(), subject.handle())) {
                Some(key) if wanted.remove(&key) => {
                    _ = old_drawing.kept.insert((diagram, key.0, key.1), drawn.handle())
                }
                key => {
                    old_drawing.spare.extend(key.map(|key| (key, drawn.handle())));
                    old_drawing.unused.insert(drawn.handle());
                    old.push((drawn.handle(), subject.map(Element::handle)));
                }
            }
        }
    }
    drawings.iter().try_for_each(|(plan, canvas)| write_diagram(tx, plan, canvas, &mut old_drawing))?;
    for (drawn, subject) in old.into_iter().filter(|(drawn, _)| old_drawing.unused.contains(drawn)) {
        let Ok(view) = tx.element(drawn) else { continue };
        let note = match subject.and_then(|subject| tx.model().get(subject)) {
            Some(subject) => format!("removed {view}, since the new drawing has no place for this view of {subject}"),
            None => format!("removed {view}, which shows nothing that the model has"),
        };
        tx.note(note);
        tx.remove(drawn)?;
    }
    note_omissions(tx);
    Ok(())
}

impl OldDrawing {
    /// Returns an old shape or edge for an element, and moves it to this diagram if need be.
    fn take(
        &mut self,
        tx: &mut Transaction<'_>,
        (diagram, plane): (Handle, Handle),
        kind: Kind,
        element: Handle,
    ) -> Result<Option<Handle>, ModelError> {
        if let Some(&kept) = self.kept.get(&(diagram, kind, element)) {
            return Ok(Some(kept));
        }
        let Some(spare) = self.spare.remove(&(kind, element)) else { return Ok(None) };
        self.unused.remove(&spare);
        tx.relocate(spare, plane, None).map(|()| Some(spare))
    }
}

fn write_diagram(
    tx: &mut Transaction<'_>,
    plan: &Plan,
    canvas: &Canvas,
    old_drawing: &mut OldDrawing,
) -> Result<(), ModelError> {
    let diagram = plan.diagram.map_or_else(|| tx.add_diagram(plan.subject), Ok)?;
    let plane = tx.element(diagram)?.child(Kind::Plane).map(Element::handle);
    let plane = plane.map_or_else(|| tx.add(diagram, Kind::Plane), Ok)?;
    if tx.view::<Diagram<'_>>(diagram)?.subject().map(Element::handle) != Some(plan.subject) {
        let id = tx.ensure_id(plan.subject)?;
        tx.set_attribute(plane, "bpmnElement", Some(&id))?;
    }
    // Viewers paint in document order, so frames and hosts come before what lies on them.
    let mut nodes: Vec<_> = canvas.placed().filter(|(_, node)| has_id(tx, node.element)).collect();
    nodes.sort_by_key(|(_, node)| match node.role {
        Role::Pool | Role::Lane | Role::Expanded => 0,
        Role::Group => 3,
        _ => 1 + usize::from(node.host.is_some()),
    });
    let (mut written, mut shape_of) = (Vec::new(), vec![None; canvas.nodes.len()]);
    for (at, node) in nodes {
        let shape = match old_drawing.take(tx, (diagram, plane), Kind::Shape, node.element)? {
            Some(shape) => update_shape(tx, shape, node).map(|()| shape)?,
            None => node.add_shape(tx, diagram)?,
        };
        tx.set_label_bounds(shape, node.label.rect.map(Rect::bounds))?;
        shape_of[at] = Some(shape);
        written.push(shape);
    }
    for link in &canvas.links {
        tx.ensure_id(link.element)?;
        let edge = match old_drawing.take(tx, (diagram, plane), Kind::Edge, link.element)? {
            Some(edge) => tx.set_waypoints(edge, &link.points).map(|()| edge)?,
            None => tx.add_edge(diagram, link.element, &link.points)?,
        };
        tx.set_label_bounds(edge, link.label.rect.map(Rect::bounds))?;
        written.push(edge);
    }
    // Reused shapes keep their order in the document, unless a frame or a host would then cover one.
    let positions: FxHashMap<_, _> = tx.element(plane)?.children().map(Element::handle).zip(0_usize..).collect();
    let position = |node: usize| positions.get(&shape_of[node]?);
    let is_covered = |(at, node): (usize, &Node)| {
        [node.scope, node.host]
            .into_iter()
            .flatten()
            .any(|under| position(at).is_some() && position(under) > position(at))
    };
    if canvas.placed().any(is_covered) {
        written.into_iter().try_for_each(|drawn| tx.relocate(drawn, plane, None))?;
    }
    Ok(())
}

fn update_shape(tx: &mut Transaction<'_>, shape: Handle, node: &Node) -> Result<(), ModelError> {
    tx.set_bounds(shape, node.rect.bounds())?;
    let view: Shape<'_> = tx.view(shape)?;
    let is_horizontal = !node.heading.is_vertical();
    match node.role {
        Role::Pool | Role::Lane if view.flag("isHorizontal") != Some(is_horizontal) => {
            tx.set_attribute(shape, "isHorizontal", Some(&is_horizontal.to_string()))
        }
        Role::Expanded if !view.is_expanded() => tx.set_expanded(shape, true),
        Role::Activity if node.kind == Kind::CallActivity && view.is_expanded() => tx.set_expanded(shape, false),
        _ => Ok(()),
    }
}

/// Whether a shape can refer to an element. Giving it an id would change the model.
fn has_id(tx: &Transaction<'_>, element: Handle) -> bool {
    tx.model().get(element).and_then(Element::id).is_some()
}

fn note_omissions(tx: &mut Transaction<'_>) {
    let scopes = tx.model().root().children().filter(|it| matches!(it.kind(), Kind::Process | Kind::Collaboration));
    let omission = |part: Element<'_>| {
        use Kind::{DataInputAssociation, DataOutputAssociation, Lane, Participant};
        let kind = part.kind();
        let is_own = !matches!(kind, DataInputAssociation | DataOutputAssociation);
        let is_shape = kind.is_flow_node() || kind.is_artifact() || kind.is_data_reference();
        let is_line = Line::of(kind).is_some()
            && (is_own || part.ends().is_some_and(|(a, b)| a.shapes().next().and(b.shapes().next()).is_some()));
        let cause = if is_ambiguous(part) {
            "another node has the same id"
        } else if part.id().is_none() && (is_shape && !is_line || matches!(kind, Lane | Participant)) {
            "it has no id for the drawing to name"
        } else if !is_line || part.edges().next().is_some() {
            return None;
        } else if part.id().is_some_and(|id| part.model().with_id(id).nth(1).is_some()) {
            "another element has the same id, and a viewer shows only one of them"
        } else if part.ends().is_none() {
            "one of its ends is missing"
        } else {
            "no diagram shows both of its ends"
        };
        Some(format!("{} is not drawn: {cause}", part.located()))
    };
    let notes: Vec<_> = scopes.flat_map(Element::descendants).filter_map(omission).collect();
    notes.into_iter().for_each(|note| tx.note(note));
}
