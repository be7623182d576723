//! `bpmn ask`: a question about a diagram.

use std::path::PathBuf;

use super::asking::{self, Asking, Images};
use super::document;
use crate::failure::Failure;
use crate::files;
use crate::limits::options;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The diagram
    file: PathBuf,
    /// The question, in plain words
    question: String,
    #[command(flatten)]
    images: Images,
    #[command(flatten)]
    asking: Asking,
}

pub(crate) fn run(Arguments { file, question, images, asking }: &Arguments) -> Result<(), Failure> {
    let mut editor = options().editor(document::read(file)?);
    let (images, assistant) = (images.read()?, asking.assistant()?);
    let turn = assistant.request(&mut editor, question).read_only();
    files::print(asking::send(turn, images, std::future::pending())?.words)
}
