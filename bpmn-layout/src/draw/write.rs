//! Writes the geometry into the shapes and edges that the file has, adds the missing ones and drops the rest.

use bpmn_ir::{Bounds, Diagram, Element, Handle, Kind, ModelError, Shape, Transaction};
use rustc_hash::{FxHashMap, FxHashSet};

use super::flows::Routes;
use super::labels::Labels;
use super::place::Shapes;
use super::sheet::{Role, Sheet};
use super::subjects::Plan;
use super::survey::{is_ambiguous, line_of};
use crate::geometry::Rect;

pub(super) struct Drawing<'a> {
    pub plan: &'a Plan,
    pub sheet: Sheet,
    pub shapes: Shapes,
    pub routes: Routes,
    pub labels: Labels,
}

/// The old shapes and edges, by the kind of each and the element that it shows.
#[derive(Default)]
struct Stock {
    /// Those that stay in their diagram, which is the first part of the key.
    kept: FxHashMap<(Handle, Kind, Handle), Handle>,
    /// Those that another diagram may take over.
    spare: FxHashMap<(Kind, Handle), Handle>,
    unused: FxHashSet<Handle>,
}

pub(super) fn write(tx: &mut Transaction<'_>, drawings: &[Drawing<'_>]) -> Result<(), ModelError> {
    let mut stock = Stock::default();
    let mut old = Vec::new();
    for drawing in drawings {
        let Some(diagram) = drawing.plan.diagram else { continue };
        let shapes = drawing.sheet.nodes.iter().filter_map(|node| Some((Kind::Shape, node.element?)));
        let mut wanted: FxHashSet<_> =
            shapes.chain(drawing.sheet.links.iter().map(|it| (Kind::Edge, it.element))).collect();
        let view: Diagram<'_> = tx.view(diagram)?;
        let shapes = view.shapes().map(|shape| (shape.element(), shape.subject()));
        for (drawn, subject) in shapes.chain(view.edges().map(|edge| (edge.element(), edge.subject()))) {
            match subject.map(|subject| (drawn.kind(), subject.handle())) {
                Some(key) if wanted.remove(&key) => _ = stock.kept.insert((diagram, key.0, key.1), drawn.handle()),
                key => {
                    stock.spare.extend(key.map(|key| (key, drawn.handle())));
                    stock.unused.insert(drawn.handle());
                    old.push((drawn.handle(), subject.map(Element::handle)));
                }
            }
        }
    }
    drawings.iter().try_for_each(|drawing| write_diagram(tx, drawing, &mut stock))?;
    for (drawn, subject) in old.into_iter().filter(|(drawn, _)| stock.unused.contains(drawn)) {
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

impl Stock {
    /// An old shape or edge for an element, moved to this diagram if need be.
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

fn write_diagram(tx: &mut Transaction<'_>, drawing: &Drawing<'_>, stock: &mut Stock) -> Result<(), ModelError> {
    let Drawing { plan, sheet, shapes, routes, labels } = drawing;
    let diagram = plan.diagram.map_or_else(|| tx.add_diagram(plan.subject), Ok)?;
    let plane = tx.element(diagram)?.child(Kind::Plane).map(Element::handle);
    let plane = plane.map_or_else(|| tx.add(diagram, Kind::Plane), Ok)?;
    if tx.view::<Diagram<'_>>(diagram)?.subject().map(Element::handle) != Some(plan.subject) {
        let id = tx.ensure_id(plan.subject)?;
        tx.set_attribute(plane, "bpmnElement", Some(&id))?;
    }
    // Viewers paint in document order, so frames and hosts come before what lies on them.
    let mut order: Vec<_> = (0..sheet.nodes.len()).collect();
    order.sort_by_key(|&at| match sheet.nodes[at].role {
        Role::Pool | Role::Lane | Role::Expanded => 0,
        Role::Group => 3,
        _ => 1 + usize::from(sheet.nodes[at].host.is_some()),
    });
    let (mut written, mut shape_of) = (Vec::new(), vec![None; order.len()]);
    for (at, element) in order.into_iter().filter_map(|at| Some((at, sheet.nodes[at].element?))) {
        if !has_id(tx, element) {
            continue;
        }
        let (old, rect) = (stock.take(tx, (diagram, plane), Kind::Shape, element)?, bounds(shapes.rects[at]));
        let shape = match old {
            Some(shape) => tx.set_bounds(shape, rect).map(|()| shape)?,
            None => tx.add_shape(diagram, element, rect)?,
        };
        let view: Shape<'_> = tx.view(shape)?;
        let is_expanded = view.is_expanded();
        match sheet.nodes[at].role {
            Role::Pool | Role::Lane if !view.is_horizontal() || view.attribute("isHorizontal").is_none() => {
                tx.set_attribute(shape, "isHorizontal", Some("true"))?;
            }
            Role::Expanded if !is_expanded => tx.set_expanded(shape, true)?,
            Role::Activity if is_expanded && tx.element(element)?.kind() == Kind::CallActivity => {
                tx.set_expanded(shape, false)?;
            }
            Role::Gateway if old.is_none() && tx.element(element)?.kind() == Kind::ExclusiveGateway => {
                tx.set_attribute(shape, "isMarkerVisible", Some("true"))?;
            }
            _ => {}
        }
        tx.set_label_bounds(shape, labels.nodes[at].map(bounds))?;
        shape_of[at] = Some(shape);
        written.push(shape);
    }
    for (at, link) in sheet.links.iter().enumerate() {
        if !has_id(tx, link.element) {
            continue;
        }
        let edge = match stock.take(tx, (diagram, plane), Kind::Edge, link.element)? {
            Some(edge) => tx.set_waypoints(edge, &routes.lines[at]).map(|()| edge)?,
            None => tx.add_edge(diagram, link.element, &routes.lines[at])?,
        };
        tx.set_label_bounds(edge, labels.links[at].map(bounds))?;
        written.push(edge);
    }
    let places: FxHashMap<_, _> = tx.element(plane)?.children().map(Element::handle).zip(0_usize..).collect();
    let place = |node: usize| places.get(&shape_of[node]?);
    let is_hidden = |(at, node): (usize, &super::sheet::Node)| {
        [node.parent, node.host].into_iter().flatten().any(|under| place(at).is_some() && place(under) > place(at))
    };
    if sheet.nodes.iter().enumerate().any(is_hidden) {
        written.into_iter().try_for_each(|drawn| tx.relocate(drawn, plane, None))?;
    }
    Ok(())
}

/// A shape or edge names its element by id, and giving it one would change the model.
fn has_id(tx: &Transaction<'_>, element: Handle) -> bool {
    tx.model().get(element).and_then(Element::id).is_some()
}

fn bounds(rect: Rect) -> Bounds {
    Bounds::new(rect.left, rect.top, rect.width(), rect.height())
}

fn note_omissions(tx: &mut Transaction<'_>) {
    let scopes = tx.model().root().children().filter(|it| matches!(it.kind(), Kind::Process | Kind::Collaboration));
    let omission = |part: Element<'_>| {
        use Kind::{DataInputAssociation, DataOutputAssociation, Lane, Participant};
        let kind = part.kind();
        let is_own = !matches!(kind, DataInputAssociation | DataOutputAssociation);
        let is_shape = kind.is_flow_node() || kind.is_artifact() || kind.is_data_reference();
        let is_line = line_of(kind).is_some()
            && (is_own || part.ends().is_some_and(|(a, b)| a.shapes().next().and(b.shapes().next()).is_some()));
        let cause = if is_ambiguous(part) {
            "another node has the same id"
        } else if part.id().is_none() && (is_shape || is_line || matches!(kind, Lane | Participant)) {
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
