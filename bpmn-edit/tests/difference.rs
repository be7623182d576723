//! The data of a difference: its element, its fields, and their old and new values.

mod support;

use bpmn_edit::{Difference, Field, FieldValue, diff};
use serde_json::{Value, json};
use support::*;

/// The sentence, the element and the fields of each difference.
fn data(differences: &[Difference]) -> Value {
    differences.iter().map(|d| json!([d.to_string(), d.element(), d.fields()])).collect()
}

fn between(old: &str, new: &str) -> Value {
    data(diff(process(old).model(), process(new).model()).differences())
}

/// The JSON of a reference to a task without a label.
fn task(id: &str) -> Value {
    json!({"id": id, "name": format!("task ({id})"), "short_name": format!("task ({id})")})
}

/// Compares two drawings of the sub-process `a`, the task `b` and the flow `f`.
fn redrawn(old: &str, new: &str) -> Value {
    let [old, new] = [old, new].map(|drawing| {
        document(&format!(
            "<process id='p'><subProcess id='a'/><task id='b'/><sequenceFlow id='f' sourceRef='a' targetRef='b'/></process>\
            <BPMNDiagram xmlns='http://www.omg.org/spec/BPMN/20100524/DI' xmlns:dc='http://www.omg.org/spec/DD/20100524/DC' \
            xmlns:di='http://www.omg.org/spec/DD/20100524/DI'><BPMNPlane bpmnElement='p'>{drawing}</BPMNPlane></BPMNDiagram>"
        ))
    });
    data(diff(old.model(), new.model()).drawing())
}

fn shape(id: &str, attributes: &str, x: u32, width: u32) -> String {
    format!(
        "<BPMNShape bpmnElement='{id}' {attributes}><dc:Bounds x='{x}' y='0' width='{width}' height='80'/></BPMNShape>"
    )
}

