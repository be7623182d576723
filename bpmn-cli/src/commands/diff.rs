//! `bpmn diff`: how one diagram differs from another.

use std::path::PathBuf;

use super::document;
use super::picture::{self, PictureOptions};
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The earlier diagram
    old: PathBuf,
    /// The later diagram
    new: PathBuf,
    /// How to print the differences
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Also write a picture of the differences, as `.svg` or `.png`
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One sentence a line
    Text,
    /// Every difference with its kind and ids
    Json,
}

pub(crate) fn run(Arguments { old, new, format, output }: &Arguments) -> Result<(), Failure> {
    if files::is_standard_stream(old) && files::is_standard_stream(new) {
        return Err(Failure::input("only one of the two diagrams can come from standard input"));
    }
    let usage = "the differences are written as a picture; name a `.svg` or `.png` file";
    let picture =
        output.as_deref().map(|path| picture::format_of(path, usage).map(|format| (path, format))).transpose()?;
    let (old, new) = (document::read(old)?, document::read(new)?);
    let diff = bpmn::edit::diff(&old, &new);
    if let Some((path, format)) = picture {
        let options = PictureOptions::default();
        let picture =
            bpmn::diff_picture(&old, &new, &diff, &options.renderer()).map_err(|error| files::fault(path, error))?;
        options.write(&picture, format, path)?;
        if files::is_standard_stream(path) {
            return Ok(());
        }
    }
    files::print(match format {
        Format::Text => diff.to_string(),
        Format::Json => serde_json::to_string_pretty(&diff).map_err(Failure::input)? + "\n",
    })
}
