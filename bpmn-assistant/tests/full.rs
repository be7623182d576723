//! The style for capable models: what its prompt explains, and how it meets real providers.

mod support;

use bpmn_assistant::{Assistant, AssistantError, Progress, Rejection};
use bpmn_edit::Editor;
use bpmn_ir::Brief;
use bpmn_llm::{
    Dialect, Effort, Provider, ProviderError, Request, Response, Schema, Scripted, StopReason, StreamEvent, StreamSink,
    async_trait,
};
use pollster::block_on;
use serde_json::{Value, json};
use support::{ask, editor, flow, script, told};

fn order() -> Editor {
    editor(json!({"lanes": [{"id": "office", "label": "Office"}, {"id": "store", "label": "Store"}], "process": [
        {"type": "startEvent", "lane_id": "office"},
        {"type": "task", "id": "check", "label": "Check", "reads": ["form"], "writes": ["form"]},
        {"type": "exclusiveGateway", "id": "big", "label": "Big?", "lane_id": "store", "has_join": true, "branches": [
            {"condition": "yes", "path": [{"type": "task", "id": "crate", "label": "Crate", "boundary_events": [
                {"id": "late", "timer": {"type": "duration", "value": "P1D"}, "path": [{"type": "endEvent"}]},
            ]}]},
            {"condition": "no", "path": [{"type": "task", "label": "Wrap"}]},
        ]},
        {"type": "endEvent"},
        {"type": "dataObject", "id": "form", "label": "Form"},
    ]}))
}

const NO: &str = r#"{"action": "answer", "message": "No."}"#;

fn first_request() -> Request {
    let script = script([NO]);
    ask(&script, &mut order(), "why?").unwrap();
    script.requests().remove(0)
}

fn edited(function: &str, parameters: Value) -> String {
    let reply = json!({"action": "edit", "operations": [{"function": function, "parameters": parameters}]});
    let mut editor = order();
    ask(&script([reply]), &mut editor, "do it").unwrap();
    flow(&editor)
}

#[test]
fn the_prompt_explains_the_words_of_the_brief() {
    let (editor, request) = (order(), first_request());
    let brief = Brief::of(editor.model(), editor.extensions()).unwrap().to_string();
    for (shown, explained) in [
        ("big-join join", "\"ID join\""),
        ("on late", "\"on ID\""),
        ("reads form", "\"reads\" and"),
        ("writes form", "and \"writes\""),
        ("in \"Office\"", "\"in\""),
    ] {
        assert!(brief.contains(shown) && request.system().unwrap().contains(explained), "{shown} in {brief}");
    }
}

#[test]
fn what_the_prompt_says_of_operations_is_what_they_do() {
    let system = first_request().system().unwrap().to_owned();
    for phrase in ["delete_element takes along", "the branch that goes back", "Lanes are inherited"] {
        assert!(system.contains(phrase), "{phrase}");
    }
    let after_join =
        edited("add_element", json!({"element": {"type": "task", "label": "Ship"}, "after_id": "big-join"}));
    assert!(after_join.contains("| Ship in Store | endEvent"), "{after_join}");

    let deleted = edited("delete_element", json!({"element_id": "big"}));
    assert!(!["Crate", "Wrap", "join", "P1D"].iter().any(|gone| deleted.contains(gone)), "{deleted}");

    let looped = edited(
        "make_loop",
        json!({"first_id": "check", "label": "Approved?", "condition": "no", "else_condition": "yes"}),
    );
    let goes_back = looped.split(" | ").find_map(|line| line.strip_prefix("branch no: goto "));
    assert!(goes_back.is_some_and(|target| target != "Big?"), "{looped}");
}

#[test]
fn an_empty_reply_is_corrected() {
    for empty in [
        "{}",
        "[]",
        r#"{"action": "answer"}"#,
        r#"{"action": "answer", "message": " \n"}"#,
        r#"{"action": "ask", "message": ""}"#,
        r#"{"action": "show", "show": [], "message": "Let me look."}"#,
        r#"{"operations": [], "outline": {}}"#,
        r#"{"reasoning": "Hm."}"#,
    ] {
        for is_read_only in [false, true] {
            let (script, mut editor) = (script([empty, NO]), order());
            let assistant = Assistant::new(script.clone());
            let turn = assistant.request(&mut editor, "why?");
            let answer = block_on(if is_read_only { turn.read_only() } else { turn }.send()).unwrap();
            assert_eq!((answer.text(), answer.calls()), ("No.", 2), "{empty}");
            assert!(told(&script, 1).contains("<problems>"));
        }
    }
}

#[test]
fn the_schema_is_the_same_on_a_server_that_sorts_its_keys() {
    let request = first_request();
    let schema = request.schema().unwrap();
    let mut sorted = serde_json::to_value(schema).unwrap();
    sorted.sort_all_objects();
    assert_eq!(sorted.to_string(), schema.to_string());
}

#[test]
fn no_vendor_is_asked_to_enforce_the_open_objects_of_a_reply() {
    let request = first_request();
    let schema: &Schema = request.schema().unwrap();
    assert!([Dialect::Gemini, Dialect::OpenAi, Dialect::Anthropic].iter().all(|it| it.adapt(schema).is_none()));
    assert!(!schema.is_strict());
}

#[test]
fn the_effort_is_sent_and_a_cut_off_is_not_tried_again_at_the_same_limit() {
    let script = Scripted::new().with_response(Response::new("").with_stop(StopReason::Truncated)).with_text(NO);
    let assistant = Assistant::new(script.clone()).with_effort(Effort::Low).with_max_output_tokens(100);
    let outcome = block_on(assistant.request(&mut order(), "why?").send());
    assert!(matches!(outcome, Err(AssistantError::Unusable { calls: 1, last: Rejection::CutOff, .. })));
    assert_eq!(script.requests()[0].effort(), Some(Effort::Low));
}

/// Breaks off inside a string, and starts again.
struct Restarting;

#[async_trait]
impl Provider for Restarting {
    async fn complete(&self, _: &Request) -> Result<Response, ProviderError> {
        Ok(Response::new(NO))
    }

    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        sink(StreamEvent::Text(r#"{"message": "Ye"#.into()));
        sink(StreamEvent::Restart);
        sink(StreamEvent::Text(NO.into()));
        self.complete(request).await
    }
}

#[test]
fn a_restarted_stream_takes_back_what_the_listener_heard() {
    let mut heard = Vec::new();
    block_on(Assistant::new(Restarting).request(&mut order(), "why?").with_listener(|it| heard.push(it)).send())
        .unwrap();
    assert_eq!(
        heard,
        [Progress::Calling, Progress::Text("Ye".into()), Progress::Calling, Progress::Text("No.".into())]
    );
}
