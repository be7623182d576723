//! The trait that every backend implements.

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Middleware, ProviderError, Request, Response, Wrapped};

/// A language model that answers requests. An implementation needs only [`complete`](Self::complete).
///
/// Providers are `Send + Sync` and their futures `Send`, except on wasm32. They need no particular executor, and
/// dropping a future cancels its call.
#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
pub trait Provider: threads::SendSyncExceptOnWasm {
    /// Sends `request` to the language model, and returns the assistant's next message.
    ///
    /// # Errors
    ///
    /// Returns a [`ProviderError`] if the model gives no reply. A reply that was cut off or refused is `Ok`, and
    /// [`Response::stop`] reports that.
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError>;

    /// Sends `request` to the language model and returns the whole reply, while passing each piece of its text to
    /// `sink` as it arrives.
    ///
    /// Joined together, the text events since the last [`StreamEvent::Restart`] equal the response's text. The default
    /// implementation sends one event, when the reply is complete.
    ///
    /// # Errors
    ///
    /// As for [`complete`](Self::complete). Discard any events that came before the error.
    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        let response = self.complete(request).await?;
        let text = response.text();
        if !text.is_empty() {
            sink(StreamEvent::Text(text));
        }
        Ok(response)
    }

    /// Returns the optional features that this provider supports, such as tools and images. The default is none.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// Returns a provider that makes this one's calls through `middleware`, such as [`Retry`](crate::Retry) or
    /// [`Fallback`](crate::Fallback). It streams as this one does.
    fn wrap<M: Middleware>(self, middleware: M) -> Wrapped<Self, M>
    where
        Self: Sized,
    {
        Wrapped { provider: self, middleware }
    }
}

macro_rules! forward_provider {
    ($($pointer:ty),*) => {$(
        #[cfg_attr(not(target_arch = "wasm32"), async_trait)]
        #[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
        impl<P: Provider + ?Sized> Provider for $pointer {
            async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
                (**self).complete(request).await
            }

            async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
                (**self).stream(request, sink).await
            }

            fn capabilities(&self) -> Capabilities {
                (**self).capabilities()
            }
        }
    )*};
}

forward_provider!(&P, Box<P>, Arc<P>);

// A supertrait list cannot hold a `cfg`, so the bounds that depend on the target go through this trait.
pub(crate) mod threads {
    #[cfg(not(target_arch = "wasm32"))]
    pub trait SendSyncExceptOnWasm: Send + Sync {}
    #[cfg(not(target_arch = "wasm32"))]
    impl<T: Send + Sync + ?Sized> SendSyncExceptOnWasm for T {}

    #[cfg(target_arch = "wasm32")]
    pub trait SendSyncExceptOnWasm {}
    #[cfg(target_arch = "wasm32")]
    impl<T: ?Sized> SendSyncExceptOnWasm for T {}
}

/// The closure that [`Provider::stream`] calls with each piece of a language model's reply. It is `Send` except on
/// wasm32.
#[cfg(not(target_arch = "wasm32"))]
pub type StreamSink<'a> = dyn FnMut(StreamEvent) + Send + 'a;

/// The closure that [`Provider::stream`] calls with each piece of a language model's reply. It is `Send` except on
/// wasm32.
#[cfg(target_arch = "wasm32")]
pub type StreamSink<'a> = dyn FnMut(StreamEvent) + 'a;

/// An event of [`Provider::stream`], which carries a piece of a reply that is still being generated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StreamEvent {
    /// The next piece of the reply's text. The model's reasoning is not included.
    Text(String),
    /// The reply starts again, for example after a lost connection. Discard the text of all earlier events.
    Restart,
}

impl StreamEvent {
    /// Updates `text`, the reply as streamed so far, with this event: appends a piece, or clears it for a restart.
    pub fn apply_to(&self, text: &mut String) {
        match self {
            Self::Text(piece) => text.push_str(piece),
            Self::Restart => text.clear(),
        }
    }
}

/// The optional features that a [`Provider`] supports, so that a caller can adapt its requests. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct Capabilities {
    schema: bool,
    tools: bool,
    images: bool,
    small_model: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    grammar: bool,
}

impl Capabilities {
    /// Sets whether the provider supports structured output: it tries to make replies match a request's JSON Schema.
    pub fn with_schema(self, schema: bool) -> Self {
        Self { schema, ..self }
    }

    /// Sets whether the provider makes replies follow a request's [`Grammar`](crate::Grammar).
    pub fn with_grammar(self, grammar: bool) -> Self {
        Self { grammar, ..self }
    }

    /// Sets whether the provider supports tool calls.
    pub fn with_tools(self, tools: bool) -> Self {
        Self { tools, ..self }
    }

    /// Sets whether the provider accepts images in messages.
    pub fn with_images(self, images: bool) -> Self {
        Self { images, ..self }
    }

    /// Sets whether the provider's language model has only a few billion parameters, which tells callers to simplify
    /// their prompts.
    pub fn with_small_model(self, small_model: bool) -> Self {
        Self { small_model, ..self }
    }

    /// Returns the optional features that are both in this set and in `other`. A small model is a limit and no feature,
    /// so the result has one if either has.
    pub fn intersection(self, other: Self) -> Self {
        Self {
            schema: self.schema && other.schema,
            tools: self.tools && other.tools,
            images: self.images && other.images,
            small_model: self.small_model || other.small_model,
            grammar: self.grammar && other.grammar,
        }
    }

    /// Returns whether the provider's language model has only a few billion parameters. Such a model does better with
    /// examples and a narrow schema.
    pub fn small_model(&self) -> bool {
        self.small_model
    }

    /// Returns whether the provider tries to make replies match a request's JSON Schema. Callers should still validate
    /// each reply.
    pub fn schema(&self) -> bool {
        self.schema
    }

    /// Returns whether the provider makes replies follow a request's [`Grammar`](crate::Grammar).
    pub fn grammar(&self) -> bool {
        self.grammar
    }

    /// Returns whether the provider offers a request's tools to the model and reports the model's tool calls.
    pub fn tools(&self) -> bool {
        self.tools
    }

    /// Returns whether the provider passes the images in messages on to the model.
    pub fn images(&self) -> bool {
        self.images
    }
}
