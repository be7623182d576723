//! Flows and associations.

use bpmn_ir::{Kind, Point, SequenceFlow};

use super::glyphs;
use crate::geometry::{centered, distance, heading, towards};
use crate::pen::{Pair, Pen, Style};
use crate::scene::Item;

const DOTTED: Style = Style::line(1.8).dashed("0.1 5");

pub(super) fn line(pen: &mut Pen, item: &Item<'_>, points: &[Point]) {
    let (&[first, second, ..], &[.., before, last]) = (points, points) else { return };
    let (element, path_data) = (item.element, path_data(points));
    let (leaving, arriving) = (heading(first, second), heading(before, last));
    points.iter().for_each(|&point| pen.cover(centered(point, 0.0, 0.0)));
    match element.kind() {
        Kind::SequenceFlow => {
            pen.path(&path_data, Style::line(1.6));
            pen.glyph("arrow", glyphs::SOLID_HEAD, last, 1.0, arriving);
            let Some(flow) = element.cast::<SequenceFlow<'_>>() else { return };
            let is_from_activity = flow.source().is_some_and(|source| source.kind().is_activity());
            if flow.is_default() {
                pen.glyph("default", glyphs::SLASH, first, 1.0, leaving);
            } else if is_from_activity && flow.child(Kind::ConditionExpression).is_some() {
                pen.glyph("conditional", glyphs::DIAMOND, first, 1.0, leaving);
            }
        }
        Kind::MessageFlow => {
            pen.path(&path_data, Style::line(1.4).dashed("8 7"));
            pen.glyph("origin", glyphs::DOT, first, 1.0, leaving);
            pen.glyph("arrow", glyphs::HOLLOW_HEAD, last, 1.0, arriving);
            if item.has_envelope {
                let is_reply = item.drawn.attribute("messageVisibleKind") == Some("non_initiating");
                let (glyph, at) =
                    (if is_reply { glyphs::SHADED_ENVELOPE } else { glyphs::ENVELOPE }, Point::halfway(points).0);
                pen.glyph("message", glyph, at, 1.1, 0.0);
                pen.cover(centered(at, 20.0, 15.0));
            }
        }
        Kind::ConversationLink => {
            pen.path(&path_data, Style::line(4.5));
            pen.path(&path_data, Style::reversed(2.0));
        }
        kind => {
            pen.path(&path_data, DOTTED);
            let direction = element.attribute("associationDirection");
            if kind != Kind::Association || matches!(direction, Some("One" | "Both")) {
                pen.glyph("arrow", glyphs::OPEN_HEAD, last, 1.0, arriving);
            }
            if direction == Some("Both") {
                pen.glyph("arrow", glyphs::OPEN_HEAD, first, 1.0, leaving + 180.0);
            }
        }
    }
}

/// Returns SVG path data through the points, with slightly rounded corners.
pub(super) fn path_data(points: &[Point]) -> String {
    let (Some(&first), Some(&last)) = (points.first(), points.last()) else { return String::new() };
    let bends = points.windows(3).map(|bend| {
        let radius = (distance(bend[0], bend[1]).min(distance(bend[1], bend[2])) / 2.0).min(5.0);
        let [into, out] = [bend[0], bend[2]].map(|other| Pair(towards(bend[1], other, radius)));
        format!("L{into}Q{} {out}", Pair(bend[1]))
    });
    format!("M{}{}L{}", Pair(first), bends.collect::<String>(), Pair(last))
}
