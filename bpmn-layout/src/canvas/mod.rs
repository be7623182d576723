//! The geometry of one diagram, apart from the model. Placers, the router and the label placer all work on it.

mod parts;
mod read;
mod write;

use std::rc::Rc;

use bpmn_ir::Point;

use crate::geometry::{Heading, Rect, middle, segments, slants};
pub(crate) use parts::{End, Gap, Label, Line, Link, Node, Role, State, host_of, lane_of};

/// The shapes and edges of one diagram, which refer to each other by index. It is cheap enough to clone that a placer
/// can try several arrangements and keep the best.
#[derive(Clone, Default)]
pub(crate) struct Canvas {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    /// Where shapes stood before the edit. These places move with the drawing.
    pub gaps: Vec<Gap>,
    /// For each node, the links at it and at its boundary events.
    incident: Rc<[Vec<usize>]>,
}

impl Canvas {
    /// Prepares [`Canvas::links_at`], once all nodes have their hosts and all links their ends.
    pub fn index_links(&mut self) {
        let mut incident = vec![Vec::new(); self.nodes.len()];
        for (index, link) in self.links.iter().enumerate() {
            for node in link.end_nodes().flat_map(|node| [Some(node), self.nodes[node].host]).flatten() {
                if incident[node].last() != Some(&index) {
                    incident[node].push(index);
                }
            }
        }
        self.incident = incident.into();
    }

    /// Gives a node its place.
    pub fn put(&mut self, node: usize, rect: Rect) {
        (self.nodes[node].rect, self.nodes[node].state) = (rect, State::Placed);
    }

    pub fn placed(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(|(_, node)| node.state == State::Placed)
    }

    pub fn routed(&self) -> impl Iterator<Item = (usize, &Link)> {
        self.links.iter().enumerate().filter(|(_, link)| link.state == State::Placed)
    }

    /// Returns the links at a node and at its boundary events.
    pub fn links_at(&self, node: usize) -> impl Iterator<Item = (usize, &Link)> {
        self.incident[node].iter().map(|&link| (link, &self.links[link]))
    }

    /// Returns the sub-processes and the pool around a node, from the inside out.
    pub fn scopes(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].scope, |&scope| self.nodes[scope].scope)
    }

    /// Returns the bounds of the outermost pool or sub-process around a node, or else the node's own.
    pub fn outermost(&self, node: usize) -> Rect {
        self.nodes[self.scopes(node).last().unwrap_or(node)].rect
    }

    /// Whether a link is laid out as a flow: a sequence or message flow, or the association to a compensation handler.
    pub fn is_flow(&self, link: &Link) -> bool {
        let is_handler = |node: usize| matches!(self.nodes[node].role, Role::Activity | Role::Expanded);
        link.line != Line::Association
            || link.nodes().is_some_and(|[from, to]| self.nodes[from].host.is_some() && is_handler(to))
    }

    /// Returns the node that stands for an end. For a link, that is one of its own ends, and a pool only if both are.
    pub fn anchor(&self, end: End) -> Option<usize> {
        let End::Link(link) = end else { return end.node() };
        self.links[link].nodes()?.into_iter().min_by_key(|&node| self.nodes[node].role == Role::Pool)
    }

    /// Returns the lanes around a node, from the inside out.
    pub fn lanes(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.nodes[node].lane, |&lane| self.nodes[lane].lane)
    }

    /// Whether a node belongs in a pool, lane or sub-process, wherever it is drawn.
    pub fn is_in(&self, node: usize, frame: usize) -> bool {
        self.scopes(node).chain(self.lanes(node)).any(|outer| outer == frame)
    }

    /// Returns the bounding box of the placed nodes for which `counts` holds.
    pub fn extent(&self, counts: impl Fn(usize) -> bool) -> Option<Rect> {
        self.placed().filter(|&(index, _)| counts(index)).map(|(_, node)| node.rect).reduce(Rect::union)
    }

    /// Whether a shape has negative coordinates, which some viewers cut off.
    pub fn is_off_page(&self) -> bool {
        self.placed().any(|(_, node)| node.rect.left.min(node.rect.top) < 0.0)
    }

    /// Returns the placed shapes that something inside `scopes` must keep off.
    pub fn obstacles<'c>(&'c self, scopes: &'c [usize]) -> impl Iterator<Item = (usize, &'c Node)> {
        self.placed().filter(|(index, node)| node.role.is_solid() && !scopes.contains(index))
    }

    /// Returns where flows cross. It compares each horizontal segment with each vertical one.
    pub fn crossings(&self) -> Vec<Point> {
        let flows = self.routed().filter(|(_, link)| self.is_flow(link));
        let parts = flows.flat_map(|(_, link)| segments(&link.points)).filter(|&segment| !slants(segment));
        let (across, down): (Vec<_>, Vec<_>) =
            parts.map(|(a, b)| Rect::spanning(a, b)).partition(|part| part.width() > part.height());
        let crossing = |one: &Rect, other: &Rect| one.overlaps(*other).then(|| Point::new(other.left, one.top));
        across.iter().flat_map(|one| down.iter().filter_map(move |other| crossing(one, other))).collect()
    }

    /// Returns the area of each label that has text and a settled position.
    pub fn labels(&self) -> impl Iterator<Item = Rect> {
        let all = self.placed().map(|(_, node)| node.label).chain(self.routed().map(|(_, link)| link.label));
        all.filter(|label| !label.is_stale).filter_map(Label::area)
    }

    pub fn label(&self, owner: End) -> Label {
        match owner {
            End::Node(node) => self.nodes[node].label,
            End::Link(link) => self.links[link].label,
            End::Loose => Label::default(),
        }
    }

    pub fn label_mut(&mut self, owner: End) -> Option<&mut Label> {
        match owner {
            End::Node(node) => Some(&mut self.nodes[node].label),
            End::Link(link) => Some(&mut self.links[link].label),
            End::Loose => None,
        }
    }

    /// Returns the area that a node must stay in: what its lane shares with its pool or sub-process.
    pub fn room(&self, node: usize) -> Rect {
        let Node { scope, lane, .. } = self.nodes[node];
        let rect = |frame: usize| Some(&self.nodes[frame]).filter(|f| f.state == State::Placed).map(|f| f.rect);
        let outer = scope.and_then(rect).unwrap_or(Rect::EVERYWHERE);
        lane.and_then(rect).and_then(|lane| lane.intersection(outer)).unwrap_or(outer)
    }

    /// Returns the bounds of what a link's end docks on, if that is placed. For a link, they are a point on it.
    pub fn end_rect(&self, end: End) -> Option<Rect> {
        match end {
            End::Node(node) => Some(&self.nodes[node]).filter(|n| n.state == State::Placed).map(|n| n.rect),
            End::Link(link) if self.links[link].state == State::Placed => {
                middle(&self.links[link].points).map(Rect::at)
            }
            _ => None,
        }
    }

    /// Runs `work` on the canvas in the local coordinates of `heading`, in which that points to the right.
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
