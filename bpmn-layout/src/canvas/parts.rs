//! The nodes, links and labels of a canvas.

use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, Lane, Point};

use crate::geometry::{Heading, Rect, Size};
use crate::sizes;

/// Anything that is drawn as a shape.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub element: Handle,
    pub kind: Kind,
    /// The shape that the node was read from, if any.
    pub shape: Option<Handle>,
    pub role: Role,
    pub state: State,
    pub rect: Rect,
    pub label: Label,
    /// The pool or expanded sub-process that the node belongs in.
    pub scope: Option<usize>,
    /// The node's innermost lane. For a lane, this is the lane around it.
    pub lane: Option<usize>,
    /// For a boundary event, the activity that it is attached to.
    pub host: Option<usize>,
    /// The direction in which the node's process runs.
    pub heading: Heading,
}

/// Anything that is drawn as an edge.
#[derive(Clone)]
pub(crate) struct Link {
    pub element: Handle,
    /// The edge that the link was read from, if any.
    pub edge: Option<Handle>,
    pub line: Line,
    pub state: State,
    /// The source and the target.
    pub ends: [End; 2],
    /// The waypoints. A pending link keeps its old ones until it is routed.
    pub points: Vec<Point>,
    /// For a flow that has to go around other nodes, the y at which the placer left room for it.
    pub track: Option<f64>,
    pub label: Label,
}

/// A text outside its shape, or beside its edge.
#[derive(Clone, Copy, Default)]
pub(crate) struct Label {
    /// The label's bounds. `None` leaves its position to the viewer.
    pub rect: Option<Rect>,
    /// The size of the text, or `None` if there is no text.
    pub text: Option<Size>,
    /// Whether the label's owner is new or has changed, so that the label may need another position.
    pub is_stale: bool,
    /// Whether the edit has changed the text.
    pub is_renamed: bool,
}

/// The place that a removed or moved shape has left.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    pub role: Role,
    pub rect: Rect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Placed,
    /// Waits for a place or a route, and is no obstacle until then.
    Pending,
    /// Will move together with the pending node that has this index.
    Carried(usize),
    /// Is never drawn. In a new drawing, a virtual pool holds what has no real pool.
    Virtual,
}

/// What a node is, as far as layout cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Activity,
    Event,
    Gateway,
    /// A sub-process that shows its contents.
    Expanded,
    Data,
    Annotation,
    Pool,
    Lane,
    Group,
}

/// The kind of line that a link is drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Line {
    Sequence,
    Message,
    Association,
}

/// What the source or the target of a link is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Node(usize),
    Link(usize),
    /// Something that this diagram does not show.
    Loose,
}

impl Node {
    /// Makes a pending node that is not yet related to any other.
    pub fn new(element: Element<'_>, role: Role) -> Self {
        Self {
            element: element.handle(),
            kind: element.kind(),
            shape: None,
            role,
            state: State::Pending,
            rect: Rect::default(),
            label: Label::of(element, role.is_event_or_gateway() || role == Role::Data),
            scope: None,
            lane: None,
            host: None,
            heading: Heading::Right,
        }
    }

    /// Moves the node together with its label.
    pub fn shift(&mut self, dx: f64, dy: f64) {
        self.rect = self.rect.moved(dx, dy);
        self.label.rect = self.label.rect.map(|label| label.moved(dx, dy));
    }
}

