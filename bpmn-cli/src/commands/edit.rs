//! `bpmn edit`: a sentence becomes one batch.

use std::io::IsTerminal;
use std::path::Path;

use bpmn::assistant::{Answer, Reading};

use super::asking::{self, Asking, Heard, Images};
use super::edited::Edited;
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    edited: Edited,
    /// What should change, in plain words
    request: String,
    #[command(flatten)]
    images: Images,
    #[command(flatten)]
    asking: Asking,
}

pub(crate) fn run(Arguments { edited, request, images, asking }: &Arguments) -> Result<(), Failure> {
    let ((mut editor, mut source), images) = (edited.open()?, images.read()?);
    source.seen.watch(edited.destination());
    let assistant = asking.assistant()?;
    let Heard { answer, mut words } =
        asking::send(assistant.request(&mut editor, request), images, std::future::pending())?;
    let mut proposal = answer.proposal();
    if !answer.readings().is_empty() && std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        files::tell(std::mem::take(&mut words) + "Type its number, or only Enter to change nothing.");
        proposal = picked(&answer)?.and_then(Reading::proposal);
    }
    let changes = match proposal {
        Some(proposal) => edited.apply(&mut editor, &source, proposal.operations())?,
        None if edited.overwrites_input() => return files::print(words + "nothing changed\n"),
        None => "nothing changed\n".to_owned(),
    };
    edited.finish(&editor, &mut source, &(words + &changes))
}

fn picked(answer: &Answer) -> Result<Option<&Reading>, Failure> {
    let mut line = String::new();
    std::io::stdin().read_line(&mut line).map_err(|error| files::fault(Path::new("standard input"), error))?;
    Ok(line.trim().parse::<usize>().ok().and_then(|number| answer.readings().get(number.checked_sub(1)?)))
}
