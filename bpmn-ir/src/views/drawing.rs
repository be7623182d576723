//! The drawing, which BPMN calls diagram interchange.

use crate::{Bounds, Element, Kind, Point};

view! {
    /// Typed, read-only access to a `BPMNDiagram` element: one drawing of a model. A file may have several, for example
    /// one for each process or collapsed sub-process.
    Diagram: Element, "a diagram", |kind| kind == Kind::Diagram
}

impl<'m> Diagram<'m> {
    /// Returns the collaboration, process or sub-process that this diagram shows.
    pub fn subject(self) -> Option<Element<'m>> {
        self.child(Kind::Plane)?.target_of("bpmnElement")
    }

    /// Returns the shapes of this diagram in document order, which is from back to front.
    pub fn shapes(self) -> impl Iterator<Item = Shape<'m>> {
        self.children_of(Kind::Plane).flat_map(Element::children_as)
    }

    /// Returns the edges (the lines of flows and associations) of this diagram.
    pub fn edges(self) -> impl Iterator<Item = Edge<'m>> {
        self.children_of(Kind::Plane).flat_map(Element::children_as)
    }
}

view! {
    /// Typed, read-only access to a `BPMNShape` element, which says where a flow node, pool, lane or artifact is drawn.
    Shape: Element, "a shape", |kind| kind == Kind::Shape
}

impl<'m> Shape<'m> {
    /// Returns the model element that this shape shows.
    pub fn subject(self) -> Option<Element<'m>> {
        self.target_of("bpmnElement")
    }

    /// Returns the diagram that contains this shape.
    pub fn diagram(self) -> Option<Diagram<'m>> {
        self.parent()?.parent()?.cast()
    }

    /// Returns the position and size of this shape, or `None` if a coordinate is missing or not a finite number.
    pub fn bounds(self) -> Option<Bounds> {
        self.0.own_bounds()
    }

    /// Returns the position and size of this shape's label, if the file gives them.
    pub fn label_bounds(self) -> Option<Bounds> {
        self.child(Kind::Label)?.own_bounds()
    }

    /// Returns whether this shape shows a sub-process as expanded, with its contents visible.
    pub fn is_expanded(self) -> bool {
        self.flag("isExpanded") == Some(true)
    }

    /// Returns whether this is a sub-process's shape that is expanded without saying so, as some tools draw it.
    #[doc(hidden)]
    pub fn is_expanded_unmarked(self) -> bool {
        let is_beside = |inner: Shape<'_>| inner.parent() == self.parent();
        let holds_shapes = |subject: Element<'_>| {
            subject.kind().is_sub_process()
                && subject.diagrams().next().is_none()
                && subject.children().flat_map(Element::shapes).any(is_beside)
        };
        self.attribute("isExpanded").is_none() && self.subject().is_some_and(holds_shapes)
    }

    /// Returns whether the pool or lane that this shape shows is horizontal, which is the default.
    pub fn is_horizontal(self) -> bool {
        self.flag("isHorizontal") != Some(false)
    }
}

view! {
    /// Typed, read-only access to a `BPMNEdge` element, which says how the line of a flow or association is drawn.
    Edge: Element, "an edge", |kind| kind == Kind::Edge
}

impl<'m> Edge<'m> {
    /// Returns the flow or association that this edge shows.
    pub fn subject(self) -> Option<Element<'m>> {
        self.target_of("bpmnElement")
    }

    /// Returns the diagram that contains this edge.
    pub fn diagram(self) -> Option<Diagram<'m>> {
        self.parent()?.parent()?.cast()
    }

    /// Returns the waypoints of this edge, from source to target. A waypoint is skipped if a coordinate is missing or
    /// not a finite number.
    pub fn waypoints(self) -> Vec<Point> {
        self.children_of(Kind::Waypoint)
            .filter_map(|point| Some(Point::new(point.number("x")?, point.number("y")?)))
            .collect()
    }

    /// Returns the position and size of this edge's label, if the file gives them.
    pub fn label_bounds(self) -> Option<Bounds> {
        self.child(Kind::Label)?.own_bounds()
    }
}

impl<'m> Element<'m> {
    /// Returns the shapes that show this element, in all diagrams of the file.
    pub fn shapes(self) -> impl Iterator<Item = Shape<'m>> {
        self.referrers_by(Kind::Shape, "bpmnElement").map(Shape)
    }

    /// Returns the edges that show this element, in all diagrams of the file.
    pub fn edges(self) -> impl Iterator<Item = Edge<'m>> {
        self.referrers_by(Kind::Edge, "bpmnElement").map(Edge)
    }

    /// Returns the diagrams that show the contents of this collaboration, process or sub-process.
    pub fn diagrams(self) -> impl Iterator<Item = Diagram<'m>> {
        self.referrers_by(Kind::Plane, "bpmnElement").filter_map(|plane| plane.parent()?.cast())
    }

    #[doc(hidden)]
    pub fn number(self, name: &str) -> Option<f64> {
        self.attribute(name)?.trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    fn own_bounds(self) -> Option<Bounds> {
        let part = self.child(Kind::Bounds)?;
        Some(Bounds::new(part.number("x")?, part.number("y")?, part.number("width")?, part.number("height")?))
    }
}
