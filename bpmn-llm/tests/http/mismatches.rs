//! Servers that refuse or bend what the common case would send, each as its vendor is known to.

use bpmn_llm::{
    Anthropic, Compatible, Effort, ErrorKind, Headroom, Provider, Request, Response, Retry, Schema, StreamEvent,
};
use pollster::block_on;
use serde_json::{Value, json};

use crate::mock::{Server, answer, complaint, greet, hello, reply};
use crate::vendors::Vendor::{self, Gemini, OpenAi};
use crate::vendors::{ALL, Said};

fn asking(property: Value) -> Request {
    hello().with_schema(Schema::new("s", json!({"type": "object", "properties": {"a": property}})))
}

fn saying(vendor: Vendor, text: &str) -> String {
    reply(200, vendor.whole(Said::Text(text)))
}

/// Refuses with a 400 and `message` each request whose body has `phrase`.
fn refusing(vendor: Vendor, phrase: &'static str, message: &'static str) -> Server {
    Server::answering(
        move |_, it| if it.body.contains(phrase) { complaint(400, message) } else { saying(vendor, "{}") },
    )
}

fn events(provider: impl Provider) -> (Vec<StreamEvent>, Response) {
    let mut events = Vec::new();
    let response = block_on(provider.stream(&hello(), &mut |event| events.push(event))).unwrap();
    (events, response)
}

fn text(text: &str) -> StreamEvent {
    StreamEvent::Text(text.into())
}

#[test]
fn gemini_is_not_sent_an_object_that_it_would_leave_empty() {
    let open = json!({"type": "object"});
    for property in [open.clone(), json!({"type": "object", "properties": {}}), json!({"type": "array", "items": open})]
    {
        let sent = Gemini.sent(&asking(property));
        assert!(!sent.body.contains("responseJsonSchema") && sent.body.contains("Reply with nothing but JSON"));
    }
    let closed = json!({"type": "object", "additionalProperties": false});
    assert!(Gemini.sent(&asking(closed)).body.contains("responseJsonSchema"));
}

#[test]
fn a_schema_that_is_rejected_without_a_reason_is_described_and_remembered() {
    let server = refusing(Gemini, "maxItems", "Request contains an invalid argument.");
    let provider = Gemini.provider(&server.url, "m");
    let (rejected, other) = (asking(json!({"type": "array", "maxItems": 999})), asking(json!({"type": "string"})));
    for request in [&rejected, &rejected, &other] {
        block_on(provider.complete(request)).unwrap();
    }
    let enforced: Vec<_> = server.received().iter().map(|it| it.body.contains("responseJsonSchema")).collect();
    assert_eq!(enforced, [true, false, false, true]);
}

#[test]
fn a_schema_is_not_given_up_for_good_if_that_did_not_help() {
    let vague = complaint(400, "Request contains an invalid argument.");
    let server = Server::start([vague.clone(), vague, saying(Gemini, "{}")]);
    let (provider, request) = (Gemini.provider(&server.url, "m"), asking(json!({"type": "string"})));
    assert_eq!(block_on(provider.complete(&request)).unwrap_err().kind(), ErrorKind::Http(400));
    block_on(provider.complete(&request)).unwrap();
    assert!(server.received()[2].body.contains("responseJsonSchema"));
}

