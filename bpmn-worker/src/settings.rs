//! The settings file. It names the variables that hold keys and passwords, and never holds one itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bpmn_agentic::{Crew, Member, Target};
use bpmn_llm::{Connection, Provider, Service};
use serde::Deserialize;

use crate::{Address, Camunda7, Camunda8, Engine, Worker};

/// The settings of a worker, as in `bpmn-worker.toml`: its engine, its limits, and the model of each agent.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    engine: EngineSettings,
    concurrency: Option<usize>,
    lock_seconds: Option<u32>,
    retry_seconds: Option<u32>,
    grace_seconds: Option<u32>,
    log: Option<PathBuf>,
    #[serde(default)]
    default: AgentSettings,
    #[serde(default)]
    agents: BTreeMap<String, AgentSettings>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct EngineSettings {
    kind: Kind,
    url: String,
    user: Option<String>,
    /// Holds the password, the client's secret, or else a token.
    secret_variable: Option<String>,
    token_url: Option<String>,
    audience: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Camunda7,
    Camunda8,
    Operaton,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct AgentSettings {
    model: Option<String>,
    base_url: Option<String>,
    key_variable: Option<String>,
    instructions: Option<String>,
}

/// What is wrong with a worker's settings.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SettingsError(String);

fn fault(cause: impl ToString) -> SettingsError {
    SettingsError(cause.to_string())
}

impl Settings {
    /// Parses the text of a settings file.
    ///
    /// # Errors
    /// If it is not TOML, or has an unknown key or a value of the wrong type. The error has the line, but does not quote it.
    pub fn parse(text: &str) -> Result<Self, SettingsError> {
        toml::from_str(text).map_err(|error| {
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            fault(format!("line {line}: {}", error.message()))
        })
    }

    /// Returns the file to which the worker's program adds a line of JSON for each event, if there is one.
    pub fn log(&self) -> Option<&Path> {
        self.log.as_deref()
    }

    /// Returns the engine that models must be compiled for.
    pub fn target(&self) -> Target {
        match self.engine.kind {
            Kind::Camunda7 => Target::Camunda7,
            Kind::Camunda8 => Target::Camunda8,
            Kind::Operaton => Target::Operaton,
        }
    }

    /// Returns the engine's address, with the secret from the environment variable that the settings name.
    ///
    /// # Errors
    /// If that variable is not set, or the settings for signing in do not fit together.
    pub fn address(&self) -> Result<Address, SettingsError> {
        let EngineSettings { url, user, secret_variable, token_url, audience, .. } = &self.engine;
        let (address, secret) = (Address::new(url), secret_variable.as_deref().map(variable).transpose()?);
        match (user, secret, token_url) {
            (None, None, None) => Ok(address),
            (None, Some(token), None) => Ok(address.with_token(&token)),
            (Some(user), Some(password), None) => Ok(address.with_password(user, &password)),
            (Some(id), Some(secret), Some(url)) => Ok(address.with_oauth(url, id, &secret, audience.as_deref())),
            _ => Err(fault("under [engine], `user` needs `secret-variable`, and `token-url` needs both")),
        }
    }

    /// Creates the client of the engine. It must be called within a Tokio runtime.
    ///
    /// # Errors
    /// As for [`Settings::address`], and if the URL is not one of HTTP or HTTPS.
    pub fn engine(&self) -> Result<Box<dyn Engine>, SettingsError> {
        Ok(match self.engine.kind {
            Kind::Camunda8 => Box::new(Camunda8::new(&self.address()?).map_err(fault)?),
            _ => Box::new(Camunda7::new(&self.address()?).map_err(fault)?),
        })
    }

    /// Creates the worker, with keys from the environment. `local` gives the provider of a model `local` or `local:NAME`, from
    /// that name. It is called once for each.
    ///
    /// # Errors
    /// As for [`Settings::engine`], and if a provider is unknown or lacks its model, its address or its key.
    pub fn worker(&self, local: impl Fn(&str) -> Result<Box<dyn Provider>, String>) -> Result<Worker, SettingsError> {
        let mut loaded = BTreeMap::<String, Arc<dyn Provider>>::new();
        let mut member = |own: &AgentSettings| {
            // An agent that names a model takes no address or key from the default, which belong to another server.
            let source = if own.model.is_some() { own } else { &self.default };
            let model = source.model.as_deref().unwrap_or("local");
            let provider = match model.split_once(':').unwrap_or((model, "")) {
                ("local", name) if loaded.contains_key(name) => Arc::clone(&loaded[name]),
                ("local", name) => Arc::clone(loaded.entry(name.to_owned()).or_insert(local(name)?.into())),
                (service, name) => {
                    let key_variable = own.key_variable.as_ref().or(source.key_variable.as_ref());
                    hosted(service, name, own.base_url.as_ref().or(source.base_url.as_ref()), key_variable)?.into()
                }
            };
            let instructions = own.instructions.as_ref().or(self.default.instructions.as_ref());
            Ok::<_, String>(
                instructions.into_iter().fold(Member::new(provider).with_model_name(model), Member::with_instructions),
            )
        };
        let mut crew = Crew::of(member(&self.default).map_err(|cause| fault(format!("under [default], {cause}")))?);
        for (name, own) in &self.agents {
            crew =
                crew.with_member(name, member(own).map_err(|cause| fault(format!("for the agent `{name}`, {cause}")))?);
        }
        let seconds = |given: Option<u32>| given.map(|seconds| Duration::from_secs(seconds.into()));
        let mut worker = self.concurrency.into_iter().fold(Worker::of(self.engine()?, crew), Worker::with_concurrency);
        worker = seconds(self.lock_seconds).into_iter().fold(worker, Worker::with_lock);
        worker = seconds(self.retry_seconds).into_iter().fold(worker, Worker::with_retry_delay);
        Ok(seconds(self.grace_seconds).into_iter().fold(worker, Worker::with_grace))
    }
}

/// The message does not repeat a name that may be a pasted secret.
fn variable(name: &str) -> Result<String, SettingsError> {
    if !name.chars().all(|letter| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_') {
        return Err(fault(
            "`key-variable` and `secret-variable` take the name of an environment variable, in capitals",
        ));
    }
    std::env::var(name)
        .ok()
        .filter(|value| !value.is_empty())
        .ok_or_else(|| fault(format!("the variable {name} is not set")))
}

fn hosted(
    service: &str,
    model: &str,
    url: Option<&String>,
    key_variable: Option<&String>,
) -> Result<Box<dyn Provider>, String> {
    let usage =
        "write `model` as PROVIDER:NAME, with local, openai, anthropic, gemini, fireworks, ollama or compatible";
    let service = Service::named(service).ok_or_else(|| format!("there is no provider `{service}`; {usage}"))?;
    if model.is_empty() {
        return Err(format!("the model's name is missing; {usage}"));
    } else if service.base_url().is_none() && url.is_none() {
        return Err("the server's address is missing; set `base-url`".to_owned());
    }
    let key = key_variable.map(|name| variable(name)).transpose().map_err(|error| error.0)?;
    let connection = Connection::new(model).with_api_key(key.or(service.key_from_env()).unwrap_or_default());
    service.connect(&url.into_iter().fold(connection, Connection::with_base_url)).map_err(|error| error.to_string())
}
