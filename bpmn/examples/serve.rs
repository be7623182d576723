//! Serves the assistant from axum: `cargo run -p bpmn --features compatible --example serve -- BASE_URL MODEL`.
//!
//! `POST /edit` takes `{"xml", "request"}`, and answers with the model's words, what changed, and the new XML.

use std::error::Error;
use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use bpmn::assistant::Assistant;
use serde_json::{Value, json};

#[derive(serde::Deserialize)]
struct Asked {
    xml: String,
    request: String,
}

async fn answer(assistant: &Assistant, asked: Asked) -> Result<Value, Box<dyn Error>> {
    let mut editor = bpmn::editor(bpmn::xml::read_str(&asked.xml)?);
    let answer = assistant.request(&mut editor, asked.request).await?;
    let outcome = answer.proposal().map(|proposal| editor.accept(proposal)).transpose()?;
    let report = outcome.as_ref().map(|outcome| outcome.report());
    Ok(json!({"text": answer.text(), "report": report, "xml": bpmn::xml::write_string(editor.model())}))
}

async fn edit(
    State(assistant): State<Arc<Assistant>>,
    Json(asked): Json<Asked>,
) -> Result<Json<Value>, (StatusCode, String)> {
    answer(&assistant, asked).await.map(Json).map_err(|error| (StatusCode::UNPROCESSABLE_ENTITY, error.to_string()))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, base_url, model] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give BASE_URL MODEL".into());
    };
    let assistant = Arc::new(Assistant::new(bpmn::llm::Compatible::new(base_url, model)?));
    let app = Router::new().route("/edit", post(edit)).with_state(assistant);
    Ok(axum::serve(tokio::net::TcpListener::bind("127.0.0.1:8401").await?, app).await?)
}

#[tokio::test]
async fn it_edits_and_tells_of_a_bad_file() {
    let script = bpmn::llm::Scripted::new().with_text(include_str!("../../examples/notify-sales.json"));
    let assistant = Arc::new(Assistant::new(script));
    let ask =
        |xml: &str| edit(State(assistant.clone()), Json(Asked { xml: xml.into(), request: "notify sales".into() }));
    assert!(ask(include_str!("../../examples/order.bpmn")).await.unwrap()["xml"].to_string().contains("Notify sales"));
    assert!(ask("<nothing").await.unwrap_err().1.contains("cut off"));
}
