//! Serves one shared diagram from axum: `cargo run -p bpmn --features compatible --example serve -- FILE BASE_URL MODEL`.
//!
//! `POST /ask` takes a request as a JSON string, and answers with the model's words and perhaps a proposal.
//! `POST /accept` takes that proposal back, and answers with what changed and the new XML.

use std::error::Error;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use axum::{Json, Router};
use bpmn::assistant::Assistant;
use bpmn::edit::{Editor, Proposal};
use serde_json::{Value, json};

struct Server {
    assistant: Assistant,
    editor: Mutex<Editor>,
}

impl Server {
    fn new(assistant: Assistant, file: &[u8]) -> Result<Arc<Self>, Box<dyn Error>> {
        // With a limit on the history, memory stays bounded however long the server runs.
        let editor = bpmn::editor(bpmn::xml::read(file)?).with_max_history(100);
        Ok(Arc::new(Self { assistant, editor: Mutex::new(editor) }))
    }
}

type Reply = Result<Json<Value>, (StatusCode, String)>;

fn refusal(error: impl Error) -> (StatusCode, String) {
    (StatusCode::UNPROCESSABLE_ENTITY, error.to_string())
}

async fn ask(State(server): State<Arc<Server>>, Json(request): Json<String>) -> Reply {
    // The lock is held for the copy only, so others can edit while the language model works.
    let mut fork = server.editor.lock().map_err(refusal)?.fork();
    let answer = server.assistant.request(&mut fork, request).await.map_err(refusal)?;
    Ok(Json(json!({"text": answer.text(), "proposal": answer.proposal()})))
}

async fn accept(State(server): State<Arc<Server>>, Json(proposal): Json<Proposal>) -> Reply {
    let mut editor = server.editor.lock().map_err(refusal)?;
    let outcome = editor.accept(&proposal).map_err(refusal)?;
    Ok(Json(json!({"report": outcome.report(), "xml": bpmn::xml::write_string(editor.model())})))
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, file, base_url, model] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give FILE BASE_URL MODEL".into());
    };
    let server = Server::new(Assistant::new(bpmn::llm::Compatible::new(base_url, model)?), &std::fs::read(file)?)?;
    let app = Router::new().route("/ask", post(ask)).route("/accept", post(accept)).with_state(server);
    Ok(axum::serve(tokio::net::TcpListener::bind("127.0.0.1:8401").await?, app).await?)
}

#[tokio::test]
async fn it_accepts_a_proposal_once_and_tells_of_a_bad_file() {
    let script = bpmn::llm::Scripted::new().with_text(include_str!("../../examples/notify-sales.json"));
    let assistant = Assistant::new(script);
    let server = Server::new(assistant.clone(), include_bytes!("../../examples/order.bpmn")).unwrap();
    let answer = ask(State(server.clone()), Json("notify sales".into())).await.unwrap();
    let send_back = || accept(State(server.clone()), Json(serde_json::from_value(answer["proposal"].clone()).unwrap()));
    assert!(send_back().await.unwrap()["xml"].to_string().contains("Notify sales"));
    assert!(send_back().await.unwrap_err().1.contains("has changed"));
    assert!(Server::new(assistant, b"<nothing").err().unwrap().to_string().contains("cut off"));
}
