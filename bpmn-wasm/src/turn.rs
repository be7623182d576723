//! A request to the assistant, which JavaScript drives: each call runs until the turn needs its provider again.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use bpmn::assistant::{self, Assistant, Conversation};
use bpmn::llm::{
    self, Part, Provider, ProviderError, Request, Response, Role, StopReason, StreamEvent, StreamSink, Usage,
    async_trait,
};
use serde::Deserialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::document::{Document, Json, to_json};
use crate::failure::Failure;
use crate::wire::{
    Answer, Capabilities, Image, ModelMessage, ModelReply, ModelRequest, Progress, Proposal, Stop, TurnEvent,
};

#[derive(Deserialize)]
struct Asked {
    text: String,
    images: Vec<llm::Image>,
    read_only: bool,
    conversation: Option<String>,
    max_reply_bytes: Option<usize>,
    capabilities: Capabilities,
}

/// What JavaScript has for a turn that waits.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    Start,
    Text(String),
    Reply(ModelReply),
}

#[derive(Default)]
struct Mail {
    input: Option<Input>,
    events: Vec<TurnEvent>,
}

type Mailbox = Rc<RefCell<Mail>>;
type Work = Pin<Box<dyn Future<Output = Result<TurnEvent, Failure>>>>;

#[wasm_bindgen]
pub(crate) struct Turn {
    work: Option<Work>,
    mailbox: Mailbox,
}

#[wasm_bindgen]
impl Turn {
    /// Works on a copy, so that the document can be edited meanwhile.
    pub fn about(document: &Document, asked: &str) -> Result<Self, Failure> {
        let (asked, mailbox): (Asked, _) = (serde_json::from_str(asked)?, Mailbox::default());
        let mut conversation: Conversation =
            asked.conversation.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default();
        let assistant = Assistant::new(Relay { mailbox: mailbox.clone(), capabilities: asked.capabilities });
        let assistant = asked.max_reply_bytes.into_iter().fold(assistant, Assistant::with_max_reply_bytes);
        let (mut editor, outbox) = (document.trial(), mailbox.clone());
        let basis = document.fingerprint();
        let work = async move {
            let turn = assistant.request(&mut editor, asked.text).with_conversation(&mut conversation);
            let turn = asked.images.into_iter().fold(turn, assistant::Turn::with_image);
            let turn =
                turn.with_listener(|told| outbox.borrow_mut().events.extend(progress(told).map(TurnEvent::Progress)));
            let answer = answer(&if asked.read_only { turn.read_only() } else { turn }.await?, basis);
            Ok(TurnEvent::Done { answer, conversation: to_json(&conversation)? })
        };
        Ok(Self { work: Some(Box::pin(work)), mailbox })
    }

    pub fn resume(&mut self, input: &str) -> Json {
        self.mailbox.borrow_mut().input = Some(serde_json::from_str(input)?);
        let polled = self.work.as_mut().map(|work| work.as_mut().poll(&mut Context::from_waker(Waker::noop())));
        let mut events = std::mem::take(&mut self.mailbox.borrow_mut().events);
        if let Some(Poll::Ready(outcome)) = polled {
            self.work = None;
            events.push(outcome?);
        }
        to_json(&events)
    }
}

fn progress(told: assistant::Progress) -> Option<Progress> {
    match told {
        assistant::Progress::Calling => Some(Progress::Calling),
        assistant::Progress::Text(text) => Some(Progress::Text { text }),
        assistant::Progress::Correcting(text) => Some(Progress::Correcting { text }),
        assistant::Progress::Widening => Some(Progress::Widening),
        _ => None,
    }
}

fn answer(answer: &assistant::Answer, basis: String) -> Answer {
    Answer {
        kind: answer.kind(),
        text: answer.text().to_owned(),
        proposal: answer.proposal().map(|it| Proposal {
            operations: it.operations().to_vec(),
            report: it.report().clone(),
            basis,
        }),
        notes: answer.notes().to_vec(),
        calls: answer.calls(),
        usage: crate::wire::Usage {
            input_tokens: answer.usage().input_tokens(),
            output_tokens: answer.usage().output_tokens(),
        },
    }
}

/// Stands in for the provider that is written in JavaScript.
struct Relay {
    mailbox: Mailbox,
    capabilities: Capabilities,
}

#[async_trait(?Send)]
impl Provider for Relay {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        self.stream(request, &mut drop).await
    }

    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        self.mailbox.borrow_mut().events.push(TurnEvent::Request(model_request(request)));
        let mut has_streamed = false;
        poll_fn(|_| {
            let input = self.mailbox.borrow_mut().input.take();
            match input {
                Some(Input::Text(text)) => {
                    has_streamed = true;
                    sink(StreamEvent::Text(text));
                    Poll::Pending
                }
                Some(Input::Reply(reply)) => {
                    if !has_streamed {
                        sink(StreamEvent::Text(reply.text.clone()));
                    }
                    Poll::Ready(Ok(response(reply)))
                }
                Some(Input::Start) | None => Poll::Pending,
            }
        })
        .await
    }

    fn capabilities(&self) -> llm::Capabilities {
        let Capabilities { schema, images, small_model } = self.capabilities;
        llm::Capabilities::default().with_schema(schema).with_images(images).with_small_model(small_model)
    }
}

fn model_request(request: &Request) -> ModelRequest {
    let image = |part: &Part| match part {
        Part::Image(image) => Some(Image { media_type: image.media_type().to_owned(), bytes: image.to_base64() }),
        _ => None,
    };
    let message = |message: &llm::Message| ModelMessage {
        role: if message.role() == Role::User { "user" } else { "assistant" },
        text: message.text(),
        images: message.parts().iter().filter_map(image).collect(),
    };
    ModelRequest {
        system: request.system().unwrap_or_default().to_owned(),
        messages: request.messages().iter().map(message).collect(),
        schema: request.schema().cloned(),
        prompt: request.to_prompt(),
    }
}

fn response(reply: ModelReply) -> Response {
    let stop = match reply.stop {
        Some(Stop::Truncated) => StopReason::Truncated,
        Some(Stop::Refused) => StopReason::Refused,
        Some(Stop::Done) | None => StopReason::Done,
    };
    Response::new(reply.text)
        .with_stop(stop)
        .with_usage(reply.usage.map_or_else(Usage::default, |it| Usage::new(it.input_tokens, it.output_tokens)))
}
