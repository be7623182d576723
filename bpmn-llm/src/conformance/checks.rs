//! The checks themselves.

use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Poll;

use serde_json::{Value, json};

use super::{Outcome, Suite};
use crate::{Image, Message, Part, Provider, Request, Response, Role, Schema, StopReason, Tool, ToolResult};

pub const NAMES: &[&str] =
    &["text", "system", "history", "stream", "truncation", "usage", "schema", "tools", "images", "cancellation"];

const PONG: &str = "Reply with the single word: pong";
const COUNT: &str = "Count from 1 to 40 in digits, with commas between them.";
/// The smallest cap that every hosted server takes.
const TIGHT_CAP: u32 = 16;

/// The result of a check. A failure or a skip is an `Err`, so that `?` ends the check.
pub type Verdict<T = ()> = Result<T, Outcome>;

pub struct Checks<'a> {
    pub suite: &'a Suite,
    pub provider: &'a dyn Provider,
}

impl Checks<'_> {
    pub async fn run(&self, name: &str) -> Verdict {
        let can = self.provider.capabilities();
        match name {
            "text" => self.text().await,
            "system" => self.system().await,
            "history" => self.history().await,
            "stream" => self.stream().await,
            "truncation" => self.truncation().await,
            "usage" => self.usage().await,
            "schema" if can.schema() => self.schema().await,
            "tools" if can.tools() => self.tools().await,
            "images" if can.images() => self.images().await,
            "schema" | "tools" | "images" => Err(Outcome::Skipped("not among its capabilities".into())),
            "cancellation" => self.cancellation().await,
            _ => Err(Outcome::Failed(format!("there is no such check, only {}", NAMES.join(", ")))),
        }
    }

    async fn text(&self) -> Verdict {
        says(&self.provider.complete(&self.ask(PONG)).await?, "pong")
    }

    async fn system(&self) -> Verdict {
        let request = self.ask("Which flower do we sell? One word.").with_system("Our shop sells only tulips.");
        says(&self.provider.complete(&request).await?, "tulip")
    }

    async fn history(&self) -> Verdict {
        let first = Message::user("My cat is called Biscuit. Say only OK.");
        let reply = self.provider.complete(&self.request(vec![first.clone()])).await?;
        let messages = vec![first, reply.message().clone(), Message::user("What is my cat called? One word.")];
        says(&self.provider.complete(&self.request(messages).with_fixed_messages(2)).await?, "biscuit")
    }

    async fn stream(&self) -> Verdict {
        let request = self.ask("Repeat exactly: un café noir");
        let mut joined = String::new();
        let response = self.provider.stream(&request, &mut |event| event.apply_to(&mut joined)).await?;
        ensure(joined == response.text(), format!("it streamed {joined:?} but returned {:?}", response.text()))?;
        says(&response, "café")?;
        if self.suite.repeatable {
            let whole = self.provider.complete(&request).await?.text();
            ensure(joined == whole, format!("it streamed {joined:?}, but `complete` gave {whole:?}"))?;
        }
        Ok(())
    }

    async fn truncation(&self) -> Verdict {
        let response = self.provider.complete(&self.ask(COUNT).with_max_output_tokens(TIGHT_CAP)).await?;
        match response.stop() {
            StopReason::Truncated => Ok(()),
            StopReason::Done if response.text().contains("39") => Err(Outcome::Skipped("it has no output cap".into())),
            stop => Err(Outcome::Failed(format!("the cut-off reply {:?} stopped with {stop:?}", response.text()))),
        }
    }

    async fn usage(&self) -> Verdict {
        let usage = self.provider.complete(&self.ask(PONG)).await?.usage();
        if usage == Default::default() {
            return Err(Outcome::Skipped("it counts no tokens".into()));
        }
        ensure(usage.input_tokens() > 0 && usage.output_tokens() > 0, format!("a count is missing in {usage:?}"))?;
        let cached = usage.cached_tokens().saturating_add(usage.cache_write_tokens());
        ensure(cached <= usage.input_tokens(), format!("the input does not include the cached tokens in {usage:?}"))
    }

    /// Checks that a schema is enforced. The prompt does not describe it, and its keys are not in alphabetical order.
    async fn schema(&self) -> Verdict {
        let schema = json!({
            "type": "object",
            "properties": {"amount": {"type": "integer"}, "zone": {"type": "string", "const": "north"}},
            "required": ["amount", "zone"],
            "additionalProperties": false,
        });
        let request = self.ask("Make up a tiny JSON record.").with_schema(Schema::new("record", schema));
        let text = self.provider.complete(&request).await?.text();
        let record: Value = serde_json::from_str(&text).unwrap_or_default();
        let fits = record["amount"].is_number() && record == json!({"zone": "north", "amount": record["amount"]});
        ensure(fits, format!("{text:?} does not fit the schema"))?;
        let advice = "if the schema is sent as a `Value`, turn on serde_json's `preserve_order`";
        ensure(text.find("zone") < text.find("amount"), format!("the discriminator is not first in {text:?}; {advice}"))
    }

    async fn tools(&self) -> Verdict {
        let parameters = json!({"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]});
        let tools = vec![Tool::new("count_stock", "Tells how many of an item are in stock.", parameters)];
        let mut messages = vec![Message::user("How many bolts are in stock? Call the tool, then answer briefly.")];
        let response = self.provider.complete(&self.request(messages.clone()).with_tools(tools.clone())).await?;
        let calls: Vec<_> = response.message().tool_calls().collect();
        ensure(!calls.is_empty(), format!("it called no tool, and said {:?}", response.text()))?;
        ensure(*response.stop() == StopReason::ToolCall, format!("a call stopped with {:?}", response.stop()))?;
        for call in &calls {
            let has_item = serde_json::from_str(call.arguments()).is_ok_and(|value: Value| value["item"].is_string());
            ensure(call.name() == "count_stock" && !call.id().is_empty() && has_item, format!("{call:?} is unusable"))?;
        }
        let results = calls.iter().map(|call| Part::ToolResult(ToolResult::new(call, "731"))).collect();
        messages.extend([response.message().clone(), Message::new(Role::User, results)]);
        says(&self.provider.complete(&self.request(messages).with_tools(tools)).await?, "731")
    }

    async fn images(&self) -> Verdict {
        let image = Part::Image(Image::new("image/png", *include_bytes!("red.png")));
        let message = Message::new(Role::User, vec![image, Part::Text("Which colour is this? One word.".into())]);
        says(&self.provider.complete(&self.request(vec![message])).await?, "red")
    }

    /// Drops a call once it has delivered text, and checks that the next call still works.
    async fn cancellation(&self) -> Verdict {
        let (request, begun) = (self.ask(COUNT), AtomicBool::new(false));
        let mut sink = |_| begun.store(true, Ordering::Relaxed);
        let mut call = self.provider.stream(&request, &mut sink);
        poll_fn(|context| match call.as_mut().poll(context) {
            Poll::Pending if begun.load(Ordering::Relaxed) => Poll::Ready(Ok(())),
            other => other.map_ok(drop),
        })
        .await?;
        drop(call);
        self.text().await
    }

    fn ask(&self, question: &str) -> Request {
        self.request(vec![Message::user(question)])
    }

    fn request(&self, messages: Vec<Message>) -> Request {
        let request = Request::new(messages);
        if let Some(tokens) = self.suite.max_output_tokens { request.with_max_output_tokens(tokens) } else { request }
    }
}

fn says(response: &Response, word: &str) -> Verdict {
    let text = response.text();
    ensure(response.message().role() == Role::Assistant, "the reply is not an assistant turn".into())?;
    ensure(text.to_lowercase().contains(word), format!("expected {word:?} in {text:?}"))?;
    ensure(
        *response.stop() == StopReason::Done,
        format!("the finished reply {text:?} stopped with {:?}", response.stop()),
    )
}

pub fn ensure(holds: bool, otherwise: String) -> Verdict {
    if holds { Ok(()) } else { Err(Outcome::Failed(otherwise)) }
}
