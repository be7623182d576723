//! What the author of a backend or a host gets: the guide's example, the conformance suite, scripts and cassettes.

use std::sync::atomic::{AtomicBool, Ordering};

use bpmn_llm::conformance::{Fault, Outcome, Report, Suite};
use bpmn_llm::{
    Capabilities, Cassette, ErrorKind, Message, Part, Provider, ProviderError, Recorder, Replay, Request, Response,
    Role, Schema, Scripted, StopReason, StreamEvent, StreamSink, ToolCall, Usage, async_trait,
};
use pollster::block_on;
use serde_json::json;

const EXAMPLE: &str = include_str!("../examples/backend.rs");

#[test]
fn the_guide_shows_the_whole_example() {
    assert!(include_str!("../../docs/backends.md").contains(EXAMPLE) && EXAMPLE.lines().count() < 40);
}

#[test]
fn a_text_only_backend_can_pass_the_whole_suite() {
    let count = (1..=40).map(|number| format!("{number},")).collect::<String>();
    let replies = ["pong", "Tulips", "OK", "Biscuit", "un café noir", &count, "pong", &count, "pong"];
    let provider = replies.into_iter().fold(Scripted::new(), Scripted::with_text);
    let report = block_on(Suite::new().run(&provider));
    let skipped = report.outcomes().filter(|(_, outcome)| **outcome != Outcome::Passed).map(|(name, _)| name);
    assert!(report.passed() && provider.remaining() == 0, "{report}");
    assert_eq!(skipped.collect::<Vec<_>>(), ["truncation", "usage", "schema", "tools", "images"]);
}

fn check(name: &str, provider: &dyn Provider) -> Report {
    block_on(Suite::new().with_only([name]).with_repeatable(true).run(provider))
}

#[track_caller]
fn assert_fails(name: &str, provider: &dyn Provider, phrase: &str) {
    let report = check(name, provider);
    assert!(!report.passed() && report.to_string().contains(phrase), "{report}");
}

fn ask(text: &str) -> Request {
    Request::new(vec![Message::user(text)])
}

fn limited() -> ProviderError {
    ProviderError::new("p", "m", ErrorKind::Http(503), "busy").with_retry_after(std::time::Duration::from_secs(3))
}

