//! `bpmn new`: a described process becomes a diagram.

use std::path::{Path, PathBuf};

use bpmn::api::Document;

use super::asking::{self, Asking, Heard, Images};
use super::document::{Format, Source};
use super::settings::SettingsOptions;
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The process in plain words, or a text file that describes it
    #[arg(value_name = "TEXT", required_unless_present = "images")]
    description: Option<String>,
    /// Where to write the diagram; its extension names the format
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    images: Images,
    #[command(flatten)]
    settings: SettingsOptions,
    #[command(flatten)]
    asking: Asking,
}

pub(crate) fn run(Arguments { description, output, images, settings, asking }: &Arguments) -> Result<(), Failure> {
    let format = Format::named_by(output)?.unwrap_or(Format::Bpmn);
    files::require_folder(output)?;
    let description = text_of(description.as_deref().unwrap_or("Draw the process that the image shows."), output)?;
    let (mut document, images) = (Document::blank(settings.for_file(output)?.options), images.read()?);
    let mut source = Source::default();
    source.seen.watch(output);
    let assistant = asking.assistant()?;
    let Heard { answer, words } =
        asking::send(assistant.request(document.editor(), description), images, std::future::pending())?;
    let proposal =
        answer.proposal().ok_or_else(|| Failure::refused(format!("the model drew no process\n{words}").trim_end()))?;
    document.editor().accept(proposal)?;
    let (notes, problems) = document.finish().map_err(|error| files::fault(output, error))?;
    source.write(document.model(), format, output)?;
    let (brief, _) = document.brief(&[], None).map_err(|error| files::fault(output, error))?;
    let notes = notes.iter().map(|note| format!("note: {note}\n"));
    let remarks: String = notes.chain(problems.iter().map(|problem| format!("{problem}\n"))).collect();
    files::print_beside(output, &format!("{words}{brief}{remarks}"))
}

/// A single word with an extension is a file's name even if there is no such file, since it describes no process.
fn text_of(argument: &str, output: &Path) -> Result<String, Failure> {
    let path = Path::new(argument);
    let is_name = argument.is_ascii() && !argument.contains(' ') && path.extension().is_some_and(|it| !it.is_empty());
    if !(is_name || path.is_file() || files::is_standard_stream(path)) {
        return Ok(argument.to_owned());
    }
    files::require_apart(path, output)?;
    files::read_text(path)
}
