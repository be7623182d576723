//! Why a provider gave no reply.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The error of a failed call to a language model. It displays as one line with the provider, the model, the cause, and
/// advice on how to fix the problem.
///
/// ```
/// use bpmn_llm::{ErrorKind, ProviderError};
///
/// let error = ProviderError::new("mine", "tiny", ErrorKind::Key, "the token has expired")
///     .with_advice("Sign in again.");
/// assert_eq!(error.to_string(), "mine:tiny: the API key was not accepted (the token has expired). Sign in again.");
/// assert!(!error.is_retryable());
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{provider}:{model}: {kind}{}. {advice}", bracketed(.detail))]
pub struct ProviderError {
    provider: Box<str>,
    model: Box<str>,
    kind: ErrorKind,
    detail: Box<str>,
    advice: Box<str>,
    retryable: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    retry_after_ms: Option<u64>,
}

impl ProviderError {
    /// Creates the error of a failed call to the named `provider` and `model`. `kind` is the category of the failure,
    /// and sets the default advice to the user and whether a retry might succeed.
    ///
    /// `detail` is the cause in the backend's own words, or empty. It is shown as given, so keep keys out of it.
    pub fn new(
        provider: impl Into<String>,
        model: impl Into<String>,
        kind: ErrorKind,
        detail: impl Into<String>,
    ) -> Self {
        Self {
            provider: provider.into().into(),
            model: model.into().into(),
            kind,
            detail: detail.into().into(),
            advice: kind.advice().into(),
            retryable: kind.is_retryable(),
            retry_after_ms: None,
        }
    }

    /// Replaces the error's default advice on how to fix the problem. Write `advice` as a whole sentence.
    #[must_use]
    pub fn with_advice(self, advice: impl Into<String>) -> Self {
        Self { advice: advice.into().into(), ..self }
    }

    /// Sets whether the same request might succeed later, overriding the default for the error's kind.
    #[must_use]
    pub fn with_retryable(self, retryable: bool) -> Self {
        Self { retryable, ..self }
    }

    /// Sets how long the server asked the client to wait before it tries again.
    #[must_use]
    pub fn with_retry_after(self, wait: Duration) -> Self {
        Self { retry_after_ms: Some(wait.as_millis().try_into().unwrap_or(u64::MAX)), ..self }
    }

    /// Returns the name of the provider that failed, such as `compatible`.
    pub fn provider(&self) -> &str {
        &self.provider
    }

    /// Returns the name of the language model that was called.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// Returns the category of the failure, for a program to act on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Returns the cause of the failed call in the words of the server, or of whatever else runs the language model. It
    /// may be empty.
    pub fn detail(&self) -> &str {
        &self.detail
    }

    /// Returns whether the same request might succeed later. The provider has already made any retries of its own.
    pub fn is_retryable(&self) -> bool {
        self.retryable
    }

    /// Returns how long the server asked the client to wait before it tries again, if it said so.
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after_ms.map(Duration::from_millis)
    }

    /// Adds to the error of a fallback the `earlier` error that led to it. A retry helps if it helps either provider.
    pub(crate) fn after(self, earlier: &Self) -> Self {
        let separator = if self.detail.is_empty() { "" } else { "; " };
        let Self { provider, model, kind, detail, .. } = earlier;
        Self {
            detail: format!("{}{separator}before that, {provider}:{model}: {kind}{}", self.detail, bracketed(detail))
                .into(),
            retryable: self.retryable || earlier.retryable,
            retry_after_ms: if self.retryable { self.retry_after_ms } else { earlier.retry_after_ms },
            ..self
        }
    }
}

fn bracketed(detail: &str) -> String {
    if detail.is_empty() { String::new() } else { format!(" ({detail})") }
}

/// The category of a [`ProviderError`]. Each category calls for a different remedy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request, or a setting of the provider such as its base URL, is invalid, so nothing was sent to the model.
    #[error("the set-up cannot be used")]
    Setup,
    /// No connection to the language model's server was made, or it broke before the reply was complete.
    #[error("the server is unreachable")]
    Unreachable,
    /// The server's reply took longer than the timeout allows.
    #[error("the request timed out")]
    Timeout,
    /// The API key is missing or wrong, or lacks a permission.
    #[error("the API key was not accepted")]
    Key,
    /// The provider has no language model of the requested name.
    #[error("the model is unknown")]
    UnknownModel,
    /// The prompt does not fit the model's context window.
    #[error("the prompt does not fit the model's context")]
    ContextFull,
    /// The server's rate limit was reached, so the request may succeed after a wait.
    #[error("the rate limit was reached")]
    RateLimit,
    /// The account's credit or quota is used up, and a short wait will not restore it.
    #[error("the quota is used up")]
    Quota,
    /// The server answered with this HTTP error status, and no more specific kind applies.
    #[error("the server answered HTTP {0}")]
    Http(u16),
    /// The server's reply does not follow the provider's API format. This kind is never about the text that the model
    /// wrote.
    #[error("the server's reply is malformed")]
    MalformedReply,
    /// The server's reply has more bytes than the provider's `with_max_reply_bytes` setting allows.
    #[error("the reply is too large")]
    TooLarge,
    /// A failure that fits no other category, such as one of a language model that runs in this process.
    #[error("the call failed")]
    Other,
}

impl ErrorKind {
    fn is_retryable(self) -> bool {
        matches!(self, Self::Unreachable | Self::Timeout | Self::RateLimit | Self::Http(408 | 409 | 500..=599))
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Setup => "Correct the provider's settings.",
            Self::Unreachable => "Check that the server is running and that the base URL is right.",
            Self::Timeout => "Allow more time, or use a shorter prompt or a faster model.",
            Self::Key => "Give a valid key that may use this model.",
            Self::UnknownModel => "Check the name against the models that the server offers.",
            Self::ContextFull => "Send less, or give the model a larger context.",
            Self::RateLimit => "Wait, then try again.",
            Self::Quota => "Add credit, raise the limit, or use another provider.",
            Self::Http(300..=399) => "Redirects are not followed: give the final address as the base URL.",
            Self::Http(404 | 405) | Self::MalformedReply => "Check the base URL, which often ends in /v1.",
            Self::Http(_) if self.is_retryable() => "Try again later.",
            Self::Http(_) => "Check that the server and the model support what the request asks for.",
            Self::TooLarge => "Cap the output tokens, or raise the limit.",
            Self::Other => "Try again, or use another model.",
        }
    }
}
