//! Classifies a server's error. Gateways pass on their upstream's errors, so every vendor's format is understood.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

use crate::secret::Secret;
use crate::{ErrorKind, ProviderError};

const LONGEST_DETAIL: usize = 400;
const CONTEXT_FULL: &[&str] = &[
    "exceed_context_size_error",
    "context_length_exceeded",
    "context length",
    "context size",
    "context window",
    "prompt is too long",
    "exceeds the maximum number of tokens",
];
const QUOTA: &[&str] =
    &["insufficient_quota", "credit_balance_exhausted", "credit balance", "spend_limit", "usage_limit", "perday"];
const BAD_KEY: &[&str] = &["invalid_api_key", "api_key_invalid", "api key not valid"];
const NO_SUCH_MODEL: &[&str] = &["model_not_found", "deploymentnotfound", "not a valid model"];

/// A failed attempt. It may quote a key, so it prints only its kind, and leaves the crate through `to_error`.
#[derive(thiserror::Error)]
#[error("{kind}")]
pub(crate) struct Failure {
    pub kind: ErrorKind,
    pub detail: String,
    pub advice: Option<&'static str>,
    pub should_retry: Option<bool>,
    pub retry_after: Option<Duration>,
    /// The whole error in lower case, with its type, code and parameter.
    evidence: String,
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind.fmt(f)
    }
}

impl Failure {
    pub fn new(kind: ErrorKind, detail: impl Into<String>) -> Self {
        Self {
            kind,
            detail: detail.into(),
            advice: None,
            should_retry: None,
            retry_after: None,
            evidence: String::new(),
        }
    }

    /// Builds a failure from an HTTP error response: its cause from `status` and `body`, and hints on retrying from
    /// the headers, which `header` looks up by their names in lower case.
    pub fn from_reply<'h>(status: u16, header: impl Fn(&str) -> Option<&'h str>, body: &str) -> Self {
        let body = serde_json::from_str(body).unwrap_or_else(|_| Value::from(body));
        let body = body.get(0).unwrap_or(&body);
        let error = body.get("error").filter(|error| error.is_object() || body.get("message").is_none());
        let wait = header("retry-after-ms")
            .and_then(|milliseconds| Some(seconds(milliseconds)? / 1000))
            .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| time_until(text))));
        let should_retry = header("x-should-retry").and_then(|text| text.parse().ok());
        let error = error.unwrap_or(body);
        let status = if (200..300).contains(&status) { status_in(error) } else { Some(status) };
        let failure = Self::read(status, error, wait);
        Self { should_retry: should_retry.or(failure.should_retry), ..failure }
    }

    /// Builds a failure from a JSON `error` that the server sent with a successful HTTP status. A `code` in it from 400
    /// to 599 is taken as the real status.
    #[cfg(all(feature = "_http", not(target_arch = "wasm32")))]
    pub fn from_error(error: &Value) -> Self {
        Self::read(status_in(error), error, None)
    }

    /// Converts this failure for the caller, with each of `secrets` redacted from the server's text.
    pub fn to_error(&self, provider: &str, model: &str, secrets: &[Secret]) -> ProviderError {
        let detail = secrets.iter().fold(self.detail.clone(), |text, secret| secret.redact(&text));
        let mut error = ProviderError::new(provider, model, self.kind, one_line(&detail));
        if let Some(advice) = self.advice {
            error = error.with_advice(advice);
        }
        if let Some(should_retry) = self.should_retry {
            error = error.with_retryable(should_retry);
        }
        if let Some(wait) = self.retry_after {
            error = error.with_retry_after(wait);
        }
        error
    }

    /// Whether the server's error holds any of these lower-case phrases.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.evidence.contains(phrase))
    }

    fn read(status: Option<u16>, error: &Value, wait: Option<Duration>) -> Self {
        let detail = match upstream_cause(error) {
            Some(cause) => format!("{}: {cause}", message(error)),
            None => message(error),
        };
        let mut failure = Self::new(ErrorKind::Other, detail);
        failure.evidence = error.to_string().to_lowercase();
        failure.retry_after = wait.or_else(|| retry_delay(error));
        failure.kind = failure.classify(status);
        // llama-server says this with a 500, of an image for a model that cannot see.
        if failure.kind == ErrorKind::Http(500) && failure.mentions(&["is not supported"]) {
            failure.should_retry = Some(false);
            failure.advice = Some("Use a model that supports it, or leave it out of the request.");
        }
        if failure.mentions(&["anthropic-workspace-id"]) {
            failure.advice = Some("Send the id of a workspace in that header, or use a key that belongs to one.");
        }
        failure
    }

    fn classify(&self, status: Option<u16>) -> ErrorKind {
        match status {
            Some(401) => ErrorKind::Key,
            Some(402) if self.retry_after.is_some() => ErrorKind::RateLimit,
            Some(402) => ErrorKind::Quota,
            _ if self.mentions(QUOTA) => ErrorKind::Quota,
            Some(429) => ErrorKind::RateLimit,
            _ if self.mentions(CONTEXT_FULL) => ErrorKind::ContextFull,
            _ if self.mentions(NO_SUCH_MODEL) => ErrorKind::UnknownModel,
            _ if self.mentions(BAD_KEY) => ErrorKind::Key,
            Some(403) if !self.mentions(&["moderation", "flagged"]) => ErrorKind::Key,
            // A wrong path is a 404 too, and its web page may say anything.
            Some(404) if self.mentions(&["model"]) && !self.mentions(&["<html"]) => ErrorKind::UnknownModel,
            Some(status) => ErrorKind::Http(status),
            None if self.mentions(&["rate_limit"]) => ErrorKind::RateLimit,
            None if self.mentions(&["overloaded_error"]) => ErrorKind::Http(529),
            None if self.mentions(&["server_error", "api_error"]) => ErrorKind::Http(500),
            None => ErrorKind::Other,
        }
    }
}

fn message(error: &Value) -> String {
    let message = [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str);
    message.map_or_else(|| error.to_string(), str::to_owned)
}

/// OpenRouter says only "Provider returned error", and passes on the upstream's reply in `metadata.raw`.
fn upstream_cause(error: &Value) -> Option<String> {
    let raw = &error["metadata"]["raw"];
    let parsed = raw.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let reply = parsed.as_ref().unwrap_or(raw);
    let reply = reply.get(0).unwrap_or(reply);
    (!reply.is_null()).then(|| message(reply.get("error").unwrap_or(reply))).filter(|cause| !cause.is_empty())
}

fn status_in(error: &Value) -> Option<u16> {
    let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
    code.and_then(|code| u16::try_from(code).ok()).filter(|code| (400..600).contains(code))
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}

/// Reading the clock panics on wasm32.
#[cfg(target_arch = "wasm32")]
fn time_until(_date: &str) -> Option<Duration> {
    None
}

#[cfg(not(target_arch = "wasm32"))]
fn time_until(date: &str) -> Option<Duration> {
    Some(httpdate::parse_http_date(date).ok()?.duration_since(std::time::SystemTime::now()).unwrap_or_default())
}

/// Google gives the wait in the body, as in `"37s"`.
fn retry_delay(error: &Value) -> Option<Duration> {
    error["details"].as_array()?.iter().find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
}

/// Makes a server's text, which may be a whole web page, fit to print on a terminal.
fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line = words.collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST_DETAIL) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
