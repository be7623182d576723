//! Copies a diagram out of the model.

use bpmn_ir::{Bounds, Diagram, Element, Handle, Kind, Process, Shape};
use rustc_hash::FxHashMap;

use super::{Canvas, End, Label, Line, Link, Node, Role, State, host_of, lane_of};
use crate::geometry::{Heading, Rect, is_sane};
use crate::sizes::{self, LABEL_WIDTH};

impl Canvas {
    /// Reads a diagram, and adds as pending those of `nodes` and `links` that it does not show. Shapes and edges with
    /// unusable coordinates are left out, and so are never touched.
    pub fn read<'m>(diagram: Diagram<'m>, nodes: &[Element<'m>], links: &[Element<'m>]) -> Self {
        let mut reader = Reader::default();
        for shape in diagram.shapes() {
            if let (Some(subject), Some(rect)) = (shape.subject(), shape.bounds().and_then(Rect::of)) {
                reader.add_node(subject, Some(shape), Some(rect));
            }
        }
        for &element in nodes {
            if !reader.ends.contains_key(&element.handle()) {
                reader.add_node(element, element.shapes().find(|shape| shape.diagram() == Some(diagram)), None);
            }
        }
        for edge in diagram.edges() {
            if let Some(subject) = edge.subject() {
                let points = Some(edge.waypoints()).filter(|line| line.len() > 1 && line.iter().all(|&p| is_sane(p)));
                let link = reader.add_link(subject);
                link.label.read(subject, edge.label_bounds());
                (link.edge, link.points, link.state) = (Some(edge.handle()), points.unwrap_or_default(), State::Placed);
            }
        }
        for &element in links {
            if !reader.ends.contains_key(&element.handle()) {
                reader.add_link(element);
            }
        }
        reader.relate_nodes();
        reader.join_links();
        reader.find_headings();
        let mut canvas = Self { nodes: reader.nodes, links: reader.links, ..Self::default() };
        canvas.index_links();
        canvas
    }
}

#[derive(Default)]
struct Reader<'m> {
    nodes: Vec<Node>,
    links: Vec<Link>,
    node_sources: Vec<(Element<'m>, Option<Shape<'m>>)>,
    link_sources: Vec<Element<'m>>,
    ends: FxHashMap<Handle, End>,
}

impl<'m> Reader<'m> {
    fn add_node(&mut self, element: Element<'m>, shape: Option<Shape<'m>>, rect: Option<Rect>) {
        let can_expand = element.kind().is_scope() || element.kind() == Kind::CallActivity;
        let role = match Role::of(element.kind()) {
            Role::Activity if can_expand && shape.is_some_and(Shape::is_expanded) => Role::Expanded,
            Role::Pool if shape.is_some_and(|shape| band_owner(shape).is_some()) => Role::Activity,
            role => role,
        };
        self.ends.entry(element.handle()).or_insert(End::Node(self.nodes.len()));
        self.node_sources.push((element, shape));
        let mut node = Node { shape: shape.map(|shape| shape.handle()), ..Node::new(element, role) };
        node.label.read(element, shape.and_then(Shape::label_bounds));
        self.nodes.push(rect.map_or(node, |rect| Node { rect, state: State::Placed, ..node }));
    }

    fn add_link(&mut self, element: Element<'m>) -> &mut Link {
        let index = self.links.len();
        self.ends.entry(element.handle()).or_insert(End::Link(index));
        self.link_sources.push(element);
        self.links.push(Link::new(element, Line::of(element.kind()).unwrap_or(Line::Association), [End::Loose; 2]));
        &mut self.links[index]
    }

    fn end(&self, element: Element<'m>) -> End {
        self.ends.get(&element.handle()).copied().unwrap_or(End::Loose)
    }

