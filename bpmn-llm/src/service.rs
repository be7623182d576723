//! The HTTP providers by name, for a host that lets its user choose.

use std::time::Duration;

use crate::{ErrorKind, Provider, ProviderError};

/// One of the HTTP providers that this build has.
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
                let provider = <$provider>::new(url, &connection.model)?.with_api_key(&connection.key);
                let provider = connection.timeout.into_iter().fold(provider, <$provider>::with_timeout);
                let provider = connection.retries.into_iter().fold(provider, <$provider>::with_retries);
                Ok(Box::new(connection.max_reply_bytes.into_iter().fold(provider, <$provider>::with_max_reply_bytes)))
            },
        }
    };
}

impl Service {
    /// All of them.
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

    /// The one whose feature has this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|service| service.name == name)
    }

    /// The name of its feature, such as `openai`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The usual address of its server, if it has one.
    pub fn base_url(&self) -> Option<&'static str> {
        self.base_url
    }

    /// The environment variables in which its key is usually kept, in order.
    pub fn key_variables(&self) -> &'static [&'static str] {
        self.key_variables
    }

    /// The key in the first of those variables that has one.
    pub fn key_from_env(&self) -> Option<String> {
        self.key_variables.iter().filter_map(|name| std::env::var(name).ok()).find(|key| !key.trim().is_empty())
    }

    /// A provider for a model. The server is not contacted.
    ///
    /// # Errors
    /// If there is no address, or it cannot be used. Also if there is no key for a hosted service, which would only refuse.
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

/// Which model of a [`Service`] is asked, and how. What is not set is as usual for its provider.
#[derive(Clone)]
pub struct Connection {
    model: String,
    base_url: Option<String>,
    key: String,
    timeout: Option<Duration>,
    retries: Option<u32>,
    max_reply_bytes: Option<usize>,
}

impl Connection {
    /// To the model with this name, with no key.
    pub fn new(model: impl Into<String>) -> Self {
        let (base_url, key, timeout, retries, max_reply_bytes) = Default::default();
        Self { model: model.into(), base_url, key, timeout, retries, max_reply_bytes }
    }

    /// Sets the server's address.
    #[must_use]
    pub fn with_base_url(self, url: impl Into<String>) -> Self {
        Self { base_url: Some(url.into()), ..self }
    }

    /// Sets the key. A blank one counts as none.
    #[must_use]
    pub fn with_api_key(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// Sets the longest wait for one reply.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self }
    }

    /// Sets how often a passing failure is retried.
    #[must_use]
    pub fn with_retries(self, retries: u32) -> Self {
        Self { retries: Some(retries), ..self }
    }

    /// Limits the bytes of one reply as the server sends them.
    #[must_use]
    pub fn with_max_reply_bytes(self, bytes: usize) -> Self {
        Self { max_reply_bytes: Some(bytes), ..self }
    }
}

/// Without the key, and without the address, whose query may hold one.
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
