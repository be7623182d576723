//! A provider that returns prepared replies, for tests.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;

use crate::{Capabilities, ErrorKind, Provider, ProviderError, Request, Response};

/// A provider for tests, which returns prepared replies and errors in order and records the requests that it receives.
///
/// Clones share the script, so keep one and hand another to the code under test. A call after the last reply fails.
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
    /// Creates a provider that has no replies yet and reports no capabilities.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends a complete reply of plain text to the replies that this provider will return.
    pub fn with_text(self, text: impl Into<String>) -> Self {
        self.with_response(Response::new(text))
    }

    /// Appends a response to the replies that this provider will return, such as a tool call or a reply that was cut
    /// off.
    pub fn with_response(self, response: Response) -> Self {
        lock(&self.script).outcomes.push_back(Ok(response));
        self
    }

    /// Appends an error to the script, so that the corresponding call fails with it.
    pub fn with_error(self, error: ProviderError) -> Self {
        lock(&self.script).outcomes.push_back(Err(error));
        self
    }

    /// Sets the capabilities that this provider reports.
    pub fn with_capabilities(self, capabilities: Capabilities) -> Self {
        lock(&self.script).capabilities = capabilities;
        self
    }

    /// Returns the requests that this provider has received, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.script).requests.clone()
    }

    /// Returns how many of the scripted replies and errors are still unused.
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
