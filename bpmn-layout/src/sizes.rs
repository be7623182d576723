//! How large shapes and labels are.

use bpmn_ir::{Anchor, Annotation, Decoration, Element, Kind, text};

use crate::canvas::{Canvas, Role};
use crate::geometry::Size;

/// The space between a node and the next.
pub(crate) const GAP: f64 = 50.0;

/// The space between the corner of the page and a new drawing.
pub(crate) const MARGIN: f64 = 80.0;

/// The strip that a new pool or lane keeps for its name.
pub(crate) const HEADER: f64 = 30.0;

/// A level pool or lane that holds nothing yet.
pub(crate) const BAND: Size = Size::new(600.0, 140.0);

/// The height of a level pool without a process.
pub(crate) const BLACK_BOX: f64 = 60.0;

const INNER_FONT: f64 = 12.0;
const OUTER_FONT: f64 = 11.0;
const LABEL_WIDTH: f64 = 90.0;

/// The sizes that a drawing gives its tasks, events and gateways, so that new ones match.
pub(crate) struct Sizes {
    activity: Size,
    event: Size,
    gateway: Size,
}

impl Sizes {
    pub fn usual_in(canvas: &Canvas) -> Self {
        let median = |role: Role, standard: Size| {
            let is_near = |have: f64, want: f64| (0.5 * want..=1.8 * want).contains(&have);
            let sizes = canvas.placed().filter(|(_, node)| node.role == role).map(|(_, node)| node.rect.size());
            let mut sizes: Vec<_> =
                sizes.filter(|s| is_near(s.width, standard.width) && is_near(s.height, standard.height)).collect();
            let mut middle = |side: fn(&Size) -> f64| {
                sizes.sort_by(|a, b| side(a).total_cmp(&side(b)));
                side(sizes.get(sizes.len() / 2).unwrap_or(&standard)).round()
            };
            Size::new(middle(|size| size.width), middle(|size| size.height))
        };
        Self {
            activity: median(Role::Activity, Size::new(100.0, 80.0)),
            event: median(Role::Event, Size::new(36.0, 36.0)),
            gateway: median(Role::Gateway, Size::new(50.0, 50.0)),
        }
    }

    /// The size of a new shape, large enough for the text inside it.
    pub fn of(&self, element: Element<'_>) -> Size {
        match element.kind() {
            kind if kind.is_event() => self.event,
            kind if kind.is_gateway() => self.gateway,
            Kind::DataObjectReference => Size::new(36.0, 50.0),
            Kind::DataStoreReference => Size::new(50.0, 50.0),
            _ => match element.cast::<Annotation<'_>>() {
                Some(note) => holding(&note.text(), Size::new(100.0, 30.0)),
                None => holding(element.label().unwrap_or_default(), self.activity),
            },
        }
    }
}

/// The size of a label that stands outside its shape, or beside its flow.
pub(crate) fn label(words: &str) -> Size {
    let lines = text::wrap(words, OUTER_FONT, LABEL_WIDTH);
    let widest = lines.iter().map(|line| text::width(line, OUTER_FONT)).fold(0.0, f64::max);
    Size::new(widest.ceil(), (lines.len() as f64 * OUTER_FONT * text::LINE_HEIGHT).ceil())
}

/// Widens a box, by 100 pixels at most, and then heightens it until the words fit.
fn holding(words: &str, least: Size) -> Size {
    const PADDING: f64 = 14.0;
    let height_at = |width: f64| {
        text::wrap(words, INNER_FONT, width - PADDING).len() as f64 * INNER_FONT * text::LINE_HEIGHT + PADDING
    };
    let mut widths = (0..5).map(|step| least.width + f64::from(step) * 20.0);
    let width = widths.find(|&width| height_at(width) <= least.height.max(60.0)).unwrap_or(least.width + 100.0);
    Size::new(width, least.height.max((height_at(width) / 2.0).ceil() * 2.0))
}

/// How far from its border the decorations beside the name of a pool or lane reach. 0 if it has none.
pub(crate) fn header_depth(decorations: &[Decoration], is_horizontal: bool) -> f64 {
    let places = Decoration::on_shape(decorations, Kind::Lane, Default::default(), is_horizontal);
    let beside_name = decorations.iter().zip(places).filter(|(it, _)| it.anchor() == Anchor::Header);
    let depths = beside_name.map(|(_, place)| if is_horizontal { place.right() } else { place.bottom() });
    depths.fold(0.0, f64::max).min(1000.0)
}
