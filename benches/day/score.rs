//! Measures a drawing from its shapes and edges. It shares no code with the layout.

use bpmn::ir::{Bounds, Diagram, Element, Event, FlowNode, Kind, Model, Point, SequenceFlow, text};

#[derive(Default)]
pub struct Score {
    pub defects: Vec<String>,
    /// The named branches whose label is nearest to a stretch that they share with another named branch.
    pub confused: Vec<String>,
    /// The elements whose label lies on a shape, a flow or another label.
    pub clashes: Vec<String>,
    pub crossings: usize,
}

struct Flow<'m> {
    element: Element<'m>,
    ends: [Element<'m>; 2],
    points: Vec<Point>,
    label: Option<Bounds>,
}

impl Flow<'_> {
    fn segments(&self) -> impl Iterator<Item = Bounds> {
        self.points.windows(2).map(|pair| span(pair[0], pair[1]))
    }
}

impl Score {
    pub fn of(model: &Model) -> Self {
        let mut score = Self::default();
        let nodes = model.all::<FlowNode<'_>>().filter(|it| it.shapes().next().is_none()).map(FlowNode::element);
        let flows = model.all::<SequenceFlow<'_>>().filter(|it| it.edges().next().is_none()).map(SequenceFlow::element);
        score.defects.extend(nodes.chain(flows).map(|it| format!("{it} is undrawn")));
        model.diagrams().for_each(|diagram| score.add(diagram));
        score
    }

    fn add(&mut self, diagram: Diagram<'_>) {
        let shapes = diagram.shapes().filter_map(|it| Some((it.subject()?, it.bounds()?, it.label_bounds())));
        let is_solid = |kind: Kind| kind.is_flow_node() || kind.is_data_reference() || kind == Kind::TextAnnotation;
        let shapes: Vec<_> = shapes.filter(|(it, ..)| is_solid(it.kind())).collect();
        let flows = diagram.edges().filter_map(|edge| {
            let element = edge.subject().filter(|it| matches!(it.kind(), Kind::SequenceFlow | Kind::MessageFlow))?;
            let label = shown(element, edge.label_bounds());
            Some(Flow { element, ends: element.ends()?.into(), points: edge.waypoints(), label })
        });
        let flows: Vec<_> = flows.filter(|flow| flow.points.len() > 1).collect();
        let solids: Vec<_> = shapes.iter().map(|&(element, bounds, _)| (element, bounds)).collect();
        self.add_shapes(diagram, &solids);
        for (at, flow) in flows.iter().enumerate() {
            self.add_flow(flow, &solids);
            let pairs = flows[..at].iter().flat_map(Flow::segments).flat_map(|a| flow.segments().map(move |b| (a, b)));
            self.crossings += pairs.filter(|&(a, b)| crosses(a, b) || crosses(b, a)).count();
            let is_sibling = |other: &&Flow<'_>| other.element != flow.element && other.ends[0] == flow.ends[0];
            if flows
                .iter()
                .filter(is_sibling)
                .any(|other| other.element.label().is_some() && shares_stretch(flow, other))
            {
                self.confused.push(flow.element.id().unwrap_or_default().to_owned());
            }
        }
        let outer =
            shapes.iter().filter(|(it, ..)| !it.kind().is_activity()).map(|&(it, _, label)| (it, shown(it, label)));
        let all = outer.chain(flows.iter().map(|flow| (flow.element, flow.label)));
        let labels: Vec<_> = all.filter_map(|(owner, label)| Some((owner, grown(label?, -2.0)))).collect();
        let clashes = |&&(_, label): &&(Element<'_>, Bounds)| {
            solids.iter().any(|&(it, bounds)| {
                let is_frame = it.kind().is_sub_process() || it.shapes().any(|shape| shape.is_expanded());
                overlaps(label, bounds) && !(is_frame && holds(bounds, label))
            }) || flows.iter().flat_map(Flow::segments).any(|segment| is_straight(segment) && overlaps(label, segment))
                || labels.iter().filter(|other| overlaps(label, other.1)).count() > 1
        };
        self.clashes.extend(labels.iter().filter(clashes).map(|(owner, _)| owner.id().unwrap_or_default().to_owned()));
    }

