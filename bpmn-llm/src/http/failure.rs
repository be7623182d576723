//! Classifies a server's error. Gateways pass on their upstream's errors, so every vendor's format is understood.

use std::fmt;
use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::ErrorKind;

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

/// A failed attempt. It may quote a key, so it prints only its kind, and leaves the crate through `Endpoint::error`.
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
    /// `headers`.
    pub fn from_reply(status: u16, headers: &HeaderMap, body: &str) -> Self {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let body = serde_json::from_str(body).unwrap_or_else(|_| Value::from(body));
        let body = body.get(0).unwrap_or(&body);
        let error = body.get("error").filter(|error| error.is_object() || body.get("message").is_none());
        let wait = header("retry-after-ms")
            .and_then(|milliseconds| Some(seconds(milliseconds)? / 1000))
            .or_else(|| header("retry-after").and_then(|text| seconds(text).or_else(|| time_until(text))));
        let should_retry = header("x-should-retry").and_then(|text| text.parse().ok());
        let failure = Self::read(Some(status), error.unwrap_or(body), wait);
        Self { should_retry: should_retry.or(failure.should_retry), ..failure }
    }

    /// Builds a failure from a JSON `error` that the server sent with a successful HTTP status. A `code` in it from 400
    /// to 599 is taken as the real status.
    pub fn from_error(error: &Value) -> Self {
        let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        let status = code.and_then(|code| u16::try_from(code).ok()).filter(|code| (400..600).contains(code));
        Self::read(status, error, None)
    }

    /// Whether the server's error holds any of these lower-case phrases.
    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.evidence.contains(phrase))
    }

    fn read(status: Option<u16>, error: &Value, wait: Option<Duration>) -> Self {
        let message = [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str);
        let mut failure = Self::new(ErrorKind::Other, message.map_or_else(|| error.to_string(), str::to_owned));
        failure.evidence = error.to_string().to_lowercase();
        failure.retry_after = wait.or_else(|| retry_delay(error));
        failure.kind = failure.classify(status);
        // llama-server says this with a 500, of an image for a model that cannot see.
        if failure.kind == ErrorKind::Http(500) && failure.mentions(&["is not supported"]) {
            failure.should_retry = Some(false);
            failure.advice = Some("Use a model that supports it, or leave it out of the request.");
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

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}

fn time_until(date: &str) -> Option<Duration> {
    Some(httpdate::parse_http_date(date).ok()?.duration_since(SystemTime::now()).unwrap_or_default())
}

/// Google gives the wait in the body, as in `"37s"`.
fn retry_delay(error: &Value) -> Option<Duration> {
    error["details"].as_array()?.iter().find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
}
