//! The HTTP providers by name, for a host that lets its user choose.

use std::time::Duration;

use crate::{Provider, ProviderError};

/// One of the HTTP providers that this build has.
#[derive(Clone, Copy, Debug)]
pub struct Service {
    name: &'static str,
    base_url: Option<&'static str>,
    key_variables: &'static [&'static str],
    connect: Connect,
}

type Connect = fn(&str, &str, &str, Duration) -> Result<Box<dyn Provider>, ProviderError>;

macro_rules! service {
    ($name:literal, $provider:ty, $base_url:expr, $variables:expr) => {
        Service {
            name: $name,
            base_url: $base_url,
            key_variables: $variables,
            connect: |url, model, key, timeout| {
                Ok(Box::new(<$provider>::new(url, model)?.with_api_key(key).with_timeout(timeout)))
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

    /// A provider for a model. An empty key is none, and `timeout` is the longest wait for one reply.
    ///
    /// # Errors
    /// If the address or the model's name cannot be used.
    pub fn connect(
        &self,
        base_url: &str,
        model: &str,
        key: &str,
        timeout: Duration,
    ) -> Result<Box<dyn Provider>, ProviderError> {
        (self.connect)(base_url, model, key, timeout)
    }
}