#[test]
fn openais_commentary_is_not_the_reply_but_goes_back_with_it() {
    let message = |phase: &str, text: &str| json!({"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]});
    let items = [message("commentary", "Approved"), message("final_answer", "Rejected")];
    let whole = OpenAi.complete(&Server::start([reply(200, json!({"output": items}))]), &hello()).unwrap();
    assert_eq!(whole.text(), "Rejected");
    assert!(OpenAi.sent(&Request::new(vec![whole.message().clone()])).body.contains("commentary"));

    for announces_phase in [true, false] {
        let of_item = |item: &Value| {
            [
                json!({"type": "response.output_item.added", "item": if announces_phase { item } else { &Value::Null }}),
                json!({"type": "response.output_text.delta", "delta": item["content"][0]["text"]}),
                json!({"type": "response.output_item.done", "item": item}),
            ]
        };
        let stream: Vec<_> = items.iter().flat_map(of_item).chain([json!({"type": "response.completed"})]).collect();
        let (events, response) = events(OpenAi.provider(&Server::start([OpenAi.framed(&stream)]).url, "m"));
        let corrected = [text("Approved"), text("Rejected"), StreamEvent::Restart, text("Rejected")];
        assert_eq!(events, corrected[if announces_phase { 3 } else { 0 }..]);
        assert_eq!(response.text(), "Rejected");
    }
}

#[test]
fn reasoning_that_uses_up_the_limit_gets_more_room_once() {
    for vendor in ALL {
        let server = Server::answering(move |_, request| {
            vendor.answer(request, if request.body.contains(":32000") { Said::Text("Hi") } else { Said::CutOff("") })
        });
        let provider = vendor.provider(&server.url, "m").wrap(Headroom::default());
        let response = block_on(provider.complete(&hello().with_max_output_tokens(4096))).unwrap();
        assert_eq!((response.text(), response.usage().output_tokens(), server.received().len()), ("Hi".into(), 40, 2));
    }
}

#[test]
fn a_header_is_added_or_replaced_and_never_shown() {
    let server = Server::answering(|_, request| match request.head.contains("anthropic-workspace-id: wrkspc_1\r\n") {
        true => saying(Vendor::Anthropic, "Hi"),
        false => complaint(400, "This request must include the anthropic-workspace-id header"),
    });
    let provider = Anthropic::new(&server.url, "m").unwrap();
    assert!(block_on(provider.complete(&hello())).unwrap_err().to_string().contains("Send the id of a workspace"));
    block_on(provider.with_header("Anthropic-Workspace-Id", " wrkspc_1").complete(&hello())).unwrap();

    let server = Server::start([complaint(401, "Wrong token gateway-secret")]);
    let provider = server.provider().with_api_key("k").with_header("Authorization", "Basic gateway-secret");
    let shown = format!("{:?} {provider:?}", greet(&provider).unwrap_err());
    assert!(shown.contains("[redacted]") && !shown.contains("gateway-secret"), "{shown}");
    let head = &server.received()[0].head;
    assert!(head.contains("authorization: Basic gateway-secret\r\n") && !head.contains("Bearer"), "{head}");
}

#[test]
fn an_unusable_header_is_refused_without_being_quoted() {
    let server = Server::start([answer("Hi")]);
    for (name, value) in [("a secret", "b"), ("", "secret"), ("a", "secret\nb: c"), ("Content-Length", "1")] {
        let error = greet(&server.provider().with_header(name, value)).unwrap_err();
        assert!(error.kind() == ErrorKind::Setup && !error.to_string().contains("secret"), "{error}");
    }
    assert!(server.received().is_empty());
}

#[test]
fn only_a_strict_schema_is_called_strict() {
    let closed = |property: Value| json!({"type": "object", "properties": {"a": property}, "required": ["a"], "additionalProperties": false});
    let word = json!({"type": "string"});
    let mut defined = closed(json!({"$ref": "#/$defs/A"}));
    defined["$defs"] = json!({"A": {"anyOf": [closed(word.clone()), {"type": "null"}]}});
    for (schema, strict) in [
        (closed(word.clone()), true),
        (defined, true),
        (closed(json!({"type": "object"})), false),
        (closed(json!({"type": "object", "properties": {"b": word}, "required": ["b"]})), false),
        (closed(json!({"type": "object", "properties": {"b": word}, "additionalProperties": false})), false),
        (closed(json!({"type": "array", "items": {"oneOf": [word]}})), false),
        (closed(json!({"type": "string", "maxLength": 9})), false),
        (closed(json!({"const": "x"})), false),
        (word, false),
    ] {
        let sent = Vendor::Compatible.sent(&hello().with_schema(Schema::new("s", schema.clone()))).json();
        let format = &sent["response_format"]["json_schema"];
        assert_eq!((&format["strict"], &format["schema"]), (&json!(strict), &schema));
    }
}

#[test]
fn a_renamed_limit_is_remembered_also_by_clones() {
    let server = refusing(Vendor::Compatible, "max_tokens", "Use 'max_completion_tokens' instead.");
    let provider = server.provider();
    for provider in [provider.clone(), provider] {
        block_on(provider.complete(&hello().with_max_output_tokens(9))).unwrap();
    }
    assert_eq!(server.received().len(), 3);
}

#[test]
fn openrouters_error_names_the_upstreams_cause() {
    let upstream = json!({"error": {"message": "At most 1 image"}});
    for raw in [json!(upstream.to_string()), json!([upstream]), upstream, json!("At most 1 image")] {
        for status in [400, 200] {
            let error = json!({"code": 400, "message": "Provider returned error", "metadata": {"raw": raw}});
            let error = Server::start([reply(status, json!({"error": error}))]).complete(&hello()).unwrap_err();
            assert_eq!(error.detail(), "Provider returned error: At most 1 image");
        }
    }
}

#[test]
fn a_model_that_always_reasons_is_asked_for_the_least() {
    for (vendor, off, message, least) in [
        (Vendor::Anthropic, "disabled", r#""thinking.type.disabled" is not supported"#, r#""effort":"low""#),
        (OpenAi, "none", "Unsupported value for 'reasoning.effort'", r#""effort":"low""#),
        (Gemini, "thinkingBudget", "This model only works in thinking mode.", r#""thinkingLevel":"LOW""#),
    ] {
        let server = refusing(vendor, off, message);
        let provider = vendor.provider(&server.url, "m");
        for _ in 0..2 {
            block_on(provider.complete(&hello().with_effort(Effort::Off))).unwrap();
        }
        let lowered: Vec<_> = server.received().iter().map(|it| it.body.contains(least)).collect();
        assert_eq!(lowered, [false, true, true], "{vendor:?}");
    }
}

#[test]
fn a_broken_stream_starts_again_inside_the_retry_wrapper() {
    let vendor = Vendor::Compatible;
    let (mut broken, whole) = (vendor.events(Said::Text("A")), vendor.events(Said::Text("B")));
    broken.pop();
    let server = Server::start([vendor.framed(&broken), vendor.framed(&whole)]);
    let provider = Compatible::new(&server.url, "m").unwrap().with_retries(0).wrap(Retry::new());
    assert_eq!(events(provider).0, [text("A"), StreamEvent::Restart, text("B")]);
}
