//! The provider for servers that speak the Chat Completions format.

mod decode;
mod encode;

use std::fmt;
use std::time::Duration;

use async_trait::async_trait;
use reqwest::header::{AUTHORIZATION, HeaderMap};

use self::encode::Dialect;
use crate::http::{Endpoint, Failure, Secret};
use crate::{Capabilities, ErrorKind, Provider, ProviderError, Request, Response, StopReason};

/// A model on any Chat Completions server, such as llama-server, Ollama, vLLM or OpenRouter.
///
/// ```no_run
/// use bpmn_llm::{Compatible, Message, Provider, Request};
///
/// let provider = Compatible::new("http://localhost:8080/v1", "SmolLM3-3B")?;
/// let request = Request::new(vec![Message::user("Name three steps of an order process.")]);
/// let response = pollster::block_on(provider.complete(&request))?;
/// println!("{}", response.text());
/// # Ok::<(), bpmn_llm::ProviderError>(())
/// ```
///
/// Any executor will do. A current Tokio runtime is used, and must have I/O and time enabled; where there is none, one
/// background thread is started for the whole process. Dropping the future closes the connection.
///
/// If the server rejects the request's schema, the request goes again with the schema in the system text, unenforced.
///
/// No key is read from the environment. The usual proxy variables apply, except to a server on this machine.
#[derive(Clone)]
pub struct Compatible {
    endpoint: Endpoint,
}

impl Compatible {
    /// The model named `model` on the server at `base_url`, which is the address before `/chat/completions`.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Setup`] if the URL is not an HTTP one or holds a user name or password, or if it is HTTPS and the
    /// system has no trust store. The server is not contacted.
    pub fn new(base_url: impl AsRef<str>, model: impl Into<String>) -> Result<Self, ProviderError> {
        Ok(Self { endpoint: Endpoint::new("compatible", model.into(), base_url.as_ref(), "/chat/completions")? })
    }

    /// Sends this key as a bearer token. A blank one counts as none.
    #[must_use]
    pub fn with_api_key(mut self, key: impl Into<String>) -> Self {
        self.endpoint.key = Some(Secret::new(&key.into())).filter(|key| !key.is_empty());
        self
    }

    /// Limits one attempt, from connecting to the last byte: 20 minutes by default. One that runs out is not repeated.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.endpoint.timeout = timeout;
        self
    }

    /// Sets how often a passing failure, such as a rate limit or a lost connection, is retried: twice by default.
    #[must_use]
    pub fn with_retries(mut self, retries: u32) -> Self {
        self.endpoint.retries = retries;
        self
    }

    async fn exchange(&self, request: &Request) -> Result<Response, Failure> {
        let mut headers = HeaderMap::new();
        if let Some(key) = &self.endpoint.key {
            headers.insert(AUTHORIZATION, key.header("Bearer ")?);
        }
        let (model, origin) = (&self.endpoint.model, self.endpoint.origin());
        let mut dialect = Dialect::default();
        loop {
            let body = encode::body(request, model, &origin, dialect);
            match self.endpoint.post(&headers, &body, |reply| decode::response(reply, &origin)).await {
                Ok(response) => return Ok(response),
                Err(failure) if !matches!(failure.kind, ErrorKind::Http(400 | 422)) => return Err(failure),
                // Azure reports a filtered prompt as an error, where others give a finish reason.
                Err(failure) if failure.mentions(&["content_filter"]) => {
                    let explanation = self.endpoint.error(&failure);
                    return Ok(Response::new(explanation.detail()).with_stop(StopReason::Refused));
                }
                Err(failure) => dialect = dialect.concede(request, &failure).ok_or(failure)?,
            }
        }
    }
}

#[async_trait]
impl Provider for Compatible {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        self.exchange(request).await.map_err(|failure| self.endpoint.error(&failure))
    }

    /// All that the wire format carries. The server or the model may still refuse some of it.
    fn capabilities(&self) -> Capabilities {
        Capabilities::default().with_schema(true).with_tools(true).with_images(true)
    }
}

impl fmt::Debug for Compatible {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compatible")
            .field("url", &self.endpoint.address())
            .field("model", &self.endpoint.model)
            .field("has_key", &self.endpoint.key.is_some())
            .field("timeout", &self.endpoint.timeout)
            .field("retries", &self.endpoint.retries)
            .finish()
    }
}
