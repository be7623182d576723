//! Gives a model room for its reasoning, once it turns out to need it.

use async_trait::async_trait;

use super::{Middleware, Next};
use crate::{ErrorKind, ProviderError, Request, Response, StopReason};

/// A limit on output tokens that leaves room for reasoning. OpenAI advises at least 25,000.
pub(crate) const ROOM_TO_REASON: u32 = 32_000;

/// A [`Middleware`] that repeats a request once with a higher limit on output tokens, if the reply was cut off at the
/// request's own limit.
///
/// Reasoning counts towards the limit, so a low one can leave no answer. Yet a high one is refused by some models, and
/// makes Ollama reserve memory for it. With this wrapper a request can start low. The response's usage covers both
/// calls.
///
/// A request without a limit is not repeated. Nor is one to a [small model](crate::Capabilities::small_model), which
/// reaches the limit by repeating itself.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Headroom {
    tokens: u32,
}

impl Headroom {
    /// Creates a wrapper that raises the limit on output tokens to `tokens` after a cut-off. [`Headroom::default`]
    /// raises it to 32,000.
    pub fn up_to(tokens: u32) -> Self {
        Self { tokens }
    }
}

impl Default for Headroom {
    fn default() -> Self {
        Self::up_to(ROOM_TO_REASON)
    }
}

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
impl Middleware for Headroom {
    async fn call(&self, request: &Request, next: &mut Next<'_>) -> Result<Response, ProviderError> {
        let first = next.send(request).await?;
        let can_raise = request.max_output_tokens().is_some_and(|limit| limit < self.tokens);
        if *first.stop() != StopReason::Truncated || !can_raise || next.capabilities().small_model() {
            return Ok(first);
        }
        match next.send(&request.clone().with_max_output_tokens(self.tokens)).await {
            Ok(second) => {
                let mut usage = first.usage();
                usage += second.usage();
                Ok(second.with_usage(usage))
            }
            // The model does not take the higher limit. The caller never asked for that, and learns more from the
            // cut-off.
            Err(error) if matches!(error.kind(), ErrorKind::Http(400 | 422) | ErrorKind::ContextFull) => Ok(first),
            Err(error) => Err(error),
        }
    }
}
