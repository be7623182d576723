//! Diagrams that call and message each other.

mod support;

use bpmn::api::{ErrorKind, Options, Session};
use bpmn::ir::Model;
use bpmn::ir::outline::Outline;
use bpmn::project::{Baseline, Change, Exports, FileDiff, Project, Query, SymbolKind, github_annotations, sarif};
use bpmn::xml::{read_str, write_string};
use serde_json::{Value, json};
use support::flows;

const ORDER: &str = include_str!("../../examples/order.bpmn");

fn model(platform: &str, id: &str, steps: Value) -> Model {
    let steps = [
        vec![json!({"type": "startEvent", "id": "start"})],
        steps.as_array().unwrap().clone(),
        vec![json!({"type": "endEvent", "id": "end"})],
    ];
    let outline =
        json!({"process_id": id, "executable": true, "engine": {"platform": platform}, "process": steps.concat()});
    let extensions = Options::new().extensions().clone();
    let model = Outline::parse(&outline.to_string(), &extensions).unwrap().to_model(&extensions).unwrap();
    read_str(&write_string(&bpmn::drawn(model, &extensions).unwrap())).unwrap()
}

fn shop(platform: &str) -> Project {
    let variable = if platform == "camunda8" { "=total" } else { "${total}" };
    let order = json!([
        {"type": "serviceTask", "id": "charge", "label": "Charge card", "engine": {"job_type": "charge", "inputs": {"amount": variable}}},
        {"type": "callActivity", "id": "call", "label": "Ship", "engine": {"called_process": "ship"}},
        {"type": "businessRuleTask", "id": "rate", "label": "Rate", "engine": {"decision": "discount", "result_variable": "total"}},
        {"type": "userTask", "id": "review", "label": "Review", "engine": {"form": "review", "assignee": "maria"}},
        {"type": "receiveTask", "id": "await", "label": "Await", "event_reference": {"name": "Shipped"}},
    ]);
    let ship = json!([
        {"type": "serviceTask", "id": "charge", "label": "Charge postage", "engine": {"job_type": "charge"}},
        {"type": "sendTask", "id": "tell", "label": "Tell", "event_reference": {"name": "Shipped"}, "engine": {"job_type": "tell"}},
    ]);
    let mut project = Project::new();
    project.add_diagram("order.bpmn", model(platform, "order", order), Options::new());
    project.add_diagram("sub/ship.bpmn", model(platform, "ship", ship), Options::new());
    project
}

fn findings(project: &Project) -> Vec<String> {
    let is_ours = |rule: &str| {
        rule.starts_with("un") || rule == "duplicate-process" || rule.contains("draw") || rule.contains("shapes")
    };
    project.check().iter().filter(|it| is_ours(it.rule())).map(|it| format!("{} {}", it.file(), it.rule())).collect()
}

fn file<'p>(project: &'p Project, name: &str) -> &'p Model {
    project.diagrams().find(|(file, _)| *file == name).unwrap().1
}

fn found(project: &Project, query: Query) -> Vec<String> {
    project.find(&query).unwrap().iter().map(|it| format!("{} {:?}", it.id().unwrap(), it.roles())).collect()
}

fn change(project: &mut Project, change: &Change) -> String {
    let plan = project.plan(change).unwrap();
    let report = plan.to_string();
    project.accept(plan);
    report
}

fn plain(inside: &str, namespace: &str) -> Model {
    let root = "definitions xmlns='http://www.omg.org/spec/BPMN/20100524/MODEL' xmlns:lib='urn:lib'";
    read_str(&format!("<{root} targetNamespace='{namespace}'>{inside}</definitions>")).unwrap()
}

