//! Adding and moving shapes and edges.

use super::Transaction;
use super::naming::neighbours;
use crate::{Bounds, Diagram, Edge, Element, Handle, Kind, ModelError, Point, Shape};

impl Transaction<'_> {
    /// Adds an empty `BPMNDiagram` that shows `subject`, a process, collaboration or sub-process, and returns it.
    pub fn add_diagram(&mut self, subject: Handle) -> Result<Handle, ModelError> {
        let diagram = self.add(self.model.root().handle(), Kind::Diagram)?;
        let plane = self.add(diagram, Kind::Plane)?;
        self.set_reference(plane, "bpmnElement", subject)?;
        Ok(diagram)
    }

    /// Adds a `BPMNShape` that draws `element` at `bounds` to the `BPMNDiagram` `diagram`, after its existing shapes
    /// and edges, and returns the shape.
    pub fn add_shape(&mut self, diagram: Handle, element: Handle, bounds: Bounds) -> Result<Handle, ModelError> {
        let shape = self.add_drawn(diagram, Kind::Shape, element)?;
        self.set_bounds(shape, bounds)?;
        Ok(shape)
    }

    /// Adds a `BPMNEdge` that draws `element`, a flow or an association, through the waypoints `points` to the
    /// `BPMNDiagram` `diagram`, and returns the edge.
    ///
    /// # Errors
    /// As for [`Transaction::set_waypoints`].
    pub fn add_edge(&mut self, diagram: Handle, element: Handle, points: &[Point]) -> Result<Handle, ModelError> {
        let edge = self.add_drawn(diagram, Kind::Edge, element)?;
        self.set_waypoints(edge, points)?;
        Ok(edge)
    }

    /// Moves or resizes a shape. Coordinates that do not change keep their exact text in the file.
    pub fn set_bounds(&mut self, shape: Handle, bounds: Bounds) -> Result<(), ModelError> {
        let part = self.part(shape, Kind::Bounds)?;
        self.set_numbers(part, &[("x", bounds.x), ("y", bounds.y), ("width", bounds.width), ("height", bounds.height)])
    }

    /// Replaces the waypoints of a `BPMNEdge`.
    ///
    /// # Errors
    /// If `edge` is not an edge, there are fewer than two points, or a coordinate is not finite.
    pub fn set_waypoints(&mut self, edge: Handle, points: &[Point]) -> Result<(), ModelError> {
        let view: Edge<'_> = self.view(edge)?;
        if points.len() < 2 {
            return Err(ModelError::unsuitable(view, "needs at least two waypoints"));
        }
        let mut old = view.children_of(Kind::Waypoint).map(Element::handle).collect::<Vec<_>>().into_iter();
        for point in points {
            let waypoint = old.next().map_or_else(|| self.add_part(edge, Kind::Waypoint), Ok)?;
            self.set_numbers(waypoint, &[("x", point.x), ("y", point.y)])?;
        }
        old.for_each(|spare| self.detach(spare));
        Ok(())
    }

    /// Sets the bounds of the label of `drawn`, a `BPMNShape` or `BPMNEdge`. `None` removes the bounds, so that viewers
    /// choose the position, but keeps the label's font.
    pub fn set_label_bounds(&mut self, drawn: Handle, bounds: Option<Bounds>) -> Result<(), ModelError> {
        match (bounds, self.element(drawn)?.child(Kind::Label).map(Element::handle)) {
            (Some(bounds), _) => self.part(drawn, Kind::Label).and_then(|label| self.set_bounds(label, bounds)),
            (None, Some(label)) => self.remove_parts(label, |part| part.kind() == Kind::Bounds),
            (None, None) => Ok(()),
        }
    }

    /// Sets whether the shape of a sub-process is expanded or collapsed (`isExpanded`).
    pub fn set_expanded(&mut self, shape: Handle, expanded: bool) -> Result<(), ModelError> {
        self.view::<Shape<'_>>(shape)?;
        self.set_flag(shape, "isExpanded", Some(expanded), false)
    }

    /// Updates an edge's optional `sourceElement` and `targetElement`, if it has them, to refer to the shapes of its
    /// flow's current source and target.
    #[doc(hidden)]
    pub fn rebind_edge(&mut self, edge: Handle) -> Result<(), ModelError> {
        for (attribute, end) in [("sourceElement", "sourceRef"), ("targetElement", "targetRef")] {
            let view: Edge<'_> = self.view(edge)?;
            let (Some(bound), Some(end)) = (view.target_of(attribute), view.subject().and_then(|s| s.target_of(end)))
            else {
                continue;
            };
            if bound != end && bound.target_of("bpmnElement") != Some(end) {
                let shape = end.shapes().find(|shape| shape.parent() == view.parent());
                let id = shape.and_then(|shape| shape.id()).map(str::to_owned);
                self.set_attribute(edge, attribute, id.as_deref())?;
            }
        }
        Ok(())
    }

    fn add_drawn(&mut self, diagram: Handle, kind: Kind, element: Handle) -> Result<Handle, ModelError> {
        self.view::<Diagram<'_>>(diagram)?;
        let plane = self.part(diagram, Kind::Plane)?;
        let subject = self.reference_to(element)?;
        let drawn = self.add_part(plane, kind)?;
        // Most tools build a shape's id from its element's: `check_di`, `BPMNShape_check`.
        let peers: Vec<_> =
            neighbours(self.element(drawn)?).filter(|e| e.kind().is_drawn() && e.handle() != drawn).collect();
        let example = peers.iter().find(|peer| peer.kind() == kind).or(peers.first());
        let same_kind = example.filter(|peer| peer.kind() == kind);
        let id = match same_kind.and_then(|peer| peer.id().zip(peer.attribute("bpmnElement"))) {
            Some((id, of)) if !of.is_empty() && id.contains(of) => Some(id.replacen(of, &subject, 1)),
            Some((id, _)) if !id.ends_with("_di") => None,
            _ => Some(format!("{subject}_di")),
        };
        match id.filter(|id| crate::is_legal_id(id) && self.model.index.with_id(&self.model.tree, id).is_empty()) {
            _ if example.is_some_and(|peer| peer.id().is_none()) => {}
            Some(id) => self.set_attribute(drawn, "id", Some(&id))?,
            None => drop(self.ensure_id(drawn)?),
        }
        self.set_attribute(drawn, "bpmnElement", Some(&subject))?;
        Ok(drawn)
    }

    fn set_numbers(&mut self, element: Handle, numbers: &[(&str, f64)]) -> Result<(), ModelError> {
        for &(name, number) in numbers {
            let view = self.element(element)?;
            if !number.is_finite() {
                return Err(ModelError::unsuitable(view, format!("cannot have {number} as its {name}")));
            }
            if view.number(name) != Some(number) {
                // Adding zero turns -0 into 0.
                let rounded = if number.abs() < 1e12 { (number * 1000.0).round() / 1000.0 + 0.0 } else { number };
                self.set_attribute(element, name, Some(&rounded.to_string()))?;
            }
        }
        Ok(())
    }
}