/// Returns the innermost lane of a flow node, or the lane around a lane.
pub(crate) fn lane_of(element: Element<'_>) -> Option<Lane<'_>> {
    element.cast().map_or_else(|| element.cast().and_then(FlowNode::lane), Lane::outer_lane)
}

/// Returns the activity that a boundary event is attached to.
pub(crate) fn host_of(element: Element<'_>) -> Option<Element<'_>> {
    element.cast().and_then(Event::host).map(FlowNode::element).filter(|host| host.kind().is_activity())
}

impl Link {
    /// Makes a pending link.
    pub fn new(element: Element<'_>, line: Line, ends: [End; 2]) -> Self {
        let (label, element) = (Label::of(element, line != Line::Association), element.handle());
        Self { element, edge: None, line, state: State::Pending, ends, points: Vec::new(), track: None, label }
    }

    /// Returns the source and the target, if both are nodes.
    pub fn nodes(&self) -> Option<[usize; 2]> {
        Some([self.ends[0].node()?, self.ends[1].node()?])
    }

    /// Returns those of the two ends that are nodes.
    pub fn end_nodes(&self) -> impl Iterator<Item = usize> + use<> {
        self.ends.into_iter().filter_map(End::node)
    }

    /// Whether two links fan out from one node or in to one, and so may share a segment.
    pub fn is_sibling_of(&self, other: &Self) -> bool {
        self.line == other.line && (self.ends[0] == other.ends[0]) != (self.ends[1] == other.ends[1])
    }

    /// Moves the link together with its label.
    pub fn shift(&mut self, dx: f64, dy: f64) {
        self.points.iter_mut().for_each(|point| *point = Point::new(point.x + dx, point.y + dy));
        self.label.rect = self.label.rect.map(|label| label.moved(dx, dy));
    }
}

impl Label {
    fn of(element: Element<'_>, shows_name: bool) -> Self {
        Self { text: shows_name.then(|| element.label()).flatten().map(sizes::label), ..Self::default() }
    }

    /// Returns the size of the text, or without text that of the bounds.
    pub fn size(self) -> Size {
        self.text.or(self.rect.map(Rect::size)).unwrap_or_default()
    }

    /// Returns where a viewer draws the text: centred in the bounds, from their top down.
    pub fn shown(self) -> Option<Rect> {
        let (rect, size) = (self.rect?, self.size());
        Some(Rect::around(Point::new(rect.center().x, rect.top + size.height / 2.0), size))
    }

    /// Returns what the text covers, if there is text and it has a position.
    pub fn area(self) -> Option<Rect> {
        self.shown().filter(|_| self.text.is_some())
    }

    /// Follows a change of the text: bounds that are too small for it grow, and the label may need another position.
    pub fn refit(&mut self) {
        let fits = |rect: &Rect| self.size().width <= rect.width() && self.size().height <= rect.height() + 1.0;
        self.rect = self.rect.filter(fits).or(self.shown().map(Rect::snapped));
        (self.is_stale, self.is_renamed) = (self.text.is_some(), true);
    }

    pub fn needs_place(self) -> bool {
        self.is_stale && (self.text.is_some() || self.rect.is_some())
    }
}

impl Role {
    /// Returns the role of an element of this kind. Only its shape can say whether a sub-process is expanded.
    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::Participant => Self::Pool,
            Kind::Lane => Self::Lane,
            Kind::Group | Kind::Process | Kind::Collaboration | Kind::LaneSet => Self::Group,
            Kind::TextAnnotation => Self::Annotation,
            _ if kind.is_event() => Self::Event,
            _ if kind.is_gateway() => Self::Gateway,
            _ if kind.is_flow_node() => Self::Activity,
            _ => Self::Data,
        }
    }

    /// Whether this is a frame: a shape that contains others, and stretches around them.
    pub fn is_frame(self) -> bool {
        matches!(self, Self::Expanded | Self::Pool | Self::Lane | Self::Group)
    }

    /// Whether this is a band: a pool or a lane.
    pub fn is_band(self) -> bool {
        matches!(self, Self::Pool | Self::Lane)
    }

    /// Whether shapes and flows that do not belong inside must keep off this shape.
    pub fn is_solid(self) -> bool {
        !matches!(self, Self::Pool | Self::Lane | Self::Group)
    }

    pub fn is_artifact(self) -> bool {
        matches!(self, Self::Data | Self::Annotation)
    }

    /// The outline of these shapes meets their bounds only in the middle of each side, and their label is outside.
    pub fn is_event_or_gateway(self) -> bool {
        matches!(self, Self::Event | Self::Gateway)
    }
}

impl Line {
    /// Returns the line for an element of this kind, or `None` if it is not drawn as an edge.
    pub fn of(kind: Kind) -> Option<Self> {
        use Kind::*;
        match kind {
            SequenceFlow => Some(Self::Sequence),
            MessageFlow => Some(Self::Message),
            Association | DataInputAssociation | DataOutputAssociation | ConversationLink => Some(Self::Association),
            _ => None,
        }
    }
}

impl End {
    pub fn node(self) -> Option<usize> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }
}
