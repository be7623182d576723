//! Gives shapes and labels their sizes, and boundary events their seats.

use bpmn_ir::{Annotation, Bounds, Decoration, Element, Extensions, Handle, Kind, Pool, Transaction, text};

use super::sheet::{Line, Role, Sheet};
use crate::geometry::Size;
use crate::sizes;

const FONT: f64 = 12.0;

/// The distance between the centres of two boundary events.
const SEAT: f64 = 50.0;

pub(super) struct Sizes {
    /// For an expanded sub-process, the least that it needs.
    pub nodes: Vec<Size>,
    pub node_labels: Vec<Option<Size>>,
    pub link_labels: Vec<Option<Size>>,
    /// For a boundary event, how far its centre lies from its host's right side.
    pub seats: Vec<f64>,
    /// For an expanded sub-process, the height of its heading. For a pool or lane, the length of its upright name.
    pub headings: Vec<f64>,
    /// How far what hangs under a node reaches: boundary events with their labels, and decorations.
    pub skirts: Vec<f64>,
    /// The decorations of events, gateways, pools and lanes, which take room outside or beside the name.
    pub node_marks: Vec<Vec<Decoration>>,
    pub link_marks: Vec<Vec<Decoration>>,
}

pub(super) fn measure(tx: &Transaction<'_>, sheet: &Sheet) -> Sizes {
    let count = sheet.nodes.len();
    let named = |line: Line, handle| tx.model().get(handle)?.label().filter(|_| line != Line::Association);
    let mut sizes = Sizes {
        nodes: vec![Size::default(); count],
        node_labels: vec![None; count],
        link_labels: sheet.links.iter().map(|link| named(link.line, link.element).map(label)).collect(),
        seats: vec![0.0; count],
        headings: vec![0.0; count],
        skirts: vec![0.0; count],
        node_marks: vec![Vec::new(); count],
        link_marks: sheet.links.iter().map(|link| marks(tx, link.element)).collect(),
    };
    let mut guests = vec![Vec::new(); count];
    for (index, node) in sheet.nodes.iter().enumerate() {
        let Some(element) = node.element.and_then(|element| tx.model().get(element)) else { continue };
        let name = element.label().unwrap_or_default();
        sizes.nodes[index] = size_of(element, node.role, tx.extensions());
        if node.role.is_pointed() || node.role == Role::Data {
            sizes.node_labels[index] = element.label().map(label);
        } else if node.role == Role::Expanded {
            let heading = text_height(name, sizes.nodes[index].width - 20.0);
            sizes.headings[index] = heading.max(decorations(element, tx.extensions()).height).ceil();
        } else if node.role.is_frame() && element.cast::<Pool<'_>>().is_none_or(|pool| pool.process().is_some()) {
            sizes.headings[index] = text::width(name, FONT).ceil();
        }
        if node.role.is_pointed() || matches!(node.role, Role::Pool | Role::Lane) {
            sizes.node_marks[index] = marks(tx, element.handle());
        }
        if node.role.is_pointed() && !sizes.node_marks[index].is_empty() {
            let Size { width, height } = sizes.nodes[index];
            let places = Decoration::on_shape(
                &sizes.node_marks[index],
                element.kind(),
                Bounds::new(0.0, 0.0, width, height),
                true,
            );
            sizes.skirts[index] = places.iter().map(|place| place.bottom() - height).fold(0.0, f64::max);
        }
        node.host.into_iter().for_each(|host| guests[host].push(index));
    }
    for (host, guests) in guests.iter().enumerate().filter(|(_, guests)| !guests.is_empty()) {
        let mut seat = SEAT / 2.0;
        for (at, &guest) in guests.iter().enumerate().rev() {
            let label = sizes.node_labels[guest].unwrap_or_default();
            // The outer two have their labels outside, and the others to the right of their flows.
            if at + 1 < guests.len() {
                seat += if at == 0 { SEAT } else { SEAT.max(even(label.width + 14.0)) };
            }
            sizes.seats[guest] = seat;
            sizes.skirts[host] = sizes.skirts[host].max(20.0 + label.height);
        }
        sizes.nodes[host].width = sizes.nodes[host].width.max(seat + SEAT / 2.0);
    }
    sizes
}

