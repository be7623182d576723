//! Outlines and briefs.

use bpmn_ir::outline::{Outline, Step};
use bpmn_ir::{Brief, Extensions, FlowNode, Kind, Model, SequenceFlow};
use serde_json::{Value, json};

fn model(outline: &Value) -> Model {
    Outline::parse(&outline.to_string(), &Extensions::new()).unwrap().to_model(&Extensions::new()).unwrap()
}

fn outline(model: &Model) -> (Value, Vec<String>) {
    let (outline, notes) = Outline::of(model, &Extensions::new()).unwrap();
    (json!(outline), notes)
}

fn process(inside: &str) -> Model {
    let open = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id="p">"#;
    bpmn_xml::Reader::new()
        .with_max_depth(usize::MAX)
        .read_str(&format!("{open}{inside}</process></definitions>"))
        .unwrap()
}

fn node(kind: &str, id: &str) -> Value {
    json!({"type": kind, "id": id})
}

/// The outline comes back as it was written, by way of XML.
#[track_caller]
fn survives(written: Value) {
    let read = bpmn_xml::read(&bpmn_xml::write(&model(&written))).unwrap();
    assert_eq!(outline(&read), (written, vec![]));
}

#[test]
fn blocks_loops_and_early_ends_nest_as_a_person_writes_them() {
    survives(json!({"process": [
        node("startEvent", "start"),
        node("task", "a"),
        {"type": "exclusiveGateway", "id": "again", "has_join": false, "branches": [
            {"condition": "retry", "path": [node("task", "wait")], "next": "a"},
            {"condition": "give up", "path": [node("endEvent", "lost")]},
            {"is_default": true, "path": [], "x-note": [1]},
        ]},
        {"type": "parallelGateway", "id": "both", "branches": [[node("task", "b"), node("task", "b2")], [
            {"type": "eventBasedGateway", "id": "race", "has_join": true, "join_id": "won", "branches": [
                [{"type": "intermediateCatchEvent", "id": "t", "eventDefinition": "timerEventDefinition", "timer": {"type": "date", "value": "2030"}}],
                [{"type": "receiveTask", "id": "r", "event_reference": {"id": "m", "name": "Reply"}}],
            ]},
        ]]},
        node("endEvent", "end"),
    ], "x-revision": 3}));
}

#[test]
fn all_that_the_views_show_survives() {
    survives(json!({"process": [
        {"type": "pool", "id": "box", "message_flows": [{"id": "ask", "label": "Ask", "source_ref": "box", "target_ref": "s"}]},
        {"type": "pool", "id": "shop", "label": "Shop", "process_id": "p", "executable": true,
         "lanes": [{"id": "all", "lanes": [{"id": "one", "label": "One"}]}], "process": [
            {"type": "startEvent", "id": "s", "lane_id": "one", "eventDefinition": ["messageEventDefinition", "signalEventDefinition"]},
            {"type": "transaction", "id": "sub", "lane_id": "one", "documentation": "a\nb", "reads": ["d"], "writes": ["store"],
             "loop": {"type": "standard", "condition": "more", "test_before": true, "maximum": 3},
             "process": [{"type": "scriptTask", "id": "js", "script": "a < b", "script_format": "js"}],
             "boundary_events": [
                {"type": "boundaryEvent", "id": "oops", "eventDefinition": "errorEventDefinition",
                 "event_reference": {"id": "e", "code": "E1"}, "path": [{"type": "task", "id": "mend", "lane_id": ""}], "next": "sub"},
                {"type": "boundaryEvent", "id": "undo", "eventDefinition": "compensateEventDefinition"},
            ]},
            {"type": "intermediateThrowEvent", "id": "go", "lane_id": "one", "eventDefinition": "linkEventDefinition", "link_name": "L"},
            {"type": "intermediateCatchEvent", "id": "land", "lane_id": "one", "eventDefinition": "linkEventDefinition", "link_name": "L"},
            {"type": "callActivity", "id": "call", "lane_id": "one", "called_element": "other", "dead_end": true},
            {"type": "task", "id": "refund", "lane_id": "one", "for_compensation": true},
            {"type": "dataObject", "id": "d", "state": "new"},
            node("dataStore", "store"),
            {"type": "association", "id": "by", "source_ref": "undo", "target_ref": "refund", "direction": "One"},
        ]},
        {"type": "textAnnotation", "id": "note", "text": "Draft"},
    ]}));
}

