//! `bpmn show`: the brief, or the trust at each node.

use std::path::PathBuf;

use bpmn::agentic::{Agentic, Trust};
use bpmn::api::Document;
use bpmn::ir::{Check, Severity};

use super::document;
use crate::failure::Failure;
use crate::files;
use crate::limits::options;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The diagram to show
    file: PathBuf,
    /// Show only the neighbourhood of these elements
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    around: Vec<String>,
    /// The most bytes to print [default: 2000 with --around, else no limit]
    #[arg(long, value_name = "BYTES")]
    budget: Option<usize>,
    /// Add each element's engine settings, such as its job type, mappings and form
    #[arg(long, conflicts_with = "trust")]
    settings: bool,
    /// Print how far the work of AI agents can be trusted at each node, from 0 to 100
    #[arg(long, conflicts_with_all = ["around", "budget"])]
    trust: bool,
}

pub(crate) fn run(Arguments { file, around, budget, settings, trust }: &Arguments) -> Result<(), Failure> {
    let model = document::read(file)?;
    if *trust {
        // An illegal score counts as none, which the table alone would hide.
        for problem in Agentic::new().check(&model).iter().filter(|problem| problem.severity() == Severity::Error) {
            files::tell(format_args!("{}: {problem}", file.display()));
        }
        return files::print(files::harmless_lines(&Trust::of(&model).to_string()));
    }
    let brief = if *settings { Document::brief_with_settings } else { Document::brief };
    let (text, notes) =
        brief(&Document::new(model, options()), around, *budget).map_err(|error| files::fault(file, error))?;
    files::tell_notes(file, notes);
    files::print(text)
}
