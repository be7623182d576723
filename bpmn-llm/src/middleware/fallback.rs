//! Turns to a second provider when the first fails.

use async_trait::async_trait;

use super::{Middleware, Next};
use crate::{Capabilities, Provider, ProviderError, Request, Response};

/// A [`Middleware`] that sends a request to another provider if the wrapped provider fails. A reply that was refused or
/// cut off is not a failure.
///
/// Either provider may get any request, so only the capabilities that both have are reported. If both fail, the error
/// is the second one's, and its detail names the first.
///
/// ```
/// use bpmn_llm::{ErrorReply, Fallback, Message, Provider, Request, Scripted};
///
/// let down = Scripted::new().with_error(ErrorReply::new(503, "Busy").into_error("mine", "large"));
/// let provider = down.wrap(Fallback::to(Scripted::new().with_text("Pack")));
/// let response = pollster::block_on(provider.complete(&Request::new(vec![Message::user("Name a task.")])))?;
/// assert_eq!(response.text(), "Pack");
/// # Ok::<(), bpmn_llm::ProviderError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Fallback<P> {
    provider: P,
    condition: fn(&ProviderError) -> bool,
}

impl<P: Provider> Fallback<P> {
    /// Creates a fallback that calls `provider` after any error of the wrapped provider.
    pub fn to(provider: P) -> Self {
        Self { provider, condition: |_| true }
    }

    /// Limits the fallback to the errors for which `condition` is true, such as [`ProviderError::is_retryable`].
    pub fn with_condition(self, condition: fn(&ProviderError) -> bool) -> Self {
        Self { condition, ..self }
    }
}

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
impl<P: Provider> Middleware for Fallback<P> {
    async fn call(&self, request: &Request, next: &mut Next<'_>) -> Result<Response, ProviderError> {
        match next.send(request).await {
            Err(first) if (self.condition)(&first) => {
                next.send_to(&self.provider, request).await.map_err(|second| second.after(&first))
            }
            outcome => outcome,
        }
    }

    fn capabilities(&self, inner: Capabilities) -> Capabilities {
        inner.intersection(self.provider.capabilities())
    }
}
