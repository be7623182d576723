//! An `/api/chat` reply as a response.

use crate::failure::Failure;
use crate::wire::json::{Raw, array, count, malformed, non_empty, parse, string};
use crate::wire::turn;
use crate::{Response, StopReason, ToolCall, Usage};

pub fn response(body: &str, origin: &str) -> Result<Response, Failure> {
    let reply = parse(body)?;
    if !reply["message"].is_object() || reply["done"] == false {
        return Err(malformed("it holds no finished message", body));
    }
    let message = Raw::new(body).get("message");
    let mut calls = Vec::new();
    for (call, raw) in array(&reply["message"]["tool_calls"]).iter().zip(message.get("tool_calls").items()) {
        let id = non_empty(&call["id"]).map_or_else(|| format!("call_{}", calls.len()), str::to_owned);
        let name = non_empty(&call["function"]["name"]).ok_or_else(|| malformed("a tool call has no name", body))?;
        calls.push(ToolCall::new(id, name, raw.get("function").get("arguments").or_empty_object().text()));
    }
    let stop = match string(&reply["done_reason"]) {
        "" | "stop" => None,
        "length" => Some(StopReason::Truncated),
        other => Some(StopReason::Other(other.into())),
    };
    let usage = Usage::new(count(&reply["prompt_eval_count"]), count(&reply["eval_count"]));
    Ok(turn::response(string(&reply["message"]["content"]).into(), calls, Some((origin, message)), stop)
        .with_usage(usage))
}
