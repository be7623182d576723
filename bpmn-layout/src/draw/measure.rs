//! Measures what the placer of a new drawing needs to know: shapes, titles, boundary events and decorations.

use bpmn_ir::{Activity, Bounds, Decoration, Element, Extensions, Handle, Kind, Pool, Transaction, text};

use super::groups::{self, Groups};
use crate::canvas::{Canvas, Role};
use crate::geometry::{Heading, Size};
use crate::sizes::{INNER_FONT, Sizes, TEXT_PADDING, even, text_height};

/// The least distance between the centres of two boundary events.
const BOUNDARY_PITCH: f64 = 50.0;

/// The width that each marker at the bottom of an activity takes.
const MARKER: f64 = 16.0;

/// Each list has an entry for each node or link of the canvas. Lengths are in the local coordinates of the drawing's heading.
pub(super) struct Measures {
    pub is_vertical: bool,
    /// The room that a node keeps above itself for the title of its group.
    pub headrooms: Vec<f64>,
    /// The size of each shape. For an expanded sub-process, that is the least size.
    pub sizes: Vec<Size>,
    /// For a boundary event, how far its centre lies from its host's right side.
    pub boundary_offsets: Vec<f64>,
    /// For an expanded sub-process, the height of its title. For a pool or lane, the length of its name.
    pub titles: Vec<f64>,
    /// How far boundary events, their labels and decorations reach below a node.
    pub overhangs: Vec<f64>,
    /// The decorations of events, gateways, pools and lanes, which take room outside the shape or in its header.
    pub node_decorations: Vec<Vec<Decoration>>,
    pub link_decorations: Vec<Vec<Decoration>>,
}

pub(super) fn measure(tx: &Transaction<'_>, canvas: &Canvas, groups: &Groups, heading: Heading) -> Measures {
    let count = canvas.nodes.len();
    let mut measures = Measures {
        is_vertical: heading.is_vertical(),
        headrooms: groups::headrooms(tx.model(), canvas, groups, heading),
        sizes: vec![Size::default(); count],
        boundary_offsets: vec![0.0; count],
        titles: vec![0.0; count],
        overhangs: vec![0.0; count],
        node_decorations: vec![Vec::new(); count],
        link_decorations: canvas.links.iter().map(|link| decorations(tx, link.element)).collect(),
    };
    let mut boundary_events = vec![Vec::new(); count];
    for (index, node) in canvas.placed() {
        let Some(element) = tx.model().get(node.element) else { continue };
        let (size, title) = size_and_title(element, node.role, tx.extensions());
        (measures.sizes[index], measures.titles[index]) = (heading.local_size(size), title);
        if node.role.is_event_or_gateway() || node.role.is_band() {
            measures.node_decorations[index] = decorations(tx, node.element);
        }
        if node.role.is_event_or_gateway() {
            let Size { width, height } = measures.sizes[index];
            let shape = Bounds::new(0.0, 0.0, width, height);
            let places = Decoration::on_shape(&measures.node_decorations[index], node.kind, shape, true);
            measures.overhangs[index] = places.iter().map(|place| place.bottom() - height).fold(0.0, f64::max);
        }
        if let Some(host) = node.host {
            boundary_events[host].push(index);
        }
    }
    for (host, events) in boundary_events.iter().enumerate().filter(|(_, events)| !events.is_empty()) {
        let (activity, role) = (tx.model().get(canvas.nodes[host].element), canvas.nodes[host].role);
        let markers = activity.map_or(0, |it| marker_count(it, role));
        measures.attach(canvas, host, events);
        if !heading.is_vertical() && markers > 0 {
            measures.clear_markers(host, events, role, MARKER * f64::from(markers));
        } else if heading.is_vertical()
            && role == Role::Activity
            && let Some(name) = activity.and_then(Element::label)
        {
            measures.clear_name(host, events, name);
        }
    }
    measures
}

impl Measures {
    /// Spaces boundary events along the bottom of their host from right to left, and widens the host to hold them.
    fn attach(&mut self, canvas: &Canvas, host: usize, events: &[usize]) {
        let mut offset = BOUNDARY_PITCH / 2.0;
        for (at, &event) in events.iter().enumerate().rev() {
            let label = canvas.nodes[event].label.size();
            // The outer two have their labels outside, and the others to the right of their flows.
            if at + 1 < events.len() {
                offset += if at == 0 { BOUNDARY_PITCH } else { BOUNDARY_PITCH.max(even(label.width + 14.0)) };
            }
            self.boundary_offsets[event] = offset;
            self.overhangs[host] = self.overhangs[host].max(20.0 + label.height);
        }
        self.sizes[host].width = self.sizes[host].width.max(offset + BOUNDARY_PITCH / 2.0);
    }

