//! A private copy of one diagram's geometry. All phases work on it, and only what differs is written back.

mod read;
mod write;

use std::rc::Rc;

use bpmn_ir::{Handle, Kind, Point};

use crate::geometry::{Heading, Rect, Size, middle};

/// Cheap enough to clone that a phase can try several arrangements and keep the best.
#[derive(Clone)]
pub(crate) struct Canvas {
    diagram: Handle,
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// Where shapes stood before the edit. These places move with the drawing.
    pub gaps: Vec<Gap>,
    /// For each node, the links at it and at its boundary events.
    incident: Rc<[Vec<usize>]>,
}

/// Anything that is drawn as a shape.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub element: Handle,
    /// `None` until it is written.
    pub shape: Option<Handle>,
    pub role: Role,
    pub state: State,
    pub rect: Rect,
    pub label: Label,
    /// The pool or expanded sub-process that it belongs in.
    pub scope: Option<usize>,
    /// Its innermost lane. For a lane, the one around it.
    pub lane: Option<usize>,
    /// The activity on whose border it sits.
    pub host: Option<usize>,
    /// The way that its process runs.
    pub heading: Heading,
}

/// The place that a removed or moved shape has left.
#[derive(Clone, Copy)]
pub(crate) struct Gap {
    pub role: Role,
    pub rect: Rect,
}

/// Anything that is drawn as an edge.
#[derive(Clone)]
pub(crate) struct Link {
    pub element: Handle,
    /// `None` until it is written.
    pub edge: Option<Handle>,
    pub line: Line,
    pub state: State,
    pub ends: [End; 2],
    /// While the link is pending, the course that it had, if any.
    pub points: Vec<Point>,
    pub label: Label,
}

/// A text outside its shape, or beside its edge.
#[derive(Clone, Copy, Default)]
pub(crate) struct Label {
    /// `None` leaves the place to the viewer.
    pub rect: Option<Rect>,
    /// `None` if there are no words.
    pub text: Option<Size>,
    /// Whether its owner has changed, so that it may need another place.
    pub is_stale: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Placed,
    /// It waits for a place or a route, and is in nobody's way until then.
    Pending,
    /// It will go wherever this pending node goes.
    Carried(usize),
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Line {
    Sequence,
    Message,
    Association,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Node(usize),
    Link(usize),
    /// At something that this diagram does not show.
    Loose,
}

impl Role {
    /// The role that its kind alone gives an element.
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

    /// Whether it stretches around what it holds.
    pub fn is_frame(self) -> bool {
        matches!(self, Self::Expanded | Self::Pool | Self::Lane | Self::Group)
    }

    /// Whether outsiders must keep off it.
    pub fn is_solid(self) -> bool {
        !matches!(self, Self::Pool | Self::Lane | Self::Group)
    }

    pub fn is_artifact(self) -> bool {
        matches!(self, Self::Data | Self::Annotation)
    }

    /// Whether its outline meets its bounds only in the middle of each side.
    pub fn is_pointed(self) -> bool {
        matches!(self, Self::Event | Self::Gateway)
    }
}

impl End {
    pub fn node(self) -> Option<usize> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }
}

impl Node {
    /// Moves it together with its label.
    pub fn shift(&mut self, dx: f64, dy: f64) {
        self.rect = self.rect.moved(dx, dy);
        self.label.rect = self.label.rect.map(|label| label.moved(dx, dy));
    }
}

impl Canvas {
    pub fn placed(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(|(_, node)| node.state == State::Placed)
    }

    pub fn routed(&self) -> impl Iterator<Item = (usize, &Link)> {
        self.links.iter().enumerate().filter(|(_, link)| link.state == State::Placed)
    }

    /// The links at a node and at its boundary events.
    pub fn links_at(&self, node: usize) -> impl Iterator<Item = (usize, &Link)> {
        self.incident[node].iter().map(|&link| (link, &self.links[link]))
    }

    /// The sub-processes and the pool around a node, from the inside out.
    pub fn scopes(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].scope, |&scope| self.nodes[scope].scope)
    }

    /// The lanes around a node, from the inside out.
    pub fn lanes(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].lane, |&lane| self.nodes[lane].lane)
    }

    /// Whether a node belongs in a pool, lane or sub-process, wherever it is drawn.
    pub fn is_in(&self, node: usize, frame: usize) -> bool {
        self.scopes(node).chain(self.lanes(node)).any(|outer| outer == frame)
    }

    /// The rectangle around the placed nodes that pass a test.
    pub fn extent(&self, counts: impl Fn(usize) -> bool) -> Option<Rect> {
        self.placed().filter(|&(index, _)| counts(index)).map(|(_, node)| node.rect).reduce(Rect::union)
    }

    /// The placed shapes that something inside `scopes` must keep off.
    pub fn obstacles<'c>(&'c self, scopes: &'c [usize]) -> impl Iterator<Item = (usize, &'c Node)> {
        self.placed().filter(|(index, node)| node.role.is_solid() && !scopes.contains(index))
    }

    /// The labels that show words at a known place.
    pub fn labels(&self) -> impl Iterator<Item = Rect> {
        let all = self.placed().map(|(_, node)| node.label).chain(self.routed().map(|(_, link)| link.label));
        all.filter(|label| !label.is_stale).filter_map(|label| Some(Rect::around(label.rect?.center(), label.text?)))
    }

    /// The area that a node must stay in: what its lane shares with its pool or sub-process.
    pub fn room(&self, node: usize) -> Rect {
        let Node { scope, lane, .. } = self.nodes[node];
        let rect = |frame: usize| Some(&self.nodes[frame]).filter(|f| f.state == State::Placed).map(|f| f.rect);
        let outer = scope.and_then(rect).unwrap_or(Rect::EVERYWHERE);
        lane.and_then(rect).and_then(|lane| lane.intersection(outer)).unwrap_or(outer)
    }

    /// What an end of a link docks on, once that has its place.
    pub fn end_rect(&self, end: End) -> Option<Rect> {
        match end {
            End::Node(node) => Some(&self.nodes[node]).filter(|n| n.state == State::Placed).map(|n| n.rect),
            End::Link(link) if self.links[link].state == State::Placed => {
                middle(&self.links[link].points).map(Rect::at)
            }
            _ => None,
        }
    }

    /// Runs `work` with the canvas turned so that `heading` points to the right.
    pub fn turned<T>(&mut self, heading: Heading, work: impl FnOnce(&mut Self) -> T) -> T {
        if heading == Heading::Right {
            return work(self);
        }
        self.map(heading, Heading::to_local);
        let result = work(self);
        self.map(heading, Heading::to_page);
        result
    }

    fn map(&mut self, heading: Heading, turn: fn(Heading, Point) -> Point) {
        let map = |point| turn(heading, point);
        let map_label = |label: &mut Label| {
            label.rect = label.rect.map(|rect| rect.mapped(map));
            label.text = label.text.map(|size| heading.local_size(size));
        };
        for node in &mut self.nodes {
            node.rect = node.rect.mapped(map);
            map_label(&mut node.label);
        }
        self.gaps.iter_mut().for_each(|gap| gap.rect = gap.rect.mapped(map));
        for link in &mut self.links {
            link.points.iter_mut().for_each(|point| *point = map(*point));
            map_label(&mut link.label);
        }
    }
}
