//! Engine settings through outlines and edits, and what is reported for each engine.

mod support;

use bpmn::api::{Document, Options};
use bpmn::edit::{Editor, ReplaceProcess};
use bpmn::engines::{Engine, Engines, Entry, Settings};
use bpmn::ir::outline::Outline;
use bpmn::ir::{Check, Extension, Model, Problem, Severity};
use serde_json::{Value, json};
use support::{bytes, call, text};

const ZEEBE: &str = r#"xmlns:e="http://camunda.org/schema/zeebe/1.0""#;
const CAMUNDA: &str = r#"xmlns:e="http://camunda.org/schema/1.0/bpmn""#;
const OPERATON: &str = r#"xmlns:e="http://operaton.org/schema/1.0/bpmn""#;

const CHARGE: &str = r#"<serviceTask id="it"><extensionElements><e:taskDefinition type="charge"/><e:ioMapping>
<e:input source='=a' target='x'/><!-- why --><e:input source="=b" target="y"/><e:input source='=c' target='z'/>
</e:ioMapping><e:novel size="9"><e:inner>text</e:inner></e:novel></extensionElements></serviceTask>"#;

/// A process with one step, whose id is `it`, and the prefix `e` for an engine's namespace.
fn file(namespace: &str, step: &str) -> Editor {
    let xml = format!(
        r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" {namespace} targetNamespace="urn:t">
<process id="p" isExecutable="true"><startEvent id="start"/>{step}<endEvent id="end"/>
<sequenceFlow id="in" sourceRef="start" targetRef="it"/><sequenceFlow id="out" sourceRef="it" targetRef="end"/>
</process></definitions>"#
    );
    bpmn::editor(bpmn::xml::read_str(&xml).unwrap())
}

fn built(outline: &Value) -> Model {
    let options = Options::new();
    Outline::decode(outline.clone(), options.extensions()).unwrap().to_model(options.extensions()).unwrap()
}

fn executable(engine: Engine, process: &Value) -> Model {
    let days = matches!(engine, Engine::Camunda7 | Engine::Operaton).then_some("1");
    built(&json!({"executable": true, "engine": {"platform": engine, "time_to_live": days}, "process": process}))
}

fn outline(model: &Model) -> Value {
    json!(Outline::of(model, Options::new().extensions()).unwrap().0)
}

fn settings(editor: &Editor, id: &str) -> Value {
    json!(Engine::of(editor.model()).unwrap().settings(editor.model().find(id).unwrap()))
}

/// Updates the element `it`, and returns the report.
#[track_caller]
fn update(editor: &mut Editor, mut fields: Value) -> String {
    fields["id"] = "it".into();
    update_in(editor, fields)
}

#[track_caller]
fn has(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "no `{phrase}` in:\n{text}");
}

fn engine_problems(editor: &Editor) -> Vec<(String, Severity)> {
    let own = editor.check().into_iter().filter(|problem| problem.rule().starts_with("engine-"));
    own.map(|problem| (problem.rule().to_owned(), problem.severity())).collect()
}

/// `engines/test_engines.py` holds the real engines to the same table.
#[test]
fn each_engine_has_an_error_for_what_it_refuses_and_for_nothing_else() {
    for line in String::from_utf8(bytes("../testdata/engine-verdicts.jsonl")).unwrap().lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        for &engine in Engine::CHECKED {
            let process = json!([{"type": "startEvent"}, case["step"], {"type": "endEvent"}]);
            let model = executable(engine, &process);
            let mut problems = Options::new().with_engine(Some(engine)).editor(model).check();
            problems.retain(|problem| problem.severity() == Severity::Error);
            let column = if engine == Engine::Operaton { "camunda7" } else { engine.name() };
            let expected = case["refused"][column].as_str().map(|rule| format!("engine-{rule}"));
            assert_eq!(problems.first().map(Problem::rule), expected.as_deref(), "{engine}: {line}\n{problems:?}");
        }
    }
}

