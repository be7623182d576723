//! Responses events as one reply.

use super::decode::is_answer;
use crate::failure::Failure;
use crate::wire::json::{Json, Raw, object, parse, string, to_json};
use crate::wire::{Assembler, Progress};

#[derive(Default)]
pub struct Events {
    items: Vec<Json>,
    /// Whether the item that is being streamed is not part of the reply.
    is_aside: bool,
}

impl Assembler for Events {
    fn push(&mut self, data: &str) -> Result<Progress, Failure> {
        let event = parse(data)?;
        match string(&event["type"]) {
            "error" => return Err(Failure::from_error(&event)),
            "response.output_item.added" => self.is_aside = !is_answer(&event["item"]),
            "response.output_text.delta" if self.is_aside => {}
            "response.output_text.delta" | "response.refusal.delta" => {
                return Ok(Progress::text(string(&event["delta"])));
            }
            "response.output_item.done" => self.items.push(to_json(&Raw::new(data).get("item"))),
            "response.completed" | "response.incomplete" | "response.failed" => {
                let response = &event["response"];
                // The last event may leave out the items, or their encrypted reasoning. But an item that was cut
                // off may be nowhere else.
                let listed = Raw::new(data).get("response").get("output").items().skip(self.items.len());
                self.items.extend(listed.map(|item| to_json(&item)));
                return Ok(Progress::end(object! {
                    "status": string(&event["type"]).strip_prefix("response."),
                    "error": response["error"],
                    "incomplete_details": response["incomplete_details"],
                    "usage": response["usage"],
                    "output": self.items,
                }));
            }
            _ => {}
        }
        Ok(Progress::default())
    }
}
