//! Collects the elements that one diagram shows, from back to front, and leaves out those that cannot be drawn.

use bpmn_ir::{Bounds, Diagram, Edge, Element, Handle, Kind, Point, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Note;
use crate::geometry::{centered, distance, exit, grown};
use crate::label_style::Font;

/// An element to draw, with its geometry.
pub(crate) struct Item<'m> {
    pub(crate) element: Element<'m>,
    /// Its shape or edge in the file.
    pub(crate) drawn: Element<'m>,
    pub(crate) place: Place,
    pub(crate) label: Option<Bounds>,
    pub(crate) font: Font,
    pub(crate) is_expanded: bool,
    pub(crate) has_envelope: bool,
    /// The height of the participant bands at the top and at the bottom of a choreography activity.
    pub(crate) bands: (f64, f64),
}

pub(crate) enum Place {
    Shape(Bounds),
    /// At least two waypoints, of which no two consecutive ones are equal.
    Line(Vec<Point>),
}

pub(crate) fn flag(element: Element<'_>, name: &str) -> bool {
    element.flag(name) == Some(true)
}

pub(crate) fn target<'m>(element: Element<'m>, attribute: &str) -> Option<Element<'m>> {
    element.references().find(|reference| reference.attribute() == Some(attribute))?.target()
}

pub(crate) fn items<'m>(diagram: Diagram<'m>, notes: &mut Vec<Note>) -> Vec<Item<'m>> {
    let mut reader =
        Reader { drawing_area: drawing_area(diagram), notes, by_id: FxHashMap::default(), seen: FxHashSet::default() };
    let mut items: Vec<_> = diagram.shapes().filter_map(|shape| reader.shape(shape)).collect();
    let boxes: FxHashMap<_, _> =
        items.iter().filter_map(|item| Some((item.element.handle(), item.bounds()?))).collect();
    items.extend(diagram.edges().filter_map(|edge| reader.edge(edge, &boxes)));
    measure_bands(&mut items);
    hide_collapsed(&mut items, diagram, &boxes);
    reader.note_undrawn(diagram, &items);
    // The larger of two containers is the outer one.
    let area = |item: &Item<'_>| item.bounds().filter(|_| item.layer() <= 2).map_or(0.0, |b| b.width * b.height);
    items.sort_by(|one, other| one.layer().cmp(&other.layer()).then(area(other).total_cmp(&area(one))));
    items
}

impl<'m> Item<'m> {
    fn new(element: Element<'m>, drawn: Element<'m>, place: Place, label: Option<Bounds>) -> Self {
        Self {
            element,
            drawn,
            place,
            label,
            font: Font::of(drawn),
            is_expanded: false,
            has_envelope: false,
            bands: (0.0, 0.0),
        }
    }

    fn bounds(&self) -> Option<Bounds> {
        if let Place::Shape(bounds) = self.place { Some(bounds) } else { None }
    }

    /// Returns whether this is a participant's band on a choreography activity, rather than a pool.
    pub(crate) fn is_band(&self) -> bool {
        ["participantBandKind", "choreographyActivityShape"].iter().any(|name| self.drawn.attribute(name).is_some())
    }

    /// Returns the item's z-order. Higher layers are drawn on top.
    fn layer(&self) -> u8 {
        match self.element.kind() {
            Kind::Message => 7,
            _ if self.bounds().is_none() => 6,
            Kind::Participant if self.is_band() => 4,
            Kind::Participant => 0,
            Kind::Lane => 1,
            _ if self.is_expanded => 2,
            Kind::BoundaryEvent => 4,
            Kind::Group => 5,
            _ => 3,
        }
    }
}

/// Returns the area in which shapes are accepted. One stray shape far outside it would shrink all others to a dot.
fn drawing_area(diagram: Diagram<'_>) -> Bounds {
    /// Beyond this, the 32-bit numbers of SVG viewers cannot tell pixels apart.
    const FARTHEST: f64 = 1e7;
    let size = |corner: &Point| corner.x.abs().max(corner.y.abs());
    let corners = diagram.shapes().filter_map(Shape::bounds).map(|bounds| Point::new(bounds.x, bounds.y));
    let mut corners: Vec<_> = corners.filter(|corner| size(corner) < FARTHEST).collect();
    corners.sort_by(|one, other| size(one).total_cmp(&size(other)));
    let median = corners.get(corners.len().saturating_sub(1) / 2).copied().unwrap_or_default();
    grown(centered(median, 0.0, 0.0), 50_000.0 + 500.0 * corners.len() as f64)
}

