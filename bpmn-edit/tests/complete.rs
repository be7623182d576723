//! A diff misses no change of meaning, and the report of an edit names what it dropped or widened.

mod support;

use bpmn_edit::{Editor, diff};
use bpmn_ir::{Kind, ModelError, Transaction};
use serde_json::json;
use support::*;

fn between(old: &str, new: &str) -> String {
    diff(process(old).model(), process(new).model()).to_string()
}

fn with_vendor_data(inside: &str) -> String {
    format!("<task id='t'><extensionElements>{inside}</extensionElements></task>")
}

/// The lines below the heading of a change to the vendor data of one task.
fn vendor_lines(old: &str, new: &str) -> Vec<String> {
    let text = between(&with_vendor_data(old), &with_vendor_data(new));
    let lines = text.strip_prefix("changed the vendor data of task (t):\n").unwrap_or(&text);
    lines.lines().map(|line| line.trim().to_owned()).collect()
}

fn report(mut editor: Editor, edit: impl FnOnce(&mut Transaction<'_>) -> Result<(), ModelError>) -> String {
    editor.edit(edit).unwrap().report().to_string()
}

fn notes_on_removing(id: &str, xml: &str) -> Vec<String> {
    document(xml).edit(|tx| tx.remove(tx.model().find(id)?.handle())).unwrap().report().notes().to_vec()
}

#[test]
fn a_value_that_passes_to_another_entry_is_a_change() {
    let old = "<v:in source='a' target='x'/><v:in sourceExpression='b' target='y'/>";
    let new = "<v:in sourceExpression='b' target='x'/><v:in source='a' target='y'/>";
    let expected = [
        r#"in[x] source: removed, was "a""#,
        r#"in[x] sourceExpression: set to "b""#,
        r#"in[y] source: set to "a""#,
        r#"in[y] sourceExpression: removed, was "b""#,
    ];
    assert_eq!(vendor_lines(old, new), expected);

    let old = "<v:io><v:input source='=amount' target='net'/><v:input target='gross'/></v:io>";
    let new = "<v:io><v:input target='net'/><v:input source='=amount' target='gross'/></v:io>";
    let expected = [r#"io input[net] source: removed, was "=amount""#, r#"io input[gross] source: set to "=amount""#];
    assert_eq!(vendor_lines(old, new), expected);
    let diff = diff(process(&with_vendor_data(old)).model(), process(&with_vendor_data(new)).model());
    let expected = json!({
        "field": "vendor", "path": "io input source", "keyed_path": "io input[net] source",
        "old": [{"text": "=amount", "namespace": "urn:vendor"}], "new": [],
    });
    assert_eq!(json!(diff.differences()[0].fields()[0]), expected);

    let expected = [r#"row[1] a: removed, was "1""#, r#"row[2] a: set to "1""#];
    assert_eq!(vendor_lines("<v:row a='1' b='2'/><v:row b='3'/>", "<v:row b='2'/><v:row a='1' b='3'/>"), expected);
}

#[test]
fn an_entry_is_added_rekeyed_or_moved_without_disturbing_the_others() {
    let [a, b, c] = ["A", "B", "C"].map(|class| format!("<v:listener event='start' class='{class}'/>"));
    let added = r#"listener[start] class: set to "B""#;
    assert_eq!(vendor_lines(&format!("{a}{c}"), &format!("{a}{b}{c}")), [added]);
    let moved = r#"changed the order of the vendor data `listener` of task (t) from "A", "B" to "B", "A""#;
    assert_eq!(vendor_lines(&format!("{a}{b}"), &format!("{b}{a}")), [moved]);
    let rekeyed = r#"changed the vendor data `listener[end] event` of task (t) from "start" to "end""#;
    assert_eq!(vendor_lines(&format!("{a}{b}"), &format!("{a}{}", b.replace("start", "end"))), [rekeyed]);
}

#[test]
fn variables_without_a_name_are_known_by_their_id() {
    let with = |source: &str, target: &str| {
        format!(
            "<property id='date'/><property id='sum'/><task id='t'>\
            <ioSpecification><dataInput id='one'/><dataInput id='two'/></ioSpecification><dataInputAssociation id='in'>\
            <sourceRef>{source}</sourceRef><targetRef>{target}</targetRef></dataInputAssociation></task>"
        )
    };
    let expected = "rewired data input association (in): it starts at property (sum) instead of property (date)\n";
    assert_eq!(between(&with("date", "one"), &with("sum", "one")), expected);
    let expected = "changed the target ref of data input association (in) from data input (one) to data input (two)\n";
    assert_eq!(between(&with("date", "one"), &with("date", "two")), expected);
}

#[test]
fn the_order_of_conditions_counts() {
    let flow = |name: &str, condition: &str| {
        let inside = format!("<conditionExpression>{condition}</conditionExpression>");
        format!("<sequenceFlow id='{name}' name='{name}' sourceRef='q' targetRef='t'>{inside}</sequenceFlow>")
    };
    let with = |tag: &str, flows: [&String; 3]| {
        format!("<{tag} id='q' default='other'/><task id='t'/>{}", flows.map(String::as_str).concat())
    };
    let (big, some, other) = (flow("big", "n > 1000"), flow("some", "n > 100"), flow("other", ""));
    let old = with("exclusiveGateway", [&big, &some, &other]);
    let expected = "changed the order of the conditions of exclusive gateway (q) from \"big\", \"some\" to \"some\", \
        \"big\"; the first that holds is taken\n";
    assert_eq!(between(&old, &with("exclusiveGateway", [&some, &big, &other])), expected);
    let moved = report(process(&old), |tx| {
        let [scope, big, some] = ["proc", "big", "some"].map(|id| tx.model().find(id).unwrap().handle());
        tx.relocate(some, scope, Some(big))
    });
    assert_eq!(moved, expected);

    assert_eq!(between(&old, &with("exclusiveGateway", [&other, &big, &some])), "no differences\n");
    let [old, new] = [[&big, &some, &other], [&some, &big, &other]].map(|flows| with("inclusiveGateway", flows));
    assert_eq!(between(&old, &new), "no differences\n");
}

#[test]
fn the_id_of_a_process_counts() {
    let [old, new] = ["billing", "billing-v2"].map(|id| document(&format!("<process id='{id}'><task/></process>")));
    let diff = diff(old.model(), new.model());
    let expected = "changed the id of process (billing) to billing-v2, which breaks callers that use the old id\n";
    assert_eq!(diff.to_string(), expected);
    assert_eq!(Vec::from_iter(diff.changed_ids()), [(Some("billing"), Some("billing-v2"))]);
}

#[test]
fn added_and_removed_elements_come_with_their_settings() {
    let xml = "<serviceTask id='wire'><documentation>Pays.</documentation><extensionElements><v:job type='wire-money'/>\
        <v:listener event='end' class='Audit' retries='2'/></extensionElements></serviceTask><task id='a'/>\
        <sequenceFlow id='f' sourceRef='a' targetRef='wire'><conditionExpression>n > 1</conditionExpression></sequenceFlow>";
    let expected = r#"added service task (wire)
  documentation: "Pays."
  job type: "wire-money"
  listener[end] class: "Audit", retries: "2"
added sequence flow (f) from task (a) to service task (wire)
  condition: "n > 1"
"#;
    assert_eq!(between("<task id='a'/>", xml), expected);
    let removed = report(process(xml), |tx| tx.remove(tx.model().find("wire")?.handle()));
    assert_eq!(removed, expected.replace("added", "removed"));
    let diff = diff(process("<task id='a'/>").model(), process(xml).model());
    assert_eq!(diff.differences()[0].headline(), "added service task (wire)");
}

#[test]
fn a_part_that_goes_with_another_element_is_named_at_its_first_owner() {
    let editor = process("<task id='a'><documentation>Why</documentation></task><task id='b'/>");
    let text = report(editor, |tx| {
        let (a, b) = (tx.model().find("a")?, tx.model().find("b")?.handle());
        tx.relocate(a.child(Kind::Documentation).unwrap().handle(), b, None)?;
        tx.remove(b)
    });
    assert_eq!(text, "removed task (b)\nchanged the documentation of task (a) from \"Why\" to none\n");
}

#[test]
fn a_long_value_shows_the_lines_that_changed() {
    let task = |text: &str| format!("<task id='a'><documentation>{text}</documentation></task>");
    let old: Vec<_> = (1..=12).map(|number| format!("line {number}")).collect();
    let old = old.join("\n");
    let expected = "changed the documentation of task (a):
    …
    line 2
  - line 3
  + line three
    line 4
    …
    line 9
  + new
    line 10
    …
";
    let new = old.replace("line 3", "line three").replace("line 10", "new\nline 10");
    assert_eq!(between(&task(&old), &task(&new)), expected);

    let paragraph = |word: &str| format!("{}{word} {}{word}", "Be brief. ".repeat(30), "Be kind. ".repeat(30));
    let text = between(&task(&paragraph("Always")), &task(&paragraph("Never")));
    assert_eq!((text.matches("Always").count(), text.matches("Never").count()), (2, 2), "{text}");
    assert_eq!(text.matches("Be brief.").count(), 6, "{text}");
}

#[test]
fn a_changed_flow_without_a_label_is_named_by_its_ends() {
    let with = |inside: &str| {
        format!(
            "<task id='a' name='A'/><task id='b' name='B'/>\
            <sequenceFlow id='f' sourceRef='a' targetRef='b'>{inside}</sequenceFlow>"
        )
    };
    let expected = "changed the condition of sequence flow (f) between \"A\" and \"B\" from none to \"ok\"\n";
    assert_eq!(between(&with(""), &with("<conditionExpression>ok</conditionExpression>")), expected);
}

#[test]
fn a_lost_reference_that_widens_a_meaning_is_noted() {
    let cases = [
        ("error", "errorCode='E'", "boundaryEvent", "boundary event (e) now catches all errors, not only error (it)"),
        ("error", "", "startEvent", "start event (e) now catches all errors, not only error (it)"),
        ("escalation", "", "startEvent", "start event (e) now catches all escalations, not only escalation (it)"),
        ("error", "", "endEvent", "end event (e) no longer says which error it is for; that was error (it)"),
        ("message", "", "endEvent", "end event (e) no longer says which message it is for; that was message (it)"),
        ("signal", "", "startEvent", "start event (e) no longer says which signal it is for; that was signal (it)"),
    ];
    for (what, code, event, note) in cases {
        let trigger = format!("<{what}EventDefinition {what}Ref='it'/>");
        let xml = format!("<{what} id='it' {code}/><process><{event} id='e'>{trigger}</{event}></process>");
        assert_eq!(notes_on_removing("it", &xml), [note]);
        assert_eq!(notes_on_removing("e", &xml), [""; 0]);
    }
    let xml =
        "<process><task id='it'/><endEvent id='e'><compensateEventDefinition activityRef='it'/></endEvent></process>";
    let note = "end event (e) now compensates all completed activities in its scope, not only task (it)";
    assert_eq!(notes_on_removing("it", xml), [note]);
}

#[test]
fn a_lost_code_or_condition_is_noted() {
    let mut editor = document(
        "<error id='it' errorCode='E'/><errorEventDefinition id='shared' errorRef='it'/>\
        <process><boundaryEvent id='e'><eventDefinitionRef>shared</eventDefinitionRef></boundaryEvent></process>",
    );
    let outcome = editor.edit(|tx| tx.set_attribute(tx.model().find("it")?.handle(), "errorCode", None)).unwrap();
    assert_eq!(outcome.report().notes(), ["boundary event (e) now catches all errors, since error (it) has no code"]);

    let with = |gateway: &str| {
        format!(
            "<process><exclusiveGateway id='q' {gateway}/><task id='t'/><sequenceFlow sourceRef='q' targetRef='t'/>\
            <sequenceFlow id='f' sourceRef='q' targetRef='t'><conditionExpression id='it'>ok</conditionExpression>\
            </sequenceFlow></process>"
        )
    };
    assert_eq!(
        notes_on_removing("it", &with("")),
        ["sequence flow (f) lost its condition, so it can now always be taken"]
    );
    assert_eq!(notes_on_removing("it", &with("default='f'")), [""; 0]);
}

#[test]
fn a_colour_that_an_edit_sets_is_named() {
    let editor = Editor::new(bpmn_xml::read_str(include_str!("../../examples/order.bpmn")).unwrap());
    let text = report(editor, |tx| {
        let shape = tx.model().find("ship")?.shapes().next().unwrap().handle();
        tx.set_attribute_in(shape, "http://bpmn.io/schema/bpmn/biocolor/1.0", "fill", Some("#F00"))
    });
    assert_eq!(
        text,
        "recoloured manual task \"Ship goods\" (ship): fill set to \"#f00\"\nshapes and edges: 1 adjusted\n"
    );
}
