//! The language models on offer.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use bpmn::assistant::Assistant;
use bpmn::llm::{Connection, ErrorKind, Provider, Service};
use bpmn::local::{Local, Progress};
use serde_json::{Value, json};

const TIMEOUT: Duration = Duration::from_secs(1200);

pub(crate) struct Model {
    /// Without its address, which may hold a secret.
    pub(crate) name: String,
    pub(crate) assistant: Assistant,
    sees_images: bool,
}

pub(crate) type Models = Arc<Vec<Model>>;

pub(crate) fn connect(choices: &[String]) -> Result<Vec<Model>, String> {
    let model = |choice: &String| {
        let (name, url) =
            choice.find("@http").map_or((choice.trim(), None), |at| (choice[..at].trim(), Some(&choice[at + 1..])));
        let name = if name.is_empty() { "local" } else { name };
        let provider = provider(name, url).map_err(|error| format!("{name}: {error}"))?;
        let sees_images = provider.capabilities().images();
        Ok(Model {
            name: name.to_owned(),
            sees_images,
            assistant: Assistant::new(provider).with_max_output_tokens(4096),
        })
    };
    choices.iter().map(model).collect()
}

fn provider(choice: &str, url: Option<&str>) -> Result<Box<dyn Provider>, Box<dyn std::error::Error>> {
    if choice == "local" {
        return Ok(Box::new(Local::from_env()?.with_listener(tell)));
    }
    let (service, model) = choice.split_once(':').ok_or("give `local`, or PROVIDER:NAME")?;
    let service = Service::named(service).ok_or("there is no such provider")?;
    let connection =
        Connection::new(model).with_timeout(TIMEOUT).with_api_key(service.key_from_env().unwrap_or_default());
    service.connect(&url.into_iter().fold(connection, Connection::with_base_url)).map_err(|error| {
        let advice = match error.kind() {
            ErrorKind::Key => format!("Set {}.", service.key_variables().join(" or ")),
            _ => "Give it as compatible:NAME@http://localhost:8080/v1.".to_owned(),
        };
        error.with_advice(advice).into()
    })
}

fn tell(progress: Progress) {
    if let Progress::WillDownload { repo, bytes, .. } = progress {
        _ = writeln!(std::io::stderr(), "Downloading the model {repo} ({} MB). This happens once.", bytes / 1_000_000);
    }
}

pub(crate) async fn list(State(models): State<Models>) -> Json<Value> {
    Json(models.iter().map(|model| json!({"name": model.name, "images": model.sees_images})).collect())
}
