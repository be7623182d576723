//! A provider that keeps the replies of another.

use std::sync::{Arc, Mutex, PoisonError};

use bpmn_llm::{Capabilities, Provider, ProviderError, Request, Response, async_trait};

/// Forwards requests with the runner's settings, and records the replies. Clones share one list of replies.
#[derive(Clone)]
pub(crate) struct Recorder {
    provider: Arc<dyn Provider>,
    temperature: Option<f32>,
    max_output_tokens: Option<u32>,
    responses: Arc<Mutex<Vec<Response>>>,
}

impl Recorder {
    pub(super) fn new(provider: Arc<dyn Provider>, temperature: Option<f32>, max_output_tokens: Option<u32>) -> Self {
        Self { provider, temperature, max_output_tokens, responses: Arc::default() }
    }

    pub(super) fn take(&self) -> Vec<Response> {
        std::mem::take(&mut self.responses.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

#[async_trait]
impl Provider for Recorder {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        let mut request = request.clone();
        if let Some(temperature) = self.temperature {
            request = request.with_temperature(temperature);
        }
        if let Some(tokens) = self.max_output_tokens {
            request = request.with_max_output_tokens(tokens);
        }
        let response = self.provider.complete(&request).await?;
        self.responses.lock().unwrap_or_else(PoisonError::into_inner).push(response.clone());
        Ok(response)
    }

    fn capabilities(&self) -> Capabilities {
        self.provider.capabilities()
    }
}