#[test]
fn what_is_missing_is_reported_until_it_is_there_or_named_as_external() {
    for platform in ["camunda7", "camunda8"] {
        let mut project = shop(platform);
        assert_eq!(findings(&project), ["order.bpmn unresolved-decision", "order.bpmn unresolved-form"]);
        project.add_resource(
            "a.dmn",
            Exports::of_resource("a.dmn", b"<d:definitions><d:decision id='discount'/></d:definitions>").unwrap(),
        );
        project
            .add_resource("a.form", Exports::of_resource("a.form", "\u{feff}{\"id\": \"review\"}".as_bytes()).unwrap());
        assert_eq!(findings(&project), [""; 0]);

        let ship = file(&project, "sub/ship.bpmn").clone();
        project.add_diagram("order.bpmn", ship.clone(), Options::new().with_external(SymbolKind::Message, "Ship*"));
        assert_eq!(
            findings(&project),
            ["order.bpmn duplicate-process", "sub/ship.bpmn duplicate-process", "sub/ship.bpmn uncaught-message"]
        );
    }
    assert!(Exports::of_resource("a.dmn", b"<definitions><decision id='a'>").is_err());
}

#[test]
fn a_prefixed_call_never_binds_to_a_local_id() {
    let mut project = Project::new();
    project.add_diagram(
        "a.bpmn",
        plain("<process id='pay'><callActivity id='c' calledElement='lib:pay'/></process>", "urn:a"),
        Options::new(),
    );
    assert!(findings(&project).contains(&"a.bpmn unresolved-call".to_owned()));
    change(&mut project, &Change::rename(SymbolKind::Process, "pay", "own"));
    assert!(write_string(file(&project, "a.bpmn")).contains("'own'><callActivity id='c' calledElement='lib:pay'"));

    project.add_diagram("b.bpmn", plain("<process id='pay'/>", "urn:lib"), Options::new());
    assert!(!findings(&project).contains(&"a.bpmn unresolved-call".to_owned()));
    change(&mut project, &Change::rename(SymbolKind::Process, "pay", "settle"));
    assert!(write_string(file(&project, "a.bpmn")).contains("calledElement='lib:settle'"));
}

#[test]
fn elements_are_found_by_what_they_are_and_use() {
    for platform in ["camunda7", "camunda8"] {
        let project = shop(platform);
        let symbol = |kind, name| found(&project, Query::new().with_symbol(kind, name));
        assert_eq!(symbol(SymbolKind::Process, "ship"), ["call [Uses]", "ship [Defines]"]);
        assert_eq!(symbol(SymbolKind::Variable, "total"), ["charge [Reads]", "rate [Writes]"]);
        assert_eq!(symbol(SymbolKind::JobType, "charge").len(), 2);
        assert_eq!(
            found(&project, Query::new().with_type("task").with_symbol(SymbolKind::Message, "Shipped")),
            ["await [Catches]", "tell [Throws]"]
        );
        assert_eq!(found(&project, Query::new().with_setting("assignee=maria")), ["review []"]);
        assert_eq!(found(&project, Query::new().with_label("CHARGE  p")), ["charge []"]);
        assert!(project.find(&Query::new().with_setting("asignee")).unwrap_err().to_string().contains("assignee"));
    }
    assert_eq!(
        Query::new().with_lane("office").with_type("activity").find("", &read_str(ORDER).unwrap()).unwrap().len(),
        2
    );
}

#[test]
fn a_rename_changes_each_user_and_no_other_byte() {
    for platform in ["camunda7", "camunda8"] {
        for (kind, from, attributes) in [
            (SymbolKind::Process, "ship", &["process id", "calledElement", "processId", "bpmnElement"][..]),
            (SymbolKind::Message, "Shipped", &["name"]),
            (SymbolKind::JobType, "charge", &["topic", "type"]),
        ] {
            let mut project = shop(platform);
            let renamed = |text: String, attribute| {
                text.replace(&format!("{attribute}=\"{from}\""), &format!("{attribute}=\"new\""))
            };
            let wanted: Vec<_> =
                project.diagrams().map(|(_, it)| attributes.iter().fold(write_string(it), renamed)).collect();
            change(&mut project, &Change::rename(kind, from, "new"));
            assert_eq!(project.diagrams().map(|(_, it)| write_string(it)).collect::<Vec<_>>(), wanted);
        }
    }
}

