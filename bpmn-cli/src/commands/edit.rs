//! `bpmn edit`: a sentence becomes one batch.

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
    let Heard { answer, words } =
        asking::send(assistant.request(&mut editor, request), images, std::future::pending())?;
    let changes = match answer.proposal() {
        Some(proposal) => edited.apply(&mut editor, &source, proposal.operations())?,
        None if edited.overwrites_input() => return files::print(words + "nothing changed\n"),
        None => "nothing changed\n".to_owned(),
    };
    edited.finish(&editor, &mut source, &(words + &changes))
}
