//! `bpmn convert`: through the model and out again.

use super::batch::Batch;
use super::document::{self, Format};
use super::picture::PictureOptions;
use crate::failure::Failure;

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
    arguments.batch.run(arguments.to.unwrap_or(Format::Bpmn), |input, output| {
        let format = arguments.to.or(Format::named_by(output)?).unwrap_or(Format::Bpmn);
        let (model, source) = document::open(input)?;
        source.write_with(&model, format, output, &arguments.picture)
    })
}
