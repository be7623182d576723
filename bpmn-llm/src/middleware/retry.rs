//! Tries a call again after a transient failure. The HTTP providers retry with this too.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use super::{Middleware, Next};
use crate::provider::threads::SendSyncExceptOnWasm;
use crate::{ErrorKind, ProviderError, Request, Response};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// If the server asks for a longer wait than this, the caller decides whether to retry.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// A [`Middleware`] that repeats a call after an error that [is retryable](ProviderError::is_retryable), such as a rate
/// limit. It works with any executor.
///
/// It waits for as long as the error [asks](ProviderError::retry_after), and otherwise backs off from half a second to
/// 8 seconds, plus jitter. It gives up on a timeout, and if it is asked to wait for over two minutes.
///
/// ```
/// use bpmn_llm::{ErrorReply, Message, Provider, Request, Retry, Scripted};
///
/// let limited = ErrorReply::new(429, "Slow down").with_headers([("Retry-After", "0")]).into_error("mine", "tiny");
/// let provider = Scripted::new().with_error(limited).with_text("Pack").wrap(Retry::new());
/// let response = pollster::block_on(provider.complete(&Request::new(vec![Message::user("Name a task.")])))?;
/// assert_eq!(response.text(), "Pack");
/// # Ok::<(), bpmn_llm::ProviderError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Retry {
    retries: u32,
    restarts: bool,
    timer: Arc<dyn Timer>,
}

impl Retry {
    /// Creates a policy that retries a failed call twice. One background thread, shared by the whole process, times the
    /// waits. On wasm32, which has no threads, use [`from_timer`](Self::from_timer).
    #[cfg(not(target_arch = "wasm32"))]
    pub fn new() -> Self {
        Self::from_timer(ThreadTimer)
    }

    /// Creates a policy that retries a failed call twice, and waits between the attempts with `timer`.
    pub fn from_timer(timer: impl Timer + 'static) -> Self {
        Self { retries: 2, restarts: true, timer: Arc::new(timer) }
    }

    /// Sets how many times a failed call is repeated. The default is 2.
    pub fn with_retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Sets whether a stream that has already delivered text is retried, after a
    /// [`StreamEvent::Restart`](crate::StreamEvent::Restart). The default is true.
    pub fn with_restarts(self, restarts: bool) -> Self {
        Self { restarts, ..self }
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Default for Retry {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Retry {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Retry").field("retries", &self.retries).finish_non_exhaustive()
    }
}

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
impl Middleware for Retry {
    async fn call(&self, request: &Request, next: &mut Next<'_>) -> Result<Response, ProviderError> {
        let mut backoff = FIRST_BACKOFF;
        for _ in 0..self.retries {
            let error = match next.send(request).await {
                Err(error) if self.restarts || !next.has_streamed() => error,
                outcome => return outcome,
            };
            let wait = error.retry_after().unwrap_or_else(|| with_jitter(backoff));
            // A call that used up all its time would most likely do so again.
            if !error.is_retryable() || error.kind() == ErrorKind::Timeout || wait > LONGEST_WAIT {
                return Err(error);
            }
            self.timer.sleep(wait).await;
            backoff = LONGEST_BACKOFF.min(backoff * 2);
        }
        next.send(request).await
    }
}

/// Lengthens a wait by up to as much again, so that clients that failed together do not return together.
fn with_jitter(wait: Duration) -> Duration {
    let thousandths = (RandomState::new().hash_one(wait) % 1000) as u32;
    wait + wait * thousandths / 1000
}

/// A source of delays for [`Retry`], such as a browser's `setTimeout` or a test's fake clock.
#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
pub trait Timer: SendSyncExceptOnWasm {
    /// Completes after `duration` has passed, without blocking the thread.
    async fn sleep(&self, duration: Duration);
}

#[cfg(not(target_arch = "wasm32"))]
struct ThreadTimer;

#[cfg(not(target_arch = "wasm32"))]
#[async_trait]
impl Timer for ThreadTimer {
    async fn sleep(&self, duration: Duration) {
        futures_timer::Delay::new(duration).await;
    }
}
