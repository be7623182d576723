//! The decorations of extensions, for a host that draws on its own canvas.

use schemars::JsonSchema;
use serde::Serialize;

use super::Document;
use crate::ir::{Anchor, Bounds, Decoration, Element, Kind, Shape};

/// Lines and a text that an extension draws on an element.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Marker {
    /// The id of the element.
    id: String,
    /// The marker's position: on a shape from the shape's top left corner, and on a flow from the page's.
    x: f64,
    y: f64,
    /// SVG path data, relative to the marker's position.
    paths: Vec<String>,
    /// The marker's text, which may be empty.
    text: String,
    /// The centre of the text, relative to the marker's position.
    text_x: f64,
    text_y: f64,
}

/// The room that a viewer's own icon takes in the corner of a task that has a type.
const ICON: f64 = 24.0;

pub(super) fn of(document: &Document) -> Vec<Marker> {
    let mut markers = Vec::new();
    let mut add = |subject: Element<'_>, place: &dyn Fn(&[Decoration]) -> Vec<Bounds>| {
        let decorations = document.options.extensions().decorations(subject);
        for (decoration, Bounds { x, y, .. }) in decorations.iter().zip(place(&decorations)) {
            let (id, paths) = (subject.id().unwrap_or_default().to_owned(), decoration.paths().to_vec());
            let (text, centre) = decoration.text().unwrap_or_default();
            markers.push(Marker { id, x, y, paths, text: text.to_owned(), text_x: centre.x, text_y: centre.y });
        }
    };
    for diagram in document.model().diagrams() {
        for shape in diagram.shapes() {
            let (Some(subject), Some(bounds)) = (shape.subject(), shape.bounds()) else { continue };
            let has_icon = subject.kind().is_task() && subject.kind() != Kind::Task;
            let icon = has_icon.then(|| Decoration::new(Anchor::TopLeft, ICON, 0.0));
            add(subject, &|own| {
                let all: Vec<_> = icon.iter().chain(own).cloned().collect();
                Decoration::on_shape(&all, subject.kind(), Bounds { x: 0.0, y: 0.0, ..bounds }, shape.is_horizontal())
                    .split_off(all.len() - own.len())
            });
        }
        let borders_crossed = |place: Bounds| {
            let shapes = diagram.shapes().filter_map(Shape::bounds);
            shapes.filter(|&shape| shape.touches(place) && !shape.holds(place)).count()
        };
        for (edge, subject) in diagram.edges().filter_map(|edge| Some((edge, edge.subject()?))) {
            add(subject, &|own| Decoration::on_line(own, &edge.waypoints(), borders_crossed));
        }
    }
    markers
}