#[test]
fn each_check_fails_a_provider_that_breaks_its_promise() {
    let text = |text: &str| Response::new(text);
    let call = |arguments| {
        let call = Part::ToolCall(ToolCall::new("c", "count_stock", arguments));
        Response::from_message(Message::new(Role::Assistant, vec![call]))
    };
    for (name, replies, phrase) in [
        ("text", vec![], "no reply for call 1"),
        ("text", vec![text("pong").with_stop(StopReason::Truncated)], "stopped with Truncated"),
        ("text", vec![Response::from_message(Message::user("pong"))], "not an assistant turn"),
        ("system", vec![text("Roses")], "tulip"),
        ("history", vec![text("OK"), text("Which cat?")], "biscuit"),
        ("stream", vec![text("un caf\u{fffd} noir")], "café"),
        ("stream", vec![text("café"), text("un café")], "`complete` gave"),
        ("truncation", vec![text("1, 2, 3,")], "stopped with Done"),
        ("usage", vec![text("pong").with_usage(Usage::new(0, 1))], "missing"),
        ("usage", vec![text("pong").with_usage(Usage::new(2, 1).with_cached_tokens(9))], "cached"),
        ("schema", vec![text(r#"{"name":"x"}"#)], "does not fit"),
        ("schema", vec![text(r#"{"amount":1,"zone":"north"}"#)], "not first"),
        ("tools", vec![text("<tool_call>")], "no tool"),
        ("tools", vec![call("{")], "unusable"),
        ("tools", vec![call(r#"{"item":"bolt"}"#).with_stop(StopReason::Done)], "a call stopped"),
        ("tools", vec![call(r#"{"item":"bolt"}"#), text("No idea")], "731"),
        ("images", vec![text("I see nothing")], "red"),
        ("colour", vec![], "no such check"),
    ] {
        let all = Capabilities::default().with_schema(true).with_tools(true).with_images(true);
        assert_fails(
            name,
            &replies.into_iter().fold(Scripted::new(), Scripted::with_response).with_capabilities(all),
            phrase,
        );
    }
}

#[test]
fn each_fault_fails_a_provider_that_misreports_it() {
    let error = |kind, detail| Err(ProviderError::new("p", "m", kind, detail));
    for (name, outcome, phrase) in [
        ("rate_limit", error(ErrorKind::Other, "429"), "expected the kind RateLimit"),
        ("quota", error(ErrorKind::RateLimit, "no credit"), "expected the kind Quota"),
        ("overloaded", Err(limited().with_retryable(false)), "`is_retryable` should be true"),
        ("bad_key", error(ErrorKind::Key, Fault::KEY), "shows the API key"),
        ("broken_reply", Ok(Response::new("Pa")), "gave the reply"),
        ("refusal", Ok(Response::new("No.")), "stopped with Done"),
        ("refusal", error(ErrorKind::Other, "blocked"), "a response that stops with Refused"),
        ("context_full", error(ErrorKind::ContextFull, ""), "but `stream` failed with Other"),
        ("flood", Ok(Response::new("")), "no such fault"),
    ] {
        let provider = match outcome {
            Ok(response) => Scripted::new().with_response(response),
            Err(error) => Scripted::new().with_error(error),
        };
        let report = block_on(Suite::new().with_only([name]).run_faults(|_| Some(provider.clone())));
        let shown = report.to_string();
        assert!(!report.passed() && shown.contains(phrase) && !shown.contains(Fault::KEY), "{report}");
    }
}

/// Streams other text than it returns, and stays busy for good if a count is dropped.
#[derive(Default)]
struct Careless {
    busy: AtomicBool,
}

#[async_trait]
impl Provider for Careless {
    async fn complete(&self, _: &Request) -> Result<Response, ProviderError> {
        if self.busy.load(Ordering::Relaxed) { Err(limited()) } else { Ok(Response::new("pong café")) }
    }

    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        sink(StreamEvent::Text("pong".into()));
        if request.to_prompt().contains("Count") {
            self.busy.store(true, Ordering::Relaxed);
            std::future::pending::<()>().await;
        }
        self.complete(request).await
    }
}

#[test]
fn a_lossy_stream_and_a_stuck_cancellation_fail() {
    assert_fails("stream", &Careless::default(), "but returned");
    assert_fails("cancellation", &Careless::default(), "busy");
}

#[test]
fn a_cassette_gives_back_replies_errors_and_capabilities_in_any_order() {
    let capabilities = Capabilities::default().with_small_model(true);
    let reply = Response::from_message(Message::assistant("A").with_raw("p:m", "{ }")).with_usage(Usage::new(2, 1));
    let script = Scripted::new().with_error(limited()).with_response(reply.clone()).with_text("B");
    let recorder = Recorder::new(script.with_capabilities(capabilities));
    let (a, b) = (ask("a").with_temperature(0.1), ask("b"));
    block_on(recorder.clone().complete(&a)).unwrap_err();
    block_on(recorder.complete(&a)).unwrap();
    block_on(recorder.stream(&b, &mut |_| {})).unwrap();

    let replay = Replay::new(serde_json::from_str(&serde_json::to_string(&recorder.cassette()).unwrap()).unwrap());

    assert_eq!((replay.capabilities(), replay.remaining()), (capabilities, 3));
    let outcomes = [&b, &a, &a].map(|request| block_on(replay.complete(request)));
    assert_eq!(outcomes, [Ok(Response::new("B")), Err(limited()), Ok(reply)]);
    assert_eq!(block_on(replay.complete(&a)).unwrap_err().detail(), "every recorded call has been used");
}

#[test]
fn a_miss_says_what_differs() {
    let recorder = Recorder::new(Scripted::new().with_text("A"));
    let long = "é".repeat(500);
    block_on(recorder.complete(&ask(&format!("{long} pack")))).unwrap();
    let replay = Replay::new(recorder.cassette());
    let miss = |request| block_on(replay.complete(&request)).unwrap_err().detail().to_owned();

    let text = miss(ask(&format!("{long} ship")));
    assert!(
        text.starts_with("request.messages[0].parts[0].text was") && text.contains("pack") && text.contains("ship")
    );
    assert!(text.chars().count() < 150, "{text}");
    let schema = miss(ask(&format!("{long} pack")).with_schema(Schema::new("s", json!({}))));
    assert_eq!(schema, "request.schema was recorded as `null` but is `\"{}\"`");
}

#[test]
fn a_cassette_of_another_version_is_refused() {
    let error = serde_json::from_str::<Cassette>(r#"{"version":2,"capabilities":{},"calls":[]}"#).unwrap_err();
    assert!(error.to_string().contains("version 2"), "{error}");
}
