//! `bpmn schema`: the JSON Schemas of what the command reads.

use bpmn::edit::{Operation, SchemaStyle, Tool};
use bpmn::ir::outline::Outline;
use serde_json::json;

use crate::failure::Failure;
use crate::files;
use crate::limits::options;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Which schema to print [default: outline, operations and tools, under their names]
    which: Option<Which>,
    /// Write the tools without `$ref` or unions, for APIs that refuse those
    #[arg(long)]
    flat: bool,
    /// Let the tools describe engine settings too, which triples their size
    #[arg(long)]
    settings: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Which {
    /// A whole diagram as JSON
    Outline,
    /// A batch for `bpmn apply`
    Operations,
    /// The operations as tool definitions for a language model
    Tools,
    /// The requests and responses of the JSON API
    Api,
}

pub(crate) fn run(Arguments { which, flat, settings }: &Arguments) -> Result<(), Failure> {
    let extensions = options().extensions().clone();
    let extensions = if *settings { extensions.showing_all() } else { extensions };
    let tools = Tool::all(if *flat { SchemaStyle::Flat } else { SchemaStyle::Recursive }, &extensions);
    let (outline, operations) = (Outline::schema(&extensions), Operation::batch_schema(&extensions));
    let schema = match which {
        Some(Which::Outline) => outline,
        Some(Which::Operations) => operations,
        Some(Which::Tools) => json!(tools),
        Some(Which::Api) => bpmn::api::schema(&extensions),
        None => json!({"outline": outline, "operations": operations, "tools": tools}),
    };
    files::print(format!("{schema:#}\n"))
}
