//! A request as a Chat Completions body.

use serde_json::{Value, json};

use crate::wire::Call;
use crate::wire::json::{Json, object, some, to_json};
use crate::wire::turn::data_url;
use crate::{Effort, Message, Part, Role, Tool, ToolCall};

pub fn body(call: &Call, cache_key: Option<String>) -> Json {
    let request = call.request;
    let system = call.system.iter().map(|text| object! {"role": "system", "content": text});
    let history = request.messages().iter().flat_map(|message| turns(message, call));
    let format = call.schema.map(|schema| {
        // Azure and OpenAI refuse a schema that is called strict and is not. Local servers enforce it either way.
        let format = object! {"name": schema.name(), "strict": schema.is_strict(), "schema": schema};
        object! {"type": "json_schema", "json_schema": format}
    });
    object! {
        "model": call.model,
        "messages": system.chain(history).collect::<Vec<_>>(),
        "tools": some(request.tools().iter().map(tool)),
        "response_format": format,
        "max_tokens": request.max_output_tokens().filter(|_| !call.renamed_cap),
        "max_completion_tokens": request.max_output_tokens().filter(|_| call.renamed_cap),
        "temperature": request.temperature(),
        "reasoning_effort": call.effort.map(Effort::word),
        "prompt_cache_key": cache_key,
        "stream": call.stream.then_some(true),
        "stream_options": call.stream.then(|| object! {"include_usage": true}),
    }
}

fn turns(message: &Message, call: &Call) -> Vec<Json> {
    match (call.raw(message), message.role()) {
        (Some(raw), _) => vec![to_json(&raw)],
        (None, Role::Assistant) => vec![to_json(&assistant_turn(message))],
        (None, Role::User) => user_turns(message).iter().map(to_json).collect(),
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
            Part::Image(image) => content.push(json!({"type": "image_url", "image_url": {"url": data_url(image)}})),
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

fn tool(tool: &Tool) -> Json {
    let function = object! {"name": tool.name(), "description": tool.description(), "parameters": tool.parameters()};
    object! {"type": "function", "function": function}
}

fn tool_call(call: &ToolCall) -> Value {
    json!({"id": call.id(), "type": "function", "function": {"name": call.name(), "arguments": call.arguments()}})
}
