//! A Messages reply as a response.

use serde_json::Value;

use crate::failure::Failure;
use crate::wire::json::{Raw, count, malformed, non_empty, parse, string};
use crate::wire::turn;
use crate::{Response, StopReason, ToolCall, Usage};

pub fn response(body: &str, origin: &str) -> Result<Response, Failure> {
    let reply = parse(body)?;
    let blocks = reply["content"].as_array().ok_or_else(|| malformed("it holds no content", body))?;
    let content = Raw::new(body).get("content");
    let (mut text, mut calls) = (String::new(), Vec::new());
    for (block, raw) in blocks.iter().zip(content.items()) {
        if block["type"] == "text" {
            text.push_str(string(&block["text"]));
        } else if block["type"] == "tool_use" {
            let named = non_empty(&block["id"]).zip(non_empty(&block["name"]));
            let (id, name) = named.ok_or_else(|| malformed("a tool call has no name or no id", body))?;
            calls.push(ToolCall::new(id, name, raw.get("input").or_empty_object().text()));
        }
    }
    let mut raw = Some((origin, content));
    let stop = match string(&reply["stop_reason"]) {
        "" | "end_turn" | "stop_sequence" | "tool_use" => None,
        "max_tokens" | "model_context_window_exceeded" => Some(StopReason::Truncated),
        "refusal" => Some(StopReason::Refused),
        other => Some(StopReason::Other(other.into())),
    };
    // Such a reply's tool calls must not be run, and the server refuses a message whose calls have no results.
    if reply["stop_reason"] == "schema_enforcement_failed" {
        (calls, raw) = (Vec::new(), None);
    }
    if stop == Some(StopReason::Refused) && text.is_empty() {
        (text, raw) = (string(&reply["stop_details"]["explanation"]).into(), None);
    }
    Ok(turn::response(text, calls, raw, stop).with_usage(usage(&reply["usage"])))
}

fn usage(usage: &Value) -> Usage {
    let (read, written) = (count(&usage["cache_read_input_tokens"]), count(&usage["cache_creation_input_tokens"]));
    // `input_tokens` is only what the cache had no part in.
    let input = count(&usage["input_tokens"]).saturating_add(read).saturating_add(written);
    Usage::new(input, count(&usage["output_tokens"])).with_cached_tokens(read).with_cache_write_tokens(written)
}
