//! Wrappers around a provider, which keep its streaming and its capabilities.

mod fallback;
mod headroom;
mod retry;

use async_trait::async_trait;

pub use self::fallback::Fallback;
pub use self::headroom::Headroom;
#[cfg(all(feature = "anthropic", not(target_arch = "wasm32")))]
pub(crate) use self::headroom::ROOM_TO_REASON;
pub use self::retry::{Retry, Timer};
use crate::provider::threads::SendSyncExceptOnWasm;
use crate::{Capabilities, Provider, ProviderError, Request, Response, StreamEvent, StreamSink};

/// Code that runs around every call to a provider, such as retries, logging or a cache. Apply it with
/// [`Provider::wrap`].
///
/// One method serves plain and streamed calls, and the result has the capabilities of the provider inside.
///
/// ```
/// use bpmn_llm::{Message, Middleware, Next, Provider, ProviderError, Request, Response, Scripted, async_trait};
///
/// struct Cold;
///
/// #[async_trait]
/// impl Middleware for Cold {
///     async fn call(&self, request: &Request, next: &mut Next<'_>) -> Result<Response, ProviderError> {
///         next.send(&request.clone().with_temperature(0.0)).await
///     }
/// }
///
/// let model = Scripted::new().with_text("Pack");
/// pollster::block_on(model.clone().wrap(Cold).complete(&Request::new(vec![Message::user("Name a task.")])))?;
/// assert_eq!(model.requests()[0].temperature(), Some(0.0));
/// # Ok::<(), ProviderError>(())
/// ```
#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
pub trait Middleware: SendSyncExceptOnWasm {
    /// Answers `request`, usually by passing it to the wrapped provider with [`Next::send`], which may be called any
    /// number of times. If the response differs from the text that was streamed, the stream is corrected to match it.
    ///
    /// # Errors
    ///
    /// Returns a [`ProviderError`] if there is no reply.
    async fn call(&self, request: &Request, next: &mut Next<'_>) -> Result<Response, ProviderError>;

    /// Returns the capabilities to report, given those of the wrapped provider. The default leaves them unchanged.
    fn capabilities(&self, inner: Capabilities) -> Capabilities {
        inner
    }
}

/// The handle through which a [`Middleware`] calls the provider that it wraps. It streams if the original call does.
pub struct Next<'a> {
    provider: &'a dyn Provider,
    sink: Option<&'a mut StreamSink<'a>>,
    /// The text that the sink has received since the last restart.
    streamed: String,
}

impl Next<'_> {
    /// Sends `request` to the wrapped provider. If an earlier attempt has streamed text, the stream first gets a
    /// [`StreamEvent::Restart`].
    ///
    /// # Errors
    ///
    /// Returns the error of the wrapped provider.
    pub async fn send(&mut self, request: &Request) -> Result<Response, ProviderError> {
        self.send_to(self.provider, request).await
    }

    /// Sends `request` to `provider` in place of the wrapped provider, and streams as [`send`](Self::send) does.
    ///
    /// # Errors
    ///
    /// Returns the error of `provider`.
    pub async fn send_to(&mut self, provider: &dyn Provider, request: &Request) -> Result<Response, ProviderError> {
        if self.sink.is_none() {
            return provider.complete(request).await;
        }
        self.restart();
        provider.stream(request, &mut |event| self.emit(event)).await
    }

    /// Returns the capabilities of the wrapped provider.
    pub fn capabilities(&self) -> Capabilities {
        self.provider.capabilities()
    }

    /// Returns whether the caller has received streamed text, which another attempt would have to take back.
    pub fn has_streamed(&self) -> bool {
        !self.streamed.is_empty()
    }

    fn emit(&mut self, event: StreamEvent) {
        event.apply_to(&mut self.streamed);
        if let Some(sink) = &mut self.sink {
            sink(event);
        }
    }

    fn restart(&mut self) {
        if self.has_streamed() {
            self.emit(StreamEvent::Restart);
        }
    }

    /// Sends the events that make the stream's text equal to `text`.
    fn finish(&mut self, text: &str) {
        if !text.starts_with(&self.streamed) {
            self.restart();
        }
        let rest = &text[self.streamed.len()..];
        if !rest.is_empty() {
            self.emit(StreamEvent::Text(rest.into()));
        }
    }
}

impl std::fmt::Debug for Next<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Next").field("streamed", &self.streamed).finish_non_exhaustive()
    }
}

/// A provider whose calls go through a [`Middleware`]. [`Provider::wrap`] creates it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Wrapped<P, M> {
    pub(crate) provider: P,
    pub(crate) middleware: M,
}

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
impl<P: Provider, M: Middleware> Provider for Wrapped<P, M> {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        let mut next = Next { provider: &self.provider, sink: None, streamed: String::new() };
        self.middleware.call(request, &mut next).await
    }

    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        let mut next = Next { provider: &self.provider, sink: Some(sink), streamed: String::new() };
        let response = self.middleware.call(request, &mut next).await?;
        next.finish(&response.text());
        Ok(response)
    }

    fn capabilities(&self) -> Capabilities {
        self.middleware.capabilities(self.provider.capabilities())
    }
}
