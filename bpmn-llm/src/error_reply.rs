//! The mapping from an HTTP error response to a `ProviderError`, for backends outside this crate.

use crate::ProviderError;
use crate::failure::Failure;
use crate::secret::Secret;

/// A server's HTTP error response, from which a backend makes a [`ProviderError`] as the built-in providers do.
///
/// The status and the body decide the [`ErrorKind`](crate::ErrorKind): a 429 may be a rate limit or a used-up quota, and
/// a 400 a prompt that is too long. The bodies of OpenAI, Anthropic, Gemini, Ollama and OpenRouter are understood, and so
/// is plain text.
///
/// ```
/// use bpmn_llm::{ErrorKind, ErrorReply};
///
/// let reply = ErrorReply::new(429, r#"{"error": {"message": "Slow down"}}"#).with_headers([("Retry-After", "3")]);
/// let error = reply.into_error("mine", "tiny");
/// assert_eq!((error.kind(), error.detail()), (ErrorKind::RateLimit, "Slow down"));
/// assert_eq!(error.retry_after().map(|wait| wait.as_secs()), Some(3));
/// ```
#[derive(Clone)]
#[must_use]
pub struct ErrorReply {
    status: u16,
    body: String,
    headers: Vec<(String, String)>,
    secrets: Vec<Secret>,
}

impl ErrorReply {
    /// Describes a response with this HTTP `status` and `body`. For an error inside a successful response or a stream,
    /// pass 200: the status is then taken from the error's `code`, if it has one.
    pub fn new(status: u16, body: impl Into<String>) -> Self {
        Self { status, body: body.into(), headers: Vec::new(), secrets: Vec::new() }
    }

    /// Adds the response's headers, of which `Retry-After`, `retry-after-ms` and `x-should-retry` say whether and when
    /// to retry. A reference to the `HeaderMap` of the `http` crate can be passed as it is.
    pub fn with_headers(mut self, headers: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Self {
        for (name, value) in headers {
            self.headers.push((name.as_ref().to_lowercase(), String::from_utf8_lossy(value.as_ref()).into_owned()));
        }
        self
    }

    /// Names a secret, such as the API key, that is replaced by `[redacted]` if the server quotes it.
    pub fn with_secret(mut self, secret: impl AsRef<str>) -> Self {
        self.secrets.push(Secret::new(secret.as_ref()));
        self
    }

    /// Returns the error of a call to the named `provider` and `model` that got this response. Its detail is the
    /// server's message on one line, cut at 400 characters.
    pub fn into_error(self, provider: impl Into<String>, model: impl Into<String>) -> ProviderError {
        self.failure().to_error(&provider.into(), &model.into(), &self.secrets)
    }

    pub(crate) fn failure(&self) -> Failure {
        let header = |name: &str| self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str());
        Failure::from_reply(self.status, header, &self.body)
    }
}

/// Leaves out the body and the headers, which may hold a key.
impl std::fmt::Debug for ErrorReply {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("ErrorReply").field("status", &self.status).finish_non_exhaustive()
    }
}