#[test]
fn the_order_process_is_clean_on_each_engine_and_survives_an_outline() {
    for &engine in Engine::CHECKED {
        let source = String::from_utf8(bytes(&format!("../examples/engines/{}.json", engine.name()))).unwrap();
        assert!(!source.contains("http"));
        let model = bpmn::xml::read(&bpmn::xml::write(&built(&serde_json::from_str(&source).unwrap()))).unwrap();
        assert_eq!((Engine::of(&model), Engines::named(engine).check(&model)), (Some(engine), vec![]));
        let first = outline(&model);
        assert_eq!(outline(&built(&first)), first);
        has(&first.to_string(), r#""job_type":"charge""#);
    }
}

#[test]
fn what_has_no_plain_name_travels_through_an_outline() {
    let editor = file(ZEEBE, CHARGE);
    let rebuilt = bpmn::editor(built(&outline(editor.model())));
    assert_eq!(settings(&rebuilt, "it"), settings(&editor, "it"));
    has(&text(&rebuilt), "<zeebe:inner>text</zeebe:inner>");
}

#[test]
fn a_condition_in_a_file_and_a_data_type_travel_through_an_outline() {
    let step = r#"<task id="it"/><dataObject id="d" name="d" itemSubjectRef="xsd:string"/>
        <sequenceFlow id="f" sourceRef="it" targetRef="end"><conditionExpression language="groovy" e:resource="c.groovy"/></sequenceFlow>"#;
    let rebuilt = bpmn::xml::write_string(&built(&outline(file(OPERATON, step).model())));
    has(&rebuilt, r#"operaton:resource="c.groovy""#);
    has(&rebuilt, r#"xmlns:xsd="http://www.w3.org/2001/XMLSchema""#);
}

#[test]
fn an_error_that_only_a_setting_names_travels_through_an_outline() {
    let step = r#"<serviceTask id="it"><extensionElements><e:errorEventDefinition errorRef="late"/></extensionElements></serviceTask>"#;
    let errors = r#"</process><error id="late" errorCode="LATE"/><error id="stale" errorCode="STALE"/>"#;
    let model = bpmn::xml::read_str(&text(&file(CAMUNDA, step)).replace("</process>", errors)).unwrap();
    let rebuilt = built(&outline(&model));
    assert_eq!(rebuilt.find("late").unwrap().attribute("errorCode"), Some("LATE"));
    assert!(rebuilt.find("stale").is_err());
}

fn order(engine: Engine) -> Editor {
    bpmn::editor(built(
        &serde_json::from_slice(&bytes(&format!("../examples/engines/{}.json", engine.name()))).unwrap(),
    ))
}

fn update_in(editor: &mut Editor, fields: Value) -> String {
    call(editor, "update_element", json!({"new_element": fields})).unwrap().report().to_string()
}

#[test]
fn replace_process_takes_an_outline_with_settings_as_json() {
    for &engine in Engine::CHECKED {
        let mut editor = order(engine);
        let (before, own) = (text(&editor), outline(editor.model()).to_string());
        let changed = serde_json::from_str(&own.replace(r#""job_type":"charge""#, r#""job_type":"pay""#)).unwrap();
        call(&mut editor, "replace_process", serde_json::from_str(&own).unwrap()).unwrap();
        assert_eq!(text(&editor), before);
        call(&mut editor, "replace_process", changed).unwrap();
        assert_eq!(settings(&editor, "charge")["job_type"], "pay");
        let misspelt = call(&mut editor, "replace_process", json!({"process": [], "enginee": {}}));
        has(&misspelt.unwrap_err().to_string(), "enginee");
    }
}

#[test]
fn an_extracted_task_takes_the_link_to_its_compensation_along() {
    let mut editor = order(Engine::Camunda8);
    call(&mut editor, "extract_subprocess", json!({"first_id": "reserve", "label": "Stock", "id": "stock"})).unwrap();
    assert!(editor.model().find("stock").unwrap().child(bpmn::ir::Kind::Association).is_some());
    assert_eq!(engine_problems(&editor), []);
}

#[test]
fn a_renamed_message_or_error_keeps_its_other_keys() {
    let mut editor = order(Engine::Camunda8);
    let before = text(&editor);
    update_in(&mut editor, json!({"id": "declined", "event_reference": {"name": "Refused"}}));
    assert_eq!(text(&editor), before.replace(r#""Declined""#, r#""Refused""#));

    let twin = json!({"type": "receiveTask", "id": "twin", "event_reference": {"name": "parcel-delivered"}});
    call(&mut editor, "add_element", json!({"element": twin, "after_id": "price"})).unwrap();
    has(&update_in(&mut editor, json!({"id": "twin", "engine": {"correlation_key": "=id"}})), "(delivered) too");
    update_in(&mut editor, json!({"id": "twin", "event_reference": {"name": "other"}}));
    assert_eq!(settings(&editor, "twin"), json!({"correlation_key": "=id"}));
    has(&text(&editor), "parcel-delivered");
}

#[test]
fn a_setting_that_the_engine_would_pass_over_is_dropped_or_reported() {
    let mut editor = order(Engine::Flowable);
    has(&update_in(&mut editor, json!({"id": "price", "engine": {"result_variable": "r"}})), "only an expression");
    update_in(&mut editor, json!({"id": "price", "engine": {"job_type": "price"}}));
    update_in(&mut editor, json!({"id": "charge", "engine": {"class": "a.B"}}));
    assert_eq!(
        ["price", "charge"].map(|id| settings(&editor, id)),
        [json!({"job_type": "price"}), json!({"class": "a.B"})]
    );

    let mut editor = order(Engine::Operaton);
    has(&update_in(&mut editor, json!({"id": "price", "engine": {"version": 3}})), r#"{"binding":"version"}"#);
    has(&update_in(&mut editor, json!({"id": "pack", "engine": {"job_type": "a", "class": "b"}})), "only one of");
}

#[test]
fn an_empty_timer_with_a_language_has_an_outline() {
    let timer = r#"<intermediateCatchEvent id="it"><timerEventDefinition><timeDate language="urn:x"/></timerEventDefinition></intermediateCatchEvent>"#;
    assert!(built(&outline(file(CAMUNDA, timer).model())).find("it").is_ok());
}

#[test]
fn an_outline_that_is_silent_on_settings_leaves_them_alone() {
    let mut editor = file(ZEEBE, CHARGE);
    let before = text(&editor);
    for extensions in [bpmn::ir::Extensions::new(), Options::new().extensions().clone()] {
        let (own, _) = Outline::of(editor.model(), &extensions).unwrap();
        editor.apply(&[ReplaceProcess::from(own).into()]).unwrap();
        assert_eq!(text(&editor), before);
    }
}

#[test]
fn a_patch_changes_one_entry_and_no_other_byte() {
    let mut editor = file(ZEEBE, CHARGE);
    let before = text(&editor);
    update(&mut editor, json!({"engine": {"retries": "5", "inputs": {"y": "=d"}}}));
    assert_eq!(text(&editor), before.replace("=b", "=d").replace(r#""charge""#, r#""charge" retries="5""#));

    update(&mut editor, json!({"engine": {"inputs": {"x": null, "w": "=e"}}}));
    let inputs = [("y", "=d"), ("z", "=c"), ("w", "=e")].map(|(name, value)| Entry::new(name, value));
    assert_eq!(settings(&editor, "it")["inputs"], json!(inputs));
    while editor.undo().is_some() {}
    assert_eq!(text(&editor), before);
}

#[test]
fn settings_are_typed_in_rust() {
    let mut model = file(CAMUNDA, r#"<serviceTask id="it" e:class="org.example.Charge"/>"#).model().clone();
    let task = model.find("it").unwrap().handle();
    let mut tx = model.transaction();
    Engine::Camunda7.update(&mut tx, task, &Settings::default().with_job_type("charge")).unwrap();
    has(&tx.commit().notes().concat(), r#"class="org.example.Charge""#);
    let read = Engine::Camunda7.settings(model.find("it").unwrap());
    assert_eq!(read, Settings::default().with_job_type("charge"));
}

#[test]
fn a_setting_that_does_not_fit_is_refused_with_the_cause() {
    let mut editor = file(ZEEBE, CHARGE);
    for (setting, cause) in [
        (json!({"assignee": "clerk"}), "only a user task has one"),
        (json!({"class": "a.B"}), "has no class in Camunda 8"),
        (json!({"collection": "=items"}), "needs a `loop`"),
        (json!({"jobtype": "x"}), "job_type"),
    ] {
        let error = call(&mut editor, "update_element", json!({"new_element": {"id": "it", "engine": setting}}));
        has(&error.unwrap_err().to_string(), cause);
    }
    let fields = json!({"new_element": {"id": "it", "engine": {"assignee": "clerk"}}});
    let error = call(&mut file("", r#"<userTask id="it"/>"#), "update_element", fields);
    has(&error.unwrap_err().to_string(), "does not show which engine");
}

#[test]
fn built_in_fields_reach_what_the_engine_reads() {
    let inside = |kind, part| format!(r#"<{kind} id="it"><extensionElements>{part}</extensionElements></{kind}>"#);
    let mut editor = file(ZEEBE, &inside("callActivity", r#"<e:calledElement processId="billing"/>"#));
    let before = text(&editor);
    assert_eq!(outline(editor.model())["process"][1]["called_element"], "billing");
    update(&mut editor, json!({"called_element": "invoicing"}));
    assert_eq!(text(&editor), before.replace("billing", "invoicing"));

    let mut editor = file(ZEEBE, &inside("scriptTask", r#"<e:script expression="=1" resultVariable="r"/>"#));
    update(&mut editor, json!({"script": "=2"}));
    assert_eq!(settings(&editor, "it"), json!({"script": "=2", "result_variable": "r"}));

    let mut editor = file(CAMUNDA, r#"<scriptTask id="it" scriptFormat="groovy" e:resource="old.groovy"/>"#);
    has(&update(&mut editor, json!({"script": "x = 1"})), "old.groovy");
    assert_eq!(settings(&editor, "it"), json!({}));

    let mut editor = file(CAMUNDA, r#"<callActivity id="it" calledElement="shipping"/>"#);
    update(&mut editor, json!({"called_element": "${target}"}));
    has(&text(&editor), r#"calledElement="${target}""#);
}

#[test]
fn a_property_is_replaced_in_the_namespace_that_has_it() {
    let mut editor = file(OPERATON, r#"<userTask id="it" e:assignee="old"/>"#);
    let before = text(&editor);
    let arguments = json!({"element_id": "it", "property": "assignee", "value": "clerk", "dialect": "camunda7"});
    call(&mut editor, "set_property", arguments).unwrap();
    assert_eq!(text(&editor), before.replace("old", "clerk"));
}

#[test]
fn raw_vendor_data_reaches_a_loop_and_a_shape() {
    let mut editor = file(ZEEBE, r#"<task id="it"><multiInstanceLoopCharacteristics/></task>"#);
    let (zeebe, attributes) = (Engine::Camunda8.namespaces()[0], json!({"inputCollection": "=items"}));
    let element =
        json!({"element_id": "it", "namespace": zeebe, "name": "loopCharacteristics", "attributes": attributes});
    call(&mut editor, "set_vendor_element", element).unwrap();
    assert_eq!(settings(&editor, "it"), json!({"collection": "=items"}));
    let attribute =
        |id, namespace, name| json!({"element_id": id, "namespace": namespace, "name": name, "value": "#fee"});
    call(&mut editor, "set_vendor_attribute", attribute("it/loop", "urn:own", "tag")).unwrap();
    let repetition = bpmn::engines::Part::Loop.of(editor.model().find("it").unwrap()).unwrap();
    assert_eq!(repetition.attribute_in("urn:own", "tag"), Some("#fee"));

    let (mut editor, colour) = (bpmn::editor(bpmn::xml::read(&bytes("../examples/order.bpmn")).unwrap()), COLOUR);
    call(&mut editor, "set_vendor_attribute", attribute("pack", colour, "fill")).unwrap();
    let shape = editor.model().find("pack").unwrap().shapes().next().unwrap();
    assert_eq!(shape.attribute_in(colour, "fill"), Some("#fee"));
}

const COLOUR: &str = "http://bpmn.io/schema/bpmn/biocolor/1.0";

#[test]
fn a_retype_drops_what_the_new_type_cannot_have_and_says_so() {
    let mut editor = file(ZEEBE, &CHARGE.replacen('>', r#" e:modelerTemplate="http">"#, 1));
    let report = update(&mut editor, json!({"type": "userTask"}));
    ["taskDefinition", "modelerTemplate"].iter().for_each(|dropped| has(&report, dropped));
    let now = settings(&editor, "it");
    assert_eq!((&now["job_type"], &now["native_user_task"]), (&Value::Null, &json!(true)));
    assert_eq!(now["inputs"].as_array().unwrap().len(), 3);
}

#[test]
fn what_a_new_element_lacks_is_a_warning_unless_the_engine_is_named() {
    let add = json!({"element": {"type": "serviceTask", "id": "ship", "label": "Ship"}, "after_id": "it"});
    let mut inferred = file(ZEEBE, CHARGE);
    let mut named = Options::new().with_engine(Some(Engine::Camunda8)).editor(inferred.model().clone());
    let report = call(&mut inferred, "add_element", add.clone()).unwrap().report().to_string();
    has(&report, "warning[engine-missing-setting]");
    has(&report, r#"{"job_type":"ship"}"#);
    has(&call(&mut named, "add_element", add).unwrap_err().to_string(), "error[engine-missing-setting]");

    let mut problems = inferred.check_with_fixes();
    problems.retain(|problem| problem.rule() == "engine-missing-setting");
    inferred.fix(&problems[0].fixes()[0]).unwrap();
    assert_eq!(engine_problems(&inferred), []);
}

#[test]
fn a_file_that_is_not_executable_is_not_checked_for_an_inferred_engine() {
    let editor = file(ZEEBE, r#"<serviceTask id="it"/>"#);
    assert_eq!(engine_problems(&editor), [("engine-missing-setting".to_owned(), Severity::Warning)]);
    let sketch = bpmn::xml::read_str(&text(&editor).replace(r#" isExecutable="true""#, "")).unwrap();
    let flowable =
        bpmn::xml::write_string(&sketch).replace(Engine::Camunda8.namespaces()[0], Engine::Flowable.namespaces()[0]);
    assert_eq!(engine_problems(&bpmn::editor(sketch)), []);
    assert_eq!(engine_problems(&bpmn::editor(bpmn::xml::read_str(&flowable).unwrap())).len(), 1);
}

fn decision(engine: Engine) -> Editor {
    let branch = |name: &str| json!({"condition": name, "expression": format!("${{{name}}}"), "path": [{"type": "task", "id": name}]});
    let gateway = json!({"type": "exclusiveGateway", "id": "it", "branches": [branch("a"), branch("b")]});
    let process = json!([{"type": "startEvent"}, gateway, {"type": "endEvent"}]);
    bpmn::editor(executable(engine, &process))
}

#[test]
fn a_flow_is_the_default_or_has_a_condition_where_the_engine_refuses_both() {
    let mut editor = decision(Engine::Camunda7);
    let outcome = call(&mut editor, "update_branch", json!({"branch_condition": "b", "is_default": true})).unwrap();
    has(&outcome.report().to_string(), r#"cannot have the condition "${b}""#);
    let outcome = call(&mut editor, "update_branch", json!({"branch_condition": "b", "expression": "${c}"})).unwrap();
    has(&outcome.report().to_string(), "no longer the default");
    assert_eq!(engine_problems(&editor), []);
}

#[test]
fn new_gateways_have_a_direction_for_jbpm() {
    let mut editor = decision(Engine::Jbpm);
    call(&mut editor, "make_optional", json!({"first_id": "a", "expression": "return x;"})).unwrap();
    ["Diverging", "Converging"].iter().for_each(|word| has(&text(&editor), &format!(r#"gatewayDirection="{word}""#)));
}

#[test]
fn what_an_engine_takes_is_no_error_in_its_files() {
    let errors =
        |namespace, step| file(namespace, step).check().iter().filter(|it| it.severity() == Severity::Error).count();
    let timer = r#"<intermediateCatchEvent id="it"><timerEventDefinition><timeDuration>"PT1S"</timeDuration>
        </timerEventDefinition></intermediateCatchEvent>"#;
    assert_eq!([r#"xmlns:e="http://spiffworkflow.org/bpmn/schema/1.0/core""#, ""].map(|it| errors(it, timer)), [0, 1]);
    let bare_code = r#"<task id="it"/><boundaryEvent id="b" attachedToRef="it"><errorEventDefinition errorRef="LATE"/>
        </boundaryEvent>"#;
    assert_eq!([OPERATON, ZEEBE].map(|it| errors(it, bare_code)), [0, 1]);
}

#[test]
fn the_brief_has_settings_only_on_request() {
    let document = Document::new(file(ZEEBE, CHARGE).model().clone(), Options::new());
    assert!(!document.brief(&[], None).unwrap().0.contains("charge"));
    let (brief, _) = document.brief_with_settings(&[], None).unwrap();
    has(&brief, r#"job_type="charge""#);
    has(&brief, r#"inputs={"x":"=a","y":"=b","z":"=c"}"#);
}

#[test]
fn a_sketch_becomes_executable_with_a_note_on_each_placeholder() {
    let sketch = String::from_utf8(bytes("../examples/engines/sketch.json")).unwrap();
    for &engine in Engine::CHECKED {
        let options = Options::new().with_engine(Some(engine));
        let sketch = Outline::parse(&sketch, options.extensions()).unwrap();
        let mut document = Document::blank(options);
        document.editor().apply(&[ReplaceProcess::from(sketch).into()]).unwrap();
        let (notes, problems) = document.finish().unwrap();
        has(&notes.concat(), r#"{"job_type":"pay-claim"}"#);
        assert!(problems.iter().all(|problem| problem.severity() != Severity::Error), "{problems:?}");
        assert!(document.model().processes().all(|process| process.is_executable()));
        assert_eq!((Engine::of(document.model()), engine_problems(document.editor())), (Some(engine), vec![]));
    }
    let mut other =
        Document::new(order(Engine::Camunda8).model().clone(), Options::new().with_engine(Some(Engine::Operaton)));
    has(&other.finish().unwrap_err().to_string(), "`platform` is Camunda 8");
}

#[test]
fn the_manual_names_every_setting_and_rule() {
    let page = String::from_utf8(bytes("../docs/engines.md")).unwrap();
    let (engines, schema) = (Engines::new(), Engines::new().schema());
    let settings = schema["properties"].as_object().unwrap().keys().map(String::as_str);
    settings.chain(engines.rules()).for_each(|name| assert!(page.contains(&format!("`{name}`")), "{name}"));
}

#[tokio::test]
async fn the_assistant_sees_settings_when_a_request_is_about_them() {
    for (request, is_seen) in [("Which job type does it have?", true), ("What comes first?", false)] {
        let model =
            std::sync::Arc::new(bpmn::llm::Scripted::new().with_text(r#"{"action": "answer", "message": "Yes."}"#));
        bpmn::assistant::Assistant::new(model.clone()).request(&mut file(ZEEBE, CHARGE), request).await.unwrap();
        assert_eq!(format!("{:?}", model.requests()).contains("charge"), is_seen, "{request}");
    }
}