struct Reader<'m, 'n> {
    drawing_area: Bounds,
    notes: &'n mut Vec<Note>,
    /// For each id, separately for shapes and edges: the elements that have the id, and how many shapes or edges have
    /// used it so far.
    by_id: FxHashMap<(&'m str, bool), (Vec<Element<'m>>, usize)>,
    seen: FxHashSet<Handle>,
}

impl<'m> Reader<'m, '_> {
    fn note(&mut self, element: Element<'_>, what: &str) {
        self.notes.push(Note::new(element.id(), format!("{element} {what}")));
    }

    fn is_in_area(&self, bounds: Bounds) -> bool {
        let corners = [(bounds.x, bounds.y), (bounds.right(), bounds.bottom())];
        corners.iter().all(|&(x, y)| self.drawing_area.touches(Bounds::new(x, y, 0.0, 0.0)))
    }

    /// Returns the element that a shape or edge shows. Elements that share an id are assigned its shapes in document
    /// order.
    fn subject(&mut self, drawn: Element<'m>) -> Option<Element<'m>> {
        let (id, is_edge) = (drawn.attribute("bpmnElement").unwrap_or_default().trim(), drawn.kind() == Kind::Edge);
        let (fitting, used) = self.by_id.entry((id, is_edge)).or_insert_with(|| {
            let fits = |element: &Element<'_>| if is_edge { is_line(element.kind()) } else { is_shape(element.kind()) };
            let named = |id| drawn.model().with_id(id).filter(fits).collect::<Vec<_>>();
            let unprefixed = || named(id.rsplit(':').next().unwrap_or(id));
            (Some(named(id)).filter(|found| !found.is_empty()).unwrap_or_else(unprefixed), 0)
        });
        let subject = fitting.get(*used).or(fitting.last()).copied();
        let is_shared = fitting.len() > 1 && *used == 0;
        *used += 1;
        match subject {
            Some(subject) if is_shared => self.note(subject, "shares its id, so it may stand in another's place"),
            Some(_) => {}
            None if id.is_empty() => self.note(drawn, "is left out: it names no element"),
            None => self.note(drawn, &format!("is left out: `{id}` is nothing that it could show")),
        }
        self.seen.extend(subject.map(Element::handle));
        subject
    }

    fn label(&mut self, element: Element<'_>, bounds: Option<Bounds>) -> Option<Bounds> {
        let bounds = bounds.filter(Bounds::places_label)?;
        if !self.is_in_area(bounds) {
            self.note(element, "has its label in the usual place, as the file's is far outside the drawing");
            return None;
        }
        Some(bounds)
    }

    fn shape(&mut self, shape: Shape<'m>) -> Option<Item<'m>> {
        let element = self.subject(shape.element())?;
        let fault = match shape.bounds() {
            None => "its place or size is not a number",
            Some(bounds) if bounds.width <= 0.0 || bounds.height <= 0.0 => "its size is not positive",
            Some(bounds) if !self.is_in_area(bounds) => "it reaches far outside the drawing",
            Some(bounds) => {
                let (place, label) = (Place::Shape(bounds), self.label(element, shape.label_bounds()));
                let is_expanded =
                    shape.is_expanded() && (element.kind().is_scope() || element.kind() == Kind::CallActivity);
                return Some(Item { is_expanded, ..Item::new(element, shape.element(), place, label) });
            }
        };
        self.note(element, &format!("is left out: {fault}"));
        None
    }

    fn edge(&mut self, edge: Edge<'m>, boxes: &FxHashMap<Handle, Bounds>) -> Option<Item<'m>> {
        let element = self.subject(edge.element())?;
        let mut points = edge.waypoints();
        points.retain(|&point| self.is_in_area(centered(point, 0.0, 0.0)));
        let is_whole = points.len() == edge.children_of(Kind::Waypoint).count();
        let is_repeat = |next: &mut Point, last: &mut Point| distance(*last, *next) < 0.01;
        points.dedup_by(is_repeat);
        if !is_whole || points.len() < 2 {
            let ends = element.ends().and_then(|(from, to)| boxes.get(&from.handle()).zip(boxes.get(&to.handle())));
            points = ends.map_or(Vec::new(), |(&from, &to)| vec![exit(from, to.center()), exit(to, from.center())]);
            points.dedup_by(is_repeat);
            if points.len() < 2 {
                self.note(element, "is left out: it has no usable course");
                return None;
            }
            self.note(element, "is drawn straight: it has no usable course");
        }
        let label = self.label(element, edge.label_bounds());
        // A message with a shape of its own needs no second envelope.
        let has_envelope = target(element, "messageRef")
            .map_or(edge.attribute("messageVisibleKind").is_some(), |message| !boxes.contains_key(&message.handle()));
        Some(Item { has_envelope, ..Item::new(element, edge.element(), Place::Line(points), label) })
    }

    /// Adds a note for each node or flow that belongs in the picture but has no shape or edge.
    fn note_undrawn(&mut self, diagram: Diagram<'m>, items: &[Item<'m>]) {
        let opened = items.iter().filter(|item| item.is_expanded).map(|item| item.element);
        let processes = items.iter().filter(|item| item.element.kind().is_flow_node());
        let mut scopes = FxHashSet::default();
        for scope in diagram.subject().into_iter().chain(opened).chain(processes.filter_map(|i| i.element.parent())) {
            if !scopes.insert(scope.handle()) {
                continue;
            }
            for element in scope.children() {
                let kind = element.kind();
                let belongs = kind.is_flow_node()
                    || kind.is_data_reference()
                    || matches!(kind, Kind::SequenceFlow | Kind::TextAnnotation)
                    || kind == Kind::MessageFlow && scope.kind() == Kind::Collaboration;
                if belongs && !self.seen.contains(&element.handle()) {
                    self.note(element, "is left out: this diagram has no place for it");
                }
            }
        }
        for process in diagram.model().processes().filter(|process| !scopes.contains(&process.handle())) {
            if process.nodes().next().is_some() && process.nodes().all(|node| node.shapes().next().is_none()) {
                self.note(process.element(), "is left out: no diagram shows its contents");
            }
        }
    }
}

fn measure_bands(items: &mut [Item<'_>]) {
    let mut bands = FxHashMap::<_, Vec<_>>::default();
    for item in items.iter() {
        if let Some(activity) = target(item.drawn, "choreographyActivityShape") {
            bands.entry(activity.handle()).or_default().extend(item.bounds());
        }
    }
    for item in items {
        let Some((own, bounds)) = bands.get(&item.drawn.handle()).zip(item.bounds()) else { continue };
        for band in own.iter().filter(|&&band| band.touches(bounds)) {
            if band.center().y < bounds.center().y {
                item.bands.0 = item.bands.0.max(band.bottom() - bounds.y);
            } else {
                item.bands.1 = item.bands.1.max(bounds.bottom() - band.y);
            }
        }
    }
}

/// Removes the contents of collapsed sub-processes, which some tools keep in the same diagram.
fn hide_collapsed(items: &mut Vec<Item<'_>>, diagram: Diagram<'_>, boxes: &FxHashMap<Handle, Bounds>) {
    let mut hides = FxHashMap::default();
    for item in items.iter_mut().filter(|item| item.element.kind().is_scope() && !item.is_expanded) {
        // Where the file does not say, a sub-process is expanded if its nodes are drawn in it.
        let inside = |node: Element<'_>| {
            let both = item.bounds().zip(boxes.get(&node.handle()));
            both.is_some_and(|(outer, &inner)| outer.width > inner.width && outer.touches(inner))
        };
        let is_open = item.drawn.attribute("isExpanded").is_none() && item.element.children().any(inside);
        item.is_expanded = is_open;
        if !is_open {
            hides.insert(item.element.handle(), true);
        }
    }
    hides.extend(diagram.subject().map(|subject| (subject.handle(), false)));
    items.retain(|item| {
        // These are written inside an activity, but drawn beside it.
        let is_beside = matches!(
            item.element.kind(),
            Kind::DataInputAssociation | Kind::DataOutputAssociation | Kind::DataInput | Kind::DataOutput
        );
        let owner = item.element.ancestors().find(|outer| !is_beside || outer.kind() != Kind::IoSpecification);
        let start = if is_beside { owner.and_then(Element::parent) } else { owner };
        let around = std::iter::successors(start, |outer| outer.parent()).map(Element::handle);
        // The answer is cached for each ancestor on the way, so that deep nesting is walked only once.
        let unknown: Vec<_> = around.clone().take_while(|outer| !hides.contains_key(outer)).collect();
        let is_hidden = around.skip(unknown.len()).find_map(|outer| hides.get(&outer)) == Some(&true);
        hides.extend(unknown.into_iter().map(|outer| (outer, is_hidden)));
        !is_hidden
    });
}

fn is_line(kind: Kind) -> bool {
    use Kind::*;
    matches!(
        kind,
        SequenceFlow | MessageFlow | Association | DataInputAssociation | DataOutputAssociation | ConversationLink
    )
}

fn is_shape(kind: Kind) -> bool {
    use Kind::*;
    kind.is_flow_node()
        || kind.is_data_reference()
        || matches!(kind, Participant | Lane | TextAnnotation | Group | Message)
        || matches!(kind, DataObject | DataStore | DataInput | DataOutput)
        || matches!(kind, Conversation | SubConversation | CallConversation)
}
