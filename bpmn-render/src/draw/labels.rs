//! External labels: those drawn beside their element instead of inside it.

use std::borrow::Cow;

use bpmn_ir::{DataReference, Element, Group, Kind, Point};

use crate::pen::{Pen, Text};
use crate::scene::{Item, Place, target};

const FONT_SIZE: f64 = 11.0;
/// Extra width for a label, so that rounding in its saved bounds does not cause a line break.
const SLACK: f64 = 1.5;
/// The width of a label that has no saved bounds, or bounds that are too small for it.
const USUAL_WIDTH: f64 = 90.0;

pub(super) fn beside(pen: &mut Pen, item: &Item<'_>) {
    let Some(words) = words(item) else { return };
    let (font, size) = (item.font, item.font.size.unwrap_or(FONT_SIZE));
    let is_group = item.element.kind() == Kind::Group;
    let room = match (item.label, &item.place) {
        (Some(label), _) => (label.width + SLACK).max(USUAL_WIDTH),
        (None, Place::Shape(bounds)) if is_group => bounds.width.max(USUAL_WIDTH),
        _ => USUAL_WIDTH,
    };
    let as_saved = item.label.and_then(|label| {
        Text::unbroken(&words, font, size, label.width + SLACK)
            .filter(|text| text.height() <= label.height + size / 2.0)
    });
    // A long word gets more room before it is cut.
    let widened =
        || [1.0, 1.25, 1.5, 2.0].into_iter().find_map(|times| Text::unbroken(&words, font, size, room * times));
    let text = as_saved.or_else(widened).unwrap_or_else(|| Text::styled(&words, font, size, room));
    let top = match (item.label, &item.place) {
        (Some(label), _) => Point::new(label.center().x, label.y),
        (None, Place::Shape(bounds)) => {
            Point::new(bounds.center().x, if is_group { bounds.y } else { bounds.bottom() } + 5.0)
        }
        (None, Place::Line(points)) => {
            let ((middle, is_vertical), gap) = (Point::halfway(points), if item.has_envelope { 13.0 } else { 4.0 });
            if is_vertical {
                Point::new(middle.x + gap + text.width() / 2.0, middle.y - text.height() / 2.0)
            } else {
                Point::new(middle.x, middle.y - gap - text.height())
            }
        }
    };
    pen.text(&text, top);
}

fn words<'m>(item: &Item<'m>) -> Option<Cow<'m, str>> {
    let element = item.element;
    let name = match element.kind() {
        Kind::Participant | Kind::Lane | Kind::TextAnnotation => None,
        kind if kind.is_flow_node() && !kind.is_event() && !kind.is_gateway() => None,
        Kind::Group => element.cast().and_then(Group::heading),
        Kind::MessageFlow => {
            element.label().or_else(|| target(element, "messageRef").filter(|_| item.has_envelope)?.label())
        }
        _ => element.label().or_else(|| element.cast().and_then(DataReference::definition)?.label()),
    };
    let state = element.child(Kind::DataState).and_then(Element::label).map(|state| format!("[{}]", state.trim()));
    // Some tools write the state into the name as well.
    match state.filter(|state| !name.is_some_and(|name| name.contains(state))) {
        Some(state) => Some(format!("{}\n{state}", name.unwrap_or_default().trim()).into()),
        None => name.map(Cow::Borrowed),
    }
}
