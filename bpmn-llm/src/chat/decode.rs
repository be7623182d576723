//! A Chat Completions reply as a response. Servers add, omit and retype fields freely, so little is insisted on.

use serde_json::Value;

use crate::failure::Failure;
use crate::wire::json::{Raw, array, count, malformed, non_empty, parse};
use crate::wire::turn;
use crate::{ErrorKind, Response, StopReason, ToolCall, Usage};

pub fn response(body: &str, origin: &str) -> Result<Response, Failure> {
    let reply = parse(body)?;
    let choice = &reply["choices"][0];
    if !choice["error"].is_null() {
        return Err(Failure::from_error(&choice["error"]));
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

    let text = text(&turn["content"]) + refusal.unwrap_or_default();
    let listed = array(&turn["tool_calls"]);
    let calls: Option<_> = listed.iter().enumerate().map(|(index, call)| tool_call(index, call)).collect();
    let calls = calls.ok_or_else(|| malformed("a tool call has no name", body))?;

    // A server would reject its own turn if that lacks its role or the id of a call.
    let replayable = turn["role"] == "assistant" && listed.iter().all(|call| non_empty(&call["id"]).is_some());
    let raw = replayable.then(|| (origin, Raw::new(body).get("choices").first().get("message")));
    Ok(turn::response(text, calls, raw, stop).with_usage(usage(&reply["usage"])))
}

/// Returns the text of a Chat Completions message's `content`, which is a string or an array of typed blocks. Blocks of
/// other types, such as reasoning, are left out.
pub fn text(content: &Value) -> String {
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
    let details = &usage["prompt_tokens_details"];
    Usage::new(count(&usage["prompt_tokens"]), count(&usage["completion_tokens"]))
        .with_cached_tokens(count(&details["cached_tokens"]))
        .with_cache_write_tokens(count(&details["cache_write_tokens"]))
}
