//! Partial `generateContent` replies as one.

use serde_json::Value;

use super::decode;
use crate::failure::Failure;
use crate::wire::json::{Json, non_empty, object, parse, to_json};
use crate::wire::{Assembler, Progress};

#[derive(Default)]
pub struct Chunks {
    /// Never merged, since a signature belongs to the part that it came with.
    parts: Vec<Json>,
    usage: Value,
}

impl Assembler for Chunks {
    fn push(&mut self, data: &str) -> Result<Progress, Failure> {
        let chunk = parse(data)?;
        self.parts.extend(decode::parts(data).items().map(|part| to_json(&part)));
        if chunk["usageMetadata"].is_object() {
            self.usage = chunk["usageMetadata"].clone();
        }
        let reason = non_empty(&chunk["candidates"][0]["finishReason"]);
        let body = (reason.is_some() || decode::is_blocked(&chunk)).then(|| {
            let candidate = object! {"content": object! {"parts": self.parts}, "finishReason": reason};
            object! {"candidates": [candidate], "promptFeedback": chunk["promptFeedback"], "usageMetadata": self.usage}
        });
        Ok(Progress { text: decode::text(&chunk), body })
    }
}
