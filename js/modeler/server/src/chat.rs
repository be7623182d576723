//! One request to the assistant. The answer is lines of JSON: what is going on, and then the result or an error.

use std::convert::Infallible;
use std::error::Error;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use bpmn::api::Options;
use bpmn::assistant::{Conversation, Progress, Turn};
use bpmn::llm::{Image, ProviderError};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::models::Models;

tokio::task_local! {
    /// The lines for the page whose request this task serves. Providers are shared between requests.
    static LINES: UnboundedSender<Value>;
}

#[derive(Deserialize)]
pub(crate) struct Asked {
    model: String,
    xml: String,
    text: String,
    images: Vec<Image>,
    conversation: Option<Conversation>,
}

pub(crate) async fn chat(State(models): State<Models>, Json(asked): Json<Asked>) -> Body {
    let (lines, mut waiting) = unbounded_channel();
    tokio::spawn(async move {
        let outcome = LINES.scope(lines.clone(), answer(&models, asked, &lines)).await;
        _ = lines.send(outcome.unwrap_or_else(|error| json!({"error": error.to_string()})));
    });
    let line = |line: Value| Ok::<_, Infallible>(format!("{line}\n"));
    Body::from_stream(futures_util::stream::poll_fn(move |context| {
        waiting.poll_recv(context).map(|next| next.map(line))
    }))
}

/// Tells the page why it has to wait. If no retry follows, the error does at once.
pub(crate) fn report_failure(error: &ProviderError) {
    let when = error.retry_after().map(|wait| format!(" in {} s", wait.as_secs_f64().ceil())).unwrap_or_default();
    let status = format!("The call failed: {}. Trying again{when}…", error.kind());
    _ = LINES.try_with(|lines| lines.send(json!({"status": status, "retrying": true})));
}

async fn answer(
    models: &Models,
    asked: Asked,
    lines: &UnboundedSender<Value>,
) -> Result<Value, Box<dyn Error + Send + Sync>> {
    let model =
        models.iter().find(|model| model.name == asked.model).ok_or("that model is not on offer; reload the page")?;
    let options = Options::new();
    let mut editor = options.editor(options.reader().read_str(&asked.xml)?);
    let mut conversation = asked.conversation.unwrap_or_default();
    let listener = |progress| {
        _ = lines.send(match progress {
            Progress::Text(text) => json!({"text": text}),
            Progress::Correcting(_) => json!({"status": "That did not work. Asking again…"}),
            Progress::Widening => json!({"status": "Showing the model more of the diagram…"}),
            _ => json!({"calling": true}),
        });
    };
    let turn = model.assistant.request(&mut editor, asked.text).with_conversation(&mut conversation);
    // The page cancels by hanging up.
    let turn =
        asked.images.into_iter().fold(turn, Turn::with_image).with_listener(listener).with_cancellation(lines.closed());
    let answer = turn.await?;
    let operations = answer.proposal().map(|proposal| proposal.operations());
    Ok(json!({"answer": {"text": answer.text(), "operations": operations, "conversation": conversation}}))
}
