//! What a failure is called, and what its message may hold.

use bpmn_llm::{Compatible, ErrorKind, ProviderError};

use crate::mock::{Server, answer, complaint, greet, reply, with_header};

const KEY: &str = "sk-test-0123456789";

fn failure(reply: String) -> ProviderError {
    greet(&Server::start([reply]).provider().with_retries(0)).unwrap_err()
}

#[test]
fn failures_are_told_apart() {
    use ErrorKind::*;
    for (status, body, kind, retryable) in [
        (401, r#"{"error":{"message":"no"}}"#, Key, false),
        (403, "", Key, false),
        (403, r#"{"error":{"message":"Input was flagged"}}"#, Http(403), false),
        (400, r#"[{"error":{"message":"API key not valid"}}]"#, Key, false),
        (404, r#"{"error":"model 'm' not found"}"#, UnknownModel, false),
        (400, r#"{"error":{"code":"model_not_found"}}"#, UnknownModel, false),
        (404, "<html>Our models have moved</html>", Http(404), false),
        (400, r#"{"error":{"type":"exceed_context_size_error"}}"#, ContextFull, false),
        (400, r#"{"object":"error","message":"The maximum context length is 8"}"#, ContextFull, false),
        (429, r#"{"error":{"code":"rate_limit_exceeded"}}"#, RateLimit, true),
        (429, r#"{"error":{"type":"insufficient_quota"}}"#, Quota, false),
        (429, r#"{"error":{"code":"project_spend_limit_exceeded"}}"#, Quota, false),
        (429, r#"{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDay"}]}]}}"#, Quota, false),
        (402, "", Quota, false),
        (408, "", Http(408), true),
        (500, r#"{"error":{"message":"image input is not supported"}}"#, Http(500), false),
        (503, r#"{"error":{"message":"Loading model"}}"#, Http(503), true),
        (200, r#"{"error":{"code":502,"message":"upstream"}}"#, Http(502), true),
        (200, r#"{"choices":[{"message":{"content":"Ha"},"error":{"code":"429"}}]}"#, RateLimit, true),
        (200, r#"{"choices":[{"message":{"content":"Ha"},"finish_reason":"error"}]}"#, Other, false),
        (200, r#"{"error":"out of memory"}"#, Other, false),
        (200, "", MalformedReply, false),
        (200, "<html>", MalformedReply, false),
        (200, "[]", MalformedReply, false),
        (200, r#"{"choices":[]}"#, MalformedReply, false),
        (200, r#"{"choices":[{"message":{"tool_calls":[{}]}}]}"#, MalformedReply, false),
    ] {
        let error = failure(reply(status, body));
        assert_eq!((error.kind(), error.is_retryable()), (kind, retryable), "{status} {body}");
    }
}

#[test]
fn a_message_names_provider_model_cause_and_way_out() {
    assert_eq!(
        failure(complaint(401, "Invalid API Key")).to_string(),
        "compatible:m: the API key was not accepted (Invalid API Key). No key was given, and this server needs one."
    );
}

#[test]
fn a_web_page_is_cut_down_to_one_printable_line() {
    let error = failure(reply(502, "é\u{1b}\r\n".repeat(5000)));
    assert_eq!(error.detail(), format!("{}…", "é ".repeat(200)));
}

#[test]
fn a_key_is_never_shown() {
    let near_the_cut = format!("{}{KEY}", "x".repeat(390));
    for echo in [complaint(401, &format!("Wrong key {KEY}.")), reply(200, KEY), reply(400, near_the_cut)] {
        let server = Server::start([echo]);
        let in_query = Compatible::new(format!("{}?key={KEY}", server.url), "m").unwrap();
        for provider in [server.provider().with_api_key(KEY), in_query] {
            let error = greet(&provider).unwrap_err();
            let shown = format!("{error} {error:?} {provider:?}");
            assert!(shown.contains("[redacted]") && !shown.contains("sk-test"), "{shown}");
        }
    }
}

#[test]
fn a_placeholder_key_does_not_garble_words() {
    let server = Server::start([complaint(401, "expected another key than x")]);
    let error = greet(&server.provider().with_api_key("x")).unwrap_err();
    assert_eq!(error.detail(), "expected another key than [redacted]");
}

#[test]
fn a_key_that_fits_no_header_is_not_sent() {
    let server = Server::start([answer("Hi")]);
    let error = greet(&server.provider().with_api_key("one\ntwo")).unwrap_err();
    assert_eq!((error.kind(), server.received().len()), (ErrorKind::Key, 0));
}

#[test]
fn an_unusable_base_url_is_refused_without_being_quoted() {
    for url in ["", "secret", "localhost:8080/secret", "file:///secret", "http://me:secret@localhost/v1"] {
        let error = Compatible::new(url, "m").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Setup);
        assert!(!format!("{error:?}").contains("secret"), "{error}");
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Server::start([answer("Hi")]);
    let error = failure(with_header(&format!("location: {}", elsewhere.url), reply(307, "")));
    assert_eq!((error.kind(), elsewhere.received().len()), (ErrorKind::Http(307), 0));
}
