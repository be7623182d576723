//! Sending, shared by every HTTP provider: the runtime, timeouts, retries, and keeping keys out of errors.

mod client;
mod failure;
mod secret;

use std::error::Error;
use std::time::Duration;

use async_compat::Compat;
use backon::{ExponentialBuilder, Retryable};
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Client, Url};
use serde::Serialize;

pub(crate) use self::failure::Failure;
pub(crate) use self::secret::Secret;
use crate::{ErrorKind, ProviderError};

/// A model on a busy CPU can take five minutes to read a prompt, and as long again to answer.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20 * 60);
const DEFAULT_RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// Told to wait longer than this, we leave the decision to the caller.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const LARGEST_REPLY: usize = 64 << 20;
const LONGEST_DETAIL: usize = 400;

/// One model at one URL.
#[derive(Clone)]
pub(crate) struct Endpoint {
    provider: &'static str,
    pub model: String,
    pub key: Option<Secret>,
    pub timeout: Duration,
    pub retries: u32,
    url: Url,
    client: Client,
}

impl Endpoint {
    /// The endpoint at `path` below `base_url`, which may already end with that path.
    pub fn new(provider: &'static str, model: String, base_url: &str, path: &str) -> Result<Self, ProviderError> {
        let unusable = |detail| ProviderError::new(provider, &model, ErrorKind::Setup, detail);
        let url = client::url(base_url, path).map_err(|detail| {
            unusable(detail).with_advice("Give a base URL such as http://localhost:8080/v1, and any key separately.")
        })?;
        let client = client::build(&url).map_err(|error| {
            unusable(root_cause(&*error)).with_advice("Check that the system's CA certificates are installed.")
        })?;
        Ok(Self { provider, model, key: None, timeout: DEFAULT_TIMEOUT, retries: DEFAULT_RETRIES, url, client })
    }

    /// The mark on the raw turns that this endpoint takes back.
    pub fn origin(&self) -> String {
        format!("{}:{}", self.provider, self.model)
    }

    /// The URL for people to read. Its query is left out, since gateways take keys there.
    pub fn address(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    /// Posts `body` as JSON and decodes the reply. `decode` runs inside the retries, since a 200 can hold an error.
    pub async fn post<T>(
        &self,
        headers: &HeaderMap,
        body: &impl Serialize,
        decode: impl Fn(&str) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let body = serde_json::to_vec(body).map_err(|error| Failure::new(ErrorKind::Setup, error.to_string()))?;
        let backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_BACKOFF)
            .with_max_delay(LONGEST_BACKOFF)
            .with_max_times(self.retries as usize)
            .with_jitter();
        let attempt = || async { decode(&self.send(headers, &body).await?) };
        // reqwest and the timers panic outside Tokio. `Compat` enters the current runtime, or one of its own.
        Compat::new(async { attempt.retry(backoff).adjust(|failure, backoff| self.wait(failure, backoff?)).await })
            .await
    }

    /// How long to wait before trying again, if that is worth doing.
    fn wait(&self, failure: &Failure, backoff: Duration) -> Option<Duration> {
        // A call that used up all its time would most likely do so again.
        let worthwhile = failure.kind != ErrorKind::Timeout && self.error(failure).is_retryable();
        Some(failure.retry_after.unwrap_or(backoff)).filter(|wait| worthwhile && *wait <= LONGEST_WAIT)
    }

    async fn send(&self, headers: &HeaderMap, body: &[u8]) -> Result<String, Failure> {
        let request = self.client.post(self.url.clone()).timeout(self.timeout).headers(headers.clone());
        let request = request.header(CONTENT_TYPE, "application/json").body(body.to_vec());
        let mut response = request.send().await.map_err(|error| self.transport_failure(error))?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.transport_failure(error))? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > LARGEST_REPLY {
                return Err(Failure::new(ErrorKind::MalformedReply, format!("it is over {} MiB", LARGEST_REPLY >> 20)));
            }
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        if response.status().is_success() {
            Ok(text)
        } else {
            Err(Failure::from_reply(response.status().as_u16(), response.headers(), &text))
        }
    }

    fn transport_failure(&self, error: reqwest::Error) -> Failure {
        let address = self.address();
        if error.is_timeout() && !error.is_connect() {
            return Failure::new(ErrorKind::Timeout, format!("no reply from {address} within {:?}", self.timeout));
        }
        let cause = root_cause(&error.without_url());
        let mut failure = Failure::new(ErrorKind::Unreachable, format!("{address}: {cause}"));
        // The TLS error is buried in nested I/O errors, which leave only its text to go by.
        if cause.contains("certificate") {
            failure.should_retry = Some(false);
            failure.advice = Some("Check the server's certificate, or add its CA to the system's trust store.");
        }
        failure
    }

    /// The only way from a `Failure` to the caller, so that no text from a server escapes unredacted.
    pub fn error(&self, failure: &Failure) -> ProviderError {
        let in_query = self.url.query_pairs().map(|(_, value)| Secret::new(&value));
        let secrets = self.key.clone().into_iter().chain(in_query);
        let detail = secrets.fold(failure.detail.clone(), |text, secret| secret.redact(&text));

        let mut error = ProviderError::new(self.provider, &self.model, failure.kind, one_line(&detail));
        if failure.kind == ErrorKind::Key && self.key.is_none() {
            error = error.with_advice("No key was given, and this server needs one.");
        }
        if let Some(advice) = failure.advice {
            error = error.with_advice(advice);
        }
        if let Some(should_retry) = failure.should_retry {
            error = error.with_retryable(should_retry);
        }
        if let Some(wait) = failure.retry_after {
            error = error.with_retry_after(wait);
        }
        error
    }
}

fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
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
