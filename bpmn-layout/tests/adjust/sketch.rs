//! Drawings to edit, and what must hold for any drawing afterwards.

use bpmn_edit::{Editor, Operation};
use bpmn_ir::{
    Bounds, Edge, FlowNode, Handle, Kind, Lane, Layout, Model, ModelError, Point, SequenceFlow, Transaction,
};
use bpmn_layout::AutoLayout;
use serde_json::{Value, json};

/// `start`, `a`, `b`, `c` and `end` in a row in the lane `upper` of `pool`, over the lane `lower` and the pool `other`.
pub fn row() -> Model {
    row_mapped(|x, y| (x, y), true)
}

/// [`row`] with each point mapped, to turn or mirror it.
pub fn row_mapped(map: fn(f64, f64) -> (f64, f64), is_horizontal: bool) -> Model {
    let shapes = [
        ("pool", [10, 10, 800, 300]),
        ("upper", [40, 10, 800, 160]),
        ("lower", [40, 160, 800, 300]),
        ("other", [10, 350, 800, 410]),
        ("start", [94, 62, 130, 98]),
        ("a", [180, 40, 280, 120]),
        ("b", [330, 40, 430, 120]),
        ("c", [480, 40, 580, 120]),
        ("end", [630, 62, 666, 98]),
    ];
    let (mut flows, mut drawing) = (String::new(), String::new());
    for (at, (id, sides)) in shapes.into_iter().enumerate() {
        let [left, top, right, bottom] = sides.map(f64::from);
        let ((x, y), (u, v)) = (map(left, top), map(right, bottom));
        let (width, height, x, y) = ((u - x).abs(), (v - y).abs(), x.min(u), y.min(v));
        let band = if at < 4 { format!(r#" isHorizontal="{is_horizontal}""#) } else { String::new() };
        drawing += &format!(
            r#"<d:BPMNShape id="{id}_di" bpmnElement="{id}"{band} v:fill="red">
                 <dc:Bounds x="{x}" y="{y}" width="{width}" height="{height}"/></d:BPMNShape>"#
        );
    }
    for pair in shapes[4..].windows(2) {
        let ((from, source), (to, target)) = (pair[0], pair[1]);
        let ((x, y), (u, v)) = (map(source[2].into(), 80.0), map(target[0].into(), 80.0));
        flows += &format!(r#"<sequenceFlow id="from_{from}" sourceRef="{from}" targetRef="{to}"/>"#);
        drawing += &format!(
            r#"<d:BPMNEdge id="from_{from}_di" bpmnElement="from_{from}" targetElement="{to}_di">
                 <di:waypoint x="{x}" y="{y}"/><di:waypoint x="{u}" y="{v}"/></d:BPMNEdge>"#
        );
    }
    let entries: String = shapes[4..].iter().map(|(id, _)| format!("<flowNodeRef>{id}</flowNodeRef>")).collect();
    let xml = format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:v="urn:vendor"
             xmlns:d="http://www.omg.org/spec/BPMN/20100524/DI" xmlns:dc="http://www.omg.org/spec/DD/20100524/DC"
             xmlns:di="http://www.omg.org/spec/DD/20100524/DI">
           <collaboration id="all"><participant id="pool" processRef="p"/><participant id="other"/></collaboration>
           <process id="p"><laneSet><lane id="upper">{entries}</lane><lane id="lower"/></laneSet>
             <startEvent id="start"/><task id="a"/><task id="b"/><task id="c"/><endEvent id="end"/>{flows}</process>
           <d:BPMNDiagram id="main"><d:BPMNPlane bpmnElement="all">{drawing}</d:BPMNPlane></d:BPMNDiagram>
           </definitions>"#
    );
    bpmn_xml::read_str(&xml).unwrap()
}

pub fn task(id: &str) -> Value {
    json!({"type": "task", "id": id, "label": id})
}

pub fn apply(model: Model, function: &str, arguments: Value) -> Model {
    let batch = Operation::parse_batch(&json!([{"function": function, "arguments": arguments}]).to_string()).unwrap();
    let mut editor = Editor::new(model).with_layout(AutoLayout::new());
    editor.apply(&batch).unwrap();
    editor.into_model()
}

pub fn add_after(model: Model, anchor: &str, element: Value) -> Model {
    apply(model, "add_element", json!({"element": element, "after_id": anchor}))
}

/// Makes a change without the editor, as a custom operation would, and lets the layout follow it.
pub fn edit(mut model: Model, change: impl FnOnce(&mut Transaction<'_>) -> Result<(), ModelError>) -> Model {
    let mut tx = model.transaction();
    change(&mut tx).unwrap();
    let changes = tx.changes();
    AutoLayout::new().adjust(&mut tx, &changes).unwrap();
    tx.commit();
    model
}

pub fn handle(tx: &Transaction<'_>, id: &str) -> Handle {
    tx.model().find(id).unwrap().handle()
}

pub fn diagram(tx: &Transaction<'_>) -> Handle {
    tx.model().diagrams().next().unwrap().handle()
}

/// The shape or edge of an element.
pub fn drawn(tx: &Transaction<'_>, id: &str) -> Handle {
    let element = tx.model().find(id).unwrap();
    element.shapes().map(|shape| shape.handle()).chain(element.edges().map(|edge| edge.handle())).next().unwrap()
}

pub fn bounds(model: &Model, id: &str) -> Bounds {
    let shape = model.find(id).unwrap().shapes().next();
    shape.and_then(|shape| shape.bounds()).unwrap_or_else(|| panic!("{id} has no shape"))
}

pub fn waypoints(model: &Model, id: &str) -> Vec<(f64, f64)> {
    model.find(id).unwrap().edges().flat_map(Edge::waypoints).map(|point| (point.x, point.y)).collect()
}

pub fn holds(outer: Bounds, inner: Bounds) -> bool {
    outer.x <= inner.x && outer.y <= inner.y && inner.right() <= outer.right() && inner.bottom() <= outer.bottom()
}

pub fn overlap(a: Bounds, b: Bounds) -> bool {
    a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom()
}

/// The XML of all diagrams.
pub fn drawing(model: &Model) -> String {
    bpmn_xml::write_string(model).split_once("<d:BPMNDiagram").unwrap().1.to_owned()
}

/// Pools keep apart, and lanes fill what they divide but for its header.
fn assert_tiled(model: &Model) {
    let place = |band: bpmn_ir::Element<'_>| bounds(model, band.id().unwrap());
    for (a, b) in model.pools().flat_map(|a| model.pools().map(move |b| (a, b))) {
        assert_eq!(overlap(place(*a), place(*b)), a == b, "overlap of {a} and {b}");
    }
    for lane in model.all::<Lane<'_>>() {
        let set: Vec<_> = lane.parent().unwrap().children_of(Kind::Lane).map(place).collect();
        assert_eq!(set.iter().filter(|&&other| overlap(other, place(*lane))).count(), 1, "overlaps of {lane}");
        let pool = || Some(*lane.scope()?.cast::<bpmn_ir::Process<'_>>()?.pool()?);
        let Some(frame) = lane.outer_lane().map(Lane::element).or_else(pool).map(place) else { continue };
        let depth = if lane.shapes().all(|shape| shape.is_horizontal()) { frame.height } else { frame.width };
        let area: f64 = set.iter().map(|lane| lane.width * lane.height).sum();
        assert!(holds(frame, place(*lane)), "{lane} sticks out");
        assert_eq!(area + 30.0 * depth, frame.width * frame.height, "area beside {lane}");
    }
}

/// Every node and flow is drawn once, nodes keep apart and inside their frames, and flows run in right angles from
/// outline to outline, through no node.
pub fn assert_sound(model: &Model) {
    assert_tiled(model);
    let place = |node: FlowNode<'_>| bounds(model, node.id().unwrap());
    let plane = |node: FlowNode<'_>| node.shapes().next().unwrap().diagram().unwrap().handle();
    let encloses = |outer: FlowNode<'_>, inner: FlowNode<'_>| inner.ancestors().any(|a| a == outer.element());
    let nodes: Vec<FlowNode<'_>> = model.all().collect();
    for &node in &nodes {
        assert_eq!(node.shapes().count(), 1, "shapes of {node}");
        let is_on_border = node.kind() == Kind::BoundaryEvent;
        if let Some(lane) = node.lane().filter(|_| !is_on_border) {
            assert!(holds(bounds(model, lane.id().unwrap()), place(node)), "{node} is outside {lane}");
        }
        for &other in nodes.iter().filter(|&&other| other != node && plane(other) == plane(node)) {
            if encloses(other, node) {
                assert!(holds(place(other), place(node)), "{node} is outside {other}");
            } else if !encloses(node, other) && !node.boundary_events().any(|event| *event == other) {
                let is_host = other.boundary_events().any(|event| *event == node);
                assert_eq!(overlap(place(node), place(other)), is_host, "overlap of {node} and {other}");
            }
        }
    }
    for flow in model.all::<SequenceFlow<'_>>() {
        assert_eq!(flow.edges().count(), 1, "edges of {flow}");
        let (points, source) = (flow.edges().next().unwrap().waypoints(), flow.source().unwrap());
        let span = |a: Point, b: Point| Bounds::new(a.x.min(b.x), a.y.min(b.y), (a.x - b.x).abs(), (a.y - b.y).abs());
        for (end, point) in [(source, points[0]), (flow.target().unwrap(), points[points.len() - 1])] {
            assert!(holds(place(end), span(point, point)), "{flow} does not reach {end}");
        }
        for segment in points.windows(2).map(|pair| span(pair[0], pair[1])) {
            assert!(segment.width == 0.0 || segment.height == 0.0, "{flow} slants");
            for &node in nodes.iter().filter(|&&node| plane(node) == plane(source) && !encloses(node, source)) {
                assert!(!overlap(segment, place(node)), "{flow} runs through {node}");
            }
        }
    }
}
