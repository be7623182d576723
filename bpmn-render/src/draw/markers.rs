//! The row of markers at the bottom of a shape, and the decorations of extensions, which share it and the corners.

use bpmn_ir::{Anchor, Bounds, Decoration, Element, Extensions, Kind, Point};

use super::glyphs::Marker;
use crate::Notice;
use crate::geometry::grown;
use crate::pen::{Pen, Style, Text};

const MARKER: f64 = 14.0;
const GAP: f64 = 4.0;

/// What the notation itself puts on a shape.
#[derive(Default)]
pub(super) struct Own {
    pub(super) markers: Vec<Marker>,
    /// How far the row stands above its usual place.
    pub(super) lift: f64,
    /// The room that an icon takes in the top left corner.
    pub(super) indent: f64,
}

impl Own {
    pub(super) fn marked(marker: Option<Marker>) -> Self {
        Self { markers: marker.into_iter().collect(), ..Self::default() }
    }
}

/// Each decoration of an element, with the key of its extension.
pub(super) fn decorations<'e>(
    element: Element<'_>,
    extensions: &'e Extensions,
    notices: &mut Vec<Notice>,
) -> Vec<(&'e str, Decoration)> {
    let is_path = |data: &String| data.chars().all(|c| "MmLlHhVvCcSsQqTtAaZzEe0123456789+-., \t\r\n".contains(c));
    let all = extensions.iter().flat_map(|by| by.decorations(element).into_iter().map(move |one| (by.key(), one)));
    all.filter(|(key, decoration)| {
        let (width, height) = decoration.size();
        let is_usable = [width, height].iter().all(|side| (0.0..=10_000.0).contains(side))
            && decoration.paths().iter().all(is_path);
        if !is_usable {
            let text = format!("a decoration of {element} by `{key}` is left out: its size or path data is unusable");
            notices.push(Notice::new(element.id(), text));
        }
        is_usable
    })
    .collect()
}

pub(super) fn draw(pen: &mut Pen, kind: Kind, bounds: Bounds, own: &Own, decorations: &[(&str, Decoration)]) {
    // Small shapes have no room inside, so there decorations stand out over the corners.
    let is_small = kind.is_event() || kind.is_gateway();
    let frame = grown(bounds, if is_small { 2.0 * GAP } else { -GAP });
    let bottom = frame.bottom() - own.lift;

    let in_row = decorations.iter().filter(|(_, decoration)| decoration.anchor() == Anchor::Bottom);
    let row = own.markers.len() as f64 * (MARKER + GAP) + in_row.map(|(_, d)| d.size().0 + GAP).sum::<f64>() - GAP;
    let mut middle = frame.center().x - row / 2.0;
    for (name, glyph) in &own.markers {
        pen.glyph(name, glyph, Point::new(middle + MARKER / 2.0, bottom + 1.0 - MARKER / 2.0), 1.0, 0.0);
        middle += MARKER + GAP;
    }

    let (mut top_left, mut bottom_left) = (frame.x + own.indent, frame.x);
    let (mut top_right, mut bottom_right) = (frame.right(), frame.right());
    for (key, decoration) in decorations {
        let (width, height) = decoration.size();
        let rightwards = |next: &mut f64| std::mem::replace(next, *next + width + GAP);
        let leftwards = |next: &mut f64| std::mem::replace(next, *next - width - GAP) - width;
        let (x, y) = match decoration.anchor() {
            Anchor::TopLeft => (rightwards(&mut top_left), frame.y),
            Anchor::BottomLeft => (rightwards(&mut bottom_left), bottom - height),
            Anchor::Bottom => (rightwards(&mut middle), bottom - height),
            Anchor::BottomRight => (leftwards(&mut bottom_right), bottom - height),
            _ => (leftwards(&mut top_right), frame.y),
        };
        let place = Bounds::new(x, y, width, height);
        let paths: Vec<_> = decoration.paths().iter().map(|data| (data.as_str(), Style::line(1.2))).collect();
        pen.glyph(key, &paths, Point::new(x, y), 1.0, 0.0);
        pen.cover(place);
        if let Some(words) = decoration.text() {
            pen.centered_text(&Text::new(words, height.clamp(6.0, 10.0), f64::INFINITY), place.center(), false);
        }
    }
}
