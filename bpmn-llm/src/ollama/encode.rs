//! A request as an `/api/chat` body.

use crate::wire::json::{Json, object, some, to_json};
use crate::wire::{Call, turn};
use crate::{Effort, Image, Message, Part, Request, Tool};

const SMALLEST_CONTEXT: usize = 8192;
/// Room for a reply that has no cap.
const USUAL_REPLY: u32 = 4096;
const TOKENS_AN_IMAGE: usize = 2048;
/// A low estimate: prose has about four bytes a token, but JSON and ids have far fewer.
const BYTES_A_TOKEN: usize = 2;

pub fn body(call: &Call, context: Option<u32>) -> Json {
    let request = call.request;
    let system = call.system.iter().map(|text| object! {"role": "system", "content": text});
    let history = request.messages().iter().flat_map(|message| turns(message, call));
    let messages = to_json(&system.chain(history).collect::<Vec<_>>());
    let tools = to_json(&some(request.tools().iter().map(tool)));
    let fitting = fitting_context(request, messages.get().len() + tools.get().len());
    object! {
        "model": call.model,
        "messages": messages,
        "tools": tools,
        "format": call.schema,
        "options": object! {
            "num_ctx": context.map_or(fitting, |tokens| tokens as usize),
            "num_predict": request.max_output_tokens(),
            "temperature": request.temperature(),
        },
        "think": call.effort.map(|effort| match effort {
            Effort::Off => to_json(&false),
            level => to_json(&level.word()),
        }),
        "truncate": false,
        "stream": call.stream,
    }
}

/// Returns a context size that fits the request. It is a power of two, because every change of size makes the server
/// load the model again.
fn fitting_context(request: &Request, bytes: usize) -> usize {
    let images = || request.messages().iter().flat_map(turn::images);
    let base64: usize = images().map(|image| image.bytes().len().div_ceil(3) * 4).sum();
    let prompt = bytes.saturating_sub(base64) / BYTES_A_TOKEN + images().count() * TOKENS_AN_IMAGE;
    let tokens = prompt.saturating_add(request.max_output_tokens().unwrap_or(USUAL_REPLY) as usize);
    tokens.max(SMALLEST_CONTEXT).checked_next_power_of_two().unwrap_or(tokens)
}

fn turns(message: &Message, call: &Call) -> Vec<Json> {
    if let Some(raw) = call.raw(message) {
        return vec![to_json(&raw)];
    }
    let results = turn::results(message)
        .map(|result| object! {"role": "tool", "tool_name": result.name(), "content": result.flagged_text()});
    let calls = message
        .tool_calls()
        .map(|call| object! {"function": object! {"name": call.name(), "arguments": turn::arguments(call)}});
    let rest = message.parts().iter().any(|part| !matches!(part, Part::ToolResult(_))).then(|| {
        object! {
            "role": message.role(),
            "content": message.text(),
            "images": some(turn::images(message).map(Image::to_base64)),
            "tool_calls": some(calls),
        }
    });
    results.chain(rest).collect()
}

fn tool(tool: &Tool) -> Json {
    // The server drops these keywords before the model sees them.
    let schema = tool.parameters().to_string();
    let lossy = ["\"$ref\"", "\"const\"", "\"oneOf\""].iter().any(|keyword| schema.contains(keyword));
    let description = if lossy { turn::described(tool) } else { tool.description().into() };
    let function = object! {"name": tool.name(), "description": description, "parameters": tool.parameters()};
    object! {"type": "function", "function": function}
}
