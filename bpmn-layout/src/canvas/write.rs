//! Writes a canvas back to the model. Only what differs is written, so that all else keeps its bytes.

use bpmn_ir::{Bounds, Edge, Handle, Kind, ModelError, Shape, Transaction};

use super::{Canvas, Link, Node, Role};
use crate::geometry::Rect;

impl Canvas {
    pub fn write(&self, tx: &mut Transaction<'_>, diagram: Handle) -> Result<(), ModelError> {
        self.write_where(tx, diagram, |_| true)
    }

    /// Writes only the shapes and edges that the model does not have yet.
    pub fn write_new(&self, tx: &mut Transaction<'_>, diagram: Handle) -> Result<(), ModelError> {
        self.write_where(tx, diagram, |drawn| drawn.is_none())
    }

    fn write_where(
        &self,
        tx: &mut Transaction<'_>,
        diagram: Handle,
        wanted: fn(Option<Handle>) -> bool,
    ) -> Result<(), ModelError> {
        // Viewers paint in document order, so frames and hosts must come before what lies on them.
        let mut nodes: Vec<_> = self.placed().filter(|(_, node)| wanted(node.shape)).collect();
        nodes.sort_by_cached_key(|&(index, node)| (self.scopes(index).count(), node.host.is_some()));
        nodes.into_iter().try_for_each(|(_, node)| self.write_node(tx, diagram, node))?;
        let mut links = self.routed().filter(|(_, link)| wanted(link.edge) && link.points.len() > 1);
        links.try_for_each(|(_, link)| write_link(tx, diagram, link))
    }

    fn write_node(&self, tx: &mut Transaction<'_>, diagram: Handle, node: &Node) -> Result<(), ModelError> {
        let Some(shape) = node.shape else {
            let shape = node.add_shape(tx, diagram)?;
            if node.role.is_frame() {
                self.send_back(tx, shape, node.rect)?;
            }
            return write_label(tx, shape, node.label.rect, None);
        };
        let view: Shape<'_> = tx.view(shape)?;
        let (old, old_label) = (view.bounds(), view.label_bounds());
        let new = bounds(node.rect, old);
        if Some(new) != old {
            tx.set_bounds(shape, new)?;
            if node.role == Role::Expanded {
                tx.set_expanded(shape, true)?;
            }
        }
        write_label(tx, shape, node.label.rect, old_label)
    }

    /// Puts the shape of a new frame behind the old shapes that it holds.
    fn send_back(&self, tx: &mut Transaction<'_>, shape: Handle, frame: Rect) -> Result<(), ModelError> {
        let first = self.placed().filter(|(_, node)| frame.holds(node.rect)).find_map(|(_, node)| node.shape);
        let Some(first) = first else { return Ok(()) };
        let plane = tx.element(first)?.parent().ok_or(ModelError::Gone)?.handle();
        tx.relocate(shape, plane, Some(first))
    }
}

impl Node {
    /// Adds a shape for the node to a diagram, with the attributes that viewers need for its kind.
    pub fn add_shape(&self, tx: &mut Transaction<'_>, diagram: Handle) -> Result<Handle, ModelError> {
        let shape = tx.add_shape(diagram, self.element, self.rect.bounds())?;
        if self.role == Role::Expanded {
            tx.set_expanded(shape, true)?;
        } else if self.role.is_band() {
            tx.set_attribute(shape, "isHorizontal", Some(if self.heading.is_vertical() { "false" } else { "true" }))?;
        } else if self.kind == Kind::ExclusiveGateway {
            tx.set_attribute(shape, "isMarkerVisible", Some("true"))?;
        }
        Ok(shape)
    }
}

fn write_link(tx: &mut Transaction<'_>, diagram: Handle, link: &Link) -> Result<(), ModelError> {
    let Some(edge) = link.edge else {
        let edge = tx.add_edge(diagram, link.element, &link.points)?;
        return write_label(tx, edge, link.label.rect, None);
    };
    let view: Edge<'_> = tx.view(edge)?;
    let old_label = view.label_bounds();
    if view.waypoints() != link.points {
        tx.set_waypoints(edge, &link.points)?;
    }
    write_label(tx, edge, link.label.rect, old_label)
}

fn write_label(
    tx: &mut Transaction<'_>,
    drawn: Handle,
    label: Option<Rect>,
    old: Option<Bounds>,
) -> Result<(), ModelError> {
    match label.map(|label| bounds(label, old)) {
        Some(new) if Some(new) != old => tx.set_label_bounds(drawn, Some(new)),
        _ => Ok(()),
    }
}

/// Converts a rectangle to bounds. A number that differs from the old one only by rounding error stays as it was.
fn bounds(rect: Rect, old: Option<Bounds>) -> Bounds {
    let new = rect.bounds();
    let old = old.unwrap_or(new);
    let pick = |new: f64, old: f64| if (new - old).abs() < 1e-6 { old } else { new };
    Bounds::new(pick(new.x, old.x), pick(new.y, old.y), pick(new.width, old.width), pick(new.height, old.height))
}