    fn relate_nodes(&mut self) {
        let mut frames = FxHashMap::default();
        for index in 0..self.nodes.len() {
            let (element, shape) = self.node_sources[index];
            let scope = element.scope().and_then(|scope| {
                let pool = || scope.cast::<Process<'_>>()?.pool().map(|pool| pool.element());
                let frame = || self.end(pool().unwrap_or(scope)).node().or_else(|| self.expanded_caller(scope));
                *frames.entry(scope.handle()).or_insert_with(frame)
            });
            let mut lanes = std::iter::successors(lane_of(element), |lane| lane.outer_lane());
            let lane = lanes.find_map(|lane| self.end(lane.element()).node());
            let host = host_of(element).or_else(|| band_owner(shape?)).and_then(|host| self.end(host).node());
            // A broken file can write a pool inside its own process.
            let scope = scope.filter(|_| element.kind() != Kind::Participant);
            self.nodes[index] = Node { scope, lane, host, ..self.nodes[index] };
            // Some tools draw the contents of a sub-process without marking it as expanded.
            if let Some(scope) = scope
                && self.nodes[scope].role == Role::Activity
                && self.nodes[index].state == State::Placed
                && self.nodes[scope].rect.holds(self.nodes[index].rect)
            {
                self.nodes[scope].role = Role::Expanded;
            }
        }
    }

    /// Returns the call activity that shows a process inside itself. Calls from called processes do not count, so that
    /// no two frames can hold each other.
    fn expanded_caller(&self, process: Element<'m>) -> Option<usize> {
        let callers = process.referrers().map(|call| call.holder()).filter(|it| it.kind() == Kind::CallActivity);
        let is_outermost = |caller: &Element<'m>| {
            let own = caller.ancestors().find(|outer| outer.kind() == Kind::Process);
            own.is_some_and(|own| own.referrers().all(|it| it.attribute() != Some("calledElement")))
        };
        let mut nodes = callers.filter(is_outermost).filter_map(|caller| self.end(caller).node());
        nodes.find(|&node| self.nodes[node].role == Role::Expanded)
    }

    fn join_links(&mut self) {
        for index in 0..self.links.len() {
            let link = self.link_sources[index];
            // A flow with one end missing must still stay docked at the other.
            let alone = || ["sourceRef", "targetRef"].map(|end| link.target_of(end));
            let ends = link.ends().map_or_else(alone, |(source, target)| [Some(source), Some(target)]);
            self.links[index].ends = ends.map(|end| end.map_or(End::Loose, |end| self.end(end)));
        }
    }

    /// Gives each node the direction of its process: along its pool or lanes, and as a clear majority of its flows
    /// point.
    fn find_headings(&mut self) {
        let mut votes: FxHashMap<Option<usize>, [usize; 4]> = FxHashMap::default();
        for link in self.links.iter().filter(|link| link.line == Line::Sequence) {
            if let ([End::Node(source), _], [first, .., last]) = (link.ends, &link.points[..]) {
                votes.entry(self.nodes[source].scope).or_default()[Heading::between(*first, *last) as usize] += 1;
            }
        }
        for index in 0..self.nodes.len() {
            let Node { scope, lane, .. } = self.nodes[index];
            let [right, down, left, up] = votes.get(&scope).copied().unwrap_or_default();
            let own = self.nodes[index].role.is_band().then_some(index);
            let band = own.or(lane).or(scope).filter(|&band| !self.nodes[band].role.is_solid());
            let is_vertical = match band.and_then(|band| Some((self.node_sources[band].1?, self.nodes[band].rect))) {
                Some((shape, rect)) if shape.attribute("isHorizontal").is_none() => rect.height() > 2.0 * rect.width(),
                Some((shape, _)) => !shape.is_horizontal(),
                None => down.max(up) > 2 * right.max(left),
            };
            self.nodes[index].heading = match is_vertical {
                true if up > 2 * down => Heading::Up,
                true => Heading::Down,
                false if left > 2 * right => Heading::Left,
                false => Heading::Right,
            };
        }
    }
}

impl Label {
    fn read(&mut self, owner: Element<'_>, bounds: Option<Bounds>) {
        self.rect = bounds.filter(Bounds::places_label).and_then(Rect::of);
        // Viewers wrap a text to its bounds if those are wider than usual.
        let wide = self.rect.map(Rect::width).filter(|&width| width > LABEL_WIDTH && self.text.is_some());
        if let Some((width, text)) = wide.zip(owner.label()) {
            self.text = Some(sizes::wrapped(text, width));
        }
    }
}

/// Returns the choreography activity of which a shape is a participant band.
fn band_owner(shape: Shape<'_>) -> Option<Element<'_>> {
    let id = shape.attribute("choreographyActivityShape")?;
    let owner = shape.model().with_id(id).find_map(|owner| owner.cast::<Shape<'_>>()?.subject())?;
    (owner.kind().is_flow_node() && !owner.kind().is_event() && shape.subject()?.kind() == Kind::Participant)
        .then_some(owner)
}
