//! A process that replaces pools, or several processes, is what the file then opens on.

mod support;

use bpmn::edit::Editor;
use bpmn::ir::{FlowNode, Kind};
use serde_json::{Value, json};
use support::{bytes, call, text};

fn order() -> String {
    String::from_utf8(bytes("../examples/order.bpmn")).unwrap()
}

/// Replaces all of `file` with a process around a task with this id, and checks that one diagram shows all of it.
fn start_over(file: &str, task: &str, mut arguments: Value) -> Editor {
    let mut editor = bpmn::editor(bpmn::xml::read_str(file).unwrap());
    arguments["process"] = json!([{"type": "startEvent"}, {"type": "task", "id": task}, {"type": "endEvent"}]);
    call(&mut editor, "replace_process", arguments).unwrap();

    let (model, written) = (editor.model(), text(&editor));
    let [diagram] = model.diagrams().collect::<Vec<_>>()[..] else { panic!("not one diagram in {written}") };
    assert_eq!(diagram.subject().map(|it| it.handle()), model.processes().next().map(|it| it.handle()), "{written}");
    let shapes: Vec<_> = model.all::<FlowNode<'_>>().map(|node| node.shapes().count()).collect();
    assert_eq!((shapes, diagram.edges().count()), (vec![1; 3], 2), "{written}");
    editor
}

#[test]
fn the_collaboration_goes_with_its_last_pool() {
    for task in ["new", "check"] {
        for arguments in [json!({}), json!({"process_id": "other"}), json!({"lanes": [{"type": "lane"}]})] {
            let mut editor = start_over(&order(), task, arguments);
            assert!(editor.model().root().child(Kind::Collaboration).is_none());
            editor.undo();
            assert_eq!(text(&editor), order());
        }
    }
}

/// Two processes with a diagram each. `pools` is the content of a collaboration that the first diagram shows.
fn two_processes(pools: Option<&str>) -> String {
    let collaboration = pools.map(|pools| format!(r#"<collaboration id="both">{pools}</collaboration>"#));
    let shape = |id: &str| {
        format!(r#"<di:BPMNShape bpmnElement="{id}"><dc:Bounds x="0" y="0" width="100" height="80"/></di:BPMNShape>"#)
    };
    let (subject, group) = if pools.is_some() { ("both", shape("group")) } else { ("one", String::new()) };
    format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"
             xmlns:di="http://www.omg.org/spec/BPMN/20100524/DI" xmlns:dc="http://www.omg.org/spec/DD/20100524/DC">
          {}
          <process id="one"><task id="first"/></process>
          <process id="two"><task id="second"/></process>
          <di:BPMNDiagram><di:BPMNPlane bpmnElement="{subject}">{}{group}</di:BPMNPlane></di:BPMNDiagram>
          <di:BPMNDiagram><di:BPMNPlane bpmnElement="two">{}</di:BPMNPlane></di:BPMNDiagram>
        </definitions>"#,
        collaboration.unwrap_or_default(),
        shape("first"),
        shape("second"),
    )
}

#[test]
fn the_process_inherits_a_diagram_of_those_that_it_replaces() {
    for task in ["new", "first", "second"] {
        for arguments in [json!({}), json!({"process_id": "other"}), json!({"process_id": "two"})] {
            let editor = start_over(&two_processes(None), task, arguments);
            assert_eq!(editor.model().processes().count(), 1);
        }
    }
}

#[test]
fn what_an_outline_cannot_say_of_a_collaboration_stays() {
    let pools = r#"<documentation>Agreed</documentation><participant id="pool" processRef="one"/><group id="group"/>"#;
    let editor = start_over(&two_processes(Some(pools)), "new", json!({"process_id": "one"}));
    let group = editor.model().find("group").unwrap();
    assert_eq!((group.parent().unwrap().id(), group.shapes().count()), (Some("one"), 1));
    assert!(text(&editor).contains("<documentation>Agreed</documentation>"));
}