#[test]
fn the_accessors_give_a_long_value_in_full() {
    let long = |end| format!("{}{end}", "word ".repeat(99));
    let [old, new] = ["yes", "no"]
        .map(|end| process(&format!("<task id='a' name='A'><documentation>{}</documentation></task>", long(end))));
    let diff = diff(old.model(), new.model());
    let [difference] = diff.differences() else { panic!("{diff}") };
    let [change] = difference.fields() else { panic!("{difference:?}") };
    assert_eq!(difference.element(), Some(r#"task "A" (a)"#));
    assert_eq!((change.field(), change.path()), (Field::Setting, "documentation"));
    assert_eq!(change.old_values(), [FieldValue::Text(long("yes"))]);
    assert_eq!(change.new_values(), [FieldValue::Text(long("no"))]);
}

#[test]
fn an_absent_field_has_no_values_and_a_repeated_one_has_several() {
    let new = "<startEvent id='e' name='Go'><timerEventDefinition/><signalEventDefinition/></startEvent>";
    let expected = json!([
        [r#"named start event (e) "Go""#, "start event (e)", [{"field": "label", "old": [], "new": ["Go"]}]],
        [
            r#"changed the trigger of start event "Go" (e) from none to timer, signal"#,
            r#"start event "Go" (e)"#,
            [{"field": "trigger", "old": [], "new": ["timer", "signal"]}]
        ],
    ]);
    assert_eq!(between("<startEvent id='e'/>", new), expected);
}

#[test]
fn added_removed_and_rewired_elements_refer_to_others() {
    let flow = |target| format!("<sequenceFlow id='flow' sourceRef='a' targetRef='{target}'/>");
    let with = |flow: &str| format!("<task id='a'/><task id='b'/><task id='c'/>{flow}");
    let fields = |has: &str, lacks: &str| {
        [("type", json!("sequence flow")), ("source", task("a")), ("target", task("b"))]
            .map(|(field, value)| json!({"field": field, has: [value], lacks: []}))
    };
    let name = "sequence flow (flow)";
    let added = json!([[format!("added {name} from task (a) to task (b)"), name, fields("new", "old")]]);
    assert_eq!(between(&with(""), &with(&flow("b"))), added);
    let removed = json!([[format!("removed {name} from task (a) to task (b)"), name, fields("old", "new")]]);
    assert_eq!(between(&with(&flow("b")), &with("")), removed);
    let target = json!({"field": "target", "old": [task("b")], "new": [task("c")]});
    let rewired = json!([[format!("rewired {name}: it leads to task (c) instead of task (b)"), name, [target]]]);
    assert_eq!(between(&with(&flow("b")), &with(&flow("c"))), rewired);
}

#[test]
fn vendor_changes_that_share_a_sentence_keep_all_their_values() {
    let value = |text| json!([{"text": text, "namespace": "urn:vendor"}]);
    let fields =
        ["p", "q", "r", "s"].map(|p| json!({"field": "vendor", "path": p, "old": value("1"), "new": value("2")}));
    let [old, new] = [1, 2].map(|n| format!("<task id='a' v:p='{n}' v:q='{n}' v:r='{n}' v:s='{n}'/>"));
    let sentence = r#"changed the vendor data of task (a):
  p: from "1" to "2"
  q: from "1" to "2"
  r: from "1" to "2"
  s: from "1" to "2""#;
    assert_eq!(between(&old, &new), json!([[sentence, "task (a)", fields]]));
}

#[test]
fn a_renamed_annotation_comes_with_its_text() {
    let new = "<textAnnotation id='note' name='N'><text>New</text></textAnnotation>";
    let found = between("<textAnnotation id='note'><text>Old</text></textAnnotation>", new);
    let expected = json!([
        r#"renamed annotation (note) "Old" to "N""#,
        r#"annotation (note) "Old""#,
        [{"field": "label", "old": [], "new": ["N"]}, {"field": "setting", "path": "text", "old": ["Old"], "new": ["New"]}]
    ]);
    assert_eq!(found[0], expected);
}

#[test]
fn a_move_has_its_predecessors_or_its_place() {
    let found = between(&elements("a>b>c>d>e>f>g"), &elements("a>d>e>f>b>c>g"));
    let moved: Vec<_> = found.as_array().unwrap().iter().filter(|d| d[2][0]["field"] == "predecessors").collect();
    let expected = json!([
        "moved task (b) with the steps after it: it comes after task (f) instead of task (a)",
        "task (b)",
        [{"field": "predecessors", "old": [task("a")], "new": [task("f")]}, {"field": "moved_steps", "old": [], "new": [2]}]
    ]);
    assert_eq!(moved, [&expected]);

    let lanes = |first, second| format!("<laneSet><lane id='{first}'/><lane id='{second}'/></laneSet>");
    let order = json!({"field": "order", "old": [1], "new": [2]});
    let expected = json!(["moved lane (c) from place 1 to place 2", "lane (c)", [order]]);
    assert_eq!(between(&lanes("c", "d"), &lanes("d", "c"))[0], expected);
}

#[test]
fn the_drawing_has_points_sizes_and_colours() {
    let edge = |x| format!("<BPMNEdge bpmnElement='f'><di:waypoint x='{x}' y='40'/></BPMNEdge>");
    let old = shape("a", "isExpanded='false'", 0, 100) + &edge(100);
    let new = shape("a", "isExpanded='true' v:fill='#F00'", 30, 120) + &shape("b", "", 300, 100) + &edge(150);
    let one = |text: &str, element: &str, field: &str, old: Value, new: Value| json!([text, element, [{"field": field, "old": [old], "new": [new]}]]);
    let (point, size) = (|x: f64, y: f64| json!({"x": x, "y": y}), |w: f64| json!({"width": w, "height": 80.0}));
    let a = "sub-process (a)";
    let expected = json!([
        one("moved sub-process (a) 30 right", a, "position", point(0.0, 0.0), point(30.0, 0.0)),
        one("resized sub-process (a) from 100×80 to 120×80", a, "size", size(100.0), size(120.0)),
        one("expanded sub-process (a)", a, "expanded", json!(false), json!(true)),
        ["recoloured sub-process (a): fill set to \"#f00\"", a, [{"field": "colour", "path": "fill", "old": [], "new": ["#f00"]}]],
        one("drew task (b)", "task (b)", "copies", json!(0), json!(1)),
        one("rerouted sequence flow (f)", "sequence flow (f)", "waypoints", point(100.0, 40.0), point(150.0, 40.0)),
    ]);
    assert_eq!(redrawn(&old, &new), expected);

    let both = |x| shape("a", "", x, 100) + &shape("b", "", x + 200, 100);
    let offset = json!({"field": "drawing_offset", "old": [], "new": [point(-50.0, 0.0)]});
    assert_eq!(redrawn(&both(50), &both(0)), json!([["shifted the whole drawing 50 left", null, [offset]]]));
}

#[test]
fn the_report_of_an_edit_has_data_too() {
    let mut editor = sketch("a>b");
    let outcome = editor.edit(|tx| tx.set_attribute(tx.model().find("a")?.handle(), "startQuantity", Some("1")));
    let spelling = json!({"field": "spelling", "old": [], "new": []});
    let expected = json!([["changed how task (a) is written", "task (a)", [spelling]]]);
    assert_eq!(data(outcome.unwrap().report().differences()), expected);

    let outcome = editor.call_tool("rename_id", &json!({"element_id": "a", "new_id": "z"}));
    let expected =
        json!([["changed the id of task (a) to z", "task (a)", [{"field": "id", "old": ["a"], "new": ["z"]}]]]);
    assert_eq!(data(outcome.unwrap().report().differences()), expected);

    let mut editor = bpmn_edit::Editor::new(bpmn_xml::read_str(include_str!("../../examples/order.bpmn")).unwrap());
    let outcome = editor.edit(|tx| tx.remove(tx.model().find("Flow_1")?.handle())).unwrap();
    let count = json!({"field": "removed_shapes", "old": [], "new": [1]});
    assert_eq!(data(&outcome.report().differences()[1..]), json!([["shapes and edges: 1 removed", null, [count]]]));
}
