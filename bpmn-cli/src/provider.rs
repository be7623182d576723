//! The language model that the user chose.

use std::time::Duration;

use bpmn::assistant::Assistant;
use bpmn::llm::{
    Capabilities, Connection, ErrorKind, Provider, ProviderError, Request, Response, Service, StreamSink, async_trait,
};

use crate::failure::Failure;

/// Ends a reply that never would. No batch of operations comes near it.
const LONGEST_REPLY: u32 = 4096;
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
    #[arg(long, default_value_t = LONGEST_REPLY, env = "BPMN_MAX_OUTPUT_TOKENS", value_name = "COUNT")]
    pub(crate) max_output_tokens: u32,
    /// The longest that a server may take over one reply
    #[arg(long, default_value_t = 1200, env = "BPMN_TIMEOUT", value_name = "SECONDS")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

impl Choice {
    pub(crate) fn assistant(&self) -> Result<Assistant, Failure> {
        let assistant = Assistant::new(self.provider()?).with_max_output_tokens(self.max_output_tokens);
        Ok(self.temperature.into_iter().fold(assistant, Assistant::with_temperature))
    }

    pub(crate) fn provider(&self) -> Result<Box<dyn Provider>, Failure> {
        let model = self.model.as_deref().filter(|model| !model.is_empty()).unwrap_or("local");
        let (provider, name) = model.split_once(':').unwrap_or((model, ""));
        match provider {
            "local" if self.model.is_none() && self.base_url.as_ref().is_some_and(|url| !url.is_empty()) => {
                Err(Failure::input(format_args!("a server's address is set, but no model; {USAGE}")))
            }
            "local" => crate::local::provider(name),
            _ => {
                let unknown = || Failure::input(format_args!("there is no provider `{provider}`; {USAGE}"));
                let service = Service::named(provider).ok_or_else(unknown)?;
                self.connect(service, name)
            }
        }
    }

    fn connect(&self, service: Service, name: &str) -> Result<Box<dyn Provider>, Failure> {
        let url = self.base_url.as_deref().filter(|url| !url.is_empty());
        match (service.base_url(), url, name) {
            (Some(_), _, "") => {
                return Err(Failure::input(format_args!(
                    "the model's name is missing; give --model {}:NAME",
                    service.name()
                )));
            }
            (None, None, _) => return Err(Failure::input("the server's address is missing; give --base-url URL")),
            _ => {}
        }
        let connection = Connection::new(if name.is_empty() { "default" } else { name })
            .with_api_key(service.key_from_env().unwrap_or_default())
            .with_timeout(Duration::from_secs(self.timeout));
        let key_advice = format!("Set {} to a key that may use this model.", service.key_variables().join(" or "));
        match service.connect(&url.into_iter().fold(connection, Connection::with_base_url)) {
            Ok(provider) => Ok(Box::new(Advised { provider, key_advice })),
            Err(error) => Err(Advised { provider: (), key_advice }.advise(error).into()),
        }
    }
}

/// A provider whose errors give the way out in the command's own terms.
struct Advised<P> {
    provider: P,
    key_advice: String,
}

impl<P> Advised<P> {
    fn advise(&self, error: ProviderError) -> ProviderError {
        match error.kind() {
            ErrorKind::Key => error.with_advice(&self.key_advice),
            ErrorKind::Timeout => error.with_advice("Allow more time with --timeout, or use a faster model."),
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
