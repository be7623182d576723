//! What the assistant's tests share.
#![allow(dead_code, reason = "each test binary uses a part")]

use bpmn_assistant::{Answer, Assistant, AssistantError};
use bpmn_edit::Editor;
use bpmn_ir::outline::Outline;
use bpmn_ir::{Brief, Extensions, Model};
use bpmn_llm::Scripted;
use bpmn_validate::{Rules, Soundness};
use serde_json::Value;

pub fn checked(model: Model) -> Editor {
    Editor::new(model).with_check(Rules::new()).with_check(Soundness::new())
}

pub fn editor(outline: Value) -> Editor {
    let none = Extensions::new();
    checked(Outline::parse(&outline.to_string(), &none).unwrap().to_model(&none).unwrap())
}

pub fn script<T: ToString>(replies: impl IntoIterator<Item = T>) -> Scripted {
    replies.into_iter().fold(Scripted::new(), |script, reply| script.with_text(reply.to_string()))
}

/// Asks, and accepts what is proposed.
pub fn ask(script: &Scripted, editor: &mut Editor, request: &str) -> Result<Answer, AssistantError> {
    let answer = pollster::block_on(Assistant::new(script.clone()).request(editor, request).send())?;
    answer.proposal().into_iter().for_each(|proposal| drop(editor.accept(proposal).unwrap()));
    Ok(answer)
}

/// The last message of a call.
pub fn told(script: &Scripted, call: usize) -> String {
    script.requests()[call].messages().last().unwrap().text()
}

/// The brief by labels on one line, without the word `task` and quotes.
pub fn flow(editor: &Editor) -> String {
    let brief = Brief::by_labels(editor.model(), editor.extensions()).unwrap().to_string();
    brief.replace("task ", "").replace('"', "").lines().map(str::trim).collect::<Vec<_>>().join(" | ")
}
