//! The trait that every backend implements.

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{ProviderError, Request, Response};

/// A language model. Only [`complete`](Self::complete) has to be written.
///
/// Providers are `Send + Sync` and their futures `Send`, except on wasm32. They need no particular executor, and
/// dropping a future cancels its call.
#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
pub trait Provider: threads::SendSyncExceptOnWasm {
    /// Generates the next assistant turn.
    ///
    /// # Errors
    ///
    /// When there is no reply to give. One that was cut off or refused is `Ok`, and says so in [`Response::stop`].
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError>;

    /// Does what [`complete`](Self::complete) does, and hands the reply to `sink` as it arrives.
    ///
    /// The text events, joined, equal the response's text. By default there is one, once the reply is complete.
    ///
    /// # Errors
    ///
    /// As for `complete`. Events that came before an error are to be discarded.
    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        let response = self.complete(request).await?;
        let text = response.text();
        if !text.is_empty() {
            sink(StreamEvent::Text(text));
        }
        Ok(response)
    }

    /// What this provider can do beyond turning text into text: by default, nothing.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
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
mod threads {
    #[cfg(not(target_arch = "wasm32"))]
    pub trait SendSyncExceptOnWasm: Send + Sync {}
    #[cfg(not(target_arch = "wasm32"))]
    impl<T: Send + Sync + ?Sized> SendSyncExceptOnWasm for T {}

    #[cfg(target_arch = "wasm32")]
    pub trait SendSyncExceptOnWasm {}
    #[cfg(target_arch = "wasm32")]
    impl<T: ?Sized> SendSyncExceptOnWasm for T {}
}

/// The closure that receives a streamed reply. It is `Send` except on wasm32.
#[cfg(not(target_arch = "wasm32"))]
pub type StreamSink<'a> = dyn FnMut(StreamEvent) + Send + 'a;

/// The closure that receives a streamed reply. It is `Send` except on wasm32.
#[cfg(target_arch = "wasm32")]
pub type StreamSink<'a> = dyn FnMut(StreamEvent) + 'a;

/// A piece of a reply that is still being generated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StreamEvent {
    /// More of the answer's text. Reasoning is not part of it.
    Text(String),
}

/// What a provider can do beyond turning text into text, so that a caller can shape its requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Capabilities {
    schema: bool,
    tools: bool,
    images: bool,
    small_model: bool,
}

impl Capabilities {
    /// Sets [`schema`](Self::schema).
    #[must_use]
    pub fn with_schema(self, schema: bool) -> Self {
        Self { schema, ..self }
    }

    /// Sets [`tools`](Self::tools).
    #[must_use]
    pub fn with_tools(self, tools: bool) -> Self {
        Self { tools, ..self }
    }

    /// Sets [`images`](Self::images).
    #[must_use]
    pub fn with_images(self, images: bool) -> Self {
        Self { images, ..self }
    }

    /// Sets [`small_model`](Self::small_model).
    #[must_use]
    pub fn with_small_model(self, small_model: bool) -> Self {
        Self { small_model, ..self }
    }

    /// Whether its model has only a few billion parameters, and so does better with examples and a narrow schema.
    pub fn small_model(&self) -> bool {
        self.small_model
    }

    /// Whether it tries to hold the reply to the request's schema. Validate the reply all the same.
    pub fn schema(&self) -> bool {
        self.schema
    }

    /// Whether it offers the request's tools to the model and reports calls.
    pub fn tools(&self) -> bool {
        self.tools
    }

    /// Whether it passes images on to the model.
    pub fn images(&self) -> bool {
        self.images
    }
}
