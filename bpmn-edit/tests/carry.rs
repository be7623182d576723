//! Carrying a canvas's changes into a file that is spelled in another way.

use bpmn_edit::Editor;

const FILE: &str = r#"<b:definitions xmlns:b='http://www.omg.org/spec/BPMN/20100524/MODEL' xmlns:v='urn:vendor' xmlns:own='urn:own'>
  <b:process id='p'>
    <b:startEvent id='start' isInterrupting='true'/> <!-- by mail -->
    <b:task id='pack' name='Pack'>
      <b:extensionElements>
        <!-- first -->
        <v:step name='a' size='1'/>
        <v:step name='b' size='2'/>
      </b:extensionElements>
      <odd/>
    </b:task>
    <b:subProcess id='sub'/>
    <b:sequenceFlow id='f' sourceRef='own:start' targetRef='pack'/>
  </b:process>
</b:definitions>"#;

/// The same as a canvas writes it: in another order, and without comments, defaults, prefixes and what it does not know.
const CANVAS: &str = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:x="urn:vendor"><process id="p">
<sequenceFlow id="f" sourceRef="start" targetRef="pack"/><startEvent id="start"/><subProcess id="sub"></subProcess>
<task id="pack" name="Pack"><extensionElements><x:step name="a" size="1"/><x:step name="b" size="2"/></extensionElements></task>
</process></definitions>"#;

fn replaced(text: &str, replacements: &[(&str, &str)]) -> String {
    replacements.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    })
}

#[track_caller]
fn check_renaming(renamed: &[(&str, &str)], on_canvas: &[(&str, &str)], in_file: &[(&str, &str)]) {
    let read = |text: &str| bpmn_xml::read_str(text).unwrap();
    let mut editor = Editor::new(read(FILE));
    editor.carry(&read(CANVAS), &read(&replaced(CANVAS, on_canvas)), renamed).unwrap();
    assert_eq!(bpmn_xml::write_string(editor.model()), replaced(FILE, in_file));
    assert_eq!(editor.undo().is_some(), !in_file.is_empty());
    assert_eq!(bpmn_xml::write_string(editor.model()), FILE);
}

#[track_caller]
fn check(on_canvas: &[(&str, &str)], in_file: &[(&str, &str)]) {
    check_renaming(&[], on_canvas, in_file);
}

const START: &str = r#"<startEvent id="start"/>"#;
const STEPS: [&str; 2] = [r#"<x:step name="a" size="1"/>"#, r#"<x:step name="b" size="2"/>"#];

#[test]
fn another_order_of_nodes_is_no_change() {
    check(&[(START, ""), ("</process>", &format!("{START}</process>"))], &[]);
}

#[test]
fn a_file_that_lists_no_members_of_groups_gains_none() {
    check(&[(START, r#"<startEvent id="start"><categoryValueRef>urgent</categoryValueRef></startEvent>"#)], &[]);
}

#[test]
fn a_value_changes_in_place() {
    check(
        &[(r#"size="2""#, r#"size="3""#), (r#" name="Pack""#, "")],
        &[("size='2'", "size='3'"), (" name='Pack'", "")],
    );
}

#[test]
fn a_new_type_keeps_the_contents_and_drops_a_default_that_it_cannot_have() {
    let on_canvas = [("task", "userTask"), ("startEvent", "intermediateThrowEvent")];
    check(&on_canvas, &[on_canvas[0], on_canvas[1], (" isInterrupting='true'", "")]);
}

#[test]
fn a_vendors_list_follows_in_order() {
    let [first, second] = STEPS;
    let line = "\n        <v:step name='a' size='1'/>";
    check(&[(first, "")], &[(line, "")]);
    check(
        &[(first, &format!(r#"{first}<x:step name="c"/>"#))],
        &[(line, &format!("{line}\n        <v:step name='c'/>"))],
    );
    check(
        &[(first, ""), (second, &format!("{second}{first}"))],
        &[(line, ""), ("size='2'/>", &format!("size='2'/>{line}"))],
    );
}

#[test]
fn a_new_part_goes_where_the_schema_wants_it_and_a_new_namespace_keeps_its_prefix() {
    check(
        &[
            ("<extensionElements>", r#"<documentation y:by="me">a &lt; b</documentation><extensionElements>"#),
            ("xmlns:x", r#"xmlns:y="urn:new" xmlns:x"#),
        ],
        &[
            (
                "<b:extensionElements>",
                "<b:documentation y:by='me'>a &lt; b</b:documentation>\n      <b:extensionElements>",
            ),
            ("'urn:own'>", "'urn:own' xmlns:y='urn:new'>"),
        ],
    );
}

#[test]
fn a_file_without_lists_of_flows_gets_none() {
    let flow = r#"<sequenceFlow id="g" sourceRef="pack" targetRef="sub"/></process>"#;
    check(
        &[("</process>", flow), ("</subProcess>", "<incoming>g</incoming></subProcess>")],
        &[("\n  </b:process>", "\n    <b:sequenceFlow id='g' sourceRef='pack' targetRef='sub'/>\n  </b:process>")],
    );
}

#[test]
fn a_moved_node_keeps_its_spelling() {
    let start = "<b:startEvent id='start' isInterrupting='true'/>";
    check(
        &[(START, ""), ("</subProcess>", &format!("{START}</subProcess>"))],
        &[
            (&format!("\n    {start}"), ""),
            ("<b:subProcess id='sub'/>", &format!("<b:subProcess id='sub'>\n      {start}\n    </b:subProcess>")),
        ],
    );
}

#[test]
fn a_new_id_keeps_the_element_and_the_prefix_of_a_reference() {
    check_renaming(&[("start", "begin")], &[(r#""start""#, r#""begin""#)], &[("start'", "begin'")]);
}
