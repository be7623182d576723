//! `bpmn edit`: a sentence becomes one batch.

use super::edited::Edited;
use crate::failure::Failure;
use crate::{files, provider};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    edited: Edited,
    /// What should change, in plain words
    request: String,
    #[command(flatten)]
    model: provider::Choice,
}

pub(crate) fn run(Arguments { edited, request, model }: &Arguments) -> Result<(), Failure> {
    if request.trim().is_empty() {
        return Err(Failure::input("the request is empty; say what should change"));
    }
    let (mut editor, source) = edited.open()?;
    let assistant = model.assistant()?;
    files::tell("asking the model…");
    let answer = pollster::block_on(assistant.request(&mut editor, request).send())?;
    let usage = answer.usage();
    files::tell(format_args!(
        "calls: {}, tokens in: {}, tokens out: {}",
        answer.calls(),
        usage.input_tokens(),
        usage.output_tokens()
    ));
    let words = match answer.proposal() {
        Some(proposal) => edited.apply(&mut editor, &source, proposal.operations())?,
        // A model's words must not drive the terminal.
        None => format!("{}\nnothing changed\n", answer.text().replace(|c: char| c.is_control() && c != '\n', " ")),
    };
    edited.finish(&editor, &source, words.trim_start())
}
