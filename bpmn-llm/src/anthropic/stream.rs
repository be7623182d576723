//! Messages events as one reply.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use crate::failure::Failure;
use crate::wire::json::{Json, Raw, count, members, object, parse, string, to_json};
use crate::wire::{Assembler, Progress};

#[derive(Default)]
pub struct Events {
    blocks: BTreeMap<u64, Block>,
    stop: Value,
    usage: Map<String, Value>,
}

#[derive(Default)]
struct Block {
    fields: Map<String, Value>,
    /// A call's arguments, as the model spelled them.
    input: String,
}

impl Assembler for Events {
    fn push(&mut self, data: &str) -> Result<Progress, Failure> {
        let event = parse(data)?;
        match string(&event["type"]) {
            "message_start" => self.count(&event["message"]["usage"]),
            "content_block_start" => {
                let start = &event["content_block"];
                let fields = start.as_object().cloned().unwrap_or_default();
                self.blocks.insert(count(&event["index"]), Block { fields, input: String::new() });
                return Ok(Progress::text(string(&start["text"])));
            }
            "content_block_delta" => {
                self.blocks.entry(count(&event["index"])).or_default().extend(&event["delta"]);
                return Ok(Progress::text(string(&event["delta"]["text"])));
            }
            "message_delta" => {
                self.stop = event["delta"].clone();
                self.count(&event["usage"]);
            }
            "message_stop" => {
                return Ok(Progress::end(object! {
                    "content": self.blocks.values().map(Block::to_json).collect::<Vec<_>>(),
                    "stop_reason": self.stop["stop_reason"],
                    "stop_details": self.stop["stop_details"],
                    "usage": self.usage,
                }));
            }
            _ => {}
        }
        Ok(Progress::default())
    }
}

impl Events {
    /// Counts are cumulative, so a later one replaces the earlier.
    fn count(&mut self, usage: &Value) {
        let given = usage.as_object().into_iter().flatten().filter(|(_, count)| !count.is_null());
        self.usage.extend(given.map(|(name, count)| (name.clone(), count.clone())));
    }
}

impl Block {
    fn extend(&mut self, delta: &Value) {
        self.input.push_str(string(&delta["partial_json"]));
        for field in ["text", "thinking", "signature"] {
            let Some(more) = delta[field].as_str() else { continue };
            match self.fields.entry(field).or_insert(Value::Null) {
                Value::String(text) => text.push_str(more),
                other => *other = more.into(),
            }
        }
    }

    fn to_json(&self) -> Json {
        let mut fields: BTreeMap<_, _> =
            self.fields.iter().map(|(key, value)| (key.as_str(), to_json(value))).collect();
        if !self.input.is_empty() {
            fields.insert("input", to_json(&Raw::new(&self.input).or_empty_object()));
        }
        members(&Vec::from_iter(fields))
    }
}
