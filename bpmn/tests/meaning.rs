//! An edit changes no meaning that it was not asked to change.

mod support;

use bpmn::api::Options;
use bpmn::edit::Editor;
use bpmn::engines::Engine;
use bpmn::ir::outline::Outline;
use bpmn::ir::{Element, Extensions, Kind, Severity};
use serde_json::{Value, json};
use support::{bytes, call, flows, text};

fn source(name: &str) -> String {
    String::from_utf8(bytes(&format!("tests/meaning/{name}.bpmn"))).unwrap()
}

fn open(xml: &str) -> Editor {
    bpmn::editor(bpmn::xml::read_str(xml).unwrap())
}

/// A process of these steps, between the events `start` and `end`.
fn between_events(steps: Value) -> Editor {
    let mut process = steps.as_array().unwrap().clone();
    process.insert(0, json!({"type": "startEvent", "id": "start"}));
    process.push(json!({"type": "endEvent", "id": "end"}));
    let none = Extensions::new();
    bpmn::editor(Outline::decode(process.into(), &none).unwrap().to_model(&none).unwrap())
}

fn task(id: &str) -> Value {
    json!({"type": "task", "id": id, "label": id})
}

fn sub_process(steps: &[Value]) -> Value {
    json!({"type": "subProcess", "id": "sub", "process": ([&[json!({"type": "startEvent"})], steps].concat())})
}

#[track_caller]
fn edit(editor: &mut Editor, function: &str, arguments: Value) -> String {
    let report = call(editor, function, arguments).unwrap().report().to_string();
    let errors: Vec<_> = editor.check().into_iter().filter(|problem| problem.severity() == Severity::Error).collect();
    assert_eq!(errors, []);
    report
}

#[track_caller]
fn refuses(editor: &mut Editor, function: &str, arguments: Value, cause: &str) {
    has(&call(editor, function, arguments).unwrap_err().to_string(), cause);
}

#[track_caller]
fn has(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "no `{phrase}` in:\n{text}");
}

fn rename(editor: &mut Editor, old: &str, new: &str) -> String {
    edit(editor, "rename_id", json!({"element_id": old, "new_id": new}))
}

