//! The trait and the neutral types, as a backend outside this crate sees them.

use std::sync::Arc;

use bpmn_llm::{
    Capabilities, ErrorKind, Image, Message, Part, Provider, ProviderError, Request, Response, Role, Schema,
    StopReason, StreamEvent, StreamSink, ToolCall, ToolResult, Usage, async_trait,
};
use pollster::block_on;
use serde_json::json;

const _: fn(&dyn Provider, &Request, &mut StreamSink<'_>) = |provider, request, sink| {
    fn shareable<T: Send + Sync + 'static + ?Sized>() {}
    fn sendable(_: impl Send) {}
    shareable::<dyn Provider>();
    shareable::<(Request, Response, ProviderError)>();
    sendable(provider.complete(request));
    sendable(provider.stream(request, sink));
};

struct Echo;

#[async_trait]
impl Provider for Echo {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        Ok(Response::new(request.to_prompt()))
    }
}

struct Streaming;

#[async_trait]
impl Provider for Streaming {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        self.stream(request, &mut |_| {}).await
    }

    async fn stream(&self, _: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        sink(StreamEvent::Text("a".into()));
        sink(StreamEvent::Text("b".into()));
        Ok(Response::new("ab"))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::default().with_images(true)
    }
}

fn events(provider: impl Provider) -> Vec<StreamEvent> {
    let mut events = Vec::new();
    block_on(provider.stream(&Request::new(vec![Message::user("Hi")]), &mut |event| events.push(event))).unwrap();
    events
}

fn conversation() -> Vec<Message> {
    let call = ToolCall::new("c1", "find", r#"{"id":"a"}"#);
    vec![
        Message::new(Role::User, vec![Part::Text("Look.".into()), Part::Image(Image::new("image/png", [1, 2, 3]))]),
        Message::new(Role::Assistant, vec![Part::ToolCall(call.clone())]).with_raw("p:m", r#"{"z":1.50, "a":2}"#),
        Message::new(Role::User, vec![Part::ToolResult(ToolResult::error(&call, "no such id"))]),
    ]
}

#[test]
fn one_method_is_enough() {
    assert_eq!(events(Echo), [StreamEvent::Text("User: Hi\n\nAssistant:".into())]);
    assert_eq!(Echo.capabilities(), Capabilities::default());
}

#[test]
fn pointers_forward_the_methods_that_have_defaults() {
    let shared: Arc<dyn Provider> = Arc::new(Streaming);
    assert!(Box::new(&shared).capabilities().images());
    assert_eq!(events(Box::new(&shared)), [StreamEvent::Text("a".into()), StreamEvent::Text("b".into())]);
}

#[test]
fn a_prompt_holds_the_system_text_the_schema_and_every_turn() {
    let request = Request::new(conversation()).with_system("Be brief.").with_schema(Schema::new("s", json!({})));
    let expected = "Be brief.\n\nReply with nothing but JSON that fits this JSON Schema:\n{}\n\n\
        User: Look.\n[an image that cannot be shown]\n\n\
        Assistant: [call of find] {\"id\":\"a\"}\n\n\
        User: [result of find] Error: no such id\n\n\
        Assistant:";
    assert_eq!(request.to_prompt(), expected);
}

#[test]
fn a_saved_conversation_comes_back_with_its_raw_turns_unaltered() {
    let saved = json!([
        {"role": "user", "parts": [{"text": "Look."}, {"image": {"media_type": "image/png", "bytes": "AQID"}}]},
        {
            "role": "assistant",
            "parts": [{"tool_call": {"id": "c1", "name": "find", "arguments": r#"{"id":"a"}"#}}],
            "raw": {"origin": "p:m", "json": r#"{"z":1.50, "a":2}"#},
        },
        {
            "role": "user",
            "parts": [{"tool_result": {"call_id": "c1", "name": "find", "text": "no such id", "is_error": true}}],
        },
    ]);
    assert_eq!(serde_json::to_value(conversation()).unwrap(), saved);
    assert_eq!(serde_json::from_value::<Vec<Message>>(saved).unwrap(), conversation());
}

#[test]
fn a_reply_with_a_call_stops_for_it() {
    assert_eq!(Response::from_message(conversation().remove(1)).stop(), &StopReason::ToolCall);
    assert_eq!(Response::new("Done.").stop(), &StopReason::Done);
}

#[test]
fn usage_adds_up_without_overflowing() {
    let mut total = Usage::new(10, u64::MAX).with_cached_tokens(4);
    total += Usage::new(5, 1).with_cached_tokens(3).with_cache_write_tokens(2);
    assert_eq!(total, Usage::new(15, u64::MAX).with_cached_tokens(7).with_cache_write_tokens(2));
}

#[test]
fn an_error_without_detail_still_gives_the_way_out() {
    let error = ProviderError::new("mine", "tiny", ErrorKind::RateLimit, "");
    assert_eq!(error.to_string(), "mine:tiny: the rate limit was reached. Wait, then try again.");
    assert!(error.is_retryable());
}