#[test]
fn a_rename_that_could_go_wrong_is_refused() {
    let mut project = shop("camunda8");
    let error = |project: &Project, from, to| project.plan(&Change::rename(SymbolKind::Process, from, to)).unwrap_err();
    assert!(error(&project, "ship", "order").to_string().contains("already"));
    assert!(error(&project, "shop", "x").to_string().ends_with("did you mean \"ship\"?"));
    assert!(error(&project, "ship", "no id").to_string().starts_with("sub/ship.bpmn: "));
    project.add_unreadable("cut.bpmn", "it is cut off");
    assert_eq!(error(&project, "ship", "x").kind(), ErrorKind::Unreadable);
}

#[test]
fn one_batch_is_applied_for_each_element_found() {
    let mut project = shop("camunda8");
    let batch = json!([{"function": "update_element", "arguments": {"new_element": {"id": "$id", "documentation": "$identity", "engine": {"retries": "5"}}}}]);
    change(&mut project, &Change::apply(Query::new().with_type("serviceTask"), batch));
    assert_eq!(found(&project, Query::new().with_setting("retries=5")).len(), 2);
    assert_eq!(file(&project, "order.bpmn").find("charge").unwrap().documentation().unwrap(), "$identity");
}

#[test]
fn extracted_steps_keep_their_settings_and_inlining_brings_them_back() {
    for (platform, shared) in
        [("camunda7", "out variables=\"all\""), ("camunda8", "propagateAllChildVariables=\"true\"")]
    {
        let (mut project, before) = (shop(platform), findings(&shop(platform)).len());
        let original = file(&project, "order.bpmn").clone();
        change(&mut project, &Change::extract("order.bpmn", "rate", Some("await"), "close").with_label("Close"));
        let (caller, called) = (write_string(file(&project, "order.bpmn")), write_string(file(&project, "close.bpmn")));
        assert!(caller.contains(shared) && !caller.contains("Shipped") && !caller.contains("maria"), "{caller}");
        assert!(called.contains("Shipped") && called.contains("maria") && !called.contains("Charge"), "{called}");
        assert_eq!(findings(&project).len(), before, "{:?}", findings(&project));

        change(&mut project, &Change::inline("order.bpmn", "Call_close"));
        assert_eq!(bpmn::edit::diff(&original, file(&project, "order.bpmn")).differences(), []);
    }
}

