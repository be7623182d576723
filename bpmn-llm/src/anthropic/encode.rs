//! A request as a Messages body.

use serde_json::json;

use crate::middleware::ROOM_TO_REASON;
use crate::wire::json::{Json, filled, object, some, to_json};
use crate::wire::{Call, turn};
use crate::{Effort, Message, Part, Role, Tool};

pub fn body(call: &Call) -> Json {
    let request = call.request;
    let (messages, fixed) = (request.messages(), request.fixed_messages());
    // A message that is sent back raw must not be altered, so it cannot carry the `cache_control` mark.
    let marked = messages[..fixed].iter().rposition(|message| call.raw(message).is_none());
    let turns = messages.iter().enumerate().map(|(index, message)| {
        let content = call.raw(message).map_or_else(|| blocks(message, marked == Some(index)), |raw| to_json(&raw));
        object! {"role": message.role(), "content": content}
    });
    let output = object! {
        "format": call.schema.map(|schema| object! {"type": "json_schema", "schema": schema}),
        "effort": call.effort.filter(|effort| *effort != Effort::Off).map(Effort::word),
    };
    object! {
        "model": call.model,
        "max_tokens": request.max_output_tokens().unwrap_or(ROOM_TO_REASON),
        "system": call.system.as_ref().map(|text| [text_block(text, true)]),
        "messages": turns.collect::<Vec<_>>(),
        "tools": some(request.tools().iter().map(tool)),
        "output_config": filled(output),
        "thinking": (call.effort == Some(Effort::Off)).then(|| object! {"type": "disabled"}),
        "temperature": request.temperature(),
        // Writing to the cache costs extra, which pays only in a conversation that goes on.
        "cache_control": cache_mark(messages.len() > fixed + 1),
        "stream": call.stream.then_some(true),
    }
}

fn blocks(message: &Message, cached: bool) -> Json {
    let mut parts = Vec::from_iter(message.parts().iter().filter(|part| match part {
        Part::Text(text) => !text.trim().is_empty(),
        Part::ToolCall(_) => message.role() == Role::Assistant,
        Part::Image(_) | Part::ToolResult(_) => message.role() == Role::User,
    }));
    parts.sort_by_key(|part| !matches!(part, Part::ToolResult(_)));
    let blocks = parts.iter().enumerate().map(|(index, part)| block(part, cached && index + 1 == parts.len()));
    to_json(&some(blocks).unwrap_or_else(|| vec![text_block(turn::EMPTY, cached)]))
}

fn block(part: &Part, cached: bool) -> Json {
    match part {
        Part::Text(text) => text_block(text, cached),
        Part::Image(image) => object! {
            "type": "image",
            "source": object! {"type": "base64", "media_type": image.media_type(), "data": image.to_base64()},
            "cache_control": cache_mark(cached),
        },
        Part::ToolCall(call) => object! {
            "type": "tool_use",
            "id": call_id(call.id()),
            "name": call.name(),
            "input": turn::arguments(call),
            "cache_control": cache_mark(cached),
        },
        Part::ToolResult(result) => object! {
            "type": "tool_result",
            "tool_use_id": call_id(result.call_id()),
            "content": result.text(),
            "is_error": result.is_error().then_some(true),
            "cache_control": cache_mark(cached),
        },
    }
}

fn text_block(text: &str, cached: bool) -> Json {
    object! {"type": "text", "text": text, "cache_control": cache_mark(cached)}
}

fn cache_mark(cached: bool) -> Option<Json> {
    cached.then(|| object! {"type": "ephemeral"})
}

/// Another provider's ids may hold characters that are refused here.
fn call_id(id: &str) -> String {
    id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

fn tool(tool: &Tool) -> Json {
    let root = tool.parameters().value();
    // Only a plain object is taken as the root.
    if root["type"] != "object" || ["anyOf", "oneOf", "allOf"].iter().any(|union| root.get(union).is_some()) {
        return object! {"name": tool.name(), "description": turn::described(tool), "input_schema": json!({"type": "object"})};
    }
    object! {"name": tool.name(), "description": tool.description(), "input_schema": tool.parameters()}
}
