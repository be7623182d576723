//! The language models on offer.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use bpmn::assistant::Assistant;
use serde_json::{Value, json};

pub(crate) struct Model {
    /// The model as the user named it, without its address, which may hold a secret.
    pub(crate) name: String,
    pub(crate) assistant: Assistant,
    sees_images: bool,
}

pub(crate) type Models = Arc<Vec<Model>>;

/// Connects to `PROVIDER:NAME`, or to `PROVIDER:NAME@URL`.
pub(crate) fn connect(choice: &str) -> Result<Model, String> {
    let (name, url) = match choice.find("@http") {
        Some(at) => (choice[..at].trim(), Some(&choice[at + 1..])),
        None => (choice.trim(), None),
    };
    let name = if name.is_empty() { "local" } else { name };
    let provider = bpmn_cli::connect(name, url, None, "compatible:NAME@http://localhost:8080/v1")
        .map_err(|failure| format!("{name}: {}", failure.cause()))?;
    let sees_images = provider.capabilities().images();
    let assistant = Assistant::new(provider).with_max_output_tokens(bpmn_cli::MAX_OUTPUT_TOKENS);
    Ok(Model { name: name.to_owned(), sees_images, assistant })
}

pub(crate) async fn list(State(models): State<Models>) -> Json<Value> {
    Json(models.iter().map(|model| json!({"name": model.name, "images": model.sees_images})).collect())
}
