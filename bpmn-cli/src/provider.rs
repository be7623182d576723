//! The language model that the user chose.

use std::time::Duration;

use bpmn::assistant::Assistant;
use bpmn::llm::{
    Connection, Effort, ErrorKind, Headroom, Middleware, Next, Provider, ProviderError, Request, Response, Retry,
    Service, async_trait,
};
use clap::parser::ValueSource;

use crate::failure::Failure;

/// The tokens that a reply may have at first. No batch of operations comes near it, but a model's reasoning can.
const MAX_OUTPUT_TOKENS: u32 = 4096;
/// The default for the longest wait for one reply, in seconds.
const TIMEOUT: u64 = 1200;
/// An Anthropic key that belongs to no workspace has to name one in this header.
const WORKSPACE_HEADER: &str = "anthropic-workspace-id";
const WORKSPACE_VARIABLE: &str = "ANTHROPIC_WORKSPACE_ID";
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
    #[command(flatten)]
    pub(crate) settings: ModelSettings,
}

/// How a language model is called. The command and the modeler's server both take these flags.
#[derive(Clone, clap::Args)]
pub struct ModelSettings {
    /// The server's address, such as http://localhost:8080/v1 [default: the provider's own]
    #[arg(long, env = "BPMN_BASE_URL", value_name = "URL", hide_env_values = true)]
    base_url: Option<String>,
    /// The sampling temperature [default: the server's own]
    #[arg(long, env = "BPMN_TEMPERATURE", value_name = "NUMBER")]
    pub(crate) temperature: Option<f32>,
    /// How much the model reasons before it replies [default: the model's own]
    #[arg(long, env = "BPMN_EFFORT", value_name = "LEVEL")]
    effort: Option<Level>,
    // This must come before the flag's own field, which takes the flag out of the matches.
    #[command(flatten)]
    limit: LimitSource,
    /// The most tokens in one reply, reasoning included. If this is not given, a server's reply that is cut off is asked
    /// for once more with 32000
    #[arg(long, default_value_t = MAX_OUTPUT_TOKENS, env = "BPMN_MAX_OUTPUT_TOKENS", value_name = "COUNT")]
    pub(crate) max_output_tokens: u32,
    /// The longest that a server may take over one reply
    #[arg(long, default_value_t = TIMEOUT, env = "BPMN_TIMEOUT", value_name = "SECONDS")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// An HTTP header for the server, such as a gateway's token. Repeat the flag for several, or give one on each line
    #[arg(long = "header", env = "BPMN_HEADERS", value_name = "NAME:VALUE", hide_env_values = true)]
    headers: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    Off,
    Low,
    Medium,
    High,
}

impl From<Level> for Effort {
    fn from(level: Level) -> Self {
        match level {
            Level::Off => Self::Off,
            Level::Low => Self::Low,
            Level::Medium => Self::Medium,
            Level::High => Self::High,
        }
    }
}

/// Whether the user set `--max-output-tokens`. Only the default may be exceeded.
#[derive(Clone)]
struct LimitSource {
    is_given: bool,
}

impl clap::FromArgMatches for LimitSource {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self { is_given: matches.value_source("max_output_tokens") != Some(ValueSource::DefaultValue) })
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl clap::Args for LimitSource {
    fn augment_args(command: clap::Command) -> clap::Command {
        command
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        command
    }
}

impl Choice {
    pub(crate) fn assistant(&self) -> Result<Assistant, Failure> {
        Ok(self.settings.assistant(self.provider()?))
    }

    pub(crate) fn provider(&self) -> Result<Box<dyn Provider>, Failure> {
        if self.model.is_none() && self.settings.base_url().is_some() {
            return Err(Failure::input(format_args!("a server's address is set, but no model; {USAGE}")));
        }
        let model = self.model.as_deref().filter(|model| !model.is_empty()).unwrap_or("local");
        self.settings.connect(model, "--base-url URL", |_| {})
    }
}

impl ModelSettings {
    /// Replaces the server's address.
    pub fn with_base_url(self, url: &str) -> Self {
        Self { base_url: Some(url.to_owned()), ..self }
    }

    /// Leaves out the address and the headers, which are meant for one server only.
    pub fn for_another_server(self) -> Self {
        Self { base_url: None, headers: Vec::new(), ..self }
    }

