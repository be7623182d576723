//! `bpmn compile`: an agentic model becomes plain executable BPMN.

use std::path::PathBuf;

use bpmn::agentic::decide::{Ties, Voting};
use bpmn::agentic::{Compiler, Target};
use bpmn::api::Document;

use super::document::{self, Format};
use crate::failure::Failure;
use crate::files;
use crate::limits::options;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The agentic diagram
    file: PathBuf,
    /// Where to write the executable one; `.svg` and `.png` give a picture of it
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The engine
    #[arg(long, value_enum, default_value_t = TargetName::Plain)]
    target: TargetName,
    /// The most results that one agent gives in a reflection or a debate
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The percentage of the agents that must vote
    #[arg(long, value_name = "PERCENT", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=100))]
    quorum: u8,
    /// Which proposal wins a tie
    #[arg(long, value_enum, default_value_t = TiesName::Undecided)]
    ties: TiesName,
    /// Weigh each vote by its agent's trust
    #[arg(long)]
    weighted: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TargetName {
    /// No vendor's extensions, and conditions in Python, as for SpiffWorkflow
    Plain,
    /// Job types and FEEL conditions
    Camunda8,
    /// External tasks and `${…}` conditions
    Camunda7,
    /// The same, in Operaton's namespace
    Operaton,
    /// External worker tasks and `${…}` conditions
    Flowable,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TiesName {
    /// None
    Undecided,
    /// That of the first agent
    First,
    /// That of the most trusted agent
    MostTrusted,
}

impl Arguments {
    fn compiler(&self) -> Compiler {
        let target = match self.target {
            TargetName::Plain => Target::Plain,
            TargetName::Camunda8 => Target::Camunda8,
            TargetName::Camunda7 => Target::Camunda7,
            TargetName::Operaton => Target::Operaton,
            TargetName::Flowable => Target::Flowable,
        };
        let ties = match self.ties {
            TiesName::Undecided => Ties::Undecided,
            TiesName::First => Ties::First,
            TiesName::MostTrusted => Ties::MostTrusted,
        };
        let voting = Voting::new().with_quorum(self.quorum).with_ties(ties).with_weighted(self.weighted);
        Compiler::new().with_target(target).with_rounds(self.rounds).with_voting(voting)
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { file, output, .. } = arguments;
    let format = Format::named_by(output)?.unwrap_or(Format::Bpmn);
    if format == Format::Json {
        return Err(files::fault(output, "an outline holds no jobs; write to a `.bpmn` file"));
    } else if files::is_same(file, output) {
        return Err(files::fault(output, "is the input too, and compiling cannot be undone; give another output"));
    }
    let document = Document::new(document::read(file)?, options());
    let (compiled, errors) =
        document.compile(&arguments.compiler()).map_err(|error| Failure::refused(error).in_file(file))?;
    document::Source::default().write(compiled.model(), format, output)?;
    let errors = errors
        .iter()
        .map(|error| format!("it may not run, because of {}[{}]: {}", error.severity(), error.rule(), error.message()));
    files::tell_notes(output, compiled.notes().iter().cloned().chain(errors).map(|note| files::harmless_lines(&note)));
    Ok(())
}
