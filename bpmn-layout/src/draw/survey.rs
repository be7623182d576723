//! Reads what one diagram has to show. Of the old geometry, only what each group enclosed counts.

use bpmn_ir::{Diagram, Element, Event, FlowNode, Handle, Kind, Lane, Model, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sheet::{End, Line, Link, Node, Role, Sheet};
use super::subjects::{Plan, is_expanded};
use crate::geometry::Rect;

pub(super) fn survey(model: &Model, plan: &Plan) -> Sheet {
    let diagram = plan.diagram.and_then(|diagram| model.get(diagram)?.cast::<Diagram<'_>>());
    let mut survey = Survey { sheet: Sheet::default(), elements: Vec::new(), ends: FxHashMap::default(), diagram };
    for strip in &plan.strips {
        let pool = survey.add(strip.pool.and_then(|pool| model.get(pool)), Role::Pool, None);
        strip.scope.and_then(|scope| model.get(scope)).into_iter().for_each(|scope| survey.add_scope(scope, pool));
    }
    let outside = survey.add(None, Role::Pool, None);
    let collaboration = model.get(plan.subject).filter(|subject| subject.kind() == Kind::Collaboration);
    collaboration.into_iter().for_each(|collaboration| survey.add_scope(collaboration, outside));
    survey.add_extras(outside);
    survey.relate();
    survey.add_links();
    survey.adopt_artifacts(outside);
    survey.read_groups();
    survey.sheet
}

/// No shape can name a node whose id another in its scope has too.
pub(super) fn is_ambiguous(element: Element<'_>) -> bool {
    let is_rival =
        |other: Element<'_>| other != element && other.kind().is_flow_node() && other.scope() == element.scope();
    element.kind().is_flow_node() && element.id().is_some_and(|id| element.model().with_id(id).any(is_rival))
}

pub(super) fn line_of(kind: Kind) -> Option<Line> {
    use Kind::*;
    match kind {
        SequenceFlow => Some(Line::Sequence),
        MessageFlow => Some(Line::Message),
        Association | DataInputAssociation | DataOutputAssociation | ConversationLink => Some(Line::Association),
        _ => None,
    }
}

struct Survey<'m> {
    sheet: Sheet,
    elements: Vec<Option<Element<'m>>>,
    ends: FxHashMap<Handle, End>,
    diagram: Option<Diagram<'m>>,
}

impl<'m> Survey<'m> {
    fn add(&mut self, element: Option<Element<'m>>, role: Role, parent: Option<usize>) -> usize {
        let (index, handle) = (self.elements.len(), element.map(Element::handle));
        let is_start = element.is_some_and(|element| element.kind() == Kind::StartEvent);
        self.ends.extend(handle.map(|handle| (handle, End::Node(index))));
        self.elements.push(element);
        self.sheet.nodes.push(Node { element: handle, role, parent, lane: None, host: None, is_start });
        index
    }

    fn node(&self, element: Element<'m>) -> Option<usize> {
        self.ends.get(&element.handle())?.node()
    }

    fn is_here(&self, shape: Shape<'m>) -> bool {
        shape.diagram() == self.diagram
    }

    fn add_scope(&mut self, scope: Element<'m>, frame: usize) {
        let mut due = vec![(scope, frame)];
        while let Some((scope, frame)) = due.pop() {
            for part in scope.children() {
                let kind = part.kind();
                let is_node = kind.is_activity() || kind.is_event() || kind.is_gateway();
                let is_artifact = kind.is_data_reference() || matches!(kind, Kind::TextAnnotation | Kind::Group);
                // Modelers write an artifact of any plane into the outermost scope.
                let is_elsewhere = || {
                    let is_inner = |shape: Shape<'m>| {
                        let subject = shape.diagram().and_then(Diagram::subject);
                        !self.is_here(shape) && subject.is_some_and(|it| it.kind().is_sub_process() && it != scope)
                    };
                    part.shapes().next().is_some() && part.shapes().all(is_inner)
                };
                if kind == Kind::LaneSet {
                    for lane in part.descendants().filter(|lane| lane.kind() == Kind::Lane) {
                        self.add(Some(lane), Role::Lane, Some(frame));
                    }
                } else if is_node && !is_ambiguous(part) || is_artifact && !is_elsewhere() {
                    let is_open = is_expanded(part, self.diagram.map(|diagram| diagram.handle()));
                    let node = self.add(Some(part), if is_open { Role::Expanded } else { Role::of(kind) }, Some(frame));
                    due.extend(is_open.then_some((part, node)));
                }
            }
        }
    }

    /// Adds what needs no shape here but has one.
    fn add_extras(&mut self, outside: usize) {
        use Kind::*;
        let Some(diagram) = self.diagram else { return };
        let is_inner = diagram.subject().is_some_and(|subject| subject.kind().is_sub_process());
        for element in diagram.shapes().filter_map(|shape| shape.subject()) {
            let kind = element.kind();
            let is_data = matches!(kind, DataObject | DataStore | DataInput | DataOutput | Message);
            let is_talk = matches!(kind, Conversation | SubConversation | CallConversation);
            let is_artifact = kind.is_data_reference() || matches!(kind, TextAnnotation | Group);
            let is_hidden = || element.scope().is_some_and(|it| it.kind().is_sub_process() && self.node(it).is_some());
            if self.node(element).is_none() && (is_data || is_talk || is_artifact && (is_inner || !is_hidden())) {
                self.add(Some(element), Role::of(kind), Some(outside));
            }
        }
    }

    fn relate(&mut self) {
        for index in 0..self.elements.len() {
            let Some(element) = self.elements[index] else { continue };
            let parent = self.sheet.nodes[index].parent;
            let sibling = |other| self.node(other).filter(|&other| self.sheet.nodes[other].parent == parent);
            let lane = match element.cast::<Lane<'_>>() {
                Some(lane) => lane.outer_lane(),
                None => element.cast().and_then(FlowNode::lane),
            };
            let lane = lane.and_then(|lane| sibling(lane.element()));
            let host = element.cast().and_then(Event::host).filter(|host| host.kind().is_activity());
            let host = host.and_then(|host| self.node(host.element()));
            let parent = host.map_or(parent, |host| self.sheet.nodes[host].parent);
            self.sheet.nodes[index] = Node { lane, host, parent, ..self.sheet.nodes[index] };
        }
    }

    /// Links between nodes come first, and then the associations that end on those.
    fn add_links(&mut self) {
        let mut seen = FxHashSet::default();
        let mut due: Vec<_> = self.elements.iter().flatten().copied().collect();
        for _ in 0..2 {
            let holders = due.iter().flat_map(|end| end.referrers().map(|it| it.holder()).chain(end.children()));
            let links = holders.filter_map(|it| if it.kind() == Kind::SourceRef { it.parent() } else { Some(it) });
            let mut found = Vec::new();
            for link in links {
                let Some(line) = line_of(link.kind()).filter(|_| !seen.contains(&link.handle())) else { continue };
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
                    found.push((link, Link { element: link.handle(), line, ends: [from, to] }));
                }
            }
            due = found.iter().map(|&(element, _)| element).collect();
            for (_, link) in found {
                self.ends.insert(link.element, End::Link(self.sheet.links.len()));
                self.sheet.links.push(link);
            }
        }
    }

    /// Moves annotations, and data that belongs to no frame, in with the first node that they are linked to.
    fn adopt_artifacts(&mut self, outside: usize) {
        let sheet = &mut self.sheet;
        let mut adopted = FxHashSet::default();
        for index in 0..sheet.links.len() {
            let [from, to] = sheet.links[index].ends;
            for (own, other) in [(from, to), (to, from)] {
                let (Some(own), Some(other)) = (own.node(), sheet.anchor(other)) else { continue };
                let (node, other) = (sheet.nodes[own], sheet.nodes[other]);
                let is_free = node.role == Role::Annotation || node.role == Role::Data && node.parent == Some(outside);
                if is_free && other.parent.is_some() && other.role != Role::Annotation && adopted.insert(own) {
                    sheet.nodes[own].parent = other.parent;
                }
            }
        }
    }

    fn read_groups(&mut self) {
        let groups: Vec<_> = (0..self.elements.len()).filter(|&at| self.sheet.nodes[at].role == Role::Group).collect();
        if groups.is_empty() {
            return;
        }
        let old = |element: Element<'m>| Rect::of(element.shapes().find(|&shape| self.is_here(shape))?.bounds()?);
        let rects: Vec<_> = self.elements.iter().map(|element| element.and_then(old)).collect();
        for group in groups {
            let holds = |&node: &usize| {
                self.sheet.nodes[node].role.is_solid() && rects[group].zip(rects[node]).is_some_and(|(a, b)| a.holds(b))
            };
            let held = (0..rects.len()).filter(holds).collect();
            self.sheet.groups.push((group, held));
        }
    }
}
