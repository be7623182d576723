//! Pools, lanes, and the participants' bands in a choreography.

use bpmn_ir::{Bounds, Element, Kind, Point, Shape};

use super::glyphs;
use super::markers::StandardMarkers;
use crate::geometry::centered;
use crate::pen::{Number, Pair, Pen, Style, Text};
use crate::scene::{Item, flag, target};

/// The depth of the strip that holds the name.
const HEADER: f64 = 30.0;

pub(super) fn pool_or_lane(pen: &mut Pen, item: &Item<'_>, bounds: Bounds) -> StandardMarkers {
    let is_pool = item.element.kind() == Kind::Participant;
    let is_horizontal = item.drawn.cast::<Shape<'_>>().is_none_or(Shape::is_horizontal);
    // A lane without a colour of its own is transparent, so that its pool's colour shows.
    let is_clear = !is_pool && pen.colors.paper == crate::Color::PAPER;
    pen.rect(bounds, 0.0, if is_clear { Style::line(1.5) } else { Style::hollow(1.5) });

    let is_black_box = is_pool && target(item.element, "processRef").is_none();
    let Bounds { x, y, width, height } = bounds;
    let header = if is_horizontal { Bounds::new(x, y, HEADER, height) } else { Bounds::new(x, y, width, HEADER) };
    if is_pool && !is_black_box {
        let start = if is_horizontal { (header.right(), y) } else { (x, header.bottom()) };
        pen.polyline(&[start, (header.right(), header.bottom())], Style::line(1.5));
    }
    if let Some(name) = item.element.label() {
        let (room, upwards) = if is_black_box { (bounds, !is_horizontal) } else { (header, is_horizontal) };
        let (along, across) = if upwards { (room.height, room.width) } else { (room.width, room.height) };
        pen.centered_text(&Text::fitted(name, item.font, along - 4.0, across), room.center(), upwards);
    }
    multiplicity(item.element)
}

pub(super) fn participant_band(pen: &mut Pen, item: &Item<'_>, bounds: Bounds) -> StandardMarkers {
    let kind = item.drawn.attribute("participantBandKind").unwrap_or_default();
    let (is_reply, is_top) = (kind.ends_with("non_initiating"), kind.starts_with("top"));
    let style = if is_reply { Style::shaded(1.5) } else { Style::hollow(1.5) };
    if kind.starts_with("middle") {
        pen.rect(bounds, 0.0, style);
    } else {
        // The outer corners are rounded, to match the activity.
        let (inner, outer, out) =
            if is_top { (bounds.bottom(), bounds.y, -1.0) } else { (bounds.y, bounds.bottom(), 1.0) };
        let radius = bounds.height.min(bounds.width / 2.0).min(10.0);
        let (start, turn, sweep) = (Pair(Point::new(bounds.x, inner)), Number(outer - out * radius), u8::from(is_top));
        let (first, second) = (Point::new(bounds.x + radius, outer), Point::new(bounds.right(), turn.0));
        let arc = |to| format!("A{0} {0} 0 0 {sweep} {1}", Number(radius), Pair(to));
        let (along, inner) = (Number(bounds.right() - radius), Number(inner));
        pen.path(&format!("M{start}V{turn}{}H{along}{}V{inner}z", arc(first), arc(second)), style);
        pen.cover(bounds);
        if flag(item.drawn, "isMessageVisible") {
            let letter = Point::new(bounds.center().x, outer + out * 30.0);
            pen.polyline(&[(letter.x, outer), (letter.x, letter.y)], Style::line(1.5).dashed("0.1 4"));
            pen.glyph("message", if is_reply { glyphs::SHADED_ENVELOPE } else { glyphs::ENVELOPE }, letter, 1.5, 0.0);
            pen.cover(centered(letter, 28.0, 20.0));
        }
    }
    let standard = multiplicity(item.element);
    if let Some(name) = item.element.label() {
        let height = if standard.markers.is_empty() { bounds.height } else { (bounds.height - 15.0).max(15.0) };
        let middle = Point::new(bounds.center().x, bounds.y + height / 2.0);
        pen.centered_text(&Text::fitted(name, item.font, bounds.width - 6.0, height), middle, false);
    }
    standard
}

fn multiplicity(participant: Element<'_>) -> StandardMarkers {
    let is_one = |limits: Element<'_>| limits.attribute("maximum").is_some_and(|most| matches!(most.trim(), "0" | "1"));
    let many = participant.child(Kind::ParticipantMultiplicity).filter(|&limits| !is_one(limits));
    StandardMarkers::marked(many.map(|_| glyphs::MULTIPLICITY))
}
