//! What a new drawing avoids beyond defects: crossings, far leaves, and strangers in groups.

use bpmn_ir::{Bounds, Model, Point, text};
use bpmn_layout::{AutoLayout, Orientation};

use crate::sketch::{assert_sound, bounds, holds, overlap};
use crate::{draw, drawn_by, flow, read};

fn gap(model: &Model, one: &str, other: &str) -> f64 {
    let (a, b) = (bounds(model, one), bounds(model, other));
    (a.x - b.right()).max(b.x - a.right()).max(a.y - b.bottom()).max(b.y - a.bottom())
}

fn span(a: Point, b: Point) -> Bounds {
    Bounds::new(a.x.min(b.x), a.y.min(b.y), (a.x - b.x).abs(), (a.y - b.y).abs())
}

fn crossings(model: &Model) -> usize {
    let lines: Vec<_> = model.diagrams().flat_map(|diagram| diagram.edges()).map(|edge| edge.waypoints()).collect();
    let parts: Vec<_> = lines.iter().flat_map(|line| line.windows(2)).map(|leg| span(leg[0], leg[1])).collect();
    parts.iter().map(|&one| parts.iter().filter(|&&other| overlap(one, other)).count()).sum::<usize>() / 2
}

fn flows(path: &str) -> String {
    let ids: Vec<_> = path.split(' ').collect();
    ids.windows(2).map(|pair| flow(pair[0], pair[1])).collect()
}

fn shape(id: &str, [x, y, width, height]: [u32; 4]) -> String {
    format!(
        r#"<d:BPMNShape bpmnElement="{id}"><dc:Bounds x="{x}" y="{y}" width="{width}" height="{height}"/></d:BPMNShape>"#
    )
}

fn drawing(shapes: &[String]) -> String {
    format!(r#"<d:BPMNDiagram><d:BPMNPlane bpmnElement="p">{}</d:BPMNPlane></d:BPMNDiagram>"#, shapes.concat())
}

#[test]
fn compensation_handlers_in_parallel_branches_stand_under_their_hosts() {
    let compensated = |id: &str| {
        format!(
            r#"<task id="{id}"/><boundaryEvent id="on_{id}" attachedToRef="{id}"><compensateEventDefinition/></boundaryEvent>
               <task id="undo_{id}" isForCompensation="true"/><association id="to_{id}" sourceRef="on_{id}" targetRef="undo_{id}"/>"#
        )
    };
    let body = [compensated("a"), compensated("b"), flows("split a join"), flows("split b join")].concat();
    let model =
        draw(&format!(r#"<process id="p"><parallelGateway id="split"/><parallelGateway id="join"/>{body}</process>"#));
    assert_sound(&model);
    assert!(gap(&model, "on_a", "undo_a") < 60.0 && gap(&model, "on_b", "undo_b") < 60.0);
    assert_eq!(crossings(&model), 0);
}

#[test]
fn an_annotation_on_a_group_stands_by_it() {
    let tasks: String = "abcdef".chars().map(|id| format!(r#"<task id="{id}"/>"#)).collect();
    let old = drawing(&[shape("f", [20, 20, 100, 80]), shape("group", [0, 0, 140, 120])]);
    let model = draw(&format!(
        r#"<process id="p">{tasks}{}<group id="group"/><textAnnotation id="note"><text>Later</text></textAnnotation>
           <association id="on" sourceRef="note" targetRef="group"/></process>{old}"#,
        flows("a b c d e f")
    ));
    assert!((20.0..80.0).contains(&gap(&model, "note", "group")), "{}", gap(&model, "note", "group"));
}

#[test]
fn a_group_leaves_out_a_branch_that_can_go_elsewhere() {
    let tasks: String = "abcd".chars().map(|id| format!(r#"<task id="{id}"/>"#)).collect();
    let branches: String = "abcd".chars().map(|id| flows(&format!("split {id}"))).collect();
    for other in ["b", "c", "d"] {
        let old = drawing(&[
            shape("a", [20, 20, 100, 80]),
            shape(other, [20, 120, 100, 80]),
            shape("group", [0, 0, 140, 220]),
        ]);
        let model = read(&format!(
            r#"<process id="p"><parallelGateway id="split"/>{tasks}{branches}<group id="group"/></process>{old}"#
        ));
        let (model, notes) = drawn_by(&AutoLayout::new(), &model);
        let mut inside = vec!["a", "b", "c", "d"];
        inside.retain(|id| overlap(bounds(&model, id), bounds(&model, "group")));
        assert_eq!((inside, notes), (vec!["a", other], vec![]));
    }
}

#[test]
fn a_stranger_that_a_group_has_to_take_in_is_named() {
    let old =
        drawing(&[shape("a", [20, 20, 100, 80]), shape("c", [20, 120, 100, 80]), shape("group", [0, 0, 140, 220])]);
    let tasks = r#"<task id="a"/><task id="b"/><task id="c"/><group id="group"/>"#;
    let (_, notes) =
        drawn_by(&AutoLayout::new(), &read(&format!(r#"<process id="p">{tasks}{}</process>{old}"#, flows("a b c"))));
    assert_eq!(notes, ["task (b) has come to lie in group (group), between the nodes that it held"]);
}

#[test]
fn an_association_to_a_flow_goes_around_a_node() {
    let model = draw(&format!(
        r#"<process id="p"><task id="a"/><task id="b"/>{}<textAnnotation id="note"><text>Gloves</text></textAnnotation>
           <association id="one" sourceRef="a" targetRef="note"/><association id="two" sourceRef="note" targetRef="a_b"/></process>"#,
        flow("a", "b")
    ));
    let points = model.find("two").unwrap().edges().next().unwrap().waypoints();
    assert!(points.windows(2).all(|leg| !overlap(span(leg[0], leg[1]), bounds(&model, "a"))), "{points:?}");
}

fn vertical(body: &str) -> Model {
    let layout = AutoLayout::new().with_orientation(Orientation::Vertical);
    drawn_by(&layout, &read(&format!(r#"<process id="p">{body}</process>"#))).0
}

#[test]
fn in_a_vertical_drawing_a_boundary_event_keeps_off_its_hosts_name() {
    for name in ["Pack goods", "Pack the ordered goods and print labels"] {
        let model = vertical(&format!(r#"<task id="a" name="{name}"/><boundaryEvent id="on" attachedToRef="a"/>"#));
        let host = bounds(&model, "a");
        let lines = text::wrap(name, 12.0, host.width - 12.0);
        let width = lines.iter().map(|line| text::width(line, 12.0)).fold(0.0, f64::max);
        let height = lines.len() as f64 * 12.0 * text::LINE_HEIGHT;
        let shown = Bounds::new(host.center().x - width / 2.0, host.center().y - height / 2.0, width, height);
        assert!(!overlap(shown, bounds(&model, "on")), "{name}");
    }
}

#[test]
fn a_label_keeps_off_the_title_of_its_sub_process() {
    let inside = r#"<startEvent id="s" name="Start of the inner work"/><task id="a"/>"#;
    let model = vertical(&format!(r#"<subProcess id="sub" name="Inner work">{inside}{}</subProcess>"#, flow("s", "a")));
    let frame = bounds(&model, "sub");
    let title = Bounds::new(frame.center().x - 28.0, frame.y + 7.0, 56.0, 14.0);
    let label = model.find("s").unwrap().shapes().next().unwrap().label_bounds().unwrap();
    assert!(holds(frame, label) && !overlap(label, title), "{label:?} in {frame:?}");
}
