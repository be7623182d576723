//! A provider that returns prepared replies, for tests.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;

use crate::{Capabilities, ErrorKind, Provider, ProviderError, Request, Response};

/// A provider for tests, which returns prepared replies and errors in order and records the requests that it receives.
///
/// Clones share the replies and the recorded requests, so keep one and hand another to the code under test. A call
/// after the last reply fails.
///
/// ```
/// use bpmn_llm::{Message, Provider, Request, Scripted};
///
/// let model = Scripted::new().with_text("Pack the order");
/// let request = Request::new(vec![Message::user("Name a task.")]);
/// assert_eq!(pollster::block_on(model.clone().complete(&request))?.text(), "Pack the order");
/// assert_eq!((model.requests(), model.remaining()), (vec![request], 0));
/// # Ok::<(), bpmn_llm::ProviderError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Scripted {
    script: Arc<Mutex<Script>>,
}

#[derive(Debug, Default)]
struct Script {
    outcomes: VecDeque<Result<Response, ProviderError>>,
    requests: Vec<Request>,
    capabilities: Capabilities,
}

impl Scripted {
    /// Creates a mock provider for tests, with no prepared replies yet. It reports support for no optional feature,
    /// such as tools or images.
    pub fn new() -> Self {
        Self::default()
    }

    /// Queues `text` as the next prepared reply of this mock provider. Each call takes one reply from the queue.
    pub fn with_text(self, text: impl Into<String>) -> Self {
        self.with_response(Response::new(text))
    }

    /// Queues `response`, such as a tool call or a reply that was cut off, as the next prepared reply of this mock
    /// provider. Each call takes one reply from the queue.
    pub fn with_response(self, response: Response) -> Self {
        lock(&self.script).outcomes.push_back(Ok(response));
        self
    }

    /// Queues `error` after the replies prepared so far, so that the call to this mock provider that reaches it fails.
    pub fn with_error(self, error: ProviderError) -> Self {
        lock(&self.script).outcomes.push_back(Err(error));
        self
    }

    /// Sets which optional features, such as tools and images, this mock provider claims to support.
    pub fn with_capabilities(self, capabilities: Capabilities) -> Self {
        lock(&self.script).capabilities = capabilities;
        self
    }

    /// Returns the requests that this provider has received, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.script).requests.clone()
    }

    /// Returns how many of this mock provider's prepared replies and errors have not been returned by a call yet.
    pub fn remaining(&self) -> usize {
        lock(&self.script).outcomes.len()
    }
}

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
impl Provider for Scripted {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        let mut script = lock(&self.script);
        script.requests.push(request.clone());
        script.outcomes.pop_front().unwrap_or_else(|| {
            let detail = format!("the script has no reply for call {}", script.requests.len());
            Err(ProviderError::new("scripted", "script", ErrorKind::Other, detail).with_advice("Add one."))
        })
    }

    fn capabilities(&self) -> Capabilities {
        lock(&self.script).capabilities
    }
}

/// Locks a mutex and ignores poisoning, since a panic elsewhere leaves the lists that it guards intact.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
