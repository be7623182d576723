//! The decorations of extensions, for a host that draws on its own canvas.

use bpmn::ir::{Bounds, Decoration, Edge, Element, Model, Shape};
use schemars::JsonSchema;
use serde::Serialize;

/// Lines and a text on an element. Its place is measured from the corner of a shape, and on a flow from that of the page.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Marker {
    /// The id of the element.
    id: String,
    x: f64,
    y: f64,
    /// SVG path data, measured from its place.
    paths: Vec<String>,
    /// Empty if there is none.
    text: String,
    /// The middle of the text, measured from its place.
    text_x: f64,
    text_y: f64,
}

/// The room that a viewer's own icon takes in the corner of a task that has a type.
const ICON: f64 = 24.0;

pub(crate) fn of(model: &Model) -> Vec<Marker> {
    let (extensions, mut markers) = (crate::extensions(), Vec::new());
    let mut add = |subject: Element<'_>, place: &dyn Fn(&[Decoration]) -> Vec<Bounds>| {
        let decorations = extensions.decorations(subject);
        for (decoration, Bounds { x, y, .. }) in decorations.iter().zip(place(&decorations)) {
            let (id, (text, middle)) =
                (subject.id().unwrap_or_default().to_owned(), decoration.text().unwrap_or_default());
            markers.push(Marker {
                id,
                x,
                y,
                paths: decoration.paths().to_vec(),
                text: text.to_owned(),
                text_x: middle.x,
                text_y: middle.y,
            });
        }
    };
    for diagram in model.diagrams() {
        for (shape, subject, bounds) in
            diagram.shapes().filter_map(|shape| Some((shape, shape.subject()?, shape.bounds()?)))
        {
            let has_icon = subject.kind().is_task() && subject.kind() != bpmn::ir::Kind::Task;
            let icon = has_icon.then(|| Decoration::new(bpmn::ir::Anchor::TopLeft, ICON, 0.0));
            add(subject, &|own| {
                let all: Vec<_> = icon.iter().chain(own).cloned().collect();
                Decoration::on_shape(&all, subject.kind(), Bounds { x: 0.0, y: 0.0, ..bounds }, shape.is_horizontal())
                    .split_off(all.len() - own.len())
            });
        }
        let cut_by = |place: Bounds| {
            diagram
                .shapes()
                .filter_map(Shape::bounds)
                .filter(|&shape| shape.touches(place) && !shape.holds(place))
                .count()
        };
        for (edge, subject) in diagram.edges().filter_map(|edge| Some((edge, Edge::subject(edge)?))) {
            add(subject, &|own| Decoration::on_line(own, &edge.waypoints(), cut_by));
        }
    }
    markers
}
