//! Requests to the assistant that the host drives: each call runs until the turn needs its language model again.

mod wire;

use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use wire::{Answer, Progress};
pub(crate) use wire::{ModelOutput, Question, TurnEvent};

use super::{Document, Error, ErrorKind};
use crate::assistant::{Assistant, AssistantError, Conversation, Rejection};
use crate::edit::EditError;
use crate::llm::{Capabilities, Provider, ProviderError, Request, Response, StreamEvent, StreamSink, async_trait};

#[cfg(not(target_arch = "wasm32"))]
type Work = Pin<Box<dyn Future<Output = Result<TurnEvent, Error>> + Send>>;
#[cfg(target_arch = "wasm32")]
type Work = Pin<Box<dyn Future<Output = Result<TurnEvent, Error>>>>;

/// The turns that wait for their language model, by name.
#[derive(Default)]
pub(super) struct Turns(HashMap<String, (Work, Mailbox)>);

impl Turns {
    /// Works on a copy, so that the document can be edited meanwhile.
    pub(super) fn ask(&mut self, name: String, document: &Document, asked: Question) -> Result<Vec<TurnEvent>, Error> {
        let mailbox = Mailbox::default();
        let unreadable = |error| Error::new(ErrorKind::Malformed, format!("the conversation cannot be read: {error}"));
        let saved = asked.conversation.as_deref().map(serde_json::from_str::<Conversation>);
        let mut conversation = saved.transpose().map_err(unreadable)?.unwrap_or_default();
        let images: Vec<_> = asked.images.iter().flatten().map(wire::Image::decode).collect::<Result<_, _>>()?;
        let capabilities = asked.capabilities.unwrap_or_default().into();
        let mut assistant = Assistant::new(Relay { mailbox: mailbox.clone(), capabilities });
        if let Some(bytes) = asked.max_reply_bytes {
            assistant = assistant.with_max_reply_bytes(bytes);
        }
        // The model is held to a sound result, whatever the host allows itself.
        let mut editor = document.editor.fork().with_problems_allowed(false);
        let outbox = mailbox.clone();
        let work = async move {
            let listener = |progress| outbox.lock().events.extend(Progress::of(progress).map(TurnEvent::Progress));
            let turn = assistant.request(&mut editor, asked.text).with_conversation(&mut conversation);
            let turn = images.into_iter().fold(turn.with_listener(listener), |turn, image| turn.with_image(image));
            let answer = if asked.read_only == Some(true) { turn.read_only() } else { turn }.await?;
            let conversation = serde_json::to_string(&conversation)?;
            Ok(TurnEvent::Done { answer: Answer::of(&answer), conversation })
        };
        self.0.insert(name.clone(), (Box::pin(work), mailbox));
        self.resume(&name, None)
    }

    pub(super) fn resume(&mut self, name: &str, input: Option<ModelOutput>) -> Result<Vec<TurnEvent>, Error> {
        let absent = || Error::new(ErrorKind::Malformed, format_args!("no turn is waiting under the name `{name}`"));
        let (work, mailbox) = self.0.get_mut(name).ok_or_else(absent)?;
        mailbox.lock().input = input;
        let polled = work.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        let mut events = std::mem::take(&mut mailbox.lock().events);
        if let Poll::Ready(last) = polled {
            self.cancel(name);
            events.push(last?);
        }
        Ok(events)
    }

    pub(super) fn cancel(&mut self, name: &str) {
        self.0.remove(name);
    }
}

impl std::fmt::Debug for Turns {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_set().entries(self.0.keys()).finish()
    }
}

/// What passes between a turn and its host.
#[derive(Clone, Default)]
struct Mailbox(Arc<Mutex<Mail>>);

#[derive(Default)]
struct Mail {
    input: Option<ModelOutput>,
    events: Vec<TurnEvent>,
}

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, Mail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Stands in for the host's language model.
struct Relay {
    mailbox: Mailbox,
    capabilities: Capabilities,
}

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
impl Provider for Relay {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        self.stream(request, &mut drop).await
    }

    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        self.mailbox.lock().events.push(TurnEvent::Request(request.into()));
        let mut has_streamed = false;
        poll_fn(|_| {
            // The sink posts progress, so the lock has to be released first.
            let input = self.mailbox.lock().input.take();
            match input {
                Some(ModelOutput::Text(text)) => {
                    has_streamed = true;
                    sink(StreamEvent::Text(text));
                    Poll::Pending
                }
                Some(ModelOutput::Reply(reply)) => {
                    if !has_streamed {
                        sink(StreamEvent::Text(reply.text.clone()));
                    }
                    Poll::Ready(Ok(reply.into()))
                }
                None => Poll::Pending,
            }
        })
        .await
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }
}

impl From<AssistantError> for Error {
    fn from(error: AssistantError) -> Self {
        match &error {
            AssistantError::Empty | AssistantError::Blind => Self::new(ErrorKind::Malformed, error),
            AssistantError::Provider(_) => Self::new(ErrorKind::Provider, error),
            AssistantError::Unusable { last: Rejection::Refused(EditError::Problems(problems)), .. } => {
                Self::new(ErrorKind::Unusable, &error).with_problems(problems)
            }
            _ => Self::new(ErrorKind::Unusable, error),
        }
    }
}
