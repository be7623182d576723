//! Events, gateways, activities and conversations.

use bpmn_ir::{Activity, Bounds, Element, Event, Kind, LoopKind, Point};

use super::glyphs;
use super::markers::StandardMarkers;
use crate::geometry::{centered, grown};
use crate::label_style::Font;
use crate::pen::{Pen, Style, Text};
use crate::scene::{Item, flag, target};

pub(super) fn event(pen: &mut Pen, element: Element<'_>, bounds: Bounds) {
    let Some(event) = element.cast::<Event<'_>>() else { return };
    let (at, radius) = (bounds.center(), bounds.width.min(bounds.height) / 2.0);
    let ring =
        |width| if event.is_interrupting() { Style::hollow(width) } else { Style::hollow(width).dashed("5 4.5") };
    match event.kind() {
        Kind::StartEvent => pen.circle(at, radius, ring(if radius < 12.0 { 1.2 } else { 1.8 })),
        Kind::EndEvent => pen.circle(at, radius, Style::hollow(4.0)),
        _ => {
            pen.circle(at, radius, ring(1.3));
            pen.circle(at, radius - 3.0, ring(1.3));
        }
    }
    let thrown = !event.kind().is_catch_event();
    let mut triggers = event.triggers();
    let glyph = match (triggers.next(), triggers.next()) {
        (None, _) => None,
        (Some(only), None) => glyphs::trigger(only.kind(), thrown),
        _ if thrown => Some(("multiple", glyphs::THROWN_MULTIPLE)),
        _ if flag(element, "parallelMultiple") => Some(("parallel-multiple", glyphs::PARALLEL_MULTIPLE)),
        _ => Some(("multiple", glyphs::MULTIPLE)),
    };
    if let Some((name, glyph)) = glyph {
        pen.glyph(name, glyph, at, radius / 18.0, 0.0);
    }
}

pub(super) fn diamond(bounds: Bounds) -> [(f64, f64); 4] {
    let Point { x, y } = bounds.center();
    [(x, bounds.y), (bounds.right(), y), (x, bounds.bottom()), (bounds.x, y)]
}

pub(super) fn gateway(pen: &mut Pen, item: &Item<'_>, bounds: Bounds) {
    pen.polygon(&diamond(bounds), Style::hollow(2.0));
    let (name, glyph) = match item.element.kind() {
        Kind::ExclusiveGateway if flag(item.drawn, "isMarkerVisible") => ("exclusive", glyphs::CROSS),
        Kind::ParallelGateway => ("parallel", glyphs::BOLD_PLUS),
        Kind::InclusiveGateway => ("inclusive", glyphs::BOLD_RING),
        Kind::ComplexGateway => ("complex", glyphs::ASTERISK),
        Kind::EventBasedGateway if item.element.attribute("eventGatewayType") == Some("Parallel") => {
            ("parallel-event-based", glyphs::STARTING_ALL)
        }
        Kind::EventBasedGateway if flag(item.element, "instantiate") => ("instantiating", glyphs::STARTING_CHOICE),
        Kind::EventBasedGateway => ("event-based", glyphs::EVENT_CHOICE),
        _ => return,
    };
    pen.glyph(name, glyph, bounds.center(), bounds.width.min(bounds.height) / 50.0, 0.0);
}

/// Draws an activity, or a choreography activity without its participant bands, which are separate shapes.
pub(super) fn activity(pen: &mut Pen, item: &Item<'_>, bounds: Bounds, decorated: (f64, f64)) -> StandardMarkers {
    let (element, kind) = (item.element, item.element.kind());
    let is_call = matches!(kind, Kind::CallActivity | Kind::CallChoreography);
    let border = match kind {
        _ if is_call => Style::hollow(4.5),
        _ if flag(element, "triggeredByEvent") => Style::hollow(2.2).dashed("0.1 5"),
        Kind::Transaction => Style::hollow(1.4),
        _ => Style::hollow(2.0),
    };
    pen.rect(bounds, 10.0, border);
    if kind == Kind::Transaction {
        pen.rect(grown(bounds, -3.5), 7.0, Style::line(1.4));
    }

    let global_task = target(element, "calledElement").map(Element::kind).filter(|&called| called != Kind::Process);
    let is_collapsed = !item.is_expanded && (kind.is_scope() || is_call && global_task.is_none());
    let has_icon = icon(pen, item, global_task.unwrap_or(kind), Point::new(bounds.x + 15.0, bounds.y + 14.0));
    let markers = [
        repetition(element),
        flag(element, "isForCompensation").then_some(glyphs::COMPENSATION),
        is_collapsed.then_some(glyphs::COLLAPSED),
        (kind == Kind::AdHocSubProcess).then_some(glyphs::AD_HOC),
    ];
    let (above, below) = item.bands;
    let standard = StandardMarkers {
        markers: markers.into_iter().flatten().collect(),
        lift: below + if is_call || kind == Kind::Transaction { 3.0 } else { 0.0 },
        indent: if has_icon { 24.0 } else { 0.0 },
    };
    let inside = Bounds::new(bounds.x, bounds.y + above, bounds.width, bounds.height - above - below);
    match element.label() {
        Some(name) if item.is_expanded => {
            let text = Text::fitted(name, item.font, inside.width - 10.0, inside.height);
            pen.text(&text, Point::new(inside.center().x, inside.y + 5.0));
        }
        Some(name) => inner_label(pen, (name, item.font), inside, &standard, decorated),
        None => {}
    }
    standard
}

