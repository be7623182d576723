//! Data, messages and artifacts.

use bpmn_ir::{Annotation, Bounds, Element, Kind, Point};

use super::glyphs;
use super::markers::StandardMarkers;
use crate::label_style::Font;
use crate::pen::{Number, Pair, Pen, Style, Text};
use crate::scene::{flag, target};

pub(super) fn object(pen: &mut Pen, element: Element<'_>, bounds: Bounds) -> StandardMarkers {
    let (left, top, right, bottom) = (bounds.x, bounds.y, bounds.right(), bounds.bottom());
    let fold = bounds.width.min(bounds.height) / 3.0;
    let sheet = [(left, top), (right - fold, top), (right, top + fold), (right, bottom), (left, bottom)];
    pen.polygon(&sheet, Style::hollow(1.6));
    pen.polyline(&[sheet[1], (right - fold, top + fold), sheet[2]], Style::line(1.6));
    let corner = Point::new(left + 10.0, top + 10.0);
    match element.kind() {
        Kind::DataInput => pen.glyph("input", glyphs::INPUT, corner, 1.0, 0.0),
        Kind::DataOutput => pen.glyph("output", glyphs::OUTPUT, corner, 1.0, 0.0),
        _ => {}
    }
    let data = target(element, "dataObjectRef").unwrap_or(element);
    StandardMarkers::marked(flag(data, "isCollection").then_some(glyphs::COLLECTION))
}

pub(super) fn store(pen: &mut Pen, bounds: Bounds) {
    let curve = bounds.height / 8.0;
    let left = |down: f64| Pair(Point::new(bounds.x, bounds.y + curve + down));
    let arc = |across: f64| format!("a{} {} 0 0 0 {} 0", Number(bounds.width / 2.0), Number(curve), Number(across));
    let (front, back, side) = (arc(bounds.width), arc(-bounds.width), bounds.height - 2.0 * curve);
    pen.path(&format!("M{}v{}{front}v{}{back}z", left(0.0), Number(side), Number(-side)), Style::hollow(1.6));
    let rims = [0.0, 0.8, 1.6].map(|step| format!("M{}{front}", left(step * curve)));
    pen.path(&rims.concat(), Style::line(1.4));
    pen.cover(bounds);
}

pub(super) fn message(pen: &mut Pen, bounds: Bounds) {
    pen.glyph("message", glyphs::ENVELOPE, bounds.center(), (bounds.width / 18.0).min(bounds.height / 13.0), 0.0);
    pen.cover(bounds);
}

pub(super) fn annotation(pen: &mut Pen, element: Element<'_>, font: Font, bounds: Bounds) {
    let Bounds { x, y, width, height } = bounds;
    if pen.colors.paper != crate::Color::PAPER {
        pen.rect(bounds, 0.0, Style::hollow(0.0));
    }
    pen.polyline(&[(x + 12.0, y), (x, y), (x, y + height), (x + 12.0, y + height)], Style::line(1.2));
    let words = element.cast::<Annotation<'_>>().map(Annotation::text).unwrap_or_default();
    let text = Text::fitted(&words, font, width - 10.0, height + 6.0).flush_left();
    pen.text(&text, Point::new(x + 6.0, y + ((height - text.height()) / 2.0).clamp(0.0, 7.0)));
}

pub(super) fn group(pen: &mut Pen, bounds: Bounds) {
    pen.rect(bounds, 10.0, Style::line(1.5).dashed("10 6 0.1 6"));
}
