//! How replies are read.

use bpmn_llm::{Request, Response, StopReason, ToolCall, Usage};
use serde_json::{Value, json};

use crate::mock::{Server, hello, reply};

fn serving(choice: Value) -> Server {
    Server::start([reply(200, json!({"choices": [choice], "usage": null, "error": null, "novelty": [1]}))])
}

fn read(choice: Value) -> Response {
    serving(choice).complete(&hello()).unwrap()
}

#[test]
fn finish_reasons_become_stop_reasons() {
    for (reason, stop) in [
        (json!("stop"), StopReason::Done),
        (json!(null), StopReason::Done),
        (json!("tool_calls"), StopReason::Done),
        (json!("length"), StopReason::Truncated),
        (json!("content_filter"), StopReason::Refused),
        (json!("abort"), StopReason::Other("abort".into())),
    ] {
        let response = read(json!({"message": {"content": "Hi", "tool_calls": null}, "finish_reason": reason}));
        assert_eq!((response.text().as_str(), response.stop()), ("Hi", &stop));
    }
}

#[test]
fn every_form_of_refusal_is_a_response() {
    let declined = read(json!({"message": {"content": null, "refusal": "No."}, "finish_reason": "stop"}));
    assert_eq!((declined.text().as_str(), declined.stop()), ("No.", &StopReason::Refused));

    assert_eq!(read(json!({"finish_reason": "content_filter"})).stop(), &StopReason::Refused);

    let server = Server::start([reply(400, json!({"error": {"code": "content_filter", "message": "Filtered."}}))]);
    let filtered = server.complete(&hello()).unwrap();
    assert_eq!((filtered.text().as_str(), filtered.stop()), ("Filtered.", &StopReason::Refused));
}

#[test]
fn reasoning_is_not_part_of_the_text() {
    let content =
        json!([{"type": "thinking", "text": "Hm"}, {"type": "text", "text": "A"}, {"type": "text", "text": "B"}]);
    assert_eq!(read(json!({"message": {"content": content, "reasoning_content": "Hm"}})).text(), "AB");
}

#[test]
fn calls_are_read_however_the_server_spells_them() {
    let calls = json!([
        {"id": "x", "function": {"name": "a", "arguments": "{broken"}},
        {"function": {"name": "b", "arguments": {"n": 1}}},
    ]);
    let response = read(json!({"message": {"tool_calls": calls}, "finish_reason": "stop"}));
    assert_eq!(response.stop(), &StopReason::ToolCall);
    let expected = [ToolCall::new("x", "a", "{broken"), ToolCall::new("call_1", "b", r#"{"n":1}"#)];
    assert_eq!(response.message().tool_calls().cloned().collect::<Vec<_>>(), expected);

    assert_eq!(
        read(json!({"message": {"tool_calls": calls}, "finish_reason": "length"})).stop(),
        &StopReason::Truncated
    );
}

#[test]
fn a_turn_that_a_server_would_not_take_back_is_rebuilt() {
    for (turn, content) in [(json!({"content": "Hi"}), "Hi"), (json!({"role": "assistant", "content": null}), "")] {
        let server = serving(json!({"message": turn}));
        let message = server.complete(&hello()).unwrap().message().clone();
        server.complete(&Request::new(vec![message])).unwrap();
        assert_eq!(server.received()[1].json()["messages"], json!([{"role": "assistant", "content": content}]));
    }
}

#[test]
fn usage_counts_cached_tokens() {
    let details = json!({"cached_tokens": 294, "cache_write_tokens": 5});
    let usage = json!({"prompt_tokens": 313, "completion_tokens": 20, "prompt_tokens_details": details});
    let server = Server::start([reply(200, json!({"choices": [{"message": {"content": "Hi"}}], "usage": usage}))]);
    let expected = Usage::new(313, 20).with_cached_tokens(294).with_cache_write_tokens(5);
    assert_eq!(server.complete(&hello()).unwrap().usage(), expected);
}

#[test]
fn a_reply_past_the_limit_is_refused() {
    let server = Server::start([reply(200, json!({"choices": [{"message": {"content": "a".repeat(2000)}}]}))]);
    let error =
        pollster::block_on(bpmn_llm::Provider::complete(&server.provider().with_max_reply_bytes(1000), &hello()));
    assert!(error.unwrap_err().to_string().contains("the reply is too large (the limit is 1000 bytes)"));
}
