//! The HTTP providers by name, for a host that lets its user choose.

use std::time::Duration;

use crate::http::{ExtraHeaders, Limits};
use crate::{ErrorKind, Provider, ProviderError};

/// Describes one of the language model APIs that this build can call, such as OpenAI's, so that an application can
/// choose and create a provider by name at run time.
#[derive(Clone, Copy, Debug)]
pub struct Service {
    name: &'static str,
    base_url: Option<&'static str>,
    key_variables: &'static [&'static str],
    connect: Connect,
}

type Connect = fn(&str, &Connection) -> Result<Box<dyn Provider>, ProviderError>;

macro_rules! service {
    ($name:literal, $provider:ty, $base_url:expr, $variables:expr) => {
        Service {
            name: $name,
            base_url: $base_url,
            key_variables: $variables,
            connect: |url, connection| {
                let mut provider = <$provider>::new(url, &connection.model)?.with_api_key(&connection.key);
                provider.endpoint.limits = connection.limits;
                provider.endpoint.headers = connection.headers.clone();
                Ok(Box::new(provider))
            },
        }
    };
}

impl Service {
    /// Every language model API, such as OpenAI's, whose Cargo feature is enabled in this build.
    pub const ALL: &[Self] = &[
        #[cfg(feature = "openai")]
        service!("openai", crate::OpenAi, Some(crate::OpenAi::BASE_URL), &["OPENAI_API_KEY"]),
        #[cfg(feature = "anthropic")]
        service!("anthropic", crate::Anthropic, Some(crate::Anthropic::BASE_URL), &["ANTHROPIC_API_KEY"]),
        #[cfg(feature = "gemini")]
        service!("gemini", crate::Gemini, Some(crate::Gemini::BASE_URL), &["GEMINI_API_KEY", "GOOGLE_API_KEY"]),
        #[cfg(feature = "fireworks")]
        service!("fireworks", crate::Fireworks, Some(crate::Fireworks::BASE_URL), &["FIREWORKS_API_KEY"]),
        #[cfg(feature = "ollama")]
        service!("ollama", crate::Ollama, Some(crate::Ollama::BASE_URL), &["OLLAMA_API_KEY"]),
        #[cfg(feature = "compatible")]
        service!("compatible", crate::Compatible, None, &["BPMN_API_KEY"]),
    ];

    /// Looks up a language model API by name, such as `openai`. Returns `None` if the name is unknown or its Cargo
    /// feature is not enabled.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|service| service.name == name)
    }

    /// Returns the name of this language model API, such as `openai`, which is also the name of its Cargo feature.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns the default base URL of the service's API, if it has one.
    pub fn base_url(&self) -> Option<&'static str> {
        self.base_url
    }

    /// Returns the environment variables that conventionally hold the service's API key, in order of preference.
    pub fn key_variables(&self) -> &'static [&'static str] {
        self.key_variables
    }

    /// Reads the service's API key from the first of its [`key_variables`](Self::key_variables) that is set and not
    /// blank.
    pub fn key_from_env(&self) -> Option<String> {
        self.key_variables.iter().filter_map(|name| std::env::var(name).ok()).find(|key| !key.trim().is_empty())
    }

    /// Creates a client for this language model API, with the model name, base URL, API key and other settings in
    /// `connection`. The server is not contacted.
    ///
    /// # Errors
    ///
    /// Returns [`ErrorKind::Setup`] if there is no base URL or it cannot be used, and [`ErrorKind::Key`] if a hosted
    /// service is to be called at its default URL without a key.
    pub fn connect(&self, connection: &Connection) -> Result<Box<dyn Provider>, ProviderError> {
        let error = |kind, detail: &str| ProviderError::new(self.name, &connection.model, kind, detail);
        match (connection.base_url.as_deref(), self.base_url) {
            (None, Some(usual)) if usual.starts_with("https:") && connection.key.trim().is_empty() => {
                Err(error(ErrorKind::Key, "none was given, so nothing was sent"))
            }
            (Some(url), _) | (None, Some(url)) => (self.connect)(url, connection),
            (None, None) => {
                Err(error(ErrorKind::Setup, "the server has no usual address").with_advice("Give its base URL."))
            }
        }
    }
}

/// The settings from which [`Service::connect`] creates a provider: the model's name, and optionally a base URL, an API
/// key, headers, a timeout, a retry count and a maximum reply size. A setting that is left out keeps the provider's
/// default.
#[derive(Clone)]
#[must_use]
pub struct Connection {
    model: String,
    base_url: Option<String>,
    key: String,
    headers: ExtraHeaders,
    limits: Limits,
}

impl Connection {
    /// Creates the settings for calling the language model with this name, at the default URL and without an API key.
    pub fn new(model: impl Into<String>) -> Self {
        Self {
            model: model.into(),
            base_url: None,
            key: String::new(),
            headers: ExtraHeaders::default(),
            limits: Limits::DEFAULT,
        }
    }

    /// Sets the base URL of the server's API, in place of the provider's default, such as `https://api.openai.com/v1`.
    pub fn with_base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: Some(url.into()), ..self }
    }

    /// Sets the API key. A blank key counts as none.
    pub fn with_api_key(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// Adds an HTTP header to every request, such as `anthropic-workspace-id` or a gateway's token. It replaces any
    /// header of the same name.
    pub fn with_header(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        self.headers.push(name.as_ref(), value.as_ref());
        self
    }

    /// Sets the time limit for one attempt at a call, from connecting to the last byte of the reply.
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { limits: Limits { timeout, ..self.limits }, ..self }
    }

    /// Sets how many times a call is retried after a transient failure, such as a rate limit or a lost connection.
    pub fn with_retries(self, retries: u32) -> Self {
        Self { limits: Limits { retries, ..self.limits }, ..self }
    }

    /// Sets the largest HTTP response body that is accepted from the server, in bytes.
    pub fn with_max_reply_bytes(self, bytes: usize) -> Self {
        Self { limits: Limits { max_reply_bytes: bytes, ..self.limits }, ..self }
    }
}

/// Leaves out the API key and the headers, and also the base URL, whose query may hold a key.
impl std::fmt::Debug for Connection {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Connection").field("model", &self.model).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hosted_service_needs_a_key_and_a_given_server_does_not() {
        let at = |base_url| Service { base_url, ..Service::ALL[0] };
        let fault = |service: Service, connection: Connection| service.connect(&connection).err().map(|it| it.kind());
        let (hosted, model) = (at(Some("https://vendor.invalid")), || Connection::new("m"));
        assert_eq!(fault(hosted, model()), Some(ErrorKind::Key));
        assert_eq!(fault(hosted, model().with_base_url("http://127.0.0.1:1")), None);
        assert_eq!(fault(at(None), model().with_api_key("k")), Some(ErrorKind::Setup));
    }
}