#[test]
fn all_faults_come_at_once_and_none_follows_from_another() {
    let written = json!([
        {"type": "tsak", "id": "first"},
        {"type": "exclusiveGateway", "id": "x", "lable": "?", "branches": [
            {"path": [node("task", "twice")], "next": "first"},
            {"path": [node("task", "twice")], "next": "frist"},
        ]},
    ]);
    let error = Outline::parse(&written.to_string(), &Extensions::new()).unwrap_err();
    let faults: Vec<_> =
        error.faults().iter().map(|fault| (fault.path(), fault.message().rsplit("; ").next().unwrap())).collect();
    let expected = [
        ("process[0].type", "did you mean `task`?"),
        ("process[1].lable", "did you mean `label`?"),
        ("process[1].branches[1].path[0].id", "the id `twice` is used at process[1].branches[0].path[0] too"),
        ("process[1].branches[1].next", "did you mean `first`?"),
    ];
    assert_eq!(faults, expected);
}

#[test]
fn a_broken_file_gets_a_valid_outline_with_notes() {
    let broken = process(
        "<task id='a'/><task id='a' name='Twin'/><task id='1'/><subProcess id='sub'><task id='in'/></subProcess>
         <boundaryEvent id='loose' attachedToRef='gone'/>
         <sequenceFlow sourceRef='a' targetRef='1'/><sequenceFlow id='across' sourceRef='1' targetRef='in'/>
         <sequenceFlow id='nowhere' sourceRef='a' targetRef='gone'/>",
    );
    let (written, notes) = outline(&broken);
    for (note, subject) in notes.iter().zip(["(loose)", "\"Twin\"", "(1)", "(nowhere)"]) {
        assert!(note.contains(subject), "{notes:?}");
    }
    let rebuilt = model(&written);
    assert_eq!((notes.len(), rebuilt.all::<FlowNode>().count(), rebuilt.all::<SequenceFlow>().count()), (4, 5, 2));
}

#[test]
fn long_chains_and_deep_blocks_stay_within_what_json_readers_take() {
    let flow = |from: String, to: String| format!("<sequenceFlow sourceRef='{from}' targetRef='{to}'/>");
    let mut xml = "<task id='g2000'/><task id='j2000'/>".to_owned() + &flow("g2000".into(), "j2000".into());
    for at in 0..2000 {
        xml += &format!("<exclusiveGateway id='g{at}'/><exclusiveGateway id='j{at}'/>");
        xml.extend(
            [("g", at, "g", at + 1), ("g", at, "j", at), ("j", at + 1, "j", at)]
                .map(|(a, m, b, n)| flow(format!("{a}{m}"), format!("{b}{n}"))),
        );
    }
    assert_eq!(model(&outline(&process(&xml)).0).all::<SequenceFlow>().count(), 6001);
    let nested = process(&format!("{}{}", "<subProcess>".repeat(500), "</subProcess>".repeat(500)));
    assert!(Outline::of(&nested, &Extensions::new()).unwrap_err().to_string().contains("nested too deep"));
}

#[test]
fn notes_go_back_to_where_a_host_listed_them() {
    let written =
        json!({"process": [node("task", "a"), {"type": "textAnnotation", "id": "n", "text": "N"}, node("task", "b")]});
    let mut read = Outline::of(&model(&written), &Extensions::new()).unwrap().0;
    read.order_like(&serde_json::from_value(written.clone()).unwrap());
    assert_eq!(json!(read), written);
}

