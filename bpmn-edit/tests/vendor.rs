//! Vendor data: the XML that each engine expects, and what is refused.

mod support;

use bpmn_edit::{Dialect, Editor, Property};
use bpmn_ir::VendorElement;
use serde_json::{Value, json};
use support::*;

const CAMUNDA: &str = r#"xmlns:camunda="http://camunda.org/schema/1.0/bpmn""#;
const ZEEBE: &str = r#"xmlns:zeebe="http://camunda.org/schema/zeebe/1.0""#;
const FLOWABLE: &str = r#"xmlns:flowable="http://flowable.org/bpmn""#;
const ACTIVITI: &str = r#"xmlns:activiti="http://activiti.org/bpmn""#;
const BPMN: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";

fn file(declared: &str, inside: &str) -> Editor {
    let xml =
        format!(r#"<definitions xmlns="{BPMN}" id="d" {declared}><process id="p">{inside}</process></definitions>"#);
    Editor::new(bpmn_xml::read_str(&xml).unwrap())
}

/// Sets a property of `t`, compares the XML, and returns the report.
#[track_caller]
fn sets(declared: &str, before: &str, property: &str, value: &str, after: &str) -> String {
    let mut editor = file(declared, before);
    let arguments = json!({"element_id": "t", "property": property, "value": value});
    let report = call(&mut editor, "set_property", arguments.clone()).unwrap();
    assert_eq!(text(&editor), text(&file(declared, after)));
    let property: Property = serde_json::from_value(property.into()).unwrap();
    assert_eq!(property.read(editor.model().find("t").unwrap()).unwrap_or_default(), value);
    assert_eq!(call(&mut editor, "set_property", arguments).unwrap(), "nothing changed\n");
    report
}

fn extended(tag: &str, inside: &str) -> String {
    format!(r#"<{tag} id="t"><extensionElements>{inside}</extensionElements></{tag}>"#)
}

#[test]
fn camunda_7_and_flowable_use_attributes() {
    for (declared, prefix, external) in [
        (CAMUNDA, "camunda", "external"),
        (r#"xmlns:camunda="http://activiti.org/bpmn""#, "camunda", "external"),
        (FLOWABLE, "flowable", "external-worker"),
        (ACTIVITI, "activiti", "external-worker"),
    ] {
        for (tag, property, attributes) in [
            ("userTask", "assignee", format!(r#"{prefix}:assignee="x""#)),
            ("userTask", "candidate_groups", format!(r#"{prefix}:candidateGroups="x""#)),
            ("startEvent", "form", format!(r#"{prefix}:formKey="x""#)),
            ("serviceTask", "topic", format!(r#"{prefix}:type="{external}" {prefix}:topic="x""#)),
            ("callActivity", "called_process", r#"calledElement="x""#.to_owned()),
        ] {
            let (bare, set) = (format!(r#"<{tag} id="t"/>"#), format!(r#"<{tag} id="t" {attributes}/>"#));
            sets(declared, &bare, property, "x", &set);
            sets(declared, &set, property, "", &bare);
        }
    }
}

#[test]
fn camunda_8_uses_extension_elements() {
    for (tag, property, inside) in [
        ("userTask", "assignee", r#"<zeebe:assignmentDefinition assignee="x"/>"#),
        ("userTask", "candidate_groups", r#"<zeebe:assignmentDefinition candidateGroups="x"/>"#),
        ("userTask", "form", r#"<zeebe:formDefinition formId="x"/>"#),
        ("scriptTask", "job_type", r#"<zeebe:taskDefinition type="x"/>"#),
        ("callActivity", "called_process", r#"<zeebe:calledElement processId="x"/>"#),
    ] {
        sets(ZEEBE, &format!(r#"<{tag} id="t"/>"#), property, "x", &extended(tag, inside));
        sets(ZEEBE, &extended(tag, inside), property, "", &format!(r#"<{tag} id="t"></{tag}>"#));
    }
    let both = extended("userTask", r#"<zeebe:assignmentDefinition assignee="a" candidateGroups="g"/>"#);
    sets(ZEEBE, &both, "assignee", "", &both.replace(r#" assignee="a""#, ""));
}

#[test]
fn a_job_type_displaces_other_implementations() {
    let after = r#"<serviceTask id="t" camunda:type="external" camunda:topic="x"/>"#;
    let report = sets(CAMUNDA, r#"<serviceTask id="t" camunda:class="a.B"/>"#, "job_type", "x", after);
    assert!(report.contains(r#"cannot have class="a.B" beside this job type: dropped"#), "{report}");
    let decision = extended("businessRuleTask", r#"<zeebe:calledDecision decisionId="d"/>"#);
    sets(ZEEBE, &decision, "topic", "x", &extended("businessRuleTask", r#"<zeebe:taskDefinition type="x"/>"#));
    let mail = r#"<serviceTask id="t" flowable:type="mail"/>"#;
    sets(FLOWABLE, mail, "topic", "", mail);
}

#[test]
fn camunda_7_keeps_the_topic_of_an_event_on_its_trigger() {
    let before = r#"<endEvent id="t"><messageEventDefinition/></endEvent>"#;
    sets(CAMUNDA, before, "topic", "x", &before.replace("/>", r#" camunda:type="external" camunda:topic="x"/>"#));
}

#[test]
fn a_form_keeps_its_sort_if_the_value_allows() {
    let linked = r#"<userTask id="t" camunda:formRef="a" camunda:formRefBinding="latest"/>"#;
    sets(CAMUNDA, linked, "form", "b", &linked.replace(r#""a""#, r#""b""#));
    sets(CAMUNDA, linked, "form", "app:b.html", r#"<userTask id="t" camunda:formKey="app:b.html"/>"#);
    let form = |attribute| extended("userTask", &format!("<zeebe:userTask/><zeebe:formDefinition {attribute}/>"));
    sets(ZEEBE, &form(r#"formKey="camunda-forms:bpmn:a""#), "form", "b", &form(r#"formId="b""#));
    sets(ZEEBE, &form(r#"formId="a" bindingType="latest""#), "form", "/b", &form(r#"externalReference="/b""#));
}

#[test]
fn the_dialect_goes_by_platform_then_use_then_declaration() {
    let of = |declared: &str, inside| Dialect::of(file(declared, inside).model()).map_err(|error| error.to_string());
    let (both, used) = (format!("{CAMUNDA} {ZEEBE}"), r#"<task camunda:asyncBefore="true"/>"#);
    let platform = r#"xmlns:m="http://camunda.org/schema/modeler/1.0" m:executionPlatform="Camunda Cloud""#;
    assert_eq!(of(&format!("{both} {platform}"), used), Ok(Dialect::Camunda8));
    assert_eq!(of(&both, used), Ok(Dialect::Camunda7));
    assert_eq!(of(&format!("{ACTIVITI} {FLOWABLE}"), ""), Ok(Dialect::Flowable));
    assert!(of(&both, "").unwrap_err().ends_with("give `dialect`: camunda7; camunda8"));

    let mut editor = file("", r#"<userTask id="t"/>"#);
    let mut arguments = json!({"element_id": "t", "property": "assignee", "value": "x"});
    assert!(call(&mut editor, "set_property", arguments.clone()).unwrap_err().contains("give `dialect`"));
    arguments["dialect"] = "camunda8".into();
    call(&mut editor, "set_property", arguments).unwrap();
    assert!(text(&editor).contains(ZEEBE));
}

#[test]
fn misfits_and_invalid_xml_are_refused() {
    let mut editor = file(CAMUNDA, r#"<callActivity id="t"><documentation id="doc"/></callActivity>"#);
    let attribute = |id, namespace, name| json!({"element_id": id, "namespace": namespace, "name": name, "value": "1"});
    let nested = json!([{"namespace": BPMN, "name": "task"}]);
    for (function, arguments, phrase) in [
        ("set_property", json!({"element_id": "t", "property": "assignee", "value": "x"}), "only a user task"),
        ("set_property", json!({"element_id": "t", "property": "called_process", "value": "a b"}), "not a legal id"),
        ("set_vendor_attribute", attribute("t", BPMN, "a"), "belongs to BPMN"),
        ("set_vendor_attribute", attribute("t", "", "id"), "is not a namespace"),
        ("set_vendor_attribute", attribute("t", "camunda", "a"), "is a prefix; give its namespace, `http"),
        ("set_vendor_attribute", attribute("t", "urn:v", "v:a"), "not a legal"),
        ("set_vendor_attribute", attribute("doc", "urn:v", "a"), "takes no vendor attributes"),
        ("set_vendor_element", json!({"element_id": "d", "namespace": "urn:v", "name": "a"}), "cannot hold"),
        (
            "set_vendor_element",
            json!({"element_id": "t", "namespace": "urn:v", "name": "a", "children": nested}),
            "belongs to BPMN",
        ),
        (
            "set_vendor_element",
            json!({"element_id": "t", "namespace": "urn:v", "name": "a", "remove": true}),
            "has no such",
        ),
    ] {
        let refusal = call(&mut editor, function, arguments).unwrap_err();
        assert!(refusal.contains(phrase), "{refusal}");
    }
}

#[test]
fn an_extension_element_is_set_replaced_and_removed() {
    let mut editor = process("<task id='t'><documentation>d</documentation><incoming>f</incoming></task>");
    let before = text(&editor);
    let mut set = |mut arguments: Value| {
        for (key, value) in [("element_id", "t"), ("namespace", "urn:vendor"), ("name", "a")] {
            arguments[key] = value.into();
        }
        call(&mut editor, "set_vendor_element", arguments).map(|_| text(&editor))
    };
    assert!(set(json!({"text": "1"})).unwrap().contains("</documentation><extensionElements><v:a>1</v:a></ext"));
    set(json!({"text": "2", "index": 1})).unwrap();
    assert!(set(json!({"text": "3"})).unwrap_err().contains("has 2 of `a`, so give `index`"));
    assert!(set(json!({"text": "3", "index": 0})).unwrap().contains("<v:a>3</v:a><v:a>2</v:a>"));
    set(json!({"remove": true, "index": 1})).unwrap();
    assert_eq!(set(json!({"remove": true})).unwrap(), before);
}

#[test]
fn a_tree_reads_back_as_it_was_written() {
    let leaf = VendorElement::new("", "leaf").with_text("a < b").with_attribute("{urn:other}unit", "m");
    let tree =
        VendorElement::new("urn:vendor", "top").with_child(VendorElement::new("urn:new", "mid").with_child(leaf));
    let mut editor = process("<task id='t'/>");
    editor.edit(|tx| tx.add_vendor_element(tx.model().find("t")?.handle(), &tree).map(drop)).unwrap();
    let model = bpmn_xml::read_str(&text(&editor)).unwrap();
    assert_eq!(VendorElement::read(model.find("t").unwrap().vendor_elements().next().unwrap()).unwrap(), tree);

    let deep = process(&extended("task", &("<v:a>".repeat(100) + &"</v:a>".repeat(100))));
    assert!(VendorElement::read(deep.model().find("t").unwrap().vendor_elements().next().unwrap()).is_err());
}
