//! The examples that a small model learns from, as earlier turns of its conversation.
//!
//! In their files, `@` starts the outline of a diagram, `>` a request, and `<` the reply to it.

use bpmn_ir::outline::Outline;
use bpmn_ir::{Brief, Extensions, Model, ModelError};
use bpmn_llm::Message;

use crate::dialect::message;

/// `written` puts a reply in sentences into the syntax in use.
pub(super) fn of_edits(written: impl Fn(&str) -> String) -> Result<Vec<Message>, ModelError> {
    messages(include_str!("edit-examples.txt"), written)
}

pub(super) fn of_creation() -> Result<Vec<Message>, ModelError> {
    messages(include_str!("create-examples.txt"), str::to_owned)
}

fn messages(text: &str, written: impl Fn(&str) -> String) -> Result<Vec<Message>, ModelError> {
    let (mut messages, mut diagram) = (Vec::new(), String::new());
    for (mark, rest) in entries(text) {
        match mark {
            "@" => diagram = Brief::by_labels(&model(rest)?, &Extensions::new())?.to_string(),
            ">" => messages.push(Message::user(message(&std::mem::take(&mut diagram), "", rest))),
            _ => messages.push(Message::assistant(written(rest))),
        }
    }
    Ok(messages)
}

fn entries(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| line.split_once(' '))
}

fn model(outline: &str) -> Result<Model, ModelError> {
    let extensions = Extensions::new();
    Outline::parse(outline, &extensions)?.to_model(&extensions)
}

#[cfg(test)]
mod tests {
    use bpmn_edit::Editor;
    use bpmn_validate::{Rules, Soundness, Verdict};

    use super::*;
    use crate::dialect::Situation;

    #[test]
    fn every_example_does_what_it_says_and_leaves_a_sound_diagram() {
        for text in [include_str!("edit-examples.txt"), include_str!("create-examples.txt")] {
            let (mut diagram, mut request) = (Model::new(), "");
            for (mark, rest) in entries(text) {
                match mark {
                    "@" => diagram = model(rest).unwrap(),
                    ">" => request = rest,
                    _ => {
                        let mut editor = Editor::new(diagram.clone()).with_check(Rules::new());
                        let situation = Situation {
                            editor: &editor,
                            request,
                            is_read_only: false,
                            is_excerpt: false,
                            is_widened: false,
                            starts_over: false,
                            has_grammar: true,
                        };
                        let said = serde_json::from_str(rest).or_else(|_| crate::compact::parse(situation, rest));
                        let reply = said.and_then(|said| crate::compact::read(situation, said));
                        let reply = reply.unwrap_or_else(|fault| panic!("{request}: {fault}"));
                        let outcome =
                            editor.apply(&reply.operations).unwrap_or_else(|fault| panic!("{request}: {fault}"));
                        let is_words =
                            rest.starts_with(r#"{"a"#) || rest.starts_with("Answer") || rest.contains("Missing");
                        assert_eq!(reply.left_out, [""; 0], "{request}");
                        assert_eq!(outcome.changes().is_empty(), is_words, "{request}: {}", reply.text);
                        assert!(outcome.report().problems().iter().all(|it| it.rule() != "unreachable"), "{request}");
                        assert_eq!(Soundness::new().analyze(editor.model()).verdict(), Verdict::Sound, "{request}");
                    }
                }
            }
        }
    }
}
