//! Reads the nodes and links that one diagram has to show. Of the old geometry, only the members of groups count.

use bpmn_ir::{Diagram, Element, Handle, Kind, Model, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use super::groups::Groups;
use super::subjects::{Plan, is_expanded};
use crate::canvas::{Canvas, End, Line, Link, Node, Role, State, host_of, lane_of};
use crate::geometry::Rect;

/// Returns a canvas whose nodes have no coordinates yet. Each frame on it comes before the frames inside it.
pub(super) fn survey(model: &Model, plan: &Plan) -> (Canvas, Groups) {
    let diagram = plan.diagram.and_then(|diagram| model.get(diagram)?.cast::<Diagram<'_>>());
    let mut survey = Survey { canvas: Canvas::default(), model, ends: FxHashMap::default(), diagram };
    for planned in &plan.pools {
        let pool = match planned.pool.and_then(|pool| model.get(pool)) {
            Some(pool) => survey.add(pool, Role::Pool, None),
            None => survey.add_virtual_pool(),
        };
        if let Some(scope) = planned.scope.and_then(|scope| model.get(scope)) {
            survey.add_scope(scope, pool);
        }
    }
    let outside = survey.add_virtual_pool();
    if let Some(collaboration) = model.get(plan.subject).filter(|subject| subject.kind() == Kind::Collaboration) {
        survey.add_scope(collaboration, outside);
    }
    survey.add_extras(outside);
    survey.relate();
    survey.add_links();
    survey.move_artifacts_to_their_nodes(outside);
    survey.canvas.index_links();
    let groups = survey.read_groups();
    (survey.canvas, groups)
}

/// Whether another flow node in the same scope has the same id, so that no shape could refer to this one.
pub(super) fn is_ambiguous(element: Element<'_>) -> bool {
    let is_duplicate =
        |other: Element<'_>| other != element && other.kind().is_flow_node() && other.scope() == element.scope();
    element.kind().is_flow_node() && element.id().is_some_and(|id| element.model().with_id(id).any(is_duplicate))
}

struct Survey<'m> {
    canvas: Canvas,
    model: &'m Model,
    ends: FxHashMap<Handle, End>,
    diagram: Option<Diagram<'m>>,
}

impl<'m> Survey<'m> {
    fn add(&mut self, element: Element<'m>, role: Role, scope: Option<usize>) -> usize {
        let (index, mut node) = (self.canvas.nodes.len(), Node::new(element, role));
        (node.scope, node.state, node.label.is_stale) = (scope, State::Placed, true);
        self.ends.insert(element.handle(), End::Node(index));
        self.canvas.nodes.push(node);
        index
    }

    fn add_virtual_pool(&mut self) -> usize {
        self.canvas.nodes.push(Node { state: State::Virtual, ..Node::new(self.model.root(), Role::Pool) });
        self.canvas.nodes.len() - 1
    }

    fn node(&self, element: Element<'m>) -> Option<usize> {
        self.ends.get(&element.handle())?.node()
    }

    fn is_here(&self, shape: Shape<'m>) -> bool {
        shape.diagram() == self.diagram
    }

    fn add_scope(&mut self, scope: Element<'m>, frame: usize) {
        let mut stack = vec![(scope, frame)];
        while let Some((scope, frame)) = stack.pop() {
            for part in scope.children() {
                let kind = part.kind();
                let is_node = kind.is_activity() || kind.is_event() || kind.is_gateway();
                let is_artifact = kind.is_data_reference() || matches!(kind, Kind::TextAnnotation | Kind::Group);
                // Modelers write an artifact of any plane into the outermost scope.
                let is_on_other_plane = || {
                    let is_inner = |shape: Shape<'m>| {
                        let subject = shape.diagram().and_then(Diagram::subject);
                        !self.is_here(shape) && subject.is_some_and(|it| it.kind().is_sub_process() && it != scope)
                    };
                    part.shapes().next().is_some() && part.shapes().all(is_inner)
                };
                if kind == Kind::LaneSet {
                    for lane in part.descendants().filter(|lane| lane.kind() == Kind::Lane) {
                        self.add(lane, Role::Lane, Some(frame));
                    }
                } else if is_node && !is_ambiguous(part) || is_artifact && !is_on_other_plane() {
                    let shows_contents = is_expanded(part, self.diagram.map(|diagram| diagram.handle()));
                    let node =
                        self.add(part, if shows_contents { Role::Expanded } else { Role::of(kind) }, Some(frame));
                    stack.extend(shows_contents.then_some((part, node)));
                }
            }
        }
    }

    /// Adds the optional elements that the old diagram showed, such as data inputs, messages and conversations.
    fn add_extras(&mut self, outside: usize) {
        use Kind::*;
        let Some(diagram) = self.diagram else { return };
        let is_inner = diagram.subject().is_some_and(|subject| subject.kind().is_sub_process());
        for element in diagram.shapes().filter_map(|shape| shape.subject()) {
            let kind = element.kind();
            let is_data = matches!(kind, DataObject | DataStore | DataInput | DataOutput | Message);
            let is_conversation = matches!(kind, Conversation | SubConversation | CallConversation);
            let is_artifact = kind.is_data_reference() || matches!(kind, TextAnnotation | Group);
            let is_hidden = || element.scope().is_some_and(|it| it.kind().is_sub_process() && self.node(it).is_some());
            if self.node(element).is_none() && (is_data || is_conversation || is_artifact && (is_inner || !is_hidden()))
            {
                self.add(element, Role::of(kind), Some(outside));
            }
        }
    }

    fn relate(&mut self) {
        for index in 0..self.canvas.nodes.len() {
            let Some(element) = self.model.get(self.canvas.nodes[index].element) else { continue };
            let scope = self.canvas.nodes[index].scope;
            let sibling = |other| self.node(other).filter(|&other| self.canvas.nodes[other].scope == scope);
            let lane = lane_of(element).and_then(|lane| sibling(lane.element()));
            let host = host_of(element).and_then(|host| self.node(host));
            let scope = host.map_or(scope, |host| self.canvas.nodes[host].scope);
            self.canvas.nodes[index] = Node { lane, host, scope, ..self.canvas.nodes[index] };
        }
    }

    /// Adds the links between nodes, and then the associations that end on those links.
    fn add_links(&mut self) {
        let mut seen = FxHashSet::default();
        let mut ends: Vec<_> = self.canvas.placed().filter_map(|(_, node)| self.model.get(node.element)).collect();
        for _ in 0..2 {
            let holders = ends.iter().flat_map(|end| end.referrers().map(|it| it.holder()).chain(end.children()));
            let links = holders.filter_map(|it| if it.kind() == Kind::SourceRef { it.parent() } else { Some(it) });
            let mut found = Vec::new();
            for link in links {
                let Some(line) = Line::of(link.kind()).filter(|_| !seen.contains(&link.handle())) else { continue };
                let end = |end: Element<'m>| self.ends.get(&end.handle()).copied();
                let shown = |it: Element<'m>| match line {
                    // A message to a hidden node ends on the sub-process that hides it, if the file had it so.
                    Line::Message if link.edges().any(|edge| edge.diagram() == self.diagram) => {
                        end(it).or_else(|| it.ancestors().find_map(end))
                    }
                    _ => end(it),
                };
                let Some((Some(from), Some(to))) = link.ends().map(|(a, b)| (shown(a), shown(b))) else { continue };
                if line == Line::Association || from.node().and(to.node()).is_some() {
                    seen.insert(link.handle());
                    found.push((link, Link::new(link, line, [from, to])));
                }
            }
            ends = found.iter().map(|&(element, _)| element).collect();
            for (_, link) in found {
                self.ends.insert(link.element, End::Link(self.canvas.links.len()));
                self.canvas.links.push(link);
            }
        }
    }

    /// Moves annotations, and data that belongs to no pool, into the scope of the first node that they are linked to.
    fn move_artifacts_to_their_nodes(&mut self, outside: usize) {
        let canvas = &mut self.canvas;
        let mut moved = FxHashSet::default();
        for index in 0..canvas.links.len() {
            let [from, to] = canvas.links[index].ends;
            for (own, other) in [(from, to), (to, from)] {
                let (Some(own), Some(other)) = (own.node(), canvas.anchor(other)) else { continue };
                let (node, other) = (canvas.nodes[own], canvas.nodes[other]);
                let is_free = node.role == Role::Annotation || node.role == Role::Data && node.scope == Some(outside);
                if is_free && other.scope.is_some() && other.role != Role::Annotation && moved.insert(own) {
                    canvas.nodes[own].scope = other.scope;
                }
            }
        }
    }

    fn read_groups(&self) -> Groups {
        let nodes = &self.canvas.nodes;
        let groups: Vec<_> = (0..nodes.len()).filter(|&at| nodes[at].role == Role::Group).collect();
        if groups.is_empty() {
            return Vec::new();
        }
        let old = |element: Element<'m>| Rect::of(element.shapes().find(|&shape| self.is_here(shape))?.bounds()?);
        let rects: Vec<_> = nodes.iter().map(|node| self.model.get(node.element).and_then(old)).collect();
        let members = |group: usize| {
            let holds = |node: usize| rects[group].zip(rects[node]).is_some_and(|(a, b)| a.holds(b));
            (0..nodes.len()).filter(|&node| nodes[node].role.is_solid() && holds(node)).collect()
        };
        groups.into_iter().map(|group| (group, members(group))).collect()
    }
}