#[test]
fn an_extraction_keeps_lanes_handlers_and_message_flows() {
    let mut project = Project::new();
    project.add_diagram("order.bpmn", read_str(ORDER).unwrap(), Options::new());
    change(&mut project, &Change::extract("order.bpmn", "decline", None, "refuse"));
    change(&mut project, &Change::extract("order.bpmn", "pack", Some("ship"), "deliver"));
    assert!(write_string(file(&project, "order.bpmn")).contains(r#"sourceRef="Call_refuse" targetRef="customer""#));
    assert_eq!(
        found(&project, Query::new().with_lane("Warehouse").with_type("activity")),
        ["pack []", "chase []", "ship []", "Call_deliver []"]
    );
    assert_eq!(project.check(), []);
}

#[test]
fn an_inlined_step_gets_a_free_id_and_a_call_with_a_handler_becomes_a_sub_process() {
    let mut project = shop("camunda8");
    let mut kept = project.clone();
    change(&mut project, &Change::inline("order.bpmn", "call"));
    assert!(flows(file(&project, "order.bpmn")).contains("charge>charge_2 charge_2>tell"));
    assert_eq!(write_string(file(&project, "order.bpmn")).matches("name=\"Shipped\"").count(), 1);

    let late = json!([{"function": "attach_event", "arguments": {"host_id": "$id", "event": {"timer": {"type": "duration", "value": "P1D"}}}}]);
    change(&mut kept, &Change::apply(Query::new().with_type("callActivity"), late));
    assert!(change(&mut kept, &Change::inline("order.bpmn", "call")).contains("note: the steps are in a sub-process"));
    assert_eq!(findings(&kept), findings(&shop("camunda8")));
}

#[test]
fn a_baseline_knows_each_problem_once_and_reports_keep_their_text_as_text() {
    let mut project = Project::new();
    project.add_diagram(
        "a b,c.bpmn",
        plain("<process id='p'><callActivity id='c' name='[x](1) 5%' calledElement='q'/></process>", "urn:a"),
        Options::new(),
    );
    let all: Vec<_> = project.check().into_iter().filter(|it| it.rule() == "unresolved-call").collect();
    let mut baseline = Baseline::new();
    baseline.add(&all[0]);
    let mut stored = Baseline::parse(&baseline.to_string()).unwrap();
    assert_eq!([stored.take(&all[0]), stored.take(&all[0])], [true, false]);

    let result = &sarif(&all)["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%20b%2Cc.bpmn");
    assert!(result["message"]["text"].as_str().unwrap().contains(r"\[x\](1)"));
    let line = github_annotations(&all);
    assert!(
        line.starts_with("::error file=a b%2Cc.bpmn,line=1,") && line.contains("5%25") && line.lines().count() == 1,
        "{line}"
    );
}

#[test]
fn pages_link_along_calls_and_labels_stay_text() {
    let mut project = shop("camunda8");
    let hostile = plain(
        "<process id='x' name='&lt;script>'><task id='t' name='&lt;b>```'><documentation>&lt;i></documentation></task></process>",
        "urn:x",
    );
    assert!(
        FileDiff::of("x`.bpmn", None, Some(&hostile))
            .markdown("", None)
            .starts_with("### `` x`.bpmn `` (added)\n\n````text\nadded ")
    );
    project.add_diagram("x.bpmn", hostile, Options::new());
    let pages = project.pages();
    assert!(pages["order.bpmn.html"].contains(r#"Calls <a href="sub/ship.bpmn.html#id-ship">"#));
    assert!(pages["sub/ship.bpmn.html"].contains(r#"Called by <a href="../order.bpmn.html#id-call">"#));
    assert!(pages.values().all(|page| ["<script", "<b>", "<i>"].iter().all(|tag| !page.contains(tag))));
    assert!(pages["x.bpmn.html"].contains("&lt;i&gt;") && pages["index.html"].contains("&lt;script&gt;"));
}

#[test]
fn a_session_merges_and_works_on_a_project() {
    let mut session = Session::new(Options::new());
    let mut call = |request: Value| serde_json::from_str::<Value>(&session.call(&request.to_string())).unwrap();
    for (name, label) in [("base", "Pack goods"), ("ours", "Wrap"), ("theirs", "Box")] {
        call(json!({"method": "open", "diagram": name, "xml": ORDER.replace("Pack goods", label)}));
    }
    let sides = json!({"base": "base", "ours": "ours", "theirs": "theirs", "choices": {"pack": "theirs"}});
    assert_eq!(
        call(json!({"method": "merge", "diagram": "m", "sides": sides}))["merge"]["conflicts"][0]["ours"]["text"],
        "\"Wrap\""
    );
    assert!(call(json!({"method": "mergeSvg", "sides": sides}))["svg"].as_str().unwrap().contains("Theirs"));
    let project = json!({"diagrams": ["m"]});
    assert_eq!(
        call(json!({"method": "find", "project": project, "query": {"label": "box"}}))["found"][0]["id"],
        "pack"
    );
    let change = json!({"rename": {"kind": "job_type", "from": "decline", "to": "refuse"}});
    assert!(
        call(json!({"method": "refactor", "project": project, "change": change}))["plan"]["files"][0]["xml"]
            .as_str()
            .unwrap()
            .contains("topic=\"refuse\"")
    );
    assert!(call(json!({"method": "pages", "project": project}))["pages"]["m.html"].is_string());

    let both = json!({"diagrams": ["m", "base"]});
    let first = call(json!({"method": "checkProject", "project": both}));
    assert_eq!(first["projectCheck"]["findings"][0]["rule"], "duplicate-process");
    let again = call(json!({"method": "checkProject", "project": both, "baseline": first["projectCheck"]["baseline"]}));
    assert_eq!(again["projectCheck"]["findings"], json!([]));
}

const ZEEBE: &str = "xmlns:z='http://camunda.org/schema/zeebe/1.0'";

#[test]
fn a_rename_reaches_connectors_and_names_the_scripts_that_it_left() {
    let header = r#"<z:taskHeaders><z:header key='errorExpression' value='if code = "404" then bpmnError( "404", "")'/></z:taskHeaders>"#;
    let task = format!("<serviceTask id='t'><extensionElements {ZEEBE}>{header}</extensionElements></serviceTask>");
    let mut project = Project::new();
    project.add_diagram(
        "a.bpmn",
        plain(&format!("<error id='e' errorCode='404'/><process id='p'>{task}</process>"), "urn:a"),
        Options::new(),
    );
    let report = change(&mut project, &Change::rename(SymbolKind::ErrorCode, "404", "GONE"));
    assert!(write_string(file(&project, "a.bpmn")).contains(r#"code = "404" then bpmnError( "GONE""#));
    assert!(report.contains(r#"service task (t) has "404" in a script or setting"#), "{report}");
}

#[test]
fn an_embedded_form_goes_with_its_task_and_an_end_event_keeps_its_mapping() {
    let form = "<z:userTaskForm id='f'>{}</z:userTaskForm>";
    let task = "<userTask id='t'><extensionElements><z:formDefinition formKey='camunda-forms:bpmn:f'/></extensionElements></userTask>";
    let flows = "<sequenceFlow id='a' sourceRef='s' targetRef='t'/><sequenceFlow id='b' sourceRef='t' targetRef='e'/>";
    let process = format!(
        "<process id='p' {ZEEBE}><extensionElements>{form}</extensionElements><startEvent id='s'/>{task}<endEvent id='e'/>{flows}</process>"
    );
    let mut project = Project::new();
    project.add_diagram("a.bpmn", plain(&process, "urn:a"), Options::new());
    change(&mut project, &Change::extract("a.bpmn", "t", None, "q"));
    let has_form = |project: &Project, name| write_string(file(project, name)).contains("userTaskForm");
    assert_eq!([has_form(&project, "a.bpmn"), has_form(&project, "q.bpmn")], [false, true]);

    let end = project.find(&Query::new().with_type("endEvent")).unwrap().pop().unwrap();
    let mut editor = bpmn::editor(file(&project, "q.bpmn").clone());
    editor
        .call_tool(
            "update_element",
            &json!({"new_element": {"id": end.id(), "engine": {"outputs": {"done": "=true"}}}}),
        )
        .unwrap();
    project.add_diagram("q.bpmn", editor.into_model(), Options::new());
    change(&mut project, &Change::inline("a.bpmn", "Call_q"));
    assert!(has_form(&project, "a.bpmn") && write_string(file(&project, "a.bpmn")).contains("done"));
}

#[test]
fn a_form_key_names_a_form_by_its_file() {
    let mut project = Project::new();
    let task = json!([{"type": "userTask", "engine": {"form_key": "camunda-forms:deployment:forms/a.form"}}]);
    project.add_diagram("a.bpmn", model("camunda7", "p", task), Options::new());
    assert_eq!(findings(&project), ["a.bpmn unresolved-form"]);
    project.add_resource("src/a.form", Exports::of_resource("src/a.form", b"{}").unwrap());
    assert_eq!(findings(&project), [""; 0]);
}
