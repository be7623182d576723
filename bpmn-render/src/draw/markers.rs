//! Draws the row of markers at the bottom of a shape, and the decorations of extensions, which go in that row or in the
//! corners.

use bpmn_ir::{Anchor, Bounds, Decoration, Element, Extensions, Point, Shape};

use super::glyphs::Marker;
use crate::Note;
use crate::geometry::{grown, union};
use crate::pen::{Pen, Style, Text};
use crate::scene::{Item, Place};

const MARKER: f64 = 14.0;
const GAP: f64 = 4.0;

/// The markers and icon that standard BPMN puts on a shape, as opposed to the decorations of extensions.
#[derive(Default)]
pub(super) struct Own {
    pub(super) markers: Vec<Marker>,
    /// How far the row of markers is raised above its usual position.
    pub(super) lift: f64,
    /// The width of the icon in the top left corner, or 0 if there is none.
    pub(super) indent: f64,
}

impl Own {
    pub(super) fn marked(marker: Option<Marker>) -> Self {
        Self { markers: marker.into_iter().collect(), ..Self::default() }
    }
}

/// Returns the usable decorations of an element, each with the key of its extension.
pub(super) fn decorations<'e>(
    element: Element<'_>,
    extensions: &'e Extensions,
    notes: &mut Vec<Note>,
) -> Vec<(&'e str, Decoration)> {
    let is_path = |data: &String| data.chars().all(|c| "MmLlHhVvCcSsQqTtAaZzEe0123456789+-., \t\r\n".contains(c));
    let all = extensions.iter().flat_map(|by| by.decorations(element).into_iter().map(move |one| (by.key(), one)));
    all.filter(|(key, decoration)| {
        let (width, height) = decoration.size();
        let is_usable = [width, height].iter().all(|side| (0.0..=10_000.0).contains(side))
            && decoration.paths().iter().all(is_path);
        if !is_usable {
            let text = format!("a decoration of {element} by `{key}` is left out: its size or path data is unusable");
            notes.push(Note::new(element.id(), text));
        }
        is_usable
    })
    .collect()
}

/// Returns the height that decorations take at the top and at the bottom of a shape.
pub(super) fn room(decorations: &[(&str, Decoration)]) -> (f64, f64) {
    let most = |is_upper: bool| {
        let row = decorations.iter().filter(|(_, decoration)| decoration.anchor().is_upper() == is_upper);
        row.map(|(_, decoration)| decoration.size().1 + GAP).fold(0.0, f64::max)
    };
    (most(true), most(false))
}

pub(super) fn on_shape(pen: &mut Pen, item: &Item<'_>, bounds: Bounds, own: &Own, decorations: &[(&str, Decoration)]) {
    // The notation's own icon and markers come first in their rows.
    let icon = (own.indent > 0.0).then(|| Decoration::new(Anchor::TopLeft, own.indent - GAP, 0.0));
    let markers = own.markers.iter().map(|_| Decoration::new(Anchor::Bottom, MARKER, MARKER));
    let all: Vec<_> = markers.chain(icon).chain(decorations.iter().map(|(_, it)| it.clone())).collect();
    let is_horizontal = item.drawn.cast::<Shape<'_>>().is_none_or(Shape::is_horizontal);
    let shape = Bounds { height: bounds.height - own.lift, ..bounds };
    let places = Decoration::on_shape(&all, item.element.kind(), shape, is_horizontal);
    for ((name, glyph), place) in own.markers.iter().zip(&places) {
        pen.glyph(name, glyph, Point::new(place.center().x, place.center().y + 1.0), 1.0, 0.0);
    }
    draw(pen, decorations, &places[all.len() - decorations.len()..]);
}

pub(super) fn on_line(pen: &mut Pen, line: &[Point], decorations: &[(&str, Decoration)], page: &mut Page<'_, '_>) {
    let all: Vec<_> = decorations.iter().map(|(_, decoration)| decoration.clone()).collect();
    let places = Decoration::on_line(&all, line, |place| page.clashes(grown(place, 2.0)));
    draw(pen, decorations, &places);
    page.marks.extend(places);
}

/// The shapes, edges, labels and earlier decorations that the decorations of an edge should avoid.
pub(crate) struct Page<'p, 'm> {
    items: &'p [Item<'m>],
    marks: Vec<Bounds>,
}

impl<'p, 'm> Page<'p, 'm> {
    pub(crate) fn new(items: &'p [Item<'m>]) -> Self {
        Self { items, marks: Vec::new() }
    }

    fn clashes(&self, place: Bounds) -> usize {
        let dot = |point: Point| Bounds::new(point.x, point.y, 0.0, 0.0);
        let with_item = |item: &Item<'_>| {
            let body = match &item.place {
                Place::Line(points) => {
                    points.windows(2).filter(|leg| Bounds::touches(union(dot(leg[0]), dot(leg[1])), place)).count()
                }
                // A container is no obstacle to a decoration that lies wholly inside it.
                Place::Shape(bounds)
                    if bounds.holds(place) && (item.is_expanded || !item.element.kind().is_flow_node()) =>
                {
                    0
                }
                Place::Shape(bounds) => usize::from(bounds.touches(place)),
            };
            body + usize::from(item.label.is_some_and(|label| label.touches(place)))
        };
        self.items.iter().map(with_item).sum::<usize>()
            + 4 * self.marks.iter().filter(|&&mark| mark.touches(place)).count()
    }
}

fn draw(pen: &mut Pen, decorations: &[(&str, Decoration)], places: &[Bounds]) {
    for ((key, decoration), &place) in decorations.iter().zip(places) {
        let paths: Vec<_> = decoration.paths().iter().map(|data| (data.as_str(), Style::line(1.2))).collect();
        pen.glyph(key, &paths, Point::new(place.x, place.y), 1.0, 0.0);
        pen.cover(place);
        if let Some((words, middle)) = decoration.text() {
            let text = Text::new(words, place.height.clamp(6.0, 10.0), f64::INFINITY);
            pen.centered_text(&text, Point::new(place.x + middle.x, place.y + middle.y), false);
        }
    }
}
