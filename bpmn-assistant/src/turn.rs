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

/// What is going on while a request is under way.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// A call to the model begins. Text of an earlier call is void.
    Calling,
    /// More of the model's words for the user.
    Text(String),
    /// The reply could not be used, and goes back with this.
    Correcting(String),
    /// The model asked to see more of a large diagram.
    Widening,
}

/// A request that has yet to be sent. Await it, or its [`send`](Self::send). Dropping it under way cancels it.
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

    /// Makes it part of a conversation, which the model is told of and the answer is added to.
    pub fn with_conversation(mut self, conversation: &'a mut Conversation) -> Self {
        self.conversation = Some(conversation);
        self
    }

    /// Adds an image, such as a photo of a whiteboard.
    pub fn with_image(mut self, image: Image) -> Self {
        self.images.push(image);
        self
    }

    /// Tells `listener` what is going on. The reply is then streamed.
    pub fn with_listener(mut self, listener: impl FnMut(Progress) + MaybeSend + 'a) -> Self {
        self.listener = Some(Box::new(listener));
        self
    }

    /// Cancels the request as soon as `signal` completes.
    pub fn with_cancellation(mut self, signal: impl Future<Output = ()> + MaybeSend + 'a) -> Self {
        self.signal = Some(Box::pin(signal));
        self
    }

    /// Allows only words for an answer, and no proposal.
    pub fn read_only(mut self) -> Self {
        self.is_read_only = true;
        self
    }

    /// Asks the model, and tries what it proposes on the editor without keeping it. A reply that cannot be used goes
    /// back with the exact problems and the fixes on offer.
    ///
    /// # Errors
    /// If the provider fails, the model declines, or its last reply cannot be used either.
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