#[test]
fn a_key_of_another_file_stays_when_an_id_is_renamed() {
    for (kind, key) in [
        ("businessRuleTask", "camunda:decisionRef"),
        ("userTask", "camunda:formRef"),
        ("callActivity", "camunda:caseRef"),
        ("callActivity", "calledElement"),
    ] {
        let xml = source("rename-foreign-key").replace("businessRuleTask", kind).replace("camunda:decisionRef", key);
        let mut editor = open(&xml);
        rename(&mut editor, "discount", "renamed");
        has(&text(&editor), &format!(r#"{key}="discount""#));
    }
    let mut editor = open(
        &source("rename-foreign-key").replace(r#"id="discount""#, r#"id="1st""#).replace(r#""discount""#, r#""1st""#),
    );
    editor.fix_all().unwrap();
    has(&text(&editor), r#"camunda:decisionRef="1st""#);
    assert!(editor.model().find("1st").is_err());
}

#[test]
fn a_call_on_camunda_8_follows_the_id_of_its_process() {
    let mut editor = open(&source("rename-misses-zeebe-call"));
    rename(&mut editor, "shipping", "dispatch");
    has(&text(&editor), r#"processId="dispatch""#);
}

#[test]
fn a_reference_in_vendor_data_is_a_use_and_follows_its_target() {
    let is_unused = |editor: &Editor| editor.check().iter().any(|problem| problem.rule() == "unused-definition");
    let xml = source("vendor-error-ref");
    let mut editor = open(&xml);
    assert!(!is_unused(&editor));
    rename(&mut editor, "declined", "refused");
    has(&text(&editor), r#"errorRef="refused""#);
    edit(&mut editor, "delete_element", json!({"element_id": "refused"}));
    assert!(!text(&editor).contains("refused"));

    let flowable =
        xml.replace("http://camunda.org/schema/1.0/bpmn", "http://flowable.org/bpmn").replace("errorRef", "note");
    let listener = r#"<extensionElements><camunda:eventListener throwEvent="error" errorCode="DECLINED"/></extensionElements><startEvent"#;
    assert_eq!([flowable.replace("<startEvent", listener), flowable].map(|xml| is_unused(&open(&xml))), [false, true]);
}

#[test]
fn a_deleted_node_leaves_a_vendors_list_of_nodes() {
    let entries = "<flowNodeRef>room</flowNodeRef><flowNodeRef>end</flowNodeRef>";
    let milestone = format!(
        r#"<extensionElements><m:milestone xmlns:m="urn:m">{entries}</m:milestone></extensionElements><startEvent"#
    );
    let mut editor = open(&source("compensation-flow").replace("<startEvent", &milestone));
    edit(&mut editor, "delete_element", json!({"element_id": "room"}));
    rename(&mut editor, "end", "last");
    has(&text(&editor), r#""urn:m"><flowNodeRef>last</flowNodeRef></m:milestone>"#);
}

#[test]
fn an_inlined_end_event_that_throws_leads_on() {
    for trigger in ["signal", "message", "escalation", "compensate"] {
        let definition = format!("<{trigger}EventDefinition");
        let mut editor =
            open(&source("inline-typed-end").replace(r#"<signalEventDefinition signalRef="sig""#, &definition));
        edit(&mut editor, "inline_subprocess", json!({"element_id": "sub"}));
        assert_eq!(editor.model().find("told").unwrap().kind(), Kind::IntermediateThrowEvent);
        has(&text(&editor), &definition);
        assert_eq!(flows(editor.model()), "ok>photo ok>shelve photo>told shelve>end start>ok told>shelve");
    }
}

#[test]
fn inlined_paths_that_end_together_get_a_join() {
    let mut editor = open(&source("inline-concurrent-ends"));
    edit(&mut editor, "inline_subprocess", json!({"element_id": "sub"}));
    let join =
        editor.model().find("bonus").unwrap().cast::<bpmn::ir::FlowNode>().unwrap().incoming()[0].source().unwrap();
    assert_eq!((join.kind(), join.incoming().len()), (Kind::ParallelGateway, 2));
    assert_eq!(editor.check(), []);
}

fn reminded(interrupts: bool) -> Value {
    let timer = json!({"type": "duration", "value": "P1D"});
    let event = json!({"timer": timer, "cancel_activity": interrupts, "path": [task("remind"), {"type": "endEvent", "label": "sent"}]});
    json!({"type": "task", "id": "work", "label": "work", "boundary_events": [event]})
}

#[test]
fn a_border_is_not_added_or_removed_where_the_runs_would_differ() {
    let mut editor =
        between_events(json!([sub_process(&[reminded(false), json!({"type": "endEvent"})]), task("after")]));
    refuses(
        &mut editor,
        "inline_subprocess",
        json!({"element_id": "sub"}),
        r#"task "after" (after) would start while"#,
    );

    let extract = json!({"first_id": "work", "label": "Part"});
    let mut editor = between_events(json!([reminded(true), task("after")]));
    refuses(&mut editor, "extract_subprocess", extract.clone(), r#""remind", then "sent" the path ends"#);
    edit(&mut between_events(json!([reminded(true)])), "extract_subprocess", extract);
}

#[test]
fn alternatives_stay_alternatives_in_front_of_a_parallel_gateway() {
    let decision = json!({"type": "exclusiveGateway", "branches": [[task("a")], [task("b")]]});
    let both = json!({"type": "parallelGateway", "id": "both", "branches": [[task("c")], [task("d")]]});
    let inner = sub_process(&[both.clone(), json!({"type": "endEvent"})]);
    edit(&mut between_events(json!([decision, inner])), "inline_subprocess", json!({"element_id": "sub"}));
    edit(&mut between_events(json!([decision, task("x"), both])), "delete_element", json!({"element_id": "x"}));
}

#[test]
fn compensation_follows_a_merge() {
    let mut editor = open(&source("cleared-ref-means-all"));
    edit(&mut editor, "merge_tasks", json!({"element_ids": ["menu", "food"], "label": "Food"}));
    has(&text(&editor), r#"activityRef="menu""#);
    refuses(
        &mut editor,
        "merge_tasks",
        json!({"element_ids": ["hall", "menu"], "label": "All"}),
        "each have a compensation",
    );
}

#[test]
fn a_compensation_handler_is_marked_and_linked_by_an_association() {
    let attach = |event: Value| json!({"function": "attach_event", "arguments": {"host_id": "room", "event": event}});
    let compensation =
        |path: Value| attach(json!({"id": "undo", "eventDefinition": "compensateEventDefinition", "path": path}));
    let timer = json!({"id": "undo", "timer": {"type": "duration", "value": "P1D"}, "path": [task("cancel")]});
    let retrigger = json!({"new_element": {"id": "undo", "eventDefinition": "compensateEventDefinition"}});
    for batch in [
        json!([compensation(json!([task("cancel")]))]),
        json!([compensation(json!([{"type": "task", "id": "cancel", "for_compensation": true}]))]),
        json!([attach(timer), {"function": "update_element", "arguments": retrigger}]),
        json!([
            compensation(json!([])),
            {"function": "add_element", "arguments": {"element": task("cancel"), "parent_id": "trip"}},
            {"function": "connect", "arguments": {"source_id": "undo", "target_id": "cancel"}},
        ]),
    ] {
        let mut editor = open(&source("compensation-flow"));
        editor.apply(&editor.parse_batch(&batch.to_string()).unwrap()).unwrap();
        let handler = editor.model().find("cancel").unwrap();
        let sources: Vec<_> = handler.associations().filter_map(|link| link.source()?.id()).collect();
        assert_eq!((sources, handler.attribute("isForCompensation")), (vec!["undo"], Some("true")), "{batch}");
        assert_eq!(flows(editor.model()), "room>end start>room");
    }
    let long = compensation(json!([task("one"), task("two")]));
    refuses(&mut open(&source("compensation-flow")), "attach_event", long["arguments"].clone(), "a single activity");
}

#[test]
fn compensation_never_comes_to_cross_a_border() {
    let xml = source("compensation-scope");
    let extract = |first, last| json!({"first_id": first, "last_id": last, "label": "Part", "id": "part"});
    refuses(&mut open(&xml), "extract_subprocess", extract("hold", "ask"), "only in its own scope");
    let mut editor = open(&xml.replace(r#" activityRef="hold""#, ""));
    refuses(&mut editor, "extract_subprocess", extract("ask", "throw"), "compensates its whole scope");
    edit(&mut editor, "extract_subprocess", extract("hold", "ask"));
    edit(&mut editor, "update_element", json!({"new_element": {"id": "throw", "activity_ref": "part"}}));
    refuses(&mut editor, "inline_subprocess", json!({"element_id": "part"}), "compensates it as a whole");
}

#[test]
fn a_data_object_moves_out_with_a_task_that_reads_it() {
    let mut editor = open(&source("data-scope"));
    edit(&mut editor, "move_element", json!({"element_id": "read", "after_id": "sub"}));
    let scope = |id| editor.model().with_id(id).next().and_then(Element::parent).and_then(Element::id);
    assert_eq!(["ref", "report"].map(scope), [Some("claims"); 2]);
}

#[test]
fn a_renamed_message_keeps_its_correlation_key_and_a_link_its_partner() {
    let xml = source("event-reference-loses-keys");
    let mut editor = open(&xml);
    edit(&mut editor, "update_element", json!({"new_element": {"id": "wait", "event_reference": {"name": "settled"}}}));
    assert_eq!(text(&editor), xml.replace(r#"name="paid""#, r#"name="settled""#));

    let link = |kind, id| json!({"type": kind, "id": id, "link_name": "A"});
    for id in ["throw", "catch"] {
        let mut editor =
            between_events(json!([link("intermediateThrowEvent", "throw"), link("intermediateCatchEvent", "catch")]));
        edit(&mut editor, "update_element", json!({"new_element": {"id": id, "link_name": "B"}}));
        assert_eq!(text(&editor).matches(r#"name="B""#).count(), 2);
    }
}

#[test]
fn a_redirected_handler_keeps_its_steps() {
    let mut editor = between_events(json!([reminded(true), task("after")]));
    edit(&mut editor, "redirect_branch", json!({"branch_condition": "remind", "next_id": "after"}));
    has(&flows(editor.model()), ">remind after>end remind>after start>work work>after");
}

#[test]
fn two_edits_of_one_file_make_up_different_ids() {
    let added = |label: &str| {
        let mut editor = between_events(json!([task("Activity_0a1b2c3")]));
        edit(&mut editor, "add_element", json!({"element": {"type": "task", "label": label}, "after_id": "start"}));
        editor.model().all::<Element>().find(|it| it.label() == Some(label)).unwrap().id().unwrap().to_owned()
    };
    assert_eq!(added("One"), added("One"));
    assert_ne!(added("One"), added("Two"));
}

#[test]
fn a_move_over_a_border_notes_what_acts_differently() {
    let mut guarded = sub_process(&[task("inner"), json!({"type": "endEvent"})]);
    guarded["boundary_events"] =
        json!([{"id": "failed", "eventDefinition": "errorEventDefinition", "path": [{"type": "endEvent"}]}]);
    let mut editor = between_events(json!([reminded(true), guarded]));
    let report = edit(&mut editor, "move_element", json!({"element_id": "work", "after_id": "inner"}));
    has(&report, "(failed) of sub-process (sub) now applies to");
    has(&report, "now acts on sub-process (sub)");
    has(&edit(&mut editor, "move_element", json!({"element_id": "inner", "after_id": "sub"})), "no longer applies");
}

#[test]
fn two_data_objects_of_one_name_stay_apart() {
    let outer = r#"<dataObject id="twin" name="Report"/><endEvent id="end""#;
    let mut editor = open(&source("data-scope").replace(r#"<endEvent id="end""#, outer));
    refuses(&mut editor, "inline_subprocess", json!({"element_id": "sub"}), "would become one");
    refuses(&mut editor, "move_element", json!({"element_id": "read", "after_id": "sub"}), "would become one");
}

#[test]
fn a_handler_is_reached_by_a_flow_once_its_event_is_not_for_compensation() {
    let mut editor = open(&source("compensation-scope"));
    edit(
        &mut editor,
        "update_element",
        json!({"new_element": {"id": "hold_c", "eventDefinition": "errorEventDefinition"}}),
    );
    has(&flows(editor.model()), "hold_c>free");
    assert!(!text(&editor).contains("isForCompensation") && !text(&editor).contains("<association"));
}

#[test]
fn a_space_in_the_name_of_a_message_is_a_difference_in_meaning() {
    let xml = source("event-reference-loses-keys");
    let [old, new] = [&xml, &xml.replace(r#""paid""#, r#""paid ""#)].map(|xml| bpmn::xml::read_str(xml).unwrap());
    assert_eq!(bpmn::edit::diff(&old, &new).differences().len(), 1);
}

fn gateway(kind: &str, branches: Value) -> Value {
    json!({"type": kind, "id": "split", "has_join": true, "branches": branches})
}

#[test]
fn a_decision_is_removed_and_one_branch_kept() {
    let branches = json!([
        {"condition": "yes", "expression": "ok", "path": [task("a"), task("b")]},
        {"condition": "no", "is_default": true, "path": [task("c")]},
        {"condition": "skip", "expression": "late", "path": []},
    ]);
    for (kept, expected) in [("yes", "a>b b>end start>a"), ("c", "c>end start>c"), ("skip", "start>end")] {
        let mut editor = between_events(json!([gateway("exclusiveGateway", branches.clone())]));
        edit(&mut editor, "delete_element", json!({"element_id": "split", "keep_branch": kept}));
        assert_eq!(flows(editor.model()), expected);
    }
}

#[test]
fn a_parallel_branch_that_a_move_empties_is_dropped() {
    let mut editor =
        between_events(json!([gateway("parallelGateway", json!([[task("a")], [task("b")], [task("c")]]))]));
    edit(&mut editor, "move_element", json!({"element_id": "a", "before_id": "end"}));
    assert_eq!(flows(editor.model()), "a>end b>split-join c>split-join split-join>a split>b split>c start>split");
    edit(&mut editor, "move_element", json!({"element_id": "b", "after_id": "c"}));
    assert_eq!(flows(editor.model()), "a>end b>a c>b start>c");

    let mut editor = between_events(json!([gateway("parallelGateway", json!([[task("a")], [task("b")], []]))]));
    edit(&mut editor, "remove_branch", json!({"gateway_id": "split", "branch_condition": "empty"}));
    assert!(!flows(editor.model()).contains("split>split-join"));
}

#[test]
fn an_interrupting_event_in_a_parallel_branch_rejoins_it_through_a_merge() {
    let timer = json!({"timer": {"type": "duration", "value": "P1D"}, "path": [task("late")]});
    let error = json!({"eventDefinition": "errorEventDefinition", "next": "split-join"});
    let mut editor = between_events(json!([gateway("parallelGateway", json!([[task("a"), task("b")], [task("c")]]))]));
    for event in [timer, error] {
        edit(&mut editor, "attach_event", json!({"host_id": "a", "event": event}));
    }
    let merges: Vec<_> =
        editor.model().all::<bpmn::ir::FlowNode>().filter(|it| it.kind() == Kind::ExclusiveGateway).collect();
    assert_eq!(merges.iter().map(|merge| merge.incoming().len()).collect::<Vec<_>>(), [3]);
}

#[test]
fn a_path_that_would_miss_a_new_parallel_join_is_refused_or_noted() {
    let both = json!({"first_id": "work", "last_id": "after"});
    refuses(
        &mut between_events(json!([reminded(true), task("after")])),
        "make_parallel",
        both.clone(),
        "error[deadlock]",
    );
    let mut lenient = between_events(json!([reminded(true), task("after")])).with_problems_allowed(true);
    has(&call(&mut lenient, "make_parallel", both.clone()).unwrap().report().to_string(), "must be led to their join");
    edit(&mut between_events(json!([reminded(false), task("after")])), "make_parallel", both);
}

#[test]
fn steps_behind_a_merge_become_parallel() {
    let branches = json!([[task("x")], [task("y")]]);
    let again = json!({"type": "exclusiveGateway", "branches": [{"next": "a"}, {"path": []}]});
    for (steps, first) in [
        (json!([gateway("exclusiveGateway", branches.clone()), task("a"), task("b")]), "a"),
        (json!([gateway("exclusiveGateway", branches.clone()), task("a"), task("b")]), "split-join"),
        (json!([gateway("parallelGateway", branches.clone()), task("a"), task("b")]), "a"),
        (json!([{"type": "exclusiveGateway", "branches": branches}, task("a"), task("b")]), "a"),
        (json!([task("a"), task("b"), again]), "a"),
    ] {
        let mut editor = between_events(steps);
        edit(&mut editor, "make_parallel", json!({"first_id": first, "last_id": "b"}));
        let split =
            |id| editor.model().find(id).unwrap().cast::<bpmn::ir::FlowNode>().unwrap().incoming()[0].source().unwrap();
        assert_eq!(
            (split("a"), split("a").kind(), split("a").outgoing().len()),
            (split("b"), Kind::ParallelGateway, 2)
        );
    }
}

#[test]
fn a_kept_branch_keeps_the_listeners_on_its_flows() {
    let branches = json!([{"condition": "yes", "path": [task("a")]}, {"condition": "no", "path": [task("b")]}]);
    let mut editor = between_events(json!([gateway("exclusiveGateway", branches)]));
    let flow_into = |editor: &Editor, id: &str| {
        editor.model().find(id).unwrap().cast::<bpmn::ir::FlowNode>().unwrap().incoming()[0].handle()
    };
    let listener = bpmn::ir::VendorElement::new("http://camunda.org/schema/1.0/bpmn", "executionListener");
    for id in ["a", "end"] {
        let (flow, listener) = (flow_into(&editor, id), listener.clone().with_attribute("class", id));
        editor.edit(|tx| tx.add_vendor_element(flow, &listener).map(drop)).unwrap();
    }
    edit(&mut editor, "delete_element", json!({"element_id": "split", "keep_branch": "yes"}));
    assert_eq!(flows(editor.model()), "a>end start>a");
    for id in ["a", "end"] {
        let listeners = editor.model().get(flow_into(&editor, id)).unwrap().vendor_elements();
        assert_eq!(Vec::from_iter(listeners.map(|it| it.attribute("class"))), [Some(id)]);
    }
}

#[test]
fn an_existing_handler_rejoins_its_parallel_branch_through_a_merge() {
    let timer = json!({"type": "duration", "value": "P1D"});
    let event = json!({"id": "late", "timer": timer, "cancel_activity": false, "path": [task("remind")]});
    let interrupt =
        json!({"function": "update_element", "arguments": {"new_element": {"id": "late", "cancel_activity": true}}});
    let redirect =
        json!({"function": "redirect_branch", "arguments": {"branch_condition": "late", "next_id": "split-join"}});
    for batch in [json!([interrupt]), json!([interrupt, redirect]), json!([redirect, interrupt])] {
        let mut editor = between_events(json!([gateway("parallelGateway", json!([[task("a")], [task("b")]]))]));
        edit(&mut editor, "attach_event", json!({"host_id": "a", "event": event}));
        editor.apply(&editor.parse_batch(&batch.to_string()).unwrap()).unwrap();
        let merge = editor.model().all::<Element>().find(|it| it.kind() == Kind::ExclusiveGateway).unwrap();
        for flow in [format!("a>{}", merge.id().unwrap()), format!("remind>{}", merge.id().unwrap())] {
            has(&flows(editor.model()), &flow);
        }
        assert_eq!(editor.model().all::<Element>().filter(|it| it.kind() == Kind::EndEvent).count(), 1);
    }
}

#[test]
fn steps_with_too_many_runs_are_extracted_only_if_every_merge_waits() {
    let long = |branch: usize| Vec::from_iter((0..12).map(|step| task(&format!("t{branch}_{step}"))));
    let block = gateway("parallelGateway", Value::from_iter((0..8).map(long)));
    let extract = json!({"first_id": "split", "label": "Part"});
    edit(&mut between_events(json!([block, task("after")])), "extract_subprocess", extract.clone());
    let mut editor = between_events(json!([block, task("after")]));
    call(&mut editor, "update_element", json!({"new_element": {"id": "split-join", "type": "exclusiveGateway"}}))
        .unwrap();
    refuses(&mut editor, "extract_subprocess", extract, "too many runs");
}

#[test]
fn a_time_that_does_not_exist_is_reported_once() {
    let timer = json!({"type": "intermediateCatchEvent", "id": "wait", "timer": {"type": "date", "value": "2027-02-28T09:00:00Z"}});
    let xml = text(&between_events(json!([timer]))).replace("02-28", "02-30").replace(r#" isExecutable="false""#, "");
    let xml = xml.replace("process id=", r#"process isExecutable="true" xmlns:v="VENDOR" v:versionTag="1" id="#);
    for (engine, namespace, named_rule) in [
        (Engine::Camunda8, "http://camunda.org/schema/zeebe/1.0", "engine-timer"),
        (Engine::Camunda7, "http://camunda.org/schema/1.0/bpmn", "timer-syntax"),
    ] {
        let rules = |options: Options| {
            let problems = options.editor(bpmn::xml::read_str(&xml.replace("VENDOR", namespace)).unwrap()).check();
            Vec::from_iter(problems.iter().map(|it| it.rule().to_owned()).filter(|rule| rule.contains("timer")))
        };
        assert_eq!(rules(Options::new()), ["timer-syntax"]);
        assert_eq!(rules(Options::new().with_engine(Some(engine))), [named_rule]);
    }
}
