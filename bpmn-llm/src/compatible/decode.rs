//! A Chat Completions reply as a response. Servers add, omit and retype fields freely, so little is insisted on.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::http::Failure;
use crate::{ErrorKind, Message, Part, Response, Role, StopReason, ToolCall, Usage};

pub fn response(body: &str, origin: &str) -> Result<Response, Failure> {
    let reply: Value = serde_json::from_str(body).map_err(|_| malformed("it is not JSON", body))?;
    let choice = &reply["choices"][0];
    if let Some(error) = [&reply["error"], &choice["error"]].into_iter().find(|error| !error.is_null()) {
        return Err(Failure::from_error(error));
    }

    let turn = &choice["message"];
    let refusal = non_empty(&turn["refusal"]);
    let stop = match non_empty(&choice["finish_reason"]) {
        Some("error") => return Err(Failure::new(ErrorKind::Other, "the server gave up part-way, without a reason")),
        _ if refusal.is_some() => Some(StopReason::Refused),
        Some("content_filter") => Some(StopReason::Refused),
        Some("length" | "model_length") => Some(StopReason::Truncated),
        _ if !turn.is_object() => return Err(malformed("it holds no message", body)),
        // Servers mix these up, so the presence of calls decides between them.
        None | Some("stop" | "eos" | "tool_calls") => None,
        Some(other) => Some(StopReason::Other(other.into())),
    };

    let text = refusal.map_or_else(|| text(&turn["content"]), str::to_owned);
    let calls = array(&turn["tool_calls"]);
    let mut parts = Vec::from_iter((!text.is_empty()).then_some(Part::Text(text)));
    for (index, call) in calls.iter().enumerate() {
        parts.push(Part::ToolCall(tool_call(index, call).ok_or_else(|| malformed("a tool call has no name", body))?));
    }

    // A server would reject its own turn if that is empty, or lacks its role or the id of a call.
    let replayable =
        !parts.is_empty() && turn["role"] == "assistant" && calls.iter().all(|call| non_empty(&call["id"]).is_some());
    let mut message = Message::new(Role::Assistant, parts);
    if let Some(raw) = raw_turn(body).filter(|_| replayable) {
        message = message.with_raw(origin, raw);
    }
    let response = Response::from_message(message).with_usage(usage(&reply["usage"]));
    Ok(match stop {
        Some(stop) => response.with_stop(stop),
        None => response,
    })
}

/// The first choice's message, spelled as the server spelled it.
fn raw_turn(body: &str) -> Option<&str> {
    #[derive(Deserialize)]
    struct Reply<'a> {
        #[serde(borrow)]
        choices: Vec<Choice<'a>>,
    }
    #[derive(Deserialize)]
    struct Choice<'a> {
        #[serde(borrow)]
        message: &'a RawValue,
    }
    Some(serde_json::from_str::<Reply>(body).ok()?.choices.first()?.message.get())
}

/// The content is a string, or typed blocks of which some are reasoning.
fn text(content: &Value) -> String {
    let blocks = array(content).iter().filter(|block| block["type"] == "text").map(|block| &block["text"]);
    blocks.chain([content]).filter_map(Value::as_str).collect()
}

fn tool_call(index: usize, call: &Value) -> Option<ToolCall> {
    let id = non_empty(&call["id"]).map_or_else(|| format!("call_{index}"), str::to_owned);
    let arguments = match &call["function"]["arguments"] {
        Value::Null => "{}".into(),
        Value::String(text) => text.clone(),
        object => object.to_string(),
    };
    Some(ToolCall::new(id, non_empty(&call["function"]["name"])?, arguments))
}

fn usage(usage: &Value) -> Usage {
    let count = |value: &Value| value.as_u64().unwrap_or_default();
    let details = &usage["prompt_tokens_details"];
    Usage::new(count(&usage["prompt_tokens"]), count(&usage["completion_tokens"]))
        .with_cached_tokens(count(&details["cached_tokens"]))
        .with_cache_write_tokens(count(&details["cache_write_tokens"]))
}

fn malformed(why: &str, body: &str) -> Failure {
    let detail = if body.trim().is_empty() { "it is empty".into() } else { format!("{why}: {body}") };
    Failure::new(ErrorKind::MalformedReply, detail)
}

fn array(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn non_empty(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}
