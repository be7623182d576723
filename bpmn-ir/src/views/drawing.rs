//! The drawing, which BPMN calls diagram interchange.

use crate::{Bounds, Element, Kind, Point};

view! {
    /// One drawing. A file has several if it has collapsed sub-processes, or one for each process.
    Diagram: Element, "a diagram", |kind| kind == Kind::Diagram
}

impl<'m> Diagram<'m> {
    /// The collaboration, process or sub-process that it shows.
    pub fn subject(self) -> Option<Element<'m>> {
        self.child(Kind::Plane)?.target_of("bpmnElement")
    }

    /// Its shapes, from back to front.
    pub fn shapes(self) -> impl Iterator<Item = Shape<'m>> {
        self.children_of(Kind::Plane).flat_map(Element::children_as)
    }

    /// Its edges.
    pub fn edges(self) -> impl Iterator<Item = Edge<'m>> {
        self.children_of(Kind::Plane).flat_map(Element::children_as)
    }
}

view! {
    /// The shape of a node, pool, lane or artifact.
    Shape: Element, "a shape", |kind| kind == Kind::Shape
}

impl<'m> Shape<'m> {
    /// The element that it shows.
    pub fn subject(self) -> Option<Element<'m>> {
        self.target_of("bpmnElement")
    }

    /// The drawing that it is in.
    pub fn diagram(self) -> Option<Diagram<'m>> {
        self.parent()?.parent()?.cast()
    }

    /// Its place and size, if all four are finite numbers.
    pub fn bounds(self) -> Option<Bounds> {
        self.0.own_bounds()
    }

    /// The place of its label, if the file gives one.
    pub fn label_bounds(self) -> Option<Bounds> {
        self.child(Kind::Label)?.own_bounds()
    }

    /// Whether a sub-process shows its insides here.
    pub fn is_expanded(self) -> bool {
        self.flag("isExpanded") == Some(true)
    }

    /// Whether a pool or lane runs from left to right.
    pub fn is_horizontal(self) -> bool {
        self.flag("isHorizontal") != Some(false)
    }
}

view! {
    /// The line of a flow or association.
    Edge: Element, "an edge", |kind| kind == Kind::Edge
}

impl<'m> Edge<'m> {
    /// The element that it shows.
    pub fn subject(self) -> Option<Element<'m>> {
        self.target_of("bpmnElement")
    }

    /// The drawing that it is in.
    pub fn diagram(self) -> Option<Diagram<'m>> {
        self.parent()?.parent()?.cast()
    }

    /// Its course. Points that are not finite numbers are left out.
    pub fn waypoints(self) -> Vec<Point> {
        self.children_of(Kind::Waypoint)
            .filter_map(|point| Some(Point::new(point.number("x")?, point.number("y")?)))
            .collect()
    }

    /// The place of its label, if the file gives one.
    pub fn label_bounds(self) -> Option<Bounds> {
        self.child(Kind::Label)?.own_bounds()
    }
}

impl<'m> Element<'m> {
    /// The shapes that show it, in all drawings.
    pub fn shapes(self) -> impl Iterator<Item = Shape<'m>> {
        self.referrers_by(Kind::Shape, "bpmnElement").map(Shape)
    }

    /// The edges that show it, in all drawings.
    pub fn edges(self) -> impl Iterator<Item = Edge<'m>> {
        self.referrers_by(Kind::Edge, "bpmnElement").map(Edge)
    }

    /// The drawings whose subject it is.
    pub fn diagrams(self) -> impl Iterator<Item = Diagram<'m>> {
        self.referrers_by(Kind::Plane, "bpmnElement").filter_map(|plane| plane.parent()?.cast())
    }

    pub(crate) fn number(self, name: &str) -> Option<f64> {
        self.attribute(name)?.trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    fn own_bounds(self) -> Option<Bounds> {
        let part = self.child(Kind::Bounds)?;
        Some(Bounds::new(part.number("x")?, part.number("y")?, part.number("width")?, part.number("height")?))
    }
}
