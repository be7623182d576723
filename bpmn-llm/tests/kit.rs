//! The kit for backends: wrappers, the mapping of statuses, and dialects. None of it needs a feature.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bpmn_llm::StreamEvent::{Restart, Text};
use bpmn_llm::{
    Candidate, Capabilities, Dialect, ErrorKind, ErrorReply, Fallback, Grammar, Headroom, Message, Provider,
    ProviderError, Request, Response, Retry, Schema, Scripted, StopReason, StreamEvent, StreamSink, Timer, async_trait,
};
use pollster::block_on;
use serde_json::json;

/// Notes each wait, and does not wait.
#[derive(Clone, Default)]
struct Waits(Arc<Mutex<Vec<Duration>>>);

#[async_trait]
impl Timer for Waits {
    async fn sleep(&self, duration: Duration) {
        self.0.lock().unwrap().push(duration);
    }
}

/// Streams "Pa" before each outcome of its script, and "ck" if that is a reply.
struct Halting(Scripted);

#[async_trait]
impl Provider for Halting {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        self.0.complete(request).await
    }

    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        sink(Text("Pa".into()));
        self.complete(request).await.inspect(|_| sink(Text("ck".into())))
    }
}

fn hello() -> Request {
    Request::new(vec![Message::user("Hello")])
}

fn error(kind: ErrorKind) -> ProviderError {
    ProviderError::new("p", "m", kind, "why")
}

fn failing(errors: impl IntoIterator<Item = ProviderError>) -> Scripted {
    errors.into_iter().fold(Scripted::new(), Scripted::with_error)
}

fn events(provider: impl Provider, request: &Request) -> Vec<StreamEvent> {
    let mut events = Vec::new();
    block_on(provider.stream(request, &mut |event| events.push(event))).ok();
    events
}

#[test]
fn one_429_does_not_fail_a_request() {
    let limited = ErrorReply::new(429, "").with_headers([("Retry-After-Ms", "1")]).into_error("p", "m");
    let provider = failing([limited]).with_text("Pack").wrap(Retry::new());
    assert_eq!(block_on(provider.complete(&hello())).unwrap().text(), "Pack");
}

#[test]
fn retries_back_off_up_to_a_limit_or_wait_as_told() {
    let (waits, told) = (Waits::default(), Duration::from_secs(99));
    let script =
        failing(vec![error(ErrorKind::Unreachable); 6]).with_error(error(ErrorKind::RateLimit).with_retry_after(told));
    block_on(script.with_text("Pack").wrap(Retry::from_timer(waits.clone()).with_retries(7)).complete(&hello()))
        .unwrap();
    let waits = waits.0.lock().unwrap();
    for (wait, least) in waits.iter().zip([500, 1000, 2000, 4000, 8000, 8000]) {
        assert!((least..2 * least).contains(&wait.as_millis()), "{waits:?}");
    }
    assert_eq!(waits[6..], [told]);
}

#[test]
fn only_what_may_pass_is_retried() {
    let long_wait = error(ErrorKind::RateLimit).with_retry_after(Duration::from_secs(121));
    let kinds = [(ErrorKind::Http(503), 3), (ErrorKind::Key, 1), (ErrorKind::Quota, 1), (ErrorKind::Timeout, 1)];
    for (error, calls) in kinds.map(|(kind, calls)| (error(kind), calls)).into_iter().chain([(long_wait, 1)]) {
        let script = failing(vec![error.clone(); 4]);
        let outcome = block_on(script.clone().wrap(Retry::from_timer(Waits::default())).complete(&hello()));
        assert_eq!((outcome, script.requests().len()), (Err(error), calls));
    }
}

#[test]
fn a_stream_starts_again_with_one_event_however_deep_the_wrappers() {
    let down = |times| failing(vec![error(ErrorKind::Unreachable); times]);
    let retry = || Retry::from_timer(Waits::default()).with_retries(1);
    let (pa, ck) = (|| Text("Pa".into()), || Text("ck".into()));
    let provider = Halting(down(2)).wrap(retry()).wrap(Fallback::to(Halting(down(0).with_text("Pack"))));
    assert_eq!(events(provider, &hello()), [pa(), Restart, pa(), Restart, pa(), ck()]);
    assert_eq!(events(down(1).with_text("Pa").wrap(retry()), &hello()), [pa()]);
    assert_eq!(events(Halting(down(1).with_text("Pack")).wrap(retry().with_restarts(false)), &hello()), [pa()]);
}

