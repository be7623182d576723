//! One request, with all that a host may add to it.

use std::future::{Future, IntoFuture, pending, poll_fn};
use std::pin::{Pin, pin};
use std::task::Poll;

use bpmn_edit::Editor;
use bpmn_ir::MaybeSend;
use bpmn_llm::Image;

use crate::exchange::exchange;
use crate::{Answer, Assistant, AssistantError, Conversation};

#[cfg(not(target_arch = "wasm32"))]
mod boxed {
    pub(crate) type Listener<'a> = Box<dyn FnMut(super::Progress) + Send + 'a>;
    pub(crate) type Future<'a, T> = std::pin::Pin<Box<dyn std::future::Future<Output = T> + Send + 'a>>;
}
#[cfg(target_arch = "wasm32")]
mod boxed {
    pub(crate) type Listener<'a> = Box<dyn FnMut(super::Progress) + 'a>;
    pub(crate) type Future<'a, T> = std::pin::Pin<Box<dyn std::future::Future<Output = T> + 'a>>;
}

/// A progress event of an assistant request, passed to the listener set with [`Turn::with_listener`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// A call to the language model is starting. Discard any text streamed from an earlier call of this request.
    Calling,
    /// The next streamed piece of the language model's message to the user.
    Text(String),
    /// The language model's reply was unusable, and it is asked to correct it. The string describes the problem.
    Correcting(String),
    /// The language model was shown an excerpt of a large diagram, and asked to see another part.
    Widening,
}

/// A request to the assistant that can be configured and has not been sent yet. Await it, or call [`send`](Self::send).
/// Dropping the future cancels the request.
#[must_use = "a turn does nothing until it is awaited"]
pub struct Turn<'a> {
    pub(crate) assistant: &'a Assistant,
    pub(crate) editor: &'a mut Editor,
    pub(crate) text: String,
    pub(crate) images: Vec<Image>,
    pub(crate) conversation: Option<&'a mut Conversation>,
    pub(crate) listener: Option<boxed::Listener<'a>>,
    pub(crate) is_read_only: bool,
    signal: Option<boxed::Future<'a, ()>>,
}

impl<'a> Turn<'a> {
    pub(crate) fn new(assistant: &'a Assistant, editor: &'a mut Editor, text: String) -> Self {
        let (images, is_read_only) = (Vec::new(), false);
        Self { assistant, editor, text, images, conversation: None, listener: None, is_read_only, signal: None }
    }

    /// Makes this request a follow-up to the earlier requests and answers in `conversation`. The last eight go into the
    /// prompt, and this request and its answer are appended to `conversation`.
    pub fn with_conversation(mut self, conversation: &'a mut Conversation) -> Self {
        self.conversation = Some(conversation);
        self
    }

    /// Attaches an image to this request, such as a photo of a whiteboard.
    pub fn with_image(mut self, image: Image) -> Self {
        self.images.push(image);
        self
    }

    /// Sets a callback for [`Progress`] events. With a listener, the language model's reply is streamed.
    pub fn with_listener(mut self, listener: impl FnMut(Progress) + MaybeSend + 'a) -> Self {
        self.listener = Some(Box::new(listener));
        self
    }

    /// Cancels the request as soon as `signal` completes.
    pub fn with_cancellation(mut self, signal: impl Future<Output = ()> + MaybeSend + 'a) -> Self {
        self.signal = Some(Box::pin(signal));
        self
    }

    /// Restricts the assistant to answering this request in text, so that it proposes no change to the diagram.
    pub fn read_only(mut self) -> Self {
        self.is_read_only = true;
        self
    }

    /// Sends the request to the language model and returns the answer. A proposed edit is validated against the
    /// diagram, but not applied. An unusable reply is sent back for correction, with its problems and any suggested
    /// fixes.
    ///
    /// # Errors
    /// An [`AssistantError`] if the request is empty or cancelled, the provider fails or cannot take an attached image,
    /// the language model refuses, or no reply is usable.
    pub async fn send(mut self) -> Result<Answer, AssistantError> {
        let mut signal = self.signal.take().unwrap_or_else(|| Box::pin(pending()));
        let mut work = pin!(exchange(self));
        poll_fn(|context| match Pin::new(&mut signal).poll(context) {
            Poll::Ready(()) => Poll::Ready(Err(AssistantError::Cancelled)),
            Poll::Pending => work.as_mut().poll(context),
        })
        .await
    }

    pub(crate) fn report(&mut self, progress: Progress) {
        if let Some(listener) = &mut self.listener {
            listener(progress);
        }
    }
}

impl<'a> IntoFuture for Turn<'a> {
    type Output = Result<Answer, AssistantError>;
    type IntoFuture = boxed::Future<'a, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(self.send())
    }
}

impl std::fmt::Debug for Turn<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Turn").field("text", &self.text).finish_non_exhaustive()
    }
}
