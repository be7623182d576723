//! A request as a `generateContent` body.

use super::MADE_UP_ID;
use crate::wire::json::{Json, filled, object, some};
use crate::wire::{Call, turn};
use crate::{Effort, Message, Part, Role, Tool, ToolResult};

/// The placeholder that Gemini accepts as the thought signature of a tool call that another model made.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub fn body(call: &Call) -> Json {
    let request = call.request;
    let config = object! {
        "responseMimeType": call.schema.map(|_| "application/json"),
        "responseJsonSchema": call.schema,
        "maxOutputTokens": request.max_output_tokens(),
        "temperature": request.temperature(),
        "thinkingConfig": call.effort.map(|effort| match effort {
            Effort::Off => object! {"thinkingBudget": 0},
            level => object! {"thinkingLevel": level.word().to_uppercase()},
        }),
    };
    object! {
        "systemInstruction": call.system.as_ref().map(|text| object! {"parts": [object! {"text": text}]}),
        "contents": request.messages().iter().map(|message| content(message, call)).collect::<Vec<_>>(),
        "tools": some(request.tools().iter().map(tool)).map(|tools| [object! {"functionDeclarations": tools}]),
        "generationConfig": filled(config),
    }
}

fn content(message: &Message, call: &Call) -> Json {
    let role = if message.role() == Role::User { "user" } else { "model" };
    if let Some(parts) = call.raw(message) {
        return object! {"role": role, "parts": parts};
    }
    let mut signature = Some(NO_SIGNATURE);
    let others = message.parts().iter().filter_map(|part| match part {
        Part::Text(text) => (!text.is_empty()).then(|| object! {"text": text}),
        Part::Image(image) => {
            Some(object! {"inlineData": object! {"mimeType": image.media_type(), "data": image.to_base64()}})
        }
        Part::ToolCall(call) => Some(object! {
            "functionCall": object! {"id": id(call.id()), "name": call.name(), "args": turn::arguments(call)},
            "thoughtSignature": signature.take(),
        }),
        Part::ToolResult(_) => None,
    });
    let parts = some(turn::results(message).map(result).chain(others));
    object! {"role": role, "parts": parts.unwrap_or_else(|| vec![object! {"text": turn::EMPTY}])}
}

fn result(result: &ToolResult) -> Json {
    let response = if result.is_error() {
        object! {"error": result.text()}
    } else {
        object! {"output": result.text()}
    };
    object! {"functionResponse": object! {"id": id(result.call_id()), "name": result.name(), "response": response}}
}

fn id(id: &str) -> Option<&str> {
    (!id.starts_with(MADE_UP_ID)).then_some(id)
}

fn tool(tool: &Tool) -> Json {
    object! {"name": tool.name(), "description": tool.description(), "parametersJsonSchema": tool.parameters()}
}