    pub fn assistant(&self, provider: Box<dyn Provider>) -> Assistant {
        let assistant = Assistant::new(provider).with_max_output_tokens(self.max_output_tokens);
        if let Some(temperature) = self.temperature { assistant.with_temperature(temperature) } else { assistant }
    }

    /// Returns the provider for `model`, which is `local` or `PROVIDER:NAME`, with its key from the environment.
    /// `url_usage` says how to give a server's address. `on_failure` hears of each failed call to a server, before any
    /// wait for a retry.
    pub fn connect(
        &self,
        model: &str,
        url_usage: &str,
        on_failure: fn(&ProviderError),
    ) -> Result<Box<dyn Provider>, Failure> {
        let provider = open(model, self, url_usage, on_failure)?;
        let headroom = if self.limit.is_given { Headroom::up_to(self.max_output_tokens) } else { Headroom::default() };
        // Set here, the effort reaches the assistant, agents and evaluations alike.
        Ok(Box::new(provider.wrap(headroom).wrap(SetEffort(self.effort.map(Effort::from)))))
    }

    fn base_url(&self) -> Option<&str> {
        self.base_url.as_deref().filter(|url| !url.is_empty())
    }

    /// Splits the headers into names and values. This is not left to clap, whose error would quote a secret.
    fn headers(&self) -> Result<Vec<(&str, &str)>, Failure> {
        let lines = self.headers.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty());
        let headers: Option<_> = lines.map(|line| line.split_once(':')).collect();
        headers.ok_or_else(|| Failure::input("a header has no colon; give --header NAME:VALUE"))
    }
}

fn open(
    model: &str,
    settings: &ModelSettings,
    url_usage: &str,
    on_failure: fn(&ProviderError),
) -> Result<Box<dyn Provider>, Failure> {
    let (url, headers) = (settings.base_url(), settings.headers()?);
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
        // `Retry` takes over below, since it also starts a broken stream again.
        .with_retries(0)
        .with_timeout(Duration::from_secs(settings.timeout));
    if let Some(url) = url {
        connection = connection.with_base_url(url);
    }
    let workspace =
        std::env::var(WORKSPACE_VARIABLE).ok().filter(|id| provider == "anthropic" && !id.trim().is_empty());
    for (name, value) in workspace.as_deref().map(|id| (WORKSPACE_HEADER, id)).iter().chain(&headers) {
        connection = connection.with_header(name, value);
    }
    let advice = Advice { service };
    match service.connect(&connection) {
        Ok(provider) => Ok(Box::new(provider.wrap(ReportFailure(on_failure)).wrap(Retry::new()).wrap(advice))),
        Err(error) => Err(advice.advise(error).into()),
    }
}

/// Makes errors name the variable or the flag that fixes them.
struct Advice {
    service: Service,
}

impl Advice {
    fn advise(&self, error: ProviderError) -> ProviderError {
        match error.kind() {
            _ if self.service.name() == "anthropic" && error.detail().contains(WORKSPACE_HEADER) => {
                error.with_advice(format!("Set {WORKSPACE_VARIABLE}, or use a key that belongs to a workspace."))
            }
            ErrorKind::Key => {
                let variables = self.service.key_variables().join(" or ");
                error.with_advice(format!("Set {variables} to a key that may use this model."))
            }
            ErrorKind::Timeout => error.with_advice("Allow more time with --timeout, or use a faster model."),
            _ => error,
        }
    }
}

#[async_trait]
impl Middleware for Advice {
    async fn call(&self, request: &Request, next: &mut Next<'_>) -> Result<Response, ProviderError> {
        next.send(request).await.map_err(|error| self.advise(error))
    }
}

struct ReportFailure(fn(&ProviderError));

#[async_trait]
impl Middleware for ReportFailure {
    async fn call(&self, request: &Request, next: &mut Next<'_>) -> Result<Response, ProviderError> {
        next.send(request).await.inspect_err(self.0)
    }
}

struct SetEffort(Option<Effort>);

#[async_trait]
impl Middleware for SetEffort {
    async fn call(&self, request: &Request, next: &mut Next<'_>) -> Result<Response, ProviderError> {
        match self.0 {
            Some(effort) => next.send(&request.clone().with_effort(effort)).await,
            None => next.send(request).await,
        }
    }
}
