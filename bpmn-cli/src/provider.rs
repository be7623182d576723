//! The language model that the user chose.

use std::time::Duration;

use bpmn::assistant::Assistant;
use bpmn::llm::{
    Capabilities, Connection, ErrorKind, Provider, ProviderError, Request, Response, Service, StreamSink, async_trait,
};

use crate::failure::Failure;

/// The default for the tokens in one reply. It ends a reply that never would, and no batch of operations comes near it.
pub const MAX_OUTPUT_TOKENS: u32 = 4096;
/// The default for the longest wait for one reply, in seconds.
const TIMEOUT: u64 = 1200;
const USAGE: &str =
    "give --model PROVIDER:NAME, with local, openai, anthropic, gemini, fireworks, ollama or compatible";

#[derive(clap::Args)]
pub(crate) struct Choice {
    /// The language model. PROVIDER is local (built in, and the default), openai, anthropic, gemini, fireworks,
    /// ollama, or compatible for any Chat Completions server
    ///
    /// Keys are read from OPENAI_API_KEY, ANTHROPIC_API_KEY, GEMINI_API_KEY or GOOGLE_API_KEY, FIREWORKS_API_KEY,
    /// OLLAMA_API_KEY, and BPMN_API_KEY for compatible.
    #[arg(long, env = "BPMN_MODEL", value_name = "PROVIDER:NAME")]
    pub(crate) model: Option<String>,
    /// The server's address, such as http://localhost:8080/v1 [default: the provider's own]
    #[arg(long, env = "BPMN_BASE_URL", value_name = "URL", hide_env_values = true)]
    base_url: Option<String>,
    /// The sampling temperature [default: the server's own]
    #[arg(long, env = "BPMN_TEMPERATURE", value_name = "NUMBER")]
    pub(crate) temperature: Option<f32>,
    /// The most tokens in one reply
    #[arg(long, default_value_t = MAX_OUTPUT_TOKENS, env = "BPMN_MAX_OUTPUT_TOKENS", value_name = "COUNT")]
    pub(crate) max_output_tokens: u32,
    /// The longest that a server may take over one reply
    #[arg(long, default_value_t = TIMEOUT, env = "BPMN_TIMEOUT", value_name = "SECONDS")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

impl Choice {
    pub(crate) fn assistant(&self) -> Result<Assistant, Failure> {
        let assistant = Assistant::new(self.provider()?).with_max_output_tokens(self.max_output_tokens);
        Ok(if let Some(temperature) = self.temperature { assistant.with_temperature(temperature) } else { assistant })
    }

    pub(crate) fn provider(&self) -> Result<Box<dyn Provider>, Failure> {
        let url = self.base_url.as_deref().filter(|url| !url.is_empty());
        if self.model.is_none() && url.is_some() {
            return Err(Failure::input(format_args!("a server's address is set, but no model; {USAGE}")));
        }
        let model = self.model.as_deref().filter(|model| !model.is_empty()).unwrap_or("local");
        connect(model, url, Some(self.timeout), "--base-url URL")
    }
}

/// Returns the provider for `model`, which is `local` or `PROVIDER:NAME`, with its key from the environment.
/// `timeout` is the value of `--timeout`, if the program has that flag. `url_usage` says how to give a server's address.
pub fn connect(
    model: &str,
    url: Option<&str>,
    timeout: Option<u64>,
    url_usage: &str,
) -> Result<Box<dyn Provider>, Failure> {
    let (provider, name) = model.split_once(':').unwrap_or((model, ""));
    if provider == "local" {
        #[cfg(feature = "local")]
        return crate::local::provider(name);
        #[cfg(not(feature = "local"))]
        return Err(Failure::input(
            "this build has no built-in model; give --model PROVIDER:NAME, or build it with its default features",
        ));
    }
    let unknown = || Failure::input(format_args!("there is no provider `{provider}`; {USAGE}"));
    let service = Service::named(provider).ok_or_else(unknown)?;
    if service.base_url().is_some() && name.is_empty() {
        return Err(Failure::input(format_args!("the model's name is missing; give --model {provider}:NAME")));
    } else if service.base_url().is_none() && url.is_none() {
        return Err(Failure::input(format_args!("the server's address is missing; give {url_usage}")));
    }
    let mut connection = Connection::new(if name.is_empty() { "default" } else { name })
        .with_api_key(service.key_from_env().unwrap_or_default())
        .with_timeout(Duration::from_secs(timeout.unwrap_or(TIMEOUT)));
    if let Some(url) = url {
        connection = connection.with_base_url(url);
    }
    let key_advice = format!("Set {} to a key that may use this model.", service.key_variables().join(" or "));
    let has_timeout_flag = timeout.is_some();
    match service.connect(&connection) {
        Ok(provider) => Ok(Box::new(Advised { provider, key_advice, has_timeout_flag })),
        Err(error) => Err(Advised { provider: (), key_advice, has_timeout_flag }.advise(error).into()),
    }
}

/// A provider whose errors name the variable or the flag that fixes them.
struct Advised<P> {
    provider: P,
    key_advice: String,
    has_timeout_flag: bool,
}

impl<P> Advised<P> {
    fn advise(&self, error: ProviderError) -> ProviderError {
        match error.kind() {
            ErrorKind::Key => error.with_advice(&self.key_advice),
            ErrorKind::Timeout if self.has_timeout_flag => {
                error.with_advice("Allow more time with --timeout, or use a faster model.")
            }
            _ => error,
        }
    }
}

#[async_trait]
impl<P: Provider> Provider for Advised<P> {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        self.provider.complete(request).await.map_err(|error| self.advise(error))
    }

    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        self.provider.stream(request, sink).await.map_err(|error| self.advise(error))
    }

    fn capabilities(&self) -> Capabilities {
        self.provider.capabilities()
    }
}