fn brief(model: &Model) -> String {
    Brief::of(model, &Extensions::new()).unwrap().to_string()
}

#[test]
fn a_short_name_stays_with_its_element() {
    let (first, second) = ("<task id='sid-11111111-1' name='A'/>", "<task id='sid-22222222-2' name='B'/>");
    let both = process(&format!("{first}{second}"));
    let text = brief(&both);
    let names: Vec<_> =
        text.lines().filter(|line| line.contains("task")).map(|line| line.split(' ').next().unwrap()).collect();
    assert!(names.iter().all(|name| name.len() == 5), "{text}");
    assert_eq!(both.find(names[1]).unwrap().label(), Some("B"));

    let edited = process(&second.replace("'B'", "'Renamed'"));
    assert!(edited.find(names[0]).is_err());
    assert_eq!(edited.find(names[1]).unwrap().label(), Some("Renamed"));

    let rival = process(&format!("{first}<task id='{}' name='Real'/>", names[0]));
    assert_eq!(rival.find(names[0]).unwrap().label(), Some("Real"));
    assert_eq!(rival.find(brief(&rival).split(' ').next().unwrap()).unwrap().label(), Some("A"));

    let twins = process("<task id='same'/><task id='same'/>");
    assert!(twins.find(brief(&twins).split(' ').next().unwrap()).unwrap_err().to_string().contains("ambiguous"));
}

#[test]
fn a_label_cannot_pass_for_a_line() {
    assert_eq!(brief(&process("<task id='a' name='x&quot;&#10;b endEvent'/>")), "a task \"x\\\" b endEvent\"\n");
}

#[test]
fn an_excerpt_keeps_its_budget_and_says_what_it_leaves_out() {
    let chain = model(&(0..100).map(|at| node("task", &format!("t{at}"))).collect());
    let brief = Brief::of(&chain, &Extensions::new()).unwrap();
    let around = [chain.find("t50").unwrap().handle()];
    assert_eq!(brief.excerpt(&around, 60), "… 49 left out\nt49 task\nt50 task\nt51 task\n… 48 left out\n");
    assert_eq!(brief.excerpt(&around, 10_000), brief.to_string());
    assert_eq!(brief.excerpt(&[], 30), "t0 task\n… 99 left out\n");
}

#[test]
fn no_made_up_id_takes_that_of_a_later_message() {
    let catch = json!({"type": "startEvent", "id": "_1", "eventDefinition": "timerEventDefinition"});
    let built = model(&json!([catch, {"type": "sendTask", "id": "_2", "event_reference": {"id": "_3"}}]));
    assert_eq!(built.find("_3").unwrap().kind(), bpmn_ir::Kind::Message);
}

#[test]
fn contradictions_are_refused_and_not_resolved() {
    let refusal = |text: &str| Outline::parse(text, &Extensions::new()).unwrap_err().to_string();
    assert!(
        refusal(r#"{"process": [{"type": "task"}], "process": []}"#).contains("`process` is given twice at line 1")
    );
    let faults =
        refusal(r#"[{"type": "task", "next": "zz", "dead_end": true, "loop": {"type": "parallel", "maximum": 2}}]"#);
    assert!(["[0].loop.maximum", "[0].dead_end", "[0].next"].iter().all(|path| faults.contains(path)), "{faults}");
}

#[test]
fn steps_built_in_code_are_limited_in_depth() {
    let nest = |inner, _| Step::new(Kind::SubProcess).with_process([inner]);
    let deep = Outline::new([(0..300).fold(Step::new(Kind::Task), nest)]);
    assert!(deep.to_model(&Extensions::new()).unwrap_err().to_string().contains("the limit of 100 keys"));
}

#[test]
fn a_step_of_data_is_the_reference_to_it() {
    assert_eq!(
        json!([Kind::DataObject, Kind::DataStore].map(Step::new)),
        json!([{"type": "dataObject"}, {"type": "dataStore"}])
    );
}