    fn add_shapes(&mut self, diagram: Diagram<'_>, solids: &[(Element<'_>, Bounds)]) {
        let place = |element: Element<'_>| element.shapes().find(|it| it.diagram() == Some(diagram))?.bounds();
        let is_part = |(inner, own): (Element<'_>, Bounds), (outer, bounds): (Element<'_>, Bounds)| {
            inner.ancestors().any(|it| it == outer)
                || inner.cast().and_then(Event::host).is_some_and(|host| host.element() == outer)
                || !inner.kind().is_flow_node() && outer.kind().is_sub_process() && holds(bounds, own)
        };
        for (at, &own) in solids.iter().enumerate() {
            let others = solids[..at].iter().filter(|&&other| !is_part(own, other) && !is_part(other, own));
            let overlapped = others.filter(|other| overlaps(grown(own.1, -1.0), other.1));
            self.defects.extend(overlapped.map(|other| format!("{} overlaps {}", own.0, other.0)));
            let Some(node) = own.0.cast::<FlowNode<'_>>() else { continue };
            let is_misplaced = match own.0.cast().and_then(Event::host).and_then(|host| place(host.element())) {
                Some(host) => !overlaps(host, own.1) || holds(host, own.1),
                None => {
                    let pool = node.process().and_then(|process| process.pool()).map(|pool| pool.element());
                    let frames = [node.parent(), node.lane().map(|lane| lane.element()), pool];
                    frames.into_iter().flatten().filter_map(place).any(|frame| !holds(grown(frame, 2.0), own.1))
                }
            };
            self.defects.extend(is_misplaced.then(|| format!("{node} is off its frame or host")));
        }
    }

    fn add_flow(&mut self, flow: &Flow<'_>, solids: &[(Element<'_>, Bounds)]) {
        let mut note = |is_so: bool, what: &str| self.defects.extend(is_so.then(|| format!("{} {what}", flow.element)));
        note(flow.element.kind() == Kind::SequenceFlow && !flow.segments().all(is_straight), "slants");
        note(
            flow.label.is_some_and(|label| flow.segments().all(|it| !overlaps(grown(label, 58.0), it))),
            "has a stray label",
        );
        for &(node, bounds) in solids.iter().filter(|(it, _)| it.kind().is_flow_node()) {
            let is_round = flow.ends.contains(&node) && !node.kind().is_activity();
            let inner = grown(bounds, if is_round { -0.3 * bounds.width } else { -4.0 });
            let is_around = flow.ends.iter().any(|end| end.ancestors().any(|outer| outer == node));
            note(!is_around && flow.segments().any(|it| is_straight(it) && overlaps(it, inner)), "runs through a node");
            let points = [flow.points[0], flow.points[flow.points.len() - 1]];
            let mut own = flow.ends.into_iter().zip(points).filter(|(end, _)| *end == node);
            note(own.any(|(_, point)| !holds(grown(bounds, 4.0), span(point, point))), "is undocked");
        }
    }
}

/// Returns where a viewer draws an element's name: wrapped, centred in the label's bounds, and from their top down.
fn shown(element: Element<'_>, bounds: Option<Bounds>) -> Option<Bounds> {
    let bounds = bounds?;
    let lines = text::wrap(element.label()?, 11.0, bounds.width.max(90.0));
    let width = lines.iter().map(|line| text::width(line, 11.0)).fold(0.0, f64::max);
    Some(Bounds::new(bounds.center().x - width / 2.0, bounds.y, width, 13.2 * lines.len() as f64))
}

/// Whether the point of a flow that is nearest to its label also lies on `other`.
fn shares_stretch(flow: &Flow<'_>, other: &Flow<'_>) -> bool {
    let Some(label) = flow.label else { return false };
    let nearest = |on: Bounds, to: Point| Point::new(to.x.clamp(on.x, on.right()), to.y.clamp(on.y, on.bottom()));
    let distance = |a: Point, b: Point| (a.x - b.x).hypot(a.y - b.y);
    let points = flow.segments().map(|segment| nearest(segment, label.center()));
    let point = points.min_by(|&a, &b| distance(a, label.center()).total_cmp(&distance(b, label.center())));
    point.is_some_and(|point| other.segments().any(|it| is_straight(it) && distance(nearest(it, point), point) < 3.0))
}

fn span(a: Point, b: Point) -> Bounds {
    Bounds::new(a.x.min(b.x), a.y.min(b.y), (a.x - b.x).abs(), (a.y - b.y).abs())
}

fn grown(it: Bounds, by: f64) -> Bounds {
    Bounds::new(it.x - by, it.y - by, it.width + 2.0 * by, it.height + 2.0 * by)
}

fn is_straight(segment: Bounds) -> bool {
    segment.width.min(segment.height) <= 1.5
}

fn overlaps(a: Bounds, b: Bounds) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

fn holds(outer: Bounds, inner: Bounds) -> bool {
    outer.x <= inner.x && outer.y <= inner.y && inner.right() <= outer.right() && inner.bottom() <= outer.bottom()
}

fn crosses(horizontal: Bounds, vertical: Bounds) -> bool {
    horizontal.height <= 1.5
        && vertical.width <= 1.5
        && (horizontal.x + 1.0..horizontal.right() - 1.0).contains(&vertical.x)
        && (vertical.y + 1.0..vertical.bottom() - 1.0).contains(&horizontal.y)
}
