//! New nodes take the style of the file that they are put in.

use bpmn_ir::{Kind, Model, ModelError, Transaction};

const MODEL: &str = "http://www.omg.org/spec/BPMN/20100524/MODEL";

fn edited(xml: &str, edit: impl FnOnce(&mut Transaction<'_>) -> Result<(), ModelError>) -> String {
    let mut model = bpmn_xml::read_str(&xml.replace("MODEL", MODEL)).unwrap();
    let mut tx = model.transaction();
    edit(&mut tx).unwrap();
    tx.commit();
    String::from_utf8(bpmn_xml::write(&model)).unwrap().replace(MODEL, "MODEL")
}

fn add_documented_task(tx: &mut Transaction<'_>) -> Result<(), ModelError> {
    let task = tx.add_with_id(tx.model().find("p")?.handle(), Kind::Task, "t")?;
    tx.set_label(task, "it's \"A\"\n<b>")?;
    tx.set_documentation(task, "one\ntwo & three")
}

#[test]
fn prefix_indentation_quotes_and_line_ends_are_the_files() {
    let xml = "<s:definitions xmlns:s='MODEL'>\r\n\t<s:process id='p'/>\r\n</s:definitions>";
    let expected = "<s:definitions xmlns:s='MODEL'>\r\n\t<s:process id='p'>\r\n\
        \t\t<s:task id='t' name='it&apos;s \"A\"&#10;&lt;b&gt;'>\r\n\
        \t\t\t<s:documentation>one\r\ntwo &amp; three</s:documentation>\r\n\
        \t\t</s:task>\r\n\t</s:process>\r\n</s:definitions>";
    assert_eq!(edited(xml, add_documented_task), expected);
}

#[test]
fn a_file_on_one_line_stays_on_one() {
    let xml = r#"<definitions xmlns="MODEL"><process id="p"></process></definitions>"#;
    let written = edited(xml, |tx| tx.add_with_id(tx.model().find("p")?.handle(), Kind::Task, "t").map(drop));
    assert_eq!(written, r#"<definitions xmlns="MODEL"><process id="p"><task id="t" /></process></definitions>"#);
}

#[test]
fn a_comment_on_the_line_of_an_element_stays_beside_it() {
    let xml =
        "<definitions xmlns='MODEL'>\n <process id='p'>\n  <task id='a'/> <!-- on a -->\n </process>\n</definitions>";
    let written = edited(xml, |tx| tx.add_with_id(tx.model().find("p")?.handle(), Kind::Task, "b").map(drop));
    assert_eq!(written, xml.replace("-->", "-->\n  <task id='b'/>"));
}

#[test]
fn an_edited_tag_keeps_the_spelling_of_its_other_parts() {
    let xml = "<definitions xmlns='MODEL'><process id='p'><task\n  id = \"t\"\n  name='x' a='&#x41;' ></task ></process></definitions>";
    let written = edited(xml, |tx| {
        let task = tx.model().find("t")?.handle();
        tx.set_label(task, "y")?;
        tx.retype(task, Kind::UserTask)
    });
    assert_eq!(written, xml.replace("task", "userTask").replace("'x'", "'y'"));
}

#[test]
fn a_moved_element_is_indented_anew_and_keeps_its_namespaces() {
    let xml = "<definitions xmlns='MODEL'>\n <process id='p'>\n  <subProcess id='s' xmlns:v='urn:acme'>\n   \
        <task id='t' v:a='1'>\n    <documentation>x</documentation>\n   </task>\n  </subProcess>\n </process>\n</definitions>";
    let written = edited(xml, |tx| tx.relocate(tx.model().find("t")?.handle(), tx.model().find("p")?.handle(), None));
    assert!(written.starts_with("<definitions xmlns='MODEL' xmlns:acme='urn:acme'>"), "{written}");
    assert!(
        written.contains("</subProcess>\n  <task id='t' acme:a='1'>\n   <documentation>x</documentation>\n  </task>\n"),
        "{written}"
    );
}

#[test]
fn new_text_stays_cdata_where_that_can_hold_it() {
    let xml = "<definitions xmlns='MODEL'><process id='p'><documentation><![CDATA[a]]></documentation></process></definitions>";
    let with = |text: &str| edited(xml, |tx| tx.set_documentation(tx.model().find("p")?.handle(), text));
    assert!(with("a < b").contains("<documentation><![CDATA[a < b]]></documentation>"));
    assert!(with("a ]]> b").contains("<documentation>a ]]&gt; b</documentation>"));
}

#[test]
fn a_narrow_encoding_gets_references_for_what_it_lacks() {
    for (encoding, expected) in
        [("ISO-8859-1", &b"'\xE4&#8364;'"[..]), ("US-ASCII", b"'&#228;&#8364;'"), ("EUC-KR", b"'&#228;&#8364;'")]
    {
        let xml = format!("<?xml version='1.0' encoding='{encoding}'?><definitions xmlns='{MODEL}' id='d'/>");
        let mut model = bpmn_xml::read(xml.as_bytes()).unwrap();
        let mut tx = model.transaction();
        tx.set_label(tx.model().root().handle(), "ä€").unwrap();
        tx.commit();
        assert!(bpmn_xml::write(&model).windows(expected.len()).any(|window| window == expected), "{encoding}");
    }
}

#[test]
fn a_new_document_declares_its_namespaces_and_lists_its_flows() -> Result<(), ModelError> {
    let mut model = Model::new();
    let mut tx = model.transaction();
    let process = tx.add(tx.model().root().handle(), Kind::Process)?;
    let (task, end) = (tx.add(process, Kind::Task)?, tx.add(process, Kind::EndEvent)?);
    let flow = tx.connect(task, end)?;
    tx.set_condition(flow, "ok")?;
    tx.commit();
    let expected = r#"<?xml version="1.0" encoding="UTF-8"?>
<bpmn:definitions id="definitions_1" targetNamespace="http://bpmn.io/schema/bpmn" xmlns:bpmn="MODEL" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
  <bpmn:process id="Process_1">
    <bpmn:task id="Activity_1">
      <bpmn:outgoing>Flow_1</bpmn:outgoing>
    </bpmn:task>
    <bpmn:endEvent id="Event_1">
      <bpmn:incoming>Flow_1</bpmn:incoming>
    </bpmn:endEvent>
    <bpmn:sequenceFlow id="Flow_1" sourceRef="Activity_1" targetRef="Event_1">
      <bpmn:conditionExpression xsi:type="bpmn:tFormalExpression">ok</bpmn:conditionExpression>
    </bpmn:sequenceFlow>
  </bpmn:process>
</bpmn:definitions>
"#;
    assert_eq!(bpmn_xml::write_string(&model).replace(MODEL, "MODEL"), expected);
    Ok(())
}
