//! Copies a diagram out of the model.

use bpmn_ir::{Bounds, Diagram, Element, Event, FlowNode, Handle, Kind, Lane, Process, Shape};
use rustc_hash::FxHashMap;

use super::{Canvas, End, Label, Line, Link, Node, Role, State};
use crate::geometry::{Heading, Rect, is_sane};
use crate::sizes;

impl Canvas {
    /// The diagram as it is drawn, and as pending those of `nodes` and `links` that it does not show.
    /// Shapes and edges with unusable coordinates are left out, and so never touched.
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
                let link = reader.add_link(subject, edge.label_bounds());
                (link.edge, link.points, link.state) = (Some(edge.handle()), points.unwrap_or_default(), State::Placed);
            }
        }
        for &element in links {
            if !reader.ends.contains_key(&element.handle()) {
                reader.add_link(element, None);
            }
        }
        reader.relate_nodes();
        let incident = reader.join_links().into();
        reader.find_headings();
        Self { diagram: diagram.handle(), nodes: reader.nodes, links: reader.links, gaps: Vec::new(), incident }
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
        let role = match Role::of(element.kind()) {
            Role::Activity if element.kind().is_scope() && shape.is_some_and(Shape::is_expanded) => Role::Expanded,
            Role::Pool if shape.is_some_and(|shape| band_owner(shape).is_some()) => Role::Activity,
            role => role,
        };
        let words = element.label().filter(|_| role.is_pointed() || role == Role::Data);
        self.ends.entry(element.handle()).or_insert(End::Node(self.nodes.len()));
        self.node_sources.push((element, shape));
        self.nodes.push(Node {
            element: element.handle(),
            shape: shape.map(|shape| shape.handle()),
            role,
            state: if rect.is_some() { State::Placed } else { State::Pending },
            rect: rect.unwrap_or_default(),
            label: label(words, shape.and_then(Shape::label_bounds)),
            scope: None,
            lane: None,
            host: None,
            heading: Heading::Right,
        });
    }

    fn add_link(&mut self, element: Element<'m>, label_bounds: Option<Bounds>) -> &mut Link {
        let line = match element.kind() {
            Kind::SequenceFlow => Line::Sequence,
            Kind::MessageFlow => Line::Message,
            _ => Line::Association,
        };
        let index = self.links.len();
        self.ends.entry(element.handle()).or_insert(End::Link(index));
        self.link_sources.push(element);
        self.links.push(Link {
            element: element.handle(),
            edge: None,
            line,
            state: State::Pending,
            ends: [End::Loose; 2],
            points: Vec::new(),
            label: label(element.label(), label_bounds),
        });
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
                *frames.entry(scope.handle()).or_insert_with(|| self.end(pool().unwrap_or(scope)).node())
            });
            let lane = match element.cast::<Lane<'_>>() {
                Some(lane) => lane.outer_lane(),
                None => element.cast().and_then(FlowNode::lane),
            };
            let lane = std::iter::successors(lane, |lane| lane.outer_lane()).find_map(|l| self.end(l.element()).node());
            let host = element.cast().and_then(Event::host).filter(|host| host.kind().is_activity());
            let host = host.map(FlowNode::element).or_else(|| band_owner(shape?));
            let host = host.and_then(|host| self.end(host).node());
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

    /// Returns the links at each node.
    fn join_links(&mut self) -> Vec<Vec<usize>> {
        let mut incident = vec![Vec::new(); self.nodes.len()];
        for index in 0..self.links.len() {
            let Some((source, target)) = self.link_sources[index].ends() else { continue };
            let ends = [self.end(source), self.end(target)];
            self.links[index].ends = ends;
            let nodes = ends.into_iter().filter_map(End::node).flat_map(|node| [Some(node), self.nodes[node].host]);
            for node in nodes.flatten() {
                if incident[node].last() != Some(&index) {
                    incident[node].push(index);
                }
            }
        }
        incident
    }

    /// A process runs along its pool or lanes, and the way that clearly most of its flows point.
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
            let own = matches!(self.nodes[index].role, Role::Pool | Role::Lane).then_some(index);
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

fn label(words: Option<&str>, bounds: Option<Bounds>) -> Label {
    Label { rect: bounds.and_then(Rect::of), text: words.map(sizes::label), is_stale: false }
}

/// The choreography activity of which a shape is a participant's band.
fn band_owner(shape: Shape<'_>) -> Option<Element<'_>> {
    let id = shape.attribute("choreographyActivityShape")?;
    let owner = shape.model().with_id(id).find_map(|owner| owner.cast::<Shape<'_>>()?.subject())?;
    (owner.kind().is_flow_node() && !owner.kind().is_event() && shape.subject()?.kind() == Kind::Participant)
        .then_some(owner)
}