    /// Widens a host until its events lie right of the markers in the middle of its bottom, if one could hide those.
    fn clear_markers(&mut self, host: usize, events: &[usize], role: Role, markers: f64) {
        let (reach, middle) = ((self.sizes[events[0]].width + markers) / 2.0 - 1.0, self.sizes[host].width / 2.0);
        // An expanded sub-process may still grow, which moves its middle.
        if role == Role::Expanded || events.iter().any(|&event| (self.boundary_offsets[event] - middle).abs() < reach) {
            self.sizes[host].width = even(2.0 * middle.max(self.boundary_offsets[events[0]] + reach));
        }
    }

    /// In a vertical drawing, events sit on the right side of their host. Widens that a little if its name then ends
    /// before them, and otherwise lengthens it until they lie below the name.
    fn clear_name(&mut self, host: usize, events: &[usize], name: &str) {
        let (Size { width: length, height: breadth }, radius) = (self.sizes[host], self.sizes[events[0]].width / 2.0);
        let ends_before = |&breadth: &f64| {
            let lines = text::wrap(name, INNER_FONT, breadth - TEXT_PADDING);
            lines.iter().all(|line| text::width(line, INNER_FONT) + 2.0 * radius < breadth)
        };
        if let Some(wider) = [0.0, 10.0, 20.0, 30.0, 40.0].map(|more| breadth + more).into_iter().find(ends_before) {
            self.sizes[host].height = wider;
        } else {
            let below_name = self.boundary_offsets[events[0]] + radius;
            self.sizes[host].width = length.max(even(text_height(name, breadth - TEXT_PADDING) + 2.0 * below_name));
        }
    }
}

fn marker_count(activity: Element<'_>, role: Role) -> u8 {
    let kind = activity.kind();
    let markers = [
        activity.cast().and_then(Activity::repetition).is_some(),
        activity.flag("isForCompensation") == Some(true),
        role != Role::Expanded && (kind.is_sub_process() || kind == Kind::CallActivity),
        kind == Kind::AdHocSubProcess,
    ];
    markers.into_iter().map(u8::from).sum()
}

fn size_and_title(element: Element<'_>, role: Role, extensions: &Extensions) -> (Size, f64) {
    let name = element.label().unwrap_or_default();
    match role {
        Role::Expanded => {
            let width = even(text::width(name, INNER_FONT) + 30.0).clamp(140.0, 360.0);
            let title = text_height(name, width - 20.0).max(decoration_row(element, extensions).height);
            (Size::new(width, 100.0), title.ceil())
        }
        // A black box shows its name in its middle, where it needs no height.
        Role::Pool if element.cast().and_then(Pool::process).is_none() => (Size::default(), 0.0),
        Role::Pool | Role::Lane | Role::Group => (Size::default(), text::width(name, INNER_FONT).ceil()),
        Role::Activity => (Sizes::STANDARD.of(element, decoration_row(element, extensions)), 0.0),
        _ => (Sizes::STANDARD.of(element, Size::default()), 0.0),
    }
}

/// Returns the decorations of an element, except those with an absurd size.
fn decorations(tx: &Transaction<'_>, element: Handle) -> Vec<Decoration> {
    let mut all = tx.model().get(element).map(|it| tx.extensions().decorations(it)).unwrap_or_default();
    all.retain(|it| [it.size().0, it.size().1].iter().all(|side| (0.0..=1000.0).contains(side)));
    all
}

/// Returns the room for the upper or the lower row of decorations inside an activity, whichever needs more.
fn decoration_row(element: Element<'_>, extensions: &Extensions) -> Size {
    let (mut widths, mut height) = ([0.0, 0.0], 0.0_f64);
    for decoration in extensions.decorations(element) {
        let room = |length: f64| if length > 0.0 { length.min(1000.0) + 4.0 } else { 0.0 };
        widths[usize::from(decoration.anchor().is_upper())] += room(decoration.size().0);
        height = height.max(room(decoration.size().1));
    }
    Size::new(f64::max(widths[0], widths[1]) + 30.0, height)
}
