//! Sending, shared by every HTTP provider: headers, timeouts, and keeping keys out of errors.

mod client;
mod headers;
mod reply;

use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Client, Url};

pub(crate) use self::headers::{ExtraHeaders, key_value};
pub(crate) use self::reply::{Framing, Reply};
use crate::failure::Failure;
use crate::secret::Secret;
use crate::transport::root_cause;
use crate::wire::Memory;
use crate::{ErrorKind, ErrorReply, ProviderError};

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

/// One model at one URL.
#[derive(Clone)]
pub(crate) struct Endpoint {
    provider: &'static str,
    pub model: String,
    pub key: Option<Secret>,
    pub headers: ExtraHeaders,
    pub limits: Limits,
    pub memory: Memory,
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
        let (headers, memory) = Default::default();
        Ok(Self { provider, model, key: None, headers, limits: Limits::DEFAULT, memory, url, stream_url, client })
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

    /// Posts the JSON `body` once, and returns the reply if its status is a success. This needs a Tokio runtime.
    pub async fn post(&self, stream: bool, headers: &HeaderMap, body: &str) -> Result<Reply, Failure> {
        let url = if stream { &self.stream_url } else { &self.url };
        let request = self.client.post(url.clone()).timeout(self.limits.timeout).headers(headers.clone());
        let response = request.body(body.to_owned()).send().await.map_err(|error| self.transport_failure(error))?;
        if response.status().is_success() {
            return Ok(Reply::new(self.clone(), response));
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let body = Reply::new(self.clone(), response).text().await?;
        Err(ErrorReply::new(status, body).with_headers(&headers).failure())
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
    pub fn error(&self, mut failure: Failure) -> ProviderError {
        let in_query = self.url.query_pairs().map(|(_, value)| Secret::new(&value));
        let secrets: Vec<_> = self.key.clone().into_iter().chain(in_query).chain(self.headers.secrets()).collect();
        if failure.kind == ErrorKind::Key && self.key.is_none() {
            failure.advice = failure.advice.or(Some("No key was given, and this server needs one."));
        }
        failure.to_error(self.provider, &self.model, &secrets)
    }
}
