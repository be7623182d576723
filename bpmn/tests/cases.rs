//! One small file for each kind of fault that BPMN tools commonly have, and the right behaviour on it.

mod support;

use bpmn::edit::Editor;
use bpmn::ir::{Bounds, Element, FlowNode, Kind, SequenceFlow, Task};
use serde_json::{Value, json};
use support::{bytes, call, case, flows, ids, schema_errors, text};

fn task(anchor: &str, id: &str) -> Value {
    json!({"element": {"type": "task", "id": "new", "label": "New"}, anchor: id})
}

fn findings(editor: &Editor) -> Vec<String> {
    editor.check().iter().map(|problem| format!("{} {}", problem.rule(), problem.elements()[0])).collect()
}

fn names() -> Vec<String> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let names = folder.filter_map(|entry| Some(entry.unwrap().file_name().to_str()?.strip_suffix(".bpmn")?.to_owned()));
    names.collect()
}

#[test]
fn every_case_comes_back_byte_for_byte() {
    assert!(names().len() > 10);
    for name in names() {
        assert_eq!(bpmn::xml::write(case(&name).model()), bytes(&format!("tests/cases/{name}.bpmn")), "{name}");
    }
}

#[test]
fn windows_1252_stays_what_it_declares() {
    let mut editor = case("read-windows-1252");
    assert_eq!(editor.model().find("check").unwrap().label(), Some("Größe prüfen – 5 €"));
    call(&mut editor, "update_element", json!({"new_element": {"id": "check", "label": "検査 €"}})).unwrap();
    let written = bpmn::xml::write(editor.model());
    assert!(written.starts_with(br#"<?xml version="1.0" encoding="windows-1252"?>"#));
    assert!(written.windows(18).any(|window| window == b"&#26908;&#26619; \x80"));
    assert_eq!(bpmn::xml::read(&written).unwrap().find("check").unwrap().label(), Some("検査 €"));
}

#[test]
fn namespaces_count_and_prefixes_do_not() {
    let mut editor = case("read-unusual-prefixes");
    assert_eq!(ids(editor.model().all::<FlowNode>()), ["start", "sort", "end"]);
    let shape = editor.model().find("sort").unwrap().shapes().next().unwrap();
    assert_eq!(shape.bounds(), Some(Bounds::new(200.0, 80.0, 100.0, 80.0)));

    call(&mut editor, "add_element", task("after_id", "sort")).unwrap();
    let written = text(&editor);
    assert!(written.contains(r#"<m:task id="new" name="New"/>"#), "{written}");
    assert!(
        written.contains(r#"xmlns:di2="http://www.omg.org/spec/DD/20100524/DI""#) && written.contains("<di2:waypoint"),
        "{written}"
    );
    assert_eq!(written.matches("xmlns:di=").count(), 1);
    assert_eq!(ids(bpmn::xml::read_str(&written).unwrap().all::<FlowNode>()), ["start", "sort", "end", "new"]);
}

#[test]
fn illegal_ids_load_connected_and_are_named_once_each() {
    let mut editor = case("read-ids-not-ncname");
    assert_eq!(flows(editor.model()), "1>7c1e-40aa 7c1e-40aa>seal crate seal crate>étiquette étiquette>end");
    assert_eq!(findings(&editor), ["illegal-id 1", "illegal-id 7c1e-40aa", "illegal-id seal crate"]);
    call(&mut editor, "add_element", task("after_id", "seal crate")).unwrap();
    assert_eq!(ids(editor.model().all::<FlowNode>()), ["1", "7c1e-40aa", "seal crate", "étiquette", "end", "new"]);
}

#[test]
fn duplicate_ids_are_kept_reported_and_never_guessed_at() {
    let mut editor = case("read-duplicate-ids");
    assert_eq!(flows(editor.model()), "count>end restock>count start>restock");
    let messages: Vec<_> = editor.check().iter().map(|problem| problem.message().to_owned()).collect();
    assert_eq!(
        messages,
        [
            "task \"Restock shelf\" (restock) at line 6, column 5 has the same id as process (restock) at line 4, column 3",
            "sequence flow (f2) at line 11, column 5 has the same id as sequence flow (f2) at line 10, column 5",
        ]
    );
    let before = text(&editor);
    let refusal = call(&mut editor, "delete_element", json!({"element_id": "f2"})).unwrap_err().to_string();
    assert!(refusal.contains("ambiguous") && refusal.contains("line 10") && refusal.contains("line 11"), "{refusal}");
    assert_eq!(text(&editor), before);
}

#[test]
fn flows_and_not_their_lists_connect_nodes() {
    let editor = case("read-incoming-outgoing-unreliable");
    assert_eq!(findings(&editor), ["unresolved-reference fill"]);
    assert!(editor.check()[0].message().contains("`f_gone`"));
    assert_eq!(ids(editor.model().find("wash").unwrap().expect::<FlowNode>().unwrap().outgoing()), ["f2"]);
}

#[test]
fn entities_comments_and_cdata_join_into_one_text() {
    let editor = case("read-entities-and-cdata");
    let find = |id| editor.model().find(id).unwrap();
    assert_eq!(find("mix").documentation().unwrap(), "Sand & lime, ratio < 3");
    assert_eq!(find("calc").expect::<Task>().unwrap().script().unwrap(), r#"ok = a[b[0]]>2 && tag == "&amp;""#);
}

#[test]
fn a_rename_changes_one_value() {
    let mut editor = case("write-foreign-content");
    let before = text(&editor);
    call(&mut editor, "update_element", json!({"new_element": {"id": "inspect", "label": "Weigh pallet"}})).unwrap();
    assert_eq!(text(&editor), before.replace("Inspect pallet", "Weigh pallet"));
}

fn reordered() -> Editor {
    let mut editor = case("write-schema-order");
    call(&mut editor, "add_element", task("after_id", "start")).unwrap();
    call(&mut editor, "move_element", json!({"element_id": "wait", "before_id": "end"})).unwrap();
    let process = editor.model().find("proc").unwrap().handle();
    editor.edit(|tx| tx.add_diagram(process).map(drop)).unwrap();
    editor
}

#[test]
fn new_children_go_where_the_schema_wants_them() {
    use Kind::*;
    let editor = reordered();
    let kinds = |element: Element<'_>| element.children().map(Element::kind).collect::<Vec<_>>();
    assert_eq!(flows(editor.model()), "new>wait start>new wait>end");
    assert_eq!(kinds(editor.model().find("wait").unwrap()), [Documentation, Incoming, Outgoing, TimerEventDefinition]);
    assert_eq!(kinds(editor.model().find("proc").unwrap()).last(), Some(&TextAnnotation));
    assert_eq!(kinds(editor.model().root()), [Process, Diagram, Relationship]);
}

/// Each edit of the conditions case, with where the two branches lead afterwards.
fn branch_edits() -> [(&'static str, Value, [&'static str; 2]); 5] {
    [
        ("add_element", task("before_id", "crate"), ["new", "bag"]),
        ("update_element", json!({"new_element": {"id": "crate", "type": "userTask"}}), ["crate", "bag"]),
        ("delete_element", json!({"element_id": "crate"}), ["merge", "bag"]),
        ("add_element", task("before_id", "bag"), ["crate", "new"]),
        ("delete_element", json!({"element_id": "bag"}), ["crate", "merge"]),
    ]
}

#[test]
fn conditions_and_the_default_stay_on_the_flow_that_leaves_the_gateway() {
    for (function, arguments, [big, small]) in branch_edits() {
        let mut editor = case("edit-conditions-and-default");
        call(&mut editor, function, arguments).unwrap();
        let marked = editor
            .model()
            .all::<SequenceFlow>()
            .filter(|f| f.label().is_some() || f.condition().is_some() || f.is_default());
        let facts: Vec<_> = marked
            .map(|f| (ids([f.source().unwrap(), f.target().unwrap()]), f.label(), f.condition(), f.is_default()))
            .collect();
        let expected = [
            (vec!["size", big], Some("Large"), Some("weight > 20".into()), false),
            (vec!["size", small], Some("Small"), None, true),
        ];
        assert_eq!(facts, expected);
    }
    let mut editor = case("edit-conditions-and-default");
    call(&mut editor, "delete_element", json!({"element_id": "f_small"})).unwrap();
    assert_eq!(editor.model().find("size").unwrap().attribute("default"), None);
}

#[test]
fn a_host_takes_its_boundary_event_and_handler_along_and_says_so() {
    let mut editor = case("edit-delete-host-in-lane");
    let report = call(&mut editor, "delete_element", json!({"element_id": "bake"})).unwrap().report().to_string();
    assert_eq!(flows(editor.model()), "start>end");
    for gone in ["bake", "late", "f3", "warn"] {
        assert!(!text(&editor).contains(&format!(">{gone}<")) && editor.model().find(gone).is_err());
        assert!(
            report.lines().any(|line| line.starts_with("removed") && line.contains(&format!("({gone})"))),
            "{report}"
        );
    }
}

#[test]
fn a_retyped_host_keeps_its_event_and_a_new_task_joins_its_anchors_lane() {
    let mut editor = case("edit-delete-host-in-lane");
    call(&mut editor, "update_element", json!({"new_element": {"id": "bake", "type": "manualTask"}})).unwrap();
    call(&mut editor, "add_element", task("after_id", "warn")).unwrap();
    let node = |id| editor.model().find(id).unwrap().expect::<FlowNode>().unwrap();
    assert_eq!(ids(node("bake").boundary_events()), ["late"]);
    assert_eq!(ids(node("new").lane()), ["office"]);
}

#[test]
fn a_data_reference_takes_its_associations_along_whole() {
    let mut editor = case("edit-delete-data-reference");
    let before = text(&editor);
    call(&mut editor, "update_element", json!({"new_element": {"id": "pick", "type": "userTask"}})).unwrap();
    let retyped = before.replace(r#"<task id="pick""#, r#"<userTask id="pick""#);
    assert_eq!(text(&editor), retyped.replace("</task>\n    <endEvent", "</userTask>\n    <endEvent"));

    call(&mut editor, "delete_element", json!({"element_id": "list_ref"})).unwrap();
    let exists = ["out", "in", "list", "copy_ref", "slot"].map(|id| editor.model().find(id).is_ok());
    assert_eq!(exists, [false, false, true, true, true]);
}

#[test]
fn what_is_legal_without_flows_is_not_reported() {
    assert_eq!(findings(&case("validate-legal-without-flows")), [""; 0]);
}

#[test]
#[ignore = "needs xmllint, and BPMN_XSD to name BPMN20.xsd"]
fn edited_cases_pass_the_schema() {
    let on_branches =
        branch_edits().map(|(function, arguments, _)| ("edit-conditions-and-default", function, arguments));
    let others = [
        ("edit-conditions-and-default", "delete_element", json!({"element_id": "f_small"})),
        ("edit-delete-host-in-lane", "delete_element", json!({"element_id": "bake"})),
        ("edit-delete-data-reference", "delete_element", json!({"element_id": "list_ref"})),
        ("read-unusual-prefixes", "add_element", task("after_id", "sort")),
        ("read-windows-1252", "update_element", json!({"new_element": {"id": "check", "label": "検査"}})),
    ];
    for (name, function, arguments) in on_branches.into_iter().chain(others) {
        let mut editor = case(name);
        call(&mut editor, function, arguments).unwrap();
        assert_eq!(schema_errors(&bpmn::xml::write(editor.model())), None, "{name}");
    }
    assert_eq!(schema_errors(&bpmn::xml::write(reordered().model())), None);
    assert!(schema_errors(&bytes("tests/cases/read-duplicate-ids.bpmn")).is_some(), "the check should be able to fail");
}
