//! A provider that reads from a script.

use std::collections::VecDeque;
use std::sync::Mutex;

use bpmn_llm::{ErrorKind, Provider, ProviderError, Request, Response, Usage, async_trait};

/// Gives its replies in order, and is then unreachable.
pub struct Script(Mutex<VecDeque<Response>>);

impl Script {
    pub fn new(replies: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::of(replies.into_iter().map(Response::new))
    }

    pub fn of(responses: impl IntoIterator<Item = Response>) -> Self {
        Self(Mutex::new(responses.into_iter().map(|response| response.with_usage(Usage::new(100, 10))).collect()))
    }
}

#[async_trait]
impl Provider for Script {
    async fn complete(&self, _: &Request) -> Result<Response, ProviderError> {
        self.0
            .lock()
            .unwrap()
            .pop_front()
            .ok_or_else(|| ProviderError::new("test", "script", ErrorKind::Unreachable, ""))
    }
}
