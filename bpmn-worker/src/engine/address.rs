//! Where an engine is, and how to sign in there.

use std::fmt;
use std::time::Duration;

use base64::Engine as _;
use bpmn_llm::transport::{client_builder, root_cause};
use reqwest::{Client, Url};
use serde::Deserialize;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::EngineError;

/// The longest that an engine may take over one call.
pub(super) const TIMEOUT: Duration = Duration::from_secs(30);

/// The URL of an engine, with any credentials. `Debug` leaves those out.
#[derive(Clone)]
#[must_use]
pub struct Address {
    url: String,
    credentials: Option<Credentials>,
}

#[derive(Clone)]
enum Credentials {
    Header(String),
    OAuth { token_url: String, form: Vec<(&'static str, String)> },
}

impl Address {
    /// Creates the address of Camunda 7's or Operaton's REST API, or of Camunda 8's gRPC gateway.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), credentials: None }
    }

    /// Signs in with a user's name and password.
    pub fn with_password(self, user: &str, password: &str) -> Self {
        let encoded = base64::engine::general_purpose::STANDARD.encode(format!("{user}:{password}"));
        Self { credentials: Some(Credentials::Header(format!("Basic {encoded}"))), ..self }
    }

    /// Signs in with a bearer token.
    pub fn with_token(self, token: &str) -> Self {
        Self { credentials: Some(Credentials::Header(format!("Bearer {token}"))), ..self }
    }

    /// Signs in with tokens that it gets from `token_url` by OAuth's client credentials, as Camunda's cloud wants.
    pub fn with_oauth(self, token_url: &str, client_id: &str, secret: &str, audience: Option<&str>) -> Self {
        let form = [("grant_type", "client_credentials"), ("client_id", client_id), ("client_secret", secret)];
        let form =
            form.into_iter().chain(audience.map(|it| ("audience", it))).map(|(key, value)| (key, value.to_owned()));
        Self { credentials: Some(Credentials::OAuth { token_url: token_url.to_owned(), form: form.collect() }), ..self }
    }

    pub(super) fn url(&self) -> Result<Url, EngineError> {
        checked(&self.url)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Address").field("url", &self.url().ok()).finish_non_exhaustive()
    }
}

/// A URL shows in messages, so it may hold no password.
fn checked(url: &str) -> Result<Url, EngineError> {
    let parsed = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    match parsed {
        Some(url) if url.username().is_empty() && url.password().is_none() => Ok(url),
        Some(_) => {
            Err(EngineError::Setup("the engine's URL holds a user or a password; give those as settings".into()))
        }
        None => Err(EngineError::Setup("the engine's URL must start with http:// or https:// and name a host".into())),
    }
}

pub(super) fn http_client(url: &Url) -> Result<Client, EngineError> {
    let builder = client_builder(url.scheme() == "https").map_err(|error| EngineError::Setup(error.to_string()))?;
    builder.timeout(TIMEOUT).pool_max_idle_per_host(16).build().map_err(|error| EngineError::Setup(root_cause(&error)))
}

/// Gives the header `Authorization`, and renews a token before it runs out.
pub(super) struct SignIn {
    credentials: Option<Credentials>,
    token: Mutex<Option<(String, Instant)>>,
}

#[derive(Deserialize)]
struct Token {
    access_token: String,
    expires_in: Option<u32>,
}

impl SignIn {
    pub(super) fn of(address: &Address) -> Self {
        Self { credentials: address.credentials.clone(), token: Mutex::new(None) }
    }

    pub(super) async fn header(&self) -> Result<Option<String>, EngineError> {
        let (url, form) = match &self.credentials {
            None => return Ok(None),
            Some(Credentials::Header(header)) => return Ok(Some(header.clone())),
            Some(Credentials::OAuth { token_url, form }) => (checked(token_url)?, form),
        };
        let mut known = self.token.lock().await;
        if known.as_ref().is_none_or(|(_, until)| *until <= Instant::now()) {
            let away = |error: reqwest::Error| EngineError::Away(format!("{url}: {}", root_cause(&error)));
            let response = http_client(&url)?.post(url.clone()).form(form).send().await.map_err(away)?;
            let (status, body) = (response.status(), response.bytes().await.map_err(away)?);
            let token: Token =
                serde_json::from_slice(&body).map_err(|_| match status.is_server_error() || status == 429 {
                    true => EngineError::Away(format!("{url} answered {status}")),
                    false => EngineError::Setup(format!(
                        "{url} answered {status} and gave no token; check the client's id and secret"
                    )),
                })?;
            let lifetime = Duration::from_secs(token.expires_in.unwrap_or(60).into());
            *known = Some((format!("Bearer {}", token.access_token), Instant::now() + lifetime / 2));
        }
        Ok(known.as_ref().map(|(header, _)| header.clone()))
    }
}
