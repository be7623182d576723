//! `bpmn convert`: through the model and out again.

use std::path::Path;

use super::batch::{Batch, converted_name};
use super::document::{self, Format};
use super::picture::PictureOptions;
use crate::failure::Failure;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    batch: Batch,
    /// The format to write, where no extension names it
    #[arg(long, value_name = "FORMAT", conflicts_with = "in_place")]
    to: Option<Format>,
    #[command(flatten)]
    picture: PictureOptions,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { batch, to, .. } = arguments;
    let name = |input: &Path| converted_name(input, to.unwrap_or(Format::Bpmn));
    batch.run(name, |input, output| {
        let named = Format::named_by(output)?;
        if let Some(to) = to.filter(|&to| named.is_some_and(|named| named != to)) {
            return Err(files::fault(
                output,
                format_args!("its extension names another format than --to {}", to.extension()),
            ));
        }
        let (model, mut source) = document::open(input)?;
        let format = to.or(named).unwrap_or(batch.unnamed_format(&source));
        source.write_with(&model, format, output, &arguments.picture)
    })
}
