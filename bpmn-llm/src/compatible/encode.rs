//! A request as a Chat Completions body.
//!
//! Whatever holds a schema or a raw turn is a struct, because a `Value` would reorder their keys.

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::http::Failure;
use crate::{Effort, Message, Part, Request, Role, Schema, Tool, ToolCall};

/// The points on which servers disagree. The default suits most of them.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    schema_in_prompt: bool,
    /// Ollama reads only `max_tokens`, and OpenAI's reasoning models only `max_completion_tokens`.
    renamed_cap: bool,
}

impl Dialect {
    /// The dialect that avoids what the server rejected. Each point is given up once, so the attempts come to an end.
    pub fn concede(self, request: &Request, rejection: &Failure) -> Option<Self> {
        let about_cap = request.max_output_tokens().is_some() && rejection.mentions(&["max_completion_tokens"]);
        let about_schema = request.schema().is_some() && rejection.mentions(&["schema", "response_format", "grammar"]);
        if about_cap && !self.renamed_cap {
            Some(Self { renamed_cap: true, ..self })
        } else if about_schema && !self.schema_in_prompt {
            Some(Self { schema_in_prompt: true, ..self })
        } else {
            None
        }
    }
}

#[derive(Serialize)]
pub struct Body<'a> {
    model: &'a str,
    messages: Vec<Turn<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<WireTool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Turn<'a> {
    Replayed(&'a RawValue),
    Built(Value),
}

#[derive(Serialize)]
#[serde(tag = "type", content = "function", rename_all = "snake_case")]
enum WireTool<'a> {
    Function { name: &'a str, description: &'a str, parameters: &'a Schema },
}

#[derive(Serialize)]
#[serde(tag = "type", content = "json_schema", rename_all = "snake_case")]
enum ResponseFormat<'a> {
    JsonSchema { name: &'a str, strict: bool, schema: &'a Schema },
}

pub fn body<'a>(request: &'a Request, model: &'a str, origin: &str, dialect: Dialect) -> Body<'a> {
    let (system, schema) = if dialect.schema_in_prompt {
        (request.system_with_schema(), None)
    } else {
        (request.system().map(str::to_owned), request.schema())
    };
    let system = system.map(|text| Turn::Built(json!({"role": "system", "content": text})));
    let history = request.messages().iter().flat_map(|message| turns(message, origin));
    Body {
        model,
        messages: system.into_iter().chain(history).collect(),
        tools: request.tools().iter().map(tool).collect(),
        response_format: schema.map(|schema| ResponseFormat::JsonSchema { name: schema.name(), strict: true, schema }),
        max_tokens: request.max_output_tokens().filter(|_| !dialect.renamed_cap),
        max_completion_tokens: request.max_output_tokens().filter(|_| dialect.renamed_cap),
        temperature: request.temperature(),
        reasoning_effort: request.effort().map(effort),
    }
}

fn turns<'a>(message: &'a Message, origin: &str) -> Vec<Turn<'a>> {
    match (message.raw(origin).and_then(|json| serde_json::from_str(json).ok()), message.role()) {
        (Some(raw), _) => vec![Turn::Replayed(raw)],
        (None, Role::Assistant) => vec![Turn::Built(assistant_turn(message))],
        (None, Role::User) => user_turns(message).into_iter().map(Turn::Built).collect(),
    }
}

fn assistant_turn(message: &Message) -> Value {
    let mut turn = json!({"role": "assistant", "content": message.text()});
    let calls: Vec<_> = message.tool_calls().map(tool_call).collect();
    if !calls.is_empty() {
        turn["tool_calls"] = calls.into();
    }
    turn
}

/// Each tool result is a message of its own, and they must follow the calls directly.
fn user_turns(message: &Message) -> Vec<Value> {
    let (mut turns, mut content) = (Vec::new(), Vec::new());
    for part in message.parts() {
        match part {
            Part::Text(text) => content.push(json!({"type": "text", "text": text})),
            Part::Image(image) => {
                let url = format!("data:{};base64,{}", image.media_type(), image.to_base64());
                content.push(json!({"type": "image_url", "image_url": {"url": url}}));
            }
            Part::ToolResult(result) => {
                turns.push(json!({"role": "tool", "tool_call_id": result.call_id(), "content": result.flagged_text()}));
            }
            // Only the model makes calls.
            Part::ToolCall(_) => {}
        }
    }
    match content.as_slice() {
        [] if !turns.is_empty() => {}
        // Servers without vision may take nothing but a string.
        [] => turns.push(json!({"role": "user", "content": ""})),
        [only] if only["type"] == "text" => turns.push(json!({"role": "user", "content": only["text"]})),
        _ => turns.push(json!({"role": "user", "content": content})),
    }
    turns
}

fn tool(tool: &Tool) -> WireTool<'_> {
    WireTool::Function { name: tool.name(), description: tool.description(), parameters: tool.parameters() }
}

fn tool_call(call: &ToolCall) -> Value {
    json!({"id": call.id(), "type": "function", "function": {"name": call.name(), "arguments": call.arguments()}})
}

fn effort(effort: Effort) -> &'static str {
    match effort {
        Effort::Off => "none",
        Effort::Low => "low",
        Effort::Medium => "medium",
        Effort::High => "high",
    }
}
