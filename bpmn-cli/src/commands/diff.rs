//! `bpmn diff`: how one diagram differs from another.

use std::path::PathBuf;

use super::document;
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
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One sentence a line
    Text,
    /// Every difference with its kind and ids
    Json,
}

pub(crate) fn run(Arguments { old, new, format }: &Arguments) -> Result<(), Failure> {
    if files::is_standard_stream(old) && files::is_standard_stream(new) {
        return Err(Failure::input("only one of the two diagrams can come from standard input"));
    }
    let diff = bpmn::edit::diff(&document::read(old)?, &document::read(new)?);
    files::print(match format {
        Format::Text => diff.to_string(),
        Format::Json => serde_json::to_string_pretty(&diff).map_err(Failure::input)? + "\n",
    })
}
