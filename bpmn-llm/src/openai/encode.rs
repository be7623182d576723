//! A request as a Responses body.

use crate::wire::json::{Json, object, some, to_json};
use crate::wire::{Call, turn};
use crate::{Message, Part, Role, Tool};

pub fn body(call: &Call) -> Json {
    let request = call.request;
    let format = call
        .schema
        .map(|schema| object! {"type": "json_schema", "name": schema.name(), "strict": true, "schema": schema});
    object! {
        "model": call.model,
        "store": false,
        "instructions": call.system,
        "input": request.messages().iter().flat_map(|message| items(message, call)).collect::<Vec<_>>(),
        "tools": some(request.tools().iter().map(tool)),
        "text": format.map(|format| object! {"format": format}),
        "max_output_tokens": request.max_output_tokens(),
        "temperature": request.temperature(),
        "reasoning": call.effort.map(|effort| object! {"effort": effort.word()}),
        "prompt_cache_key": call.cache_key(),
        "stream": call.stream.then_some(true),
    }
}

fn items(message: &Message, call: &Call) -> Vec<Json> {
    if let Some(items) = call.raw(message).and_then(|raw| some(raw.items())) {
        return items.iter().map(to_json).collect();
    }
    match message.role() {
        Role::Assistant => assistant_items(message),
        Role::User => user_items(message),
    }
}

fn assistant_items(message: &Message) -> Vec<Json> {
    let text = Some(message.text()).filter(|text| !text.is_empty());
    let text = text.map(|text| object! {"type": "message", "role": "assistant", "content": text});
    let calls = message.tool_calls().map(|call| {
        object! {"type": "function_call", "call_id": call.id(), "name": call.name(), "arguments": call.arguments()}
    });
    text.into_iter().chain(calls).collect()
}

fn user_items(message: &Message) -> Vec<Json> {
    let results = turn::results(message).map(|result| {
        object! {"type": "function_call_output", "call_id": result.call_id(), "output": result.flagged_text()}
    });
    let content = some(message.parts().iter().filter_map(|part| match part {
        Part::Text(text) => Some(object! {"type": "input_text", "text": text}),
        Part::Image(image) => {
            Some(object! {"type": "input_image", "image_url": turn::data_url(image), "detail": "auto"})
        }
        Part::ToolCall(_) | Part::ToolResult(_) => None,
    }));
    results.chain(content.map(|content| object! {"type": "message", "role": "user", "content": content})).collect()
}

fn tool(tool: &Tool) -> Json {
    object! {
        "type": "function",
        "name": tool.name(),
        "description": tool.description(),
        "parameters": tool.parameters(),
        // Left out, this means strict, which refuses most schemas.
        "strict": false,
    }
}
