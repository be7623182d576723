//! A provider that says what a test tells it to.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;

use crate::{Capabilities, ErrorKind, Provider, ProviderError, Request, Response};

/// A provider for tests: it gives its replies and errors in order, and keeps the requests.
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
    /// An empty script, with no capabilities.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends a finished reply of plain text.
    #[must_use]
    pub fn with_text(self, text: impl Into<String>) -> Self {
        self.with_response(Response::new(text))
    }

    /// Appends any reply, such as a tool call or one that was cut off.
    #[must_use]
    pub fn with_response(self, response: Response) -> Self {
        lock(&self.script).outcomes.push_back(Ok(response));
        self
    }

    /// Appends a failure.
    #[must_use]
    pub fn with_error(self, error: ProviderError) -> Self {
        lock(&self.script).outcomes.push_back(Err(error));
        self
    }

    /// Sets what it claims to be able to do.
    #[must_use]
    pub fn with_capabilities(self, capabilities: Capabilities) -> Self {
        lock(&self.script).capabilities = capabilities;
        self
    }

    /// The requests so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        lock(&self.script).requests.clone()
    }

    /// How many replies and errors have not been given yet.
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

/// A test that panicked elsewhere leaves these lists whole, so poison is ignored.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
