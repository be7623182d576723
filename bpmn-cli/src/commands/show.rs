//! `bpmn show`: the brief, or the trust at each node.

use std::path::PathBuf;

use bpmn::agentic::{Agentic, Trust};
use bpmn::ir::{Brief, Check, Severity};

use super::document;
use crate::failure::Failure;
use crate::files;

/// The size of an excerpt for which none is given: about a screen.
const USUAL_BUDGET: usize = 2000;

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
    /// Print how far the work of AI agents can be trusted at each node, from 0 to 100
    #[arg(long, conflicts_with_all = ["around", "budget"])]
    trust: bool,
}

pub(crate) fn run(Arguments { file, around, budget, trust }: &Arguments) -> Result<(), Failure> {
    let model = document::read(file)?;
    if *trust {
        // An illegal score counts as none, which the table alone would hide.
        for problem in Agentic::new().check(&model).iter().filter(|problem| problem.severity() == Severity::Error) {
            files::tell(format_args!("{}: {problem}", file.display()));
        }
        return files::print(files::harmless_lines(&Trust::of(&model).to_string()));
    }
    let brief = Brief::of(&model, &document::extensions()).map_err(|error| files::fault(file, error))?;
    brief.notes().iter().for_each(|note| files::tell(format_args!("{}: note: {note}", file.display())));
    let found: Result<Vec<_>, _> = around.iter().map(|id| model.find(id).map(|element| element.handle())).collect();
    let around = found.map_err(|error| files::fault(file, error))?;
    let budget = budget.or((!around.is_empty()).then_some(USUAL_BUDGET));
    files::print(budget.map_or_else(|| brief.to_string(), |budget| brief.excerpt(&around, budget)))
}