fn marks(tx: &Transaction<'_>, element: Handle) -> Vec<Decoration> {
    let mut marks = tx.model().get(element).map(|it| tx.extensions().decorations(it)).unwrap_or_default();
    marks.retain(|mark| [mark.size().0, mark.size().1].iter().all(|side| (0.0..=1000.0).contains(side)));
    marks
}

/// Rounds up so that the middle lies on a whole pixel.
pub(super) fn even(length: f64) -> f64 {
    (length / 2.0).ceil() * 2.0
}

/// Viewers differ in whether they break at line ends and hyphens, so a label has room for either.
fn label(words: &str) -> Size {
    let mut size = sizes::label(words);
    if words.contains(['\n', '\r', '-']) {
        // A middle dot is as wide as a hyphen, and no line breaks there.
        let unbroken = sizes::label(&bpmn_ir::text::one_line(words).replace('-', "·"));
        size = Size::new(size.width.max(unbroken.width), size.height.max(unbroken.height));
    }
    // They also wrap at the bounds, in a font that may be a little wider.
    Size::new(size.width + 4.0, size.height)
}

fn size_of(element: Element<'_>, role: Role, extensions: &Extensions) -> Size {
    let name = element.label().unwrap_or_default();
    match (role, element.kind()) {
        (Role::Event, _) | (_, Kind::Message) => Size::new(36.0, 36.0),
        (Role::Gateway, _) => Size::new(50.0, 50.0),
        (_, Kind::DataObjectReference | Kind::DataObject | Kind::DataInput | Kind::DataOutput) => Size::new(36.0, 50.0),
        (Role::Data, _) => Size::new(50.0, 50.0),
        (Role::Annotation, _) => {
            let words = element.cast::<Annotation<'_>>().map(Annotation::text).unwrap_or_default();
            holding(&words, Size::new(100.0, 30.0), Size::new(18.0, 14.0), 260.0)
        }
        (Role::Expanded, _) => Size::new(even(text::width(name, FONT) + 30.0).clamp(140.0, 360.0), 100.0),
        (Role::Activity, kind) => {
            let marks = decorations(element, extensions);
            // Text is centred, so an icon or marker takes its room at both ends.
            let own: f64 = if kind == Kind::Task { 10.0 } else { 20.0 };
            holding(
                name,
                Size::new(even(marks.width).max(100.0), 80.0),
                Size::new(12.0, own.max(2.0 * marks.height)),
                200.0,
            )
        }
        _ => Size::default(),
    }
}

/// Widens a box up to a limit, and then heightens it until the words fit.
fn holding(words: &str, least: Size, margin: Size, widest: f64) -> Size {
    let longest = words.split([' ', '\n', '-']).filter(|word| word.len() > 8).map(|word| text::width(word, FONT));
    // A word is broken only if it is far too long.
    let mut width = longest
        .map(|width| even(width + margin.width + 1.0))
        .filter(|&width| width <= widest)
        .fold(least.width, f64::max);
    loop {
        let height = text_height(words, width - margin.width) + margin.height;
        if height <= least.height.max(80.0) || width >= widest || words.is_empty() {
            return Size::new(width, even(height).max(least.height));
        }
        width += 20.0;
    }
}

fn text_height(words: &str, width: f64) -> f64 {
    text::wrap(words, FONT, width).len() as f64 * FONT * text::LINE_HEIGHT
}

/// The room that the fuller of the upper and lower rows of decorations takes.
fn decorations(element: Element<'_>, extensions: &Extensions) -> Size {
    let (mut widths, mut height) = ([0.0, 0.0], 0.0_f64);
    for mark in extensions.decorations(element) {
        let room = |length: f64| if length > 0.0 { length.min(1000.0) + 4.0 } else { 0.0 };
        widths[usize::from(mark.anchor().is_upper())] += room(mark.size().0);
        height = height.max(room(mark.size().1));
    }
    Size::new(f64::max(widths[0], widths[1]) + 30.0, height)
}
