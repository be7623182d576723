//! A `generateContent` reply as a response.

use serde_json::Value;

use super::MADE_UP_ID;
use crate::failure::Failure;
use crate::wire::json::{Raw, array, count, malformed, non_empty, parse, string};
use crate::wire::turn;
use crate::{Response, StopReason, ToolCall, Usage};

const BLOCKED: &[&str] = &["SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"];

pub fn response(body: &str, origin: &str) -> Result<Response, Failure> {
    let reply = parse(body)?;
    let candidate = &reply["candidates"][0];
    let stop = match string(&candidate["finishReason"]) {
        _ if is_blocked(&reply) => Some(StopReason::Refused),
        _ if !candidate.is_object() => return Err(malformed("it holds no candidate", body)),
        "" | "STOP" => None,
        "MAX_TOKENS" => Some(StopReason::Truncated),
        reason if BLOCKED.contains(&reason.trim_start_matches("IMAGE_")) => Some(StopReason::Refused),
        other => Some(StopReason::Other(other.into())),
    };
    let mut calls = Vec::new();
    for (part, raw) in array(&candidate["content"]["parts"]).iter().zip(parts(body).items()) {
        let Some(call) = part.get("functionCall") else { continue };
        let id = non_empty(&call["id"]).map_or_else(|| format!("{MADE_UP_ID}{}", calls.len()), str::to_owned);
        let name = non_empty(&call["name"]).ok_or_else(|| malformed("a tool call has no name", body))?;
        calls.push(ToolCall::new(id, name, raw.get("functionCall").get("args").or_empty_object().text()));
    }
    let response = turn::response(text(&reply), calls, Some((origin, parts(body))), stop);
    Ok(response.with_usage(usage(&reply["usageMetadata"])))
}

pub fn is_blocked(reply: &Value) -> bool {
    non_empty(&reply["promptFeedback"]["blockReason"]).is_some()
}

pub fn parts(body: &str) -> Raw<'_> {
    Raw::new(body).get("candidates").first().get("content").get("parts")
}

pub fn text(reply: &Value) -> String {
    let parts = array(&reply["candidates"][0]["content"]["parts"]);
    parts.iter().filter(|part| part["thought"] != true).map(|part| string(&part["text"])).collect()
}

fn usage(usage: &Value) -> Usage {
    let output = count(&usage["candidatesTokenCount"]).saturating_add(count(&usage["thoughtsTokenCount"]));
    Usage::new(count(&usage["promptTokenCount"]), output).with_cached_tokens(count(&usage["cachedContentTokenCount"]))
}
