//! The language models on offer.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::Uri;
use bpmn::assistant::Assistant;
use bpmn_cli::{ModelSettings, Prompting};
use serde_json::{Value, json};

use crate::chat;

const URL_USAGE: &str = "compatible:NAME@http://localhost:8080/v1";

pub(crate) struct Model {
    /// What the page knows this model by, and no other. It never has the whole address, which may hold a secret.
    pub(crate) name: String,
    pub(crate) assistant: Assistant,
    sees_images: bool,
}

pub(crate) type Models = Arc<Vec<Model>>;

/// One entry of `--model`: `PROVIDER:NAME`, or `PROVIDER:NAME@URL`.
struct Choice<'a> {
    name: &'a str,
    url: Option<&'a str>,
}

impl<'a> Choice<'a> {
    fn parse(text: &'a str) -> Self {
        let (name, url) = match text.find("@http") {
            Some(at) => (text[..at].trim(), Some(text[at + 1..].trim())),
            None => (text.trim(), None),
        };
        Self { name: if name.is_empty() { "local" } else { name }, url }
    }

    fn provider(&self) -> &str {
        self.name.split_once(':').map_or(self.name, |(provider, _)| provider)
    }

    fn shares_server_with(&self, other: &Self) -> bool {
        self.provider() == other.provider() && self.url == other.url
    }

    /// Returns the name with the server's host and port, if it has an address.
    fn name_with_host(&self) -> Option<String> {
        let uri: Uri = self.url?.parse().ok()?;
        let port = uri.port().map(|port| format!(":{port}")).unwrap_or_default();
        Some(format!("{} at {}{port}", self.name, uri.host()?))
    }
}

pub(crate) fn connect(texts: &[String], given: &ModelSettings, prompting: &Prompting) -> Result<Vec<Model>, String> {
    let choices: Vec<_> = texts.iter().map(|text| Choice::parse(text)).collect();
    let first_remote = choices.iter().find(|choice| choice.provider() != "local");
    let mut models = Vec::new();
    for (choice, name) in choices.iter().zip(distinct_names(&choices)) {
        let mut settings = given.clone();
        // A token in a header must not reach other servers, nor their keys this address.
        if !first_remote.is_some_and(|first| first.shares_server_with(choice)) {
            settings = settings.for_another_server();
        }
        if let Some(url) = choice.url {
            settings = settings.with_base_url(url);
        }
        let provider = settings
            .connect(choice.name, URL_USAGE, chat::report_failure)
            .map_err(|failure| format!("{name}: {}", failure.cause()))?;
        let sees_images = provider.capabilities().images();
        models.push(Model { name, sees_images, assistant: prompting.configure(settings.assistant(provider)) });
    }
    Ok(models)
}

/// Tells models of the same name apart by their hosts, and then by a number.
fn distinct_names(choices: &[Choice<'_>]) -> Vec<String> {
    let mut names = Vec::new();
    for choice in choices {
        let is_shared = choices.iter().filter(|other| other.name == choice.name).count() > 1;
        let stem = choice.name_with_host().filter(|_| is_shared).unwrap_or_else(|| choice.name.to_owned());
        let (mut name, mut number) = (stem.clone(), 1);
        while names.contains(&name) {
            number += 1;
            name = format!("{stem} ({number})");
        }
        names.push(name);
    }
    names
}

pub(crate) async fn list(State(models): State<Models>) -> Json<Value> {
    Json(models.iter().map(|model| json!({"name": model.name, "images": model.sees_images})).collect())
}
