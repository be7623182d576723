//! Where the vendors differ: addresses, keys, caching, stop reasons and errors.

use bpmn_llm::{ErrorKind, Message, Ollama, Provider, Request, StopReason, Tool};
use serde_json::json;

use crate::mock::{Server, complaint, hello, reply, with_header};
use crate::vendors::Vendor::{Anthropic, Fireworks, Gemini, OpenAi};
use crate::vendors::{ALL, KEY, SIGNATURE, Said, Vendor};

#[test]
fn a_plain_request_has_its_path_its_key_and_nothing_optional() {
    let chat = json!([{"role": "user", "content": "Hello"}]);
    let input = json!([{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Hello"}]}]);
    let blocks = json!([{"role": "user", "content": [{"type": "text", "text": "Hello"}]}]);
    let ollama =
        json!({"model": "m", "messages": chat, "options": {"num_ctx": 8192}, "truncate": false, "stream": false});
    let bearer = "authorization: Bearer";
    for (vendor, path, header, body) in [
        (Fireworks, "chat/completions", bearer, json!({"model": "accounts/fireworks/models/m", "messages": chat})),
        (OpenAi, "responses", bearer, json!({"model": "m", "store": false, "input": input})),
        (Anthropic, "messages", "x-api-key:", json!({"model": "m", "max_tokens": 32_000, "messages": blocks})),
        (
            Gemini,
            "models/m:generateContent",
            "x-goog-api-key:",
            json!({"contents": [{"role": "user", "parts": [{"text": "Hello"}]}]}),
        ),
        (Vendor::Ollama, "api/chat", bearer, ollama),
    ] {
        let sent = vendor.sent(&hello());
        assert!(sent.head.starts_with(&format!("POST /v1/{path} HTTP")), "{}", sent.head);
        assert!(sent.head.contains(&format!("{header} {KEY}\r\n")) && sent.head.matches(KEY).count() == 1);
        assert_eq!(sent.json(), body);
    }
}

#[test]
fn anthropic_gets_the_version_that_has_a_temperature_only_for_one() {
    assert!(Anthropic.sent(&hello()).head.contains("anthropic-version: 2026-10-21"));
    assert!(Anthropic.sent(&hello().with_temperature(0.0)).head.contains("anthropic-version: 2023-06-01"));
}

#[test]
fn the_fixed_beginning_is_marked_for_the_cache() {
    let request = |example: &str, question: &str| {
        let messages = vec![Message::user(example), Message::assistant("Shown"), Message::user(question)];
        Request::new(messages).with_system("Rules").with_fixed_messages(2)
    };
    let body = Anthropic.sent(&request("a", "b")).json();
    for marked in [&body["system"][0], &body["messages"][1]["content"][0]] {
        assert_eq!(marked["cache_control"], json!({"type": "ephemeral"}));
    }
    assert_eq!(body.to_string().matches("cache_control").count(), 2);
    assert!(Anthropic.sent(&request("a", "b").with_fixed_messages(0)).json()["cache_control"].is_object());

    for vendor in [OpenAi, Fireworks] {
        let key = |example, question| vendor.sent(&request(example, question)).json()["prompt_cache_key"].clone();
        assert!(key("a", "b") == key("a", "c") && key("a", "b") != key("z", "b"));
    }
}

#[test]
fn a_streamed_turn_goes_back_with_its_reasoning_and_only_to_its_own_provider() {
    for vendor in ALL {
        let turn = vendor.stream(&vendor.saying(Said::Call), &hello()).1.unwrap().message().clone();
        let request = Request::new(vec![Message::user("Hello"), turn]);
        for other in ALL {
            let body = other.sent(&request).body;
            assert!(body.contains("bolt") && body.contains(SIGNATURE) == (other == vendor), "{vendor:?} {body}");
            assert_eq!(body.contains("skip_thought_signature_validator"), other == Gemini && vendor != Gemini);
        }
    }
}

#[test]
fn ollama_is_asked_for_a_context_that_fits() {
    let long = Request::new(vec![Message::user("word ".repeat(8000))]);
    assert_eq!(Vendor::Ollama.sent(&long).json()["options"]["num_ctx"], 32768);

    let server = Vendor::Ollama.saying(Said::Text("Hi"));
    pollster::block_on(Ollama::new(&server.url, "m").unwrap().with_context(5000).complete(&long)).unwrap();
    assert_eq!(server.received()[0].json()["options"]["num_ctx"], 5000);
}

#[test]
fn arguments_that_a_server_cannot_take_as_a_schema_are_described() {
    let tool = Tool::new("t", "Does", json!({"oneOf": [{"properties": {"a": {"const": 1}}}, {"properties": {}}]}));
    for vendor in [Anthropic, Vendor::Ollama] {
        assert!(vendor.sent(&hello().with_tools(vec![tool.clone()])).body.contains(r"Does\nArguments: {a?:1}|{}"));
    }
}

#[test]
fn unusual_endings_become_stop_reasons() {
    let other = |word: &str| StopReason::Other(word.into());
    let call = json!([{"type": "tool_use", "id": "c", "name": "t", "input": {}}]);
    let refusal = json!([{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]);
    let incomplete = |reason| json!({"status": "incomplete", "incomplete_details": {"reason": reason}, "output": []});
    for (vendor, body, stop, text) in [
        (OpenAi, json!({"status": "completed", "output": refusal}), StopReason::Refused, "No."),
        (OpenAi, incomplete("content_filter"), StopReason::Refused, ""),
        (OpenAi, incomplete("novel"), other("novel"), ""),
        (
            Anthropic,
            json!({"content": [], "stop_reason": "refusal", "stop_details": {"explanation": "No."}}),
            StopReason::Refused,
            "No.",
        ),
        (Anthropic, json!({"content": [], "stop_reason": "model_context_window_exceeded"}), StopReason::Truncated, ""),
        (
            Anthropic,
            json!({"content": call, "stop_reason": "schema_enforcement_failed"}),
            other("schema_enforcement_failed"),
            "",
        ),
        (Gemini, json!({"promptFeedback": {"blockReason": "OTHER"}}), StopReason::Refused, ""),
        (Gemini, json!({"candidates": [{"finishReason": "RECITATION"}]}), StopReason::Refused, ""),
        (
            Gemini,
            json!({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}),
            other("MALFORMED_FUNCTION_CALL"),
            "",
        ),
    ] {
        let response = vendor.complete(&Server::start([reply(200, &body)]), &hello()).unwrap();
        assert_eq!((response.stop(), response.text().as_str()), (&stop, text), "{body}");
        assert_eq!(response.message().tool_calls().count(), 0);
    }
}

#[test]
fn each_vendors_errors_are_told_apart_and_not_retried() {
    use ErrorKind::*;
    let spent = json!({"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}});
    for (vendor, status, error, kind) in [
        (OpenAi, 404, json!({"code": "model_not_found"}), UnknownModel),
        (OpenAi, 200, json!({"code": "context_length_exceeded"}), ContextFull),
        (Anthropic, 404, json!({"type": "not_found_error", "message": "model: m"}), UnknownModel),
        (Anthropic, 400, json!({"message": "prompt is too long: 9 tokens > 8 maximum"}), ContextFull),
        (Anthropic, 400, json!({"message": "Your credit balance is too low"}), Quota),
        (Anthropic, 429, spent, Quota),
        (Gemini, 400, json!({"details": [{"reason": "API_KEY_INVALID"}]}), Key),
        (Gemini, 404, json!({"message": "models/m is not found"}), UnknownModel),
        (
            Gemini,
            400,
            json!({"message": "The input token count exceeds the maximum number of tokens allowed"}),
            ContextFull,
        ),
        (Vendor::Ollama, 404, json!("model 'm' not found"), UnknownModel),
        (Vendor::Ollama, 400, json!("the input length exceeds the context length"), ContextFull),
    ] {
        let server = Server::start([reply(status, json!({"error": error}))]);
        let failure = vendor.complete(&server, &hello()).unwrap_err();
        assert_eq!((failure.kind(), server.received().len()), (kind, 1), "{error}");
        assert_eq!(failure.to_string().contains("ollama pull"), vendor == Vendor::Ollama && kind == UnknownModel);
    }
}

#[test]
fn a_reply_in_no_known_shape_is_malformed() {
    for vendor in ALL {
        for body in ["", "{}", "[]", "7", r#"{"choices":1,"output":1,"content":1,"candidates":1,"message":1}"#] {
            let error = vendor.complete(&Server::start([reply(200, body)]), &hello()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::MalformedReply, "{vendor:?} {body}");
        }
    }
}

#[test]
fn no_provider_shows_an_echoed_key_or_follows_a_redirect() {
    for vendor in ALL {
        for echo in [complaint(401, KEY), vendor.framed(&[json!({"error": KEY})]), vendor.framed(&[json!(KEY)])] {
            let error = vendor.stream(&Server::start([echo]), &hello()).1.unwrap_err();
            let shown = format!("{error} {error:?}");
            assert!(shown.contains("[redacted]") && !shown.contains(KEY), "{shown}");
        }
        let elsewhere = vendor.saying(Said::Text("Hi"));
        let server = Server::start([with_header(&format!("location: {}", elsewhere.url), reply(307, ""))]);
        assert!(vendor.complete(&server, &hello()).is_err() && elsewhere.received().is_empty());
    }
}
