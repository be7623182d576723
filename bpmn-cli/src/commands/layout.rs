//! `bpmn layout`: a new drawing, and nothing else changes.

use std::path::Path;

use bpmn::layout::{AutoLayout, Orientation};

use super::batch::{Batch, kept_name};
use super::document::{self, Format};
use crate::failure::Failure;
use crate::files;
use crate::limits::options;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    batch: Batch,
    /// Draw only what has no shape yet, and move nothing
    #[arg(long)]
    missing: bool,
    /// The gap between a node and the next, from 30 to 500 pixels
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(30..=500))]
    spacing: u32,
    /// Draw from top to bottom [default: only where the pools are vertical already]
    #[arg(long, conflicts_with_all = ["horizontal", "missing"])]
    vertical: bool,
    /// Draw from left to right, also where the pools are vertical
    #[arg(long, conflicts_with = "missing")]
    horizontal: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let (mut layout, extensions) = (AutoLayout::new().with_spacing(arguments.spacing), options().extensions().clone());
    if arguments.vertical || arguments.horizontal {
        layout =
            layout.with_orientation(if arguments.vertical { Orientation::Vertical } else { Orientation::Horizontal });
    }
    let name = |input: &Path| kept_name(input, Format::Bpmn);
    arguments.batch.run(name, |input, output| {
        let (mut model, mut source) = document::open(input)?;
        let format = Format::named_by(output)?.unwrap_or(arguments.batch.unnamed_format(&source));
        if format == Format::Json {
            return Err(files::fault(output, "an outline holds no drawing; write to a `.bpmn` file"));
        }
        let mut tx = model.transaction().with_extensions(extensions.clone());
        let drawn = if arguments.missing { layout.complete(&mut tx) } else { layout.draw(&mut tx) };
        drawn.map_err(|error| files::fault(input, error))?;
        files::tell_notes(input, tx.commit().notes());
        source.write(&model, format, output)
    })
}
