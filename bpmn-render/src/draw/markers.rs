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
pub(super) struct StandardMarkers {
    pub(super) markers: Vec<Marker>,
    /// How far the row of markers is raised above its usual position.
    pub(super) lift: f64,
    /// The width of the icon in the top left corner, or 0 if there is none.
    pub(super) indent: f64,
}

impl StandardMarkers {
    pub(super) fn marked(marker: Option<Marker>) -> Self {
        Self { markers: marker.into_iter().collect(), ..Self::default() }
    }
}

/// A decoration, with the key of the extension that gave it.
type Keyed<'e> = (&'e str, Decoration);

/// Returns an element's decorations, leaving out with a note those that cannot be drawn.
pub(super) fn decorations<'e>(
    element: Element<'_>,
    extensions: &'e Extensions,
    notes: &mut Vec<Note>,
) -> Vec<Keyed<'e>> {
    let is_path = |data: &String| data.chars().all(|c| "MmLlHhVvCcSsQqTtAaZzEe0123456789+-., \t\r\n".contains(c));
    let mut usable = Vec::new();
    for extension in extensions.iter() {
        let key = extension.key();
        for decoration in extension.decorations(element) {
            let has_size = <[f64; 2]>::from(decoration.size()).iter().all(|side| (0.0..=10_000.0).contains(side));
            if has_size && decoration.paths().iter().all(is_path) {
                usable.push((key, decoration));
            } else {
                let text =
                    format!("a decoration of {element} by `{key}` is left out: its size or path data is unusable");
                notes.push(Note::new(element.id(), text));
            }
        }
    }
    usable
}

/// Returns the height that decorations take at the top and at the bottom of a shape.
pub(super) fn room(decorations: &[Keyed<'_>]) -> (f64, f64) {
    let most = |is_upper: bool| {
        let row = decorations.iter().filter(|(_, decoration)| decoration.anchor().is_upper() == is_upper);
        row.map(|(_, decoration)| decoration.size().1 + GAP).fold(0.0, f64::max)
    };
    (most(true), most(false))
}

pub(super) fn on_shape(
    pen: &mut Pen,
    item: &Item<'_>,
    bounds: Bounds,
    standard: &StandardMarkers,
    decorations: &[Keyed<'_>],
) {
    // The notation's own icon and markers come first in their rows.
    let icon = (standard.indent > 0.0).then(|| Decoration::new(Anchor::TopLeft, standard.indent - GAP, 0.0));
    let markers = standard.markers.iter().map(|_| Decoration::new(Anchor::Bottom, MARKER, MARKER));
    let all: Vec<_> = markers.chain(icon).chain(decorations.iter().map(|(_, it)| it.clone())).collect();
    let is_horizontal = item.drawn.cast::<Shape<'_>>().is_none_or(Shape::is_horizontal);
    let shape = Bounds { height: bounds.height - standard.lift, ..bounds };
    let places = Decoration::on_shape(&all, item.element.kind(), shape, is_horizontal);
    for ((name, glyph), place) in standard.markers.iter().zip(&places) {
        pen.glyph(name, glyph, Point::new(place.center().x, place.center().y + 1.0), 1.0, 0.0);
    }
    draw(pen, decorations, &places[all.len() - decorations.len()..]);
}

pub(super) fn on_line(pen: &mut Pen, line: &[Point], decorations: &[Keyed<'_>], obstacles: &mut Obstacles<'_, '_>) {
    let all: Vec<_> = decorations.iter().map(|(_, decoration)| decoration.clone()).collect();
    let places = Decoration::on_line(&all, line, |place| obstacles.clashes(grown(place, 2.0)));
    draw(pen, decorations, &places);
    obstacles.marks.extend(places);
}

/// The shapes, edges, labels and earlier decorations that the decorations of an edge should avoid.
pub(crate) struct Obstacles<'p, 'm> {
    items: &'p [Item<'m>],
    marks: Vec<Bounds>,
}

impl<'p, 'm> Obstacles<'p, 'm> {
    pub(crate) fn new(items: &'p [Item<'m>]) -> Self {
        Self { items, marks: Vec::new() }
    }

    pub(crate) fn add(&mut self, mark: Bounds) {
        self.marks.push(mark);
    }

    pub(crate) fn clashes(&self, place: Bounds) -> usize {
        let dot = |point: Point| Bounds::new(point.x, point.y, 0.0, 0.0);
        let with_item = |item: &Item<'_>| {
            let body = match &item.place {
                Place::Line(points) => {
                    points.windows(2).filter(|leg| union(dot(leg[0]), dot(leg[1])).touches(place)).count()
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

fn draw(pen: &mut Pen, decorations: &[Keyed<'_>], places: &[Bounds]) {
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
