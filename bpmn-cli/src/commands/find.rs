//! `bpmn find`: the elements that fit a query.

use std::path::PathBuf;

use bpmn::ir::Model;
use bpmn::project::{Query, SymbolKind};

use super::document;
use crate::failure::Failure;
use crate::files::{self, Inputs};
use crate::parallel;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The diagrams and folders to search
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to print what is found
    #[arg(long, value_enum, default_value_t = Style::Text)]
    format: Style,
    #[command(flatten)]
    query: QueryOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Style {
    /// Lines for people
    Text,
    /// JSON for programs
    Json,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Which elements (all must fit)")]
pub(super) struct QueryOptions {
    /// A type such as userTask, or task, activity, event, gateway or pool
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<String>,
    /// A part of the label, in any case
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// The label or id of a lane
    #[arg(long)]
    lane: Option<String>,
    /// An engine setting, such as assignee or assignee=maria
    #[arg(long, value_name = "KEY[=VALUE]")]
    setting: Option<String>,
    /// The process with this id, and its callers
    #[arg(long, value_name = "ID", group = "symbol")]
    process: Option<String>,
    /// What sends or waits for the message with this name
    #[arg(long, value_name = "NAME", group = "symbol")]
    message: Option<String>,
    /// What throws or catches the signal with this name
    #[arg(long, value_name = "NAME", group = "symbol")]
    signal: Option<String>,
    /// What throws or catches the error with this code
    #[arg(long, value_name = "CODE", group = "symbol")]
    error_code: Option<String>,
    /// The tasks and listeners with this job type or topic
    #[arg(long, value_name = "NAME", group = "symbol")]
    job_type: Option<String>,
    /// What reads or writes this variable
    #[arg(long, value_name = "NAME", group = "symbol")]
    variable: Option<String>,
    /// The tasks that evaluate the decision with this id
    #[arg(long, value_name = "ID", group = "symbol")]
    decision: Option<String>,
    /// What shows the form with this id
    #[arg(long, value_name = "ID", group = "symbol")]
    form: Option<String>,
}

impl QueryOptions {
    pub(super) fn query(&self) -> Result<Query, Failure> {
        let mut query = self.kind.iter().fold(Query::new(), Query::with_type);
        query = self.label.iter().fold(query, Query::with_label);
        query = self.lane.iter().fold(query, Query::with_lane);
        query = self.setting.iter().fold(query, Query::with_setting);
        for (kind, name) in [
            (SymbolKind::Process, &self.process),
            (SymbolKind::Message, &self.message),
            (SymbolKind::Signal, &self.signal),
            (SymbolKind::ErrorCode, &self.error_code),
            (SymbolKind::JobType, &self.job_type),
            (SymbolKind::Variable, &self.variable),
            (SymbolKind::Decision, &self.decision),
            (SymbolKind::Form, &self.form),
        ] {
            query = name.iter().fold(query, |query, name| query.with_symbol(kind, name));
        }
        // A misspelt type or setting is reported once, and not for each file.
        query.find("", &Model::new())?;
        Ok(query)
    }
}

pub(crate) fn run(Arguments { paths, format, query }: &Arguments) -> Result<(), Failure> {
    let (query, inputs) = (query.query()?, Inputs::of(paths, None)?);
    let (mut all, mut has_failed) = (Vec::new(), false);
    let search = |input: &files::Input| Ok(query.find(&files::name(&input.path), &document::read(&input.path)?)?);
    parallel::each(&inputs.diagrams, search, |_, found: Result<_, Failure>| {
        has_failed |= found.map(|found| all.extend(found)).map_err(|failure| failure.report()).is_err();
        Ok(())
    })?;
    match format {
        Style::Json => files::print_json(&all)?,
        Style::Text if all.is_empty() => files::tell("no element fits"),
        Style::Text => files::print(all.iter().map(|found| format!("{found}\n")).collect::<String>())?,
    }
    if has_failed { Err(Failure::reported(2)) } else { Ok(()) }
}