/// Draws a name in the middle of an activity. To keep it clear of the icon and the markers, it is moved or else made a
/// little smaller.
fn inner_label(
    pen: &mut Pen,
    (name, font): (&str, Font),
    inside: Bounds,
    standard: &StandardMarkers,
    (above, below): (f64, f64),
) {
    let middle = inside.center();
    let floor = inside.bottom() - below.max(if standard.markers.is_empty() { 2.0 } else { 17.0 });
    let clear = [(12.0, 14.0), (12.0, 10.0), (11.0, 10.0), (10.0, 10.0)].into_iter().find_map(|(size, padding)| {
        let text = Text::unbroken(name, font, font.size.unwrap_or(12.0) * size / 12.0, inside.width - padding)?;
        let reaches_icon = text.width() > inside.width - 2.0 * standard.indent;
        let ceiling = inside.y + above.max(if reaches_icon { standard.indent.max(2.0) } else { 2.0 });
        let top = (middle.y - text.height() / 2.0).min(floor - text.height()).max(ceiling);
        (top + text.height() <= floor).then_some((text, top))
    });
    match clear {
        Some((text, top)) => pen.text(&text, Point::new(middle.x, top)),
        None => pen.centered_text(&Text::fitted(name, font, inside.width - 10.0, inside.height), middle, false),
    }
}

/// Draws the icon in an activity's top left corner, and returns whether it has one.
fn icon(pen: &mut Pen, item: &Item<'_>, kind: Kind, at: Point) -> bool {
    let element = item.element;
    if kind == Kind::ReceiveTask && flag(element, "instantiate") {
        pen.circle(at, 10.0, Style::hollow(1.2));
        pen.glyph("instantiating", glyphs::ENVELOPE, at, 0.68, 0.0);
    } else if let Some((name, glyph)) = glyphs::task(kind) {
        pen.glyph(name, glyph, at, 1.0, 0.0);
    } else if let Some(start) =
        element.child(Kind::StartEvent).filter(|_| !item.is_expanded && flag(element, "triggeredByEvent"))
    {
        event(pen, start, centered(Point::new(at.x, at.y + 1.0), 22.0, 22.0));
    } else {
        return false;
    }
    true
}

fn repetition(element: Element<'_>) -> Option<glyphs::Marker> {
    let kind = element.cast::<Activity<'_>>().and_then(Activity::repetition).map(|repetition| repetition.loop_kind());
    match (kind, element.attribute("loopType")) {
        (Some(LoopKind::Standard), _) | (_, Some("Standard")) => Some(glyphs::LOOP),
        (Some(LoopKind::Sequential), _) | (_, Some("MultiInstanceSequential")) => Some(glyphs::SEQUENTIAL),
        (Some(LoopKind::Parallel), _) | (_, Some("MultiInstanceParallel")) => Some(glyphs::PARALLEL),
        _ => None,
    }
}

pub(super) fn conversation(pen: &mut Pen, element: Element<'_>, bounds: Bounds) -> StandardMarkers {
    let (left, right, middle) = (bounds.x + bounds.width / 4.0, bounds.right() - bounds.width / 4.0, bounds.center().y);
    let (top, bottom) = (bounds.y, bounds.bottom());
    let corners =
        [(bounds.x, middle), (left, top), (right, top), (bounds.right(), middle), (right, bottom), (left, bottom)];
    pen.polygon(&corners, Style::hollow(if element.kind() == Kind::CallConversation { 4.5 } else { 2.0 }));
    let calls_more = target(element, "calledCollaborationRef").is_some_and(|c| c.kind() == Kind::Collaboration);
    StandardMarkers::marked((calls_more || element.kind() == Kind::SubConversation).then_some(glyphs::COLLAPSED))
}
