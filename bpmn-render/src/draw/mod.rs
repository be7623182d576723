//! Draws one element: its colours, highlights, shape or line, and label.

mod bands;
mod data;
mod glyphs;
mod labels;
mod lines;
mod markers;
mod nodes;

use bpmn_ir::{Bounds, Element, Extensions, Kind, Point};

pub(crate) use markers::Obstacles;

use crate::geometry::grown;
use crate::pen::{Colors, Escaped, Pen};
use crate::scene::{Item, Place};
use crate::{Color, Highlight, Note};

const BIOC: &str = "http://bpmn.io/schema/bpmn/biocolor/1.0";
const COLOR: &str = "http://www.omg.org/spec/BPMN/non-normative/color/1.0";

/// The SVG of one element.
pub(crate) struct Drawn {
    pub(crate) body: String,
    /// The element's external label, which is drawn on top of all bodies so that none hides it.
    pub(crate) label: String,
    pub(crate) extent: Option<Bounds>,
}

pub(crate) fn item(
    item: &Item<'_>,
    own_colors: Colors,
    highlights: &[&Highlight],
    extensions: &Extensions,
    obstacles: &mut Obstacles<'_, '_>,
    notes: &mut Vec<Note>,
) -> Drawn {
    let colors = highlights.iter().fold(own_colors, |colors, highlight| highlight.recolor(colors));
    let mut pen = Pen::new(colors);
    let decorations = markers::decorations(item.element, extensions, notes);
    match &item.place {
        Place::Shape(bounds) => {
            for highlight in highlights {
                halo(&mut pen, item.element.kind(), *bounds, highlight);
            }
            let taken = shape(&mut pen, item, *bounds, markers::room(&decorations));
            markers::on_shape(&mut pen, item, *bounds, &taken, &decorations);
            for (highlight, place) in highlights.iter().zip(0u32..) {
                let inset = if item.element.kind().is_gateway() { bounds.width / 6.0 } else { 1.0 };
                let at = Point::new(bounds.right() - inset - 17.0 * f64::from(place), bounds.y + inset);
                highlight.draw_badge(&mut pen, at);
            }
        }
        Place::Line(points) => {
            for highlight in highlights {
                pen.path(&lines::path_data(points), highlight.halo());
            }
            lines::line(&mut pen, item, points);
            markers::on_line(&mut pen, points, &decorations, obstacles);
            for (highlight, place) in highlights.iter().zip(0u32..) {
                if let Some(at) = badge_place(points, 17.0 * f64::from(place)) {
                    highlight.draw_badge(&mut pen, at);
                }
            }
        }
    }
    let id = Escaped(item.element.id().unwrap_or_default());
    let class = if highlights.is_empty() { "" } else { " bpmn-highlighted" };
    let (kind, svg) = (item.element.kind().name(), std::mem::take(&mut pen.svg));
    let body = format!("<g class=\"bpmn-{kind}{class}\" data-element-id=\"{id}\">{svg}</g>\n");
    labels::beside(&mut pen, item);
    let label = if pen.svg.is_empty() { pen.svg } else { format!("<g data-label-for=\"{id}\">{}</g>\n", pen.svg) };
    Drawn { body, label, extent: pen.extent }
}

/// The point that lies `offset` past the middle of a line's longest segment, where a badge is clear of both its ends.
fn badge_place(points: &[Point], offset: f64) -> Option<Point> {
    let length = |leg: &[Point]| (leg[1].x - leg[0].x).hypot(leg[1].y - leg[0].y);
    let leg = points.windows(2).max_by(|a, b| length(a).total_cmp(&length(b)))?;
    let share = 0.5 + offset / length(leg).max(1.0);
    Some(Point::new(leg[0].x + (leg[1].x - leg[0].x) * share, leg[0].y + (leg[1].y - leg[0].y) * share))
}

fn shape(pen: &mut Pen, item: &Item<'_>, bounds: Bounds, decorated: (f64, f64)) -> markers::StandardMarkers {
    match item.element.kind() {
        kind if kind.is_event() => nodes::event(pen, item.element, bounds),
        kind if kind.is_gateway() => nodes::gateway(pen, item, bounds),
        kind if kind.is_flow_node() => return nodes::activity(pen, item, bounds, decorated),
        Kind::Conversation | Kind::SubConversation | Kind::CallConversation => {
            return nodes::conversation(pen, item.element, bounds);
        }
        Kind::Participant if item.is_band() => return bands::participant_band(pen, item, bounds),
        Kind::Participant | Kind::Lane => return bands::pool_or_lane(pen, item, bounds),
        Kind::TextAnnotation => data::annotation(pen, item.element, item.font, bounds),
        Kind::Group => data::group(pen, bounds),
        Kind::Message => data::message(pen, bounds),
        Kind::DataStore | Kind::DataStoreReference => data::store(pen, bounds),
        _ => return data::object(pen, item.element, bounds),
    }
    markers::StandardMarkers::default()
}

fn halo(pen: &mut Pen, kind: Kind, bounds: Bounds, highlight: &Highlight) {
    let around = grown(bounds, 1.5);
    if kind.is_event() {
        pen.circle(around.center(), around.width.min(around.height) / 2.0, highlight.halo());
    } else if kind.is_gateway() {
        pen.polygon(&nodes::diamond(around), highlight.halo());
    } else {
        pen.rect(around, if kind.is_flow_node() || kind == Kind::Group { 11.0 } else { 1.0 }, highlight.halo());
    }
}

/// The colours that the file gives an element.
pub(crate) fn colors(item: &Item<'_>, notes: &mut Vec<Note>) -> Colors {
    let mut read = |holder: Element<'_>, namespace, name| {
        let text = holder.attribute_in(namespace, name).filter(|text| !text.trim().is_empty())?;
        match text.parse::<Color>() {
            Ok(color) => Some(color),
            Err(error) => {
                notes.push(Note::new(item.element.id(), format!("{} loses a colour: {error}", item.element)));
                None
            }
        }
    };
    let drawn = item.drawn;
    let ink = read(drawn, COLOR, "border-color").or_else(|| read(drawn, BIOC, "stroke")).unwrap_or(Color::INK);
    let paper = read(drawn, COLOR, "background-color").or_else(|| read(drawn, BIOC, "fill")).unwrap_or(Color::PAPER);
    let text = drawn.child(Kind::Label).and_then(|label| read(label, COLOR, "color")).unwrap_or(ink);
    Colors { ink, paper, text }
}
