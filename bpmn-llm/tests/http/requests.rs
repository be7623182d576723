//! What goes on the wire.

use bpmn_llm::{Compatible, Effort, Image, Message, Part, Request, Role, Schema, Tool, ToolCall, ToolResult};
use serde_json::{Value, json};

use crate::mock::{Received, Server, answer, complaint, greet, hello, reply};

const ORDERED: &str = r#"{"properties":{"function":{},"arguments":{}}}"#;

fn schema() -> Value {
    json!({"properties": {"arguments": {}, "function": {}}, "propertyOrdering": ["function", "arguments"]})
}

fn sent(request: &Request) -> Received {
    let server = Server::start([answer("Hi")]);
    server.complete(request).unwrap();
    server.received().remove(0)
}

#[test]
fn nothing_optional_is_sent_by_default() {
    let sent = sent(&hello());
    assert_eq!(sent.json(), json!({"model": "m", "messages": [{"role": "user", "content": "Hello"}]}));
    assert!(sent.head.contains("content-type: application/json\r\n"));
    assert!(!sent.head.contains("authorization"));
}

#[test]
fn options_are_sent_when_set() {
    let request = hello().with_system("Rules").with_max_output_tokens(9).with_temperature(0.1).with_effort(Effort::Off);
    let expected = json!({
        "model": "m",
        "messages": [{"role": "system", "content": "Rules"}, {"role": "user", "content": "Hello"}],
        "max_tokens": 9,
        "temperature": 0.1,
        "reasoning_effort": "none",
    });
    assert_eq!(sent(&request).json(), expected);
}

#[test]
fn the_path_is_appended_once_and_a_query_is_kept() {
    for (suffix, query) in [("", ""), ("/", ""), ("/chat/completions", ""), ("?api-version=1", "?api-version=1")] {
        let server = Server::start([answer("Hi")]);
        greet(&Compatible::new(format!("{}{suffix}", server.url), "m").unwrap()).unwrap();
        assert!(server.received()[0].head.starts_with(&format!("POST /v1/chat/completions{query} HTTP")), "{suffix}");
    }
}

#[test]
fn a_key_is_trimmed_and_a_blank_one_is_not_sent() {
    let server = Server::start([answer("Hi")]);
    greet(&server.provider().with_api_key("sk-test\n")).unwrap();
    greet(&server.provider().with_api_key(" ")).unwrap();
    assert!(server.received()[0].head.contains("authorization: Bearer sk-test\r\n"));
    assert!(!server.received()[1].head.contains("authorization"));
}

#[test]
fn schemas_keep_their_order_in_the_bytes_sent() {
    let request = hello().with_schema(Schema::new("call", schema())).with_tools(vec![Tool::new("t", "Does", schema())]);
    let body = sent(&request).body;
    let expected = r#""tools":[{"type":"function","function":{"name":"t","description":"Does","parameters":@}}],"response_format":{"type":"json_schema","json_schema":{"name":"call","strict":false,"schema":@}}"#;
    assert!(body.contains(&expected.replace('@', ORDERED)), "{body}");
}

#[test]
fn images_calls_and_results_take_their_wire_shapes() {
    let call = ToolCall::new("c1", "find", "{}");
    let request = Request::new(vec![
        Message::new(Role::User, vec![Part::Text("See".into()), Part::Image(Image::new("image/png", [1, 2, 3]))]),
        Message::new(Role::Assistant, vec![Part::ToolCall(call.clone())]),
        Message::new(Role::User, vec![Part::Text("Go on".into()), Part::ToolResult(ToolResult::error(&call, "none"))]),
    ]);
    let expected = json!([
        {"role": "user", "content": [
            {"type": "text", "text": "See"},
            {"type": "image_url", "image_url": {"url": "data:image/png;base64,AQID"}},
        ]},
        {"role": "assistant", "content": "", "tool_calls": [
            {"id": "c1", "type": "function", "function": {"name": "find", "arguments": "{}"}},
        ]},
        {"role": "tool", "tool_call_id": "c1", "content": "Error: none"},
        {"role": "user", "content": "Go on"},
    ]);
    assert_eq!(sent(&request).json()["messages"], expected);
}

#[test]
fn a_turn_is_replayed_byte_for_byte_even_after_saving() {
    let turn = r#"{ "role":"assistant", "reasoning_content":"caf\u00e9", "score":1.50, "content":"Hi" }"#;
    let server = Server::start([reply(200, format!(r#"{{"choices":[{{"message":{turn}}}]}}"#))]);
    let saved = serde_json::to_value(server.complete(&hello()).unwrap().message()).unwrap();
    server.complete(&Request::new(vec![serde_json::from_value(saved).unwrap(), Message::user("More")])).unwrap();
    assert!(server.received()[1].body.contains(turn));
}

#[test]
fn a_foreign_or_damaged_raw_turn_is_rebuilt() {
    for (origin, raw) in [("anthropic:m", "[]"), ("compatible:other", "{}"), ("compatible:m", "{")] {
        let request = Request::new(vec![Message::assistant("Hi").with_raw(origin, raw)]);
        assert_eq!(sent(&request).json()["messages"], json!([{"role": "assistant", "content": "Hi"}]));
    }
}

#[test]
fn a_rejected_schema_moves_into_the_system_text() {
    let server = Server::start([complaint(400, "JSON schema conversion failed"), answer("{}")]);
    let response = server.complete(&hello().with_system("Rules").with_schema(Schema::new("s", schema()))).unwrap();
    assert_eq!(response.text(), "{}");
    let second = server.received()[1].json();
    assert_eq!(second.get("response_format"), None);
    let system = second["messages"][0]["content"].as_str().unwrap();
    assert!(system.starts_with("Rules\n\n") && system.ends_with("{function?:any,arguments?:any}"), "{system}");
}

#[test]
fn a_schema_is_given_up_once_and_only_when_it_is_blamed() {
    for (message, attempts) in [("Invalid schema", 2), ("Unsupported temperature", 1)] {
        let server = Server::start([complaint(400, message)]);
        let error = server.complete(&hello().with_schema(Schema::new("s", schema()))).unwrap_err();
        assert_eq!((error.detail(), server.received().len()), (message, attempts));
    }
}

#[test]
fn the_output_cap_is_renamed_for_a_server_that_asks() {
    let server = Server::start([complaint(400, "Use 'max_completion_tokens' instead."), answer("Hi")]);
    server.complete(&hello().with_max_output_tokens(9)).unwrap();
    let second = server.received()[1].json();
    assert_eq!((second.get("max_tokens"), &second["max_completion_tokens"]), (None, &json!(9)));
}
