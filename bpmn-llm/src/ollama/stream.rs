//! The lines of an `/api/chat` stream as one reply.

use crate::failure::Failure;
use crate::wire::json::{Json, Raw, object, parse, some, string, to_json};
use crate::wire::{Assembler, Progress};

#[derive(Default)]
pub struct Lines {
    content: String,
    thinking: String,
    calls: Vec<Json>,
}

impl Assembler for Lines {
    fn push(&mut self, data: &str) -> Result<Progress, Failure> {
        let line = parse(data)?;
        let text = string(&line["message"]["content"]);
        self.content.push_str(text);
        self.thinking.push_str(string(&line["message"]["thinking"]));
        self.calls.extend(Raw::new(data).get("message").get("tool_calls").items().map(|call| to_json(&call)));
        let body = (line["done"] == true).then(|| {
            object! {
                "message": object! {
                    "role": "assistant",
                    "content": self.content,
                    "thinking": Some(&self.thinking).filter(|thinking| !thinking.is_empty()),
                    "tool_calls": some(&self.calls),
                },
                "done_reason": line["done_reason"],
                "prompt_eval_count": line["prompt_eval_count"],
                "eval_count": line["eval_count"],
            }
        });
        Ok(Progress { text: text.into(), body })
    }
}