#[test]
fn wrappers_pass_on_capabilities_grammars_and_candidates() {
    let can = Capabilities::default().with_grammar(true).with_small_model(true).with_schema(true);
    let reply = Response::new("a").with_candidates(vec![Candidate::new("a", 0.6), Candidate::new("b", 0.4)]);
    let first = failing([error(ErrorKind::Key)]).with_capabilities(can);
    let second = Scripted::new().with_response(reply.clone()).with_capabilities(can);
    let provider = first.clone().wrap(Retry::new()).wrap(Fallback::to(second.clone())).wrap(Headroom::default());
    let request = hello().with_grammar(Grammar::new("g", r#"start: "a" | "b""#)).with_candidates(2);
    assert_eq!((block_on(provider.complete(&request)), provider.capabilities()), (Ok(reply), can));
    assert_eq!([first.requests(), second.requests()].concat(), [request.clone(), request]);
}

#[test]
fn a_fallback_claims_only_what_both_can_do() {
    let some = Capabilities::default().with_schema(true);
    let all = some.with_grammar(true).with_tools(true).with_images(true).with_small_model(true);
    for (first, second) in [(all, some), (some, all)] {
        let [first, second] = [first, second].map(|can| Scripted::new().with_capabilities(can));
        assert_eq!(first.wrap(Fallback::to(second)).capabilities(), some.with_small_model(true));
    }
}

#[test]
fn a_fallback_names_both_failures_and_heeds_its_condition() {
    let second = || failing([ProviderError::new("q", "n", ErrorKind::Key, "expired")]);
    let both =
        block_on(failing([error(ErrorKind::RateLimit)]).wrap(Fallback::to(second())).complete(&hello())).unwrap_err();
    assert_eq!(both.detail(), "expired; before that, p:m: the rate limit was reached (why)");
    assert_eq!((both.kind(), both.is_retryable()), (ErrorKind::Key, true));

    let choosy = Fallback::to(second()).with_condition(ProviderError::is_retryable);
    let outcome = block_on(failing([error(ErrorKind::Quota)]).wrap(choosy).complete(&hello()));
    assert_eq!(outcome, Err(error(ErrorKind::Quota)));
}

#[test]
fn headroom_never_repeats_a_call_that_would_end_the_same_way() {
    let cut_off = || Response::new("Pack").with_stop(StopReason::Truncated);
    let small = Capabilities::default().with_small_model(true);
    for (request, can, calls) in [
        (hello().with_max_output_tokens(9), Capabilities::default(), 2),
        (hello().with_max_output_tokens(9), small, 1),
        (hello().with_max_output_tokens(10), Capabilities::default(), 1),
        (hello(), Capabilities::default(), 1),
    ] {
        let script = Scripted::new().with_response(cut_off()).with_response(cut_off()).with_capabilities(can);
        assert_eq!(block_on(script.clone().wrap(Headroom::up_to(10)).complete(&request)), Ok(cut_off()));
        assert_eq!(script.requests().len(), calls);
    }
}

#[test]
fn a_higher_limit_that_is_refused_leaves_the_cut_off_reply_in_the_stream() {
    let cut_off = Response::new("Pack").with_stop(StopReason::Truncated);
    let script = Scripted::new().with_response(cut_off).with_error(error(ErrorKind::Http(400)));
    let mut text = String::new();
    for event in events(Halting(script).wrap(Headroom::default()), &hello().with_max_output_tokens(9)) {
        event.apply_to(&mut text);
    }
    assert_eq!(text, "Pack");
}

#[test]
fn a_status_and_a_body_become_an_error_without_the_key() {
    for (status, body, kind) in [
        (429, "Slow down", ErrorKind::RateLimit),
        (429, r#"{"error":{"type":"insufficient_quota"}}"#, ErrorKind::Quota),
        (200, r#"{"error":{"code":502}}"#, ErrorKind::Http(502)),
        (200, r#"{"type":"overloaded_error"}"#, ErrorKind::Http(529)),
    ] {
        assert_eq!(ErrorReply::new(status, body).into_error("p", "m").kind(), kind, "{body}");
    }
    let reply = ErrorReply::new(401, "Wrong key\nsk-0123456789").with_secret("sk-0123456789");
    assert!(!format!("{reply:?}").contains("sk-"));
    assert_eq!(reply.into_error("p", "m").detail(), "Wrong key [redacted]");
}

#[test]
fn a_dialect_restores_a_reply_with_its_candidates() {
    let schema = Schema::new("s", json!({"type": "object", "properties": {"a": {"type": "string"}}}));
    let reply = |text| Response::new(text).with_candidates(vec![Candidate::new(text, 0.7)]);
    assert_eq!(Dialect::OpenAi.adapt(&schema).unwrap().restore(reply(r#"{"a":null}"#)), reply("{}"));
}

#[test]
fn a_schema_becomes_a_value_only_if_that_keeps_its_order() {
    let keeps_order = serde_json::to_string(&json!({"b": 1, "a": 2})).unwrap().starts_with(r#"{"b""#);
    let schema = |order| Schema::new("s", json!({"properties": {"a": {}, "b": {}}, "propertyOrdering": order}));
    for (schema, survives) in [(schema(["a", "b"]), true), (schema(["b", "a"]), keeps_order)] {
        assert_eq!(schema.to_ordered_value().map(|value| value.to_string()), survives.then(|| schema.to_string()));
    }
}
