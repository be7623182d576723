//! A provider that keeps the replies of another.

use std::sync::{Arc, Mutex, PoisonError};

use bpmn_llm::{Capabilities, Provider, ProviderError, Request, Response, async_trait};

/// Passes requests on with the run's settings. Its clones share their replies.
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
        let request = self.temperature.into_iter().fold(request.clone(), Request::with_temperature);
        let request = self.max_output_tokens.into_iter().fold(request, Request::with_max_output_tokens);
        let response = self.provider.complete(&request).await?;
        self.responses.lock().unwrap_or_else(PoisonError::into_inner).push(response.clone());
        Ok(response)
    }

    fn capabilities(&self) -> Capabilities {
        self.provider.capabilities()
    }
}
