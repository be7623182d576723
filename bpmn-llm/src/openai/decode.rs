//! A Responses reply as a response.

use serde_json::Value;

use crate::failure::Failure;
use crate::wire::json::{Raw, array, count, malformed, non_empty, parse, string};
use crate::wire::turn;
use crate::{ErrorKind, Response, StopReason, ToolCall, Usage};

pub fn response(body: &str, origin: &str) -> Result<Response, Failure> {
    let reply = parse(body)?;
    let (mut text, mut calls, mut refused) = (String::new(), Vec::new(), false);
    for item in array(&reply["output"]) {
        if item["type"] == "message" {
            for part in array(&item["content"]) {
                refused |= part["type"] == "refusal";
                if is_answer(item) {
                    text += string(&part["text"]);
                }
                text += string(&part["refusal"]);
            }
        } else if item["type"] == "function_call" {
            let named = non_empty(&item["call_id"]).zip(non_empty(&item["name"]));
            let (id, name) = named.ok_or_else(|| malformed("a tool call has no name or no id", body))?;
            calls.push(ToolCall::new(id, name, string(&item["arguments"])));
        }
    }
    let stop = match (string(&reply["status"]), string(&reply["incomplete_details"]["reason"])) {
        ("failed", _) => return Err(Failure::new(ErrorKind::Other, "the server gave up part-way, without a reason")),
        _ if !reply["output"].is_array() => return Err(malformed("it holds no output", body)),
        _ if refused => Some(StopReason::Refused),
        ("completed" | "", _) => None,
        (_, "max_output_tokens") => Some(StopReason::Truncated),
        (_, "content_filter") => Some(StopReason::Refused),
        (other, "") | (_, other) => Some(StopReason::Other(other.into())),
    };
    let raw = (origin, Raw::new(body).get("output"));
    Ok(turn::response(text, calls, Some(raw), stop).with_usage(usage(&reply["usage"])))
}

/// Returns whether a message is part of the reply. One in another phase, such as `commentary`, is said on the way there.
pub fn is_answer(message: &Value) -> bool {
    matches!(string(&message["phase"]), "" | "final_answer")
}

fn usage(usage: &Value) -> Usage {
    let details = &usage["input_tokens_details"];
    Usage::new(count(&usage["input_tokens"]), count(&usage["output_tokens"]))
        .with_cached_tokens(count(&details["cached_tokens"]))
        .with_cache_write_tokens(count(&details["cache_write_tokens"]))
}
