//! Sending, shared by every HTTP provider: the runtime, timeouts, retries, and keeping keys out of errors.

mod client;
mod failure;
mod reply;
mod secret;

use std::time::Duration;

use async_compat::Compat;
use backon::{BackoffBuilder, ExponentialBuilder, Sleeper, TokioSleeper};
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Client, Url};

pub(crate) use self::failure::Failure;
pub(crate) use self::reply::{Framing, Reply};
pub(crate) use self::secret::Secret;
use crate::transport::root_cause;
use crate::{ErrorKind, ProviderError};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// If the server asks for a longer wait than this, the caller decides whether to retry.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
const LONGEST_DETAIL: usize = 400;

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub timeout: Duration,
    pub retries: u32,
    pub max_reply_bytes: usize,
}

impl Limits {
    /// The default timeout, retry count and maximum reply size. They are generous, since a model on a busy CPU can take
    /// ten minutes to answer, and a stream spends some hundred bytes on each token.
    pub const DEFAULT: Self = Self { timeout: Duration::from_secs(20 * 60), retries: 2, max_reply_bytes: 64 << 20 };
}

/// Reads the reply to each attempt at a request.
pub(crate) trait Reader: Send {
    type Output: Send;

    /// Decodes a reply. This runs inside the retry loop, since a reply with status 200 can hold an error.
    fn read(&mut self, reply: Reply) -> impl Future<Output = Result<Self::Output, Failure>> + Send;

    /// Returns whether part of a reply has reached the caller, so that another attempt would repeat it.
    fn is_committed(&self) -> bool;
}

/// One model at one URL.
#[derive(Clone)]
pub(crate) struct Endpoint {
    provider: &'static str,
    pub model: String,
    pub key: Option<Secret>,
    pub limits: Limits,
    url: Url,
    stream_url: Url,
    client: Client,
}

impl Endpoint {
    /// Creates the HTTP endpoint of `provider`'s `model`. `paths` are those for plain and for streamed calls, in that
    /// order, below `base_url`, which may already end with the path.
    pub fn new(
        provider: &'static str,
        model: String,
        base_url: &str,
        paths: [String; 2],
    ) -> Result<Self, ProviderError> {
        let unusable = |detail| ProviderError::new(provider, &model, ErrorKind::Setup, detail);
        let [url, stream_url] = paths.map(|path| {
            client::url(base_url, &path).map_err(|detail| {
                unusable(detail)
                    .with_advice("Give a base URL such as http://localhost:8080/v1, and any key separately.")
            })
        });
        let (url, stream_url) = (url?, stream_url?);
        let client = client::build(&url).map_err(|error| {
            unusable(root_cause(&*error)).with_advice("Check that the system's CA certificates are installed.")
        })?;
        Ok(Self { provider, model, key: None, limits: Limits::DEFAULT, url, stream_url, client })
    }

    /// Returns `provider:model`, the label under which a message keeps the server's original JSON, so that the JSON is
    /// sent back only to the same model.
    pub fn origin(&self) -> String {
        format!("{}:{}", self.provider, self.model)
    }

    /// The URL for people to read. Its query is left out, since gateways take keys there.
    pub fn address(&self) -> String {
        format!("{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }

    /// Posts the JSON `body`, retrying after transient failures, and has `reader` read the reply.
    pub async fn post<R: Reader>(
        &self,
        stream: bool,
        headers: &HeaderMap,
        body: &str,
        reader: &mut R,
    ) -> Result<R::Output, Failure> {
        let url = if stream { &self.stream_url } else { &self.url };
        let mut backoff = ExponentialBuilder::new()
            .with_min_delay(FIRST_BACKOFF)
            .with_max_delay(LONGEST_BACKOFF)
            .with_max_times(self.limits.retries as usize)
            .with_jitter()
            .build();
        let attempts = async {
            loop {
                let failure = match async { reader.read(self.send(url, headers, body).await?).await }.await {
                    Ok(output) => return Ok(output),
                    Err(failure) if reader.is_committed() => return Err(failure),
                    Err(failure) => failure,
                };
                let wait = backoff.next().and_then(|backoff| self.wait(&failure, backoff)).ok_or(failure)?;
                TokioSleeper.sleep(wait).await;
            }
        };
        // reqwest and the timers panic outside Tokio. `Compat` enters the current runtime, or one of its own.
        Compat::new(attempts).await
    }

    /// How long to wait before trying again, if that is worth doing.
    fn wait(&self, failure: &Failure, backoff: Duration) -> Option<Duration> {
        // A call that used up all its time would most likely do so again.
        let worthwhile = failure.kind != ErrorKind::Timeout && self.error(failure).is_retryable();
        Some(failure.retry_after.unwrap_or(backoff)).filter(|wait| worthwhile && *wait <= LONGEST_WAIT)
    }

    async fn send(&self, url: &Url, headers: &HeaderMap, body: &str) -> Result<Reply, Failure> {
        let request = self.client.post(url.clone()).timeout(self.limits.timeout).headers(headers.clone());
        let request = request.header(CONTENT_TYPE, "application/json").body(body.to_owned());
        let response = request.send().await.map_err(|error| self.transport_failure(error))?;
        if response.status().is_success() {
            return Ok(Reply::new(self.clone(), response));
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Err(Failure::from_reply(status, &headers, &Reply::new(self.clone(), response).text().await?))
    }

    fn transport_failure(&self, error: reqwest::Error) -> Failure {
        let address = self.address();
        if error.is_timeout() && !error.is_connect() {
            let timeout = self.limits.timeout;
            return Failure::new(ErrorKind::Timeout, format!("no reply from {address} within {timeout:?}"));
        }
        let cause = root_cause(&error.without_url());
        let mut failure = Failure::new(ErrorKind::Unreachable, format!("{address}: {cause}"));
        // The TLS error is buried in nested I/O errors, which leave only its text to go by.
        if cause.contains("certificate") {
            failure.should_retry = Some(false);
            failure.advice = Some("Check the server's certificate, or add its CA to the system's trust store.");
        } else if !client::is_loopback(&self.url) {
            failure.advice = Some("Check the network connection, any proxy, and the base URL.");
        }
        failure
    }

    /// Converts a failure for the caller. Every failure goes through here, so that keys in a server's text are
    /// redacted.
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

/// Makes a server's text, which may be a whole web page, fit to print on a terminal.
fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line = words.collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST_DETAIL) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
