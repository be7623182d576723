//! The sizes of shapes and labels.

use bpmn_ir::{Anchor, Annotation, Decoration, Element, Kind, Model, text};

use crate::canvas::{Canvas, Node, Role, State};
use crate::geometry::{Rect, Size};

/// The space between a node and the next.
pub(crate) const GAP: f64 = 50.0;

/// The space between the corner of the page and a new drawing.
pub(crate) const MARGIN: f64 = 80.0;

/// The width of the strip in which a new pool or lane shows its name.
pub(crate) const HEADER: f64 = 30.0;

/// The size of a horizontal pool or lane that holds nothing yet.
pub(crate) const BAND: Size = Size::new(600.0, 140.0);

/// The height of a horizontal pool without a process.
pub(crate) const BLACK_BOX: f64 = 60.0;

/// The font size of text inside a shape.
pub(crate) const INNER_FONT: f64 = 12.0;
/// The room that an activity leaves on both sides of its text together.
pub(crate) const TEXT_PADDING: f64 = 12.0;
const LABEL_FONT: f64 = 11.0;
pub(crate) const LABEL_WIDTH: f64 = 90.0;

/// The sizes of activities, events and gateways, before they grow to hold their text.
pub(crate) struct Sizes {
    activity: Size,
    event: Size,
    gateway: Size,
}

impl Sizes {
    pub const STANDARD: Self =
        Self { activity: Size::new(100.0, 80.0), event: Size::new(36.0, 36.0), gateway: Size::new(50.0, 50.0) };

    /// Returns the median sizes in a drawing, so that new shapes match the old ones.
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
            activity: median(Role::Activity, Self::STANDARD.activity),
            event: median(Role::Event, Self::STANDARD.event),
            gateway: median(Role::Gateway, Self::STANDARD.gateway),
        }
    }

    /// Gives each pending node the size of a new shape.
    pub fn apply_to_pending(&self, canvas: &mut Canvas, model: &Model) {
        canvas.nodes.iter_mut().filter(|node| node.state == State::Pending).for_each(|node| self.apply(node, model));
    }

    /// Gives a node the size of a new shape, around its present centre.
    pub fn apply(&self, node: &mut Node, model: &Model) {
        let size = model.get(node.element).map(|element| self.of(element, Size::default()));
        (node.rect, node.label.is_stale) = (Rect::around(node.rect.center(), size.unwrap_or(self.activity)), true);
    }

    /// Returns the size of a new shape. An activity has room for its text, and for a row of `decorations` that large.
    pub fn of(&self, element: Element<'_>, decorations: Size) -> Size {
        use Kind::{DataInput, DataObject, DataObjectReference, DataOutput};
        match (Role::of(element.kind()), element.kind()) {
            (Role::Event, _) | (_, Kind::Message) => self.event,
            (Role::Gateway, _) => self.gateway,
            (_, DataObjectReference | DataObject | DataInput | DataOutput) => Size::new(36.0, 50.0),
            (Role::Data, _) => Size::new(50.0, 50.0),
            (Role::Annotation, _) => {
                let words = element.cast::<Annotation<'_>>().map(Annotation::text).unwrap_or_default();
                fit_text(&words, Size::new(100.0, 30.0), Size::new(18.0, 14.0), 260.0)
            }
            (_, kind) => {
                // Text is centred, so an icon or a marker takes its room both above and below.
                let icon: f64 = if kind == Kind::Task { 10.0 } else { 20.0 };
                let least = Size::new(even(decorations.width).max(self.activity.width), self.activity.height);
                let padding = Size::new(TEXT_PADDING, icon.max(2.0 * decorations.height));
                fit_text(element.label().unwrap_or_default(), least, padding, self.activity.width + 100.0)
            }
        }
    }
}

/// Returns the size of a label that stands outside its shape, or beside its flow.
pub(crate) fn label(words: &str) -> Size {
    wrapped(words, LABEL_WIDTH)
}

/// Returns the size of such a label whose lines may be `width` long.
pub(crate) fn wrapped(words: &str, width: f64) -> Size {
    let wrapped = |words: &str| {
        let lines = text::wrap(words, LABEL_FONT, width);
        let widest = lines.iter().map(|line| text::width(line, LABEL_FONT)).fold(0.0, f64::max);
        Size::new(widest.ceil(), (lines.len() as f64 * LABEL_FONT * text::LINE_HEIGHT).ceil())
    };
    let mut size = wrapped(words);
    // Viewers differ in whether they break at line ends and hyphens, so a label has room for either.
    if words.contains(['\n', '\r', '-']) {
        // A middle dot is as wide as a hyphen, and no line breaks there.
        let unbroken = wrapped(&text::one_line(words).replace('-', "·"));
        size = Size::new(size.width.max(unbroken.width), size.height.max(unbroken.height));
    }
    // Viewers also wrap at the bounds, in a font that may be a little wider.
    Size::new(size.width + 4.0, size.height)
}

/// Widens a box up to `widest`, and then makes it taller until the words fit.
fn fit_text(words: &str, least: Size, padding: Size, widest: f64) -> Size {
    // A word is broken only if it is too long for the widest box.
    let long_words = words.split([' ', '\n', '-']).filter(|word| word.len() > 8);
    let widths = long_words.map(|word| even(text::width(word, INNER_FONT) + padding.width + 1.0));
    let mut width = widths.filter(|&width| width <= widest).fold(least.width, f64::max);
    loop {
        let height = text_height(words, width - padding.width) + padding.height;
        if height <= least.height.max(80.0) || width >= widest || words.is_empty() {
            return Size::new(width, even(height).max(least.height));
        }
        width += 20.0;
    }
}

/// Returns the height of text that is wrapped to `width` inside a shape.
pub(crate) fn text_height(words: &str, width: f64) -> f64 {
    text::wrap(words, INNER_FONT, width).len() as f64 * INNER_FONT * text::LINE_HEIGHT
}

/// Rounds a length up so that its middle lies on a whole pixel.
pub(crate) fn even(length: f64) -> f64 {
    (length / 2.0).ceil() * 2.0
}

/// Returns how far from the border of a pool or lane the decorations in its header reach, or 0 if it has none.
pub(crate) fn header_depth(decorations: &[Decoration], is_horizontal: bool) -> f64 {
    let places = Decoration::on_shape(decorations, Kind::Lane, Default::default(), is_horizontal);
    let beside_name = decorations.iter().zip(places).filter(|(it, _)| it.anchor() == Anchor::Header);
    let depths = beside_name.map(|(_, place)| if is_horizontal { place.right() } else { place.bottom() });
    depths.fold(0.0, f64::max).min(1000.0)
}
