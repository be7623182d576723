//! Each provider, and a reply as its server would send it.

use bpmn_llm::{
    Anthropic, Compatible, Fireworks, Gemini, Ollama, OpenAi, Provider, ProviderError, Request, Response, StreamEvent,
};
use serde_json::{Value, json};

use crate::mock::{Received, Server, reply, trickle};

pub const KEY: &str = "sk-test-0123456789";
pub const SIGNATURE: &str = "c2lnbmVk";
pub const ALL: [Vendor; 6] =
    [Vendor::Compatible, Vendor::Fireworks, Vendor::OpenAi, Vendor::Anthropic, Vendor::Gemini, Vendor::Ollama];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Vendor {
    Compatible,
    Fireworks,
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
}

/// What a model says after some signed reasoning. It costs 100 tokens in, 60 of them cached, and 20 out.
#[derive(Clone, Copy)]
pub enum Said<'a> {
    Text(&'a str),
    CutOff(&'a str),
    /// `count_stock` for bolts.
    Call,
}

const ARGUMENTS: &str = r#"{"item":"bolt"}"#;

impl Vendor {
    pub fn provider(self, url: &str, model: &str) -> Box<dyn Provider> {
        match self {
            Self::Compatible => Box::new(Compatible::new(url, model).unwrap().with_api_key(KEY)),
            Self::Fireworks => Box::new(Fireworks::new(url, model).unwrap().with_api_key(KEY)),
            Self::OpenAi => Box::new(OpenAi::new(url, model).unwrap().with_api_key(KEY)),
            Self::Anthropic => Box::new(Anthropic::new(url, model).unwrap().with_api_key(KEY)),
            Self::Gemini => Box::new(Gemini::new(url, model).unwrap().with_api_key(KEY)),
            Self::Ollama => Box::new(Ollama::new(url, model).unwrap().with_api_key(KEY)),
        }
    }

    pub fn complete(self, server: &Server, request: &Request) -> Result<Response, ProviderError> {
        pollster::block_on(self.provider(&server.url, "m").complete(request))
    }

    pub fn stream(self, server: &Server, request: &Request) -> (Vec<String>, Result<Response, ProviderError>) {
        let mut pieces = Vec::new();
        let mut sink = |event| {
            if let StreamEvent::Text(text) = event {
                pieces.push(text);
            }
        };
        let outcome = pollster::block_on(self.provider(&server.url, "m").stream(request, &mut sink));
        (pieces, outcome)
    }

    /// A server that says the same to every request.
    pub fn saying(self, said: Said<'static>) -> Server {
        Server::answering(move |_, request| self.answer(request, said))
    }

    pub fn sent(self, request: &Request) -> Received {
        let server = self.saying(Said::Text("Hi"));
        self.complete(&server, request).unwrap();
        server.received().remove(0)
    }

    pub fn answer(self, request: &Received, said: Said) -> String {
        let streams = request.json()["stream"] == true || request.head.contains("alt=sse");
        if streams { self.framed(&self.events(said)) } else { reply(200, self.whole(said)) }
    }

    pub fn framed(self, events: &[Value]) -> String {
        let data = events.iter().map(|event| event.as_str().map_or_else(|| event.to_string(), str::to_owned));
        match self {
            Self::Ollama => trickle("application/x-ndjson", &data.collect::<Vec<_>>().join("\n")),
            _ => trickle(
                "text/event-stream",
                &data.map(|data| format!(": alive\r\n\r\ndata: {data}\r\n\r\n")).collect::<String>(),
            ),
        }
    }

    pub fn whole(self, said: Said) -> Value {
        let pick = |[text, cut, call]: [Value; 3]| match said {
            Said::Text(_) => text,
            Said::CutOff(_) => cut,
            Said::Call => call,
        };
        let word = |words: [&str; 3]| pick(words.map(Value::from));
        let body = |text: Value, call: Value| pick([text.clone(), text, call]);
        let (text, arguments) = (said.text(), json!({"item": "bolt"}));
        match self {
            Self::Compatible | Self::Fireworks => {
                let call = json!({"id": "c1", "type": "function", "function": {"name": "count_stock", "arguments": ARGUMENTS}});
                let mut message = body(json!({}), json!({"tool_calls": [call]}));
                message["role"] = "assistant".into();
                message["content"] = text.into();
                message["reasoning_content"] = SIGNATURE.into();
                json!({
                    "choices": [{"message": message, "finish_reason": word(["stop", "length", "tool_calls"])}],
                    "usage": {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 60}},
                })
            }
            Self::OpenAi => json!({
                "status": word(["completed", "incomplete", "completed"]),
                "incomplete_details": pick([Value::Null, json!({"reason": "max_output_tokens"}), Value::Null]),
                "error": null,
                "output": [
                    {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE},
                    body(
                        json!({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed",
                            "content": [{"type": "output_text", "text": text, "annotations": []}]}),
                        json!({"type": "function_call", "call_id": "c1", "name": "count_stock", "arguments": ARGUMENTS}),
                    ),
                ],
                "usage": {"input_tokens": 100, "output_tokens": 20, "input_tokens_details": {"cached_tokens": 60}},
            }),
            Self::Anthropic => json!({
                "content": [
                    {"type": "thinking", "thinking": "", "signature": SIGNATURE},
                    body(
                        json!({"type": "text", "text": text}),
                        json!({"type": "tool_use", "id": "c1", "name": "count_stock", "input": arguments}),
                    ),
                ],
                "stop_reason": word(["end_turn", "max_tokens", "tool_use"]),
                "usage": {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 20},
            }),
            Self::Gemini => json!({
                "candidates": [{
                    "content": {"role": "model", "parts": [
                        {"text": "Hm", "thought": true, "thoughtSignature": SIGNATURE},
                        body(json!({"text": text}), json!({"functionCall": {"name": "count_stock", "args": arguments}})),
                    ]},
                    "finishReason": word(["STOP", "MAX_TOKENS", "STOP"]),
                }],
                "usageMetadata": {
                    "promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 5, "thoughtsTokenCount": 15,
                },
            }),
            Self::Ollama => {
                let calls = body(json!([]), json!([{"function": {"name": "count_stock", "arguments": arguments}}]));
                json!({
                    "message": {"role": "assistant", "content": text, "thinking": SIGNATURE, "tool_calls": calls},
                    "done": true, "done_reason": word(["stop", "length", "stop"]), "prompt_eval_count": 100, "eval_count": 20,
                })
            }
        }
    }

    /// The same reply as a stream, with an event for each character. The last event is the end marker.
    pub fn events(self, said: Said) -> Vec<Value> {
        let (whole, calls) = (self.whole(said), matches!(said, Said::Call));
        let each = |text: &str, event: &dyn Fn(char) -> Value| text.chars().map(event).collect::<Vec<_>>();
        let (text, arguments) = (said.text(), if calls { ARGUMENTS } else { "" });
        match self {
            Self::Compatible | Self::Fireworks => {
                let delta = |delta| json!({"choices": [{"delta": delta, "finish_reason": null}], "usage": null});
                let call = json!({"index": 0, "id": "c1", "type": "function", "function": {"name": "count_stock"}});
                [
                    vec![delta(json!({"role": "assistant", "content": null, "reasoning_content": SIGNATURE}))],
                    each(text, &|c| delta(json!({"content": c}))),
                    Vec::from_iter(calls.then(|| delta(json!({"tool_calls": [call]})))),
                    each(arguments, &|c| delta(json!({"tool_calls": [{"index": 0, "function": {"arguments": c}}]}))),
                    vec![
                        json!({"choices": [{"delta": {}, "finish_reason": whole["choices"][0]["finish_reason"]}]}),
                        json!({"choices": [], "usage": whole["usage"]}),
                        json!("[DONE]"),
                    ],
                ]
                .concat()
            }
            Self::OpenAi => {
                let done = |index: usize| json!({"type": "response.output_item.done", "item": whole["output"][index]});
                let mut last = whole.clone();
                last["output"] = json!([]);
                [
                    vec![json!({"type": "response.created", "response": {}}), done(0)],
                    each(text, &|c| json!({"type": "response.output_text.delta", "delta": c})),
                    each(arguments, &|c| json!({"type": "response.function_call_arguments.delta", "delta": c})),
                    vec![
                        done(1),
                        json!({"type": format!("response.{}", whole["status"].as_str().unwrap()), "response": last}),
                    ],
                ]
                .concat()
            }
            Self::Anthropic => {
                let start =
                    |index: u8, block| json!({"type": "content_block_start", "index": index, "content_block": block});
                let delta = |index: u8, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
                let usage = json!({"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 1});
                let call = json!({"type": "tool_use", "id": "c1", "name": "count_stock", "input": {}});
                [
                    vec![
                        json!({"type": "message_start", "message": {"usage": usage}}),
                        start(0, json!({"type": "thinking", "thinking": ""})),
                        delta(0, json!({"type": "signature_delta", "signature": SIGNATURE})),
                        json!({"type": "ping"}),
                        start(1, if calls { call } else { json!({"type": "text", "text": ""}) }),
                    ],
                    each(text, &|c| delta(1, json!({"type": "text_delta", "text": c}))),
                    each(arguments, &|c| delta(1, json!({"type": "input_json_delta", "partial_json": c}))),
                    vec![
                        json!({"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]},
                            "usage": {"input_tokens": null, "output_tokens": 20}}),
                        json!({"type": "message_stop"}),
                    ],
                ]
                .concat()
            }
            Self::Gemini => {
                let chunk = |part: &Value| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]});
                let candidate = &whole["candidates"][0];
                [
                    vec![chunk(&candidate["content"]["parts"][0])],
                    each(text, &|c| chunk(&json!({"text": c}))),
                    Vec::from_iter(calls.then(|| chunk(&candidate["content"]["parts"][1]))),
                    vec![json!({"candidates": [{"finishReason": candidate["finishReason"]}], "usageMetadata": whole["usageMetadata"]})],
                ]
                .concat()
            }
            Self::Ollama => {
                let (mut first, mut last) = (whole["message"].clone(), whole);
                first["content"] = "".into();
                last["message"] = json!({"role": "assistant", "content": ""});
                let line = |message| json!({"message": message, "done": false});
                [vec![line(first)], each(text, &|c| line(json!({"content": c}))), vec![last]].concat()
            }
        }
    }
}

impl<'a> Said<'a> {
    fn text(self) -> &'a str {
        match self {
            Self::Text(text) | Self::CutOff(text) => text,
            Self::Call => "",
        }
    }
}
