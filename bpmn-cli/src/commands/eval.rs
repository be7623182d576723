//! `bpmn eval`: scores for diagrams, and for language models.

use std::fmt::Display;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use bpmn::eval::{Comparison, DescriptionSuite, EditSuite, EvalError, Record, Runner, Selection};

use super::asking::Asking;
use super::document;
use crate::failure::Failure;
use crate::{files, provider};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How to print the result
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Say how alike two diagrams are
    Compare {
        /// The one diagram
        one: PathBuf,
        /// The other
        other: PathBuf,
        /// How many steps the search for the edit distance may take [default: 100000]
        #[arg(long, value_name = "STEPS")]
        max_steps: Option<usize>,
        /// Let the language model match the labels, and not their stems
        #[arg(long)]
        match_by_model: bool,
        #[command(flatten)]
        model: provider::Choice,
    },
    /// Run a suite of process descriptions
    Descriptions {
        /// A folder of cases, each a folder with `description.txt` and reference `.bpmn` files
        suite: PathBuf,
        /// Let the language model match the labels too, and not their stems
        #[arg(long)]
        match_by_model: bool,
        #[command(flatten)]
        run: Run,
    },
    /// Score the references of each description against each other, with no language model
    References {
        /// A folder of cases, as for `descriptions`
        suite: PathBuf,
        #[command(flatten)]
        cases: Cases,
    },
    /// Run a suite of edit requests
    Edits {
        /// A JSONL file of requests with reference operations
        suite: PathBuf,
        #[command(flatten)]
        run: Run,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For people
    Text,
    /// The same figures, not rounded
    Json,
}

#[derive(clap::Args)]
struct Cases {
    /// Take the first case and every Nth after it
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    /// Take only these cases
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    only: Vec<String>,
}

#[derive(clap::Args)]
struct Run {
    /// The folder for `results.jsonl` and the diagrams. Cases that it has already are not run again
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
    #[command(flatten)]
    cases: Cases,
    /// Ask for the whole XML file in one call, as a baseline
    #[arg(long)]
    direct_xml: bool,
    #[command(flatten)]
    asking: Asking,
}

pub(crate) fn run(Arguments { command, format }: &Arguments) -> Result<(), Failure> {
    let tell = |record: &Record| files::tell(record.to_string().chars().map(files::harmless).collect::<String>());
    match command {
        Command::Compare { one, other, max_steps, match_by_model, model } => {
            if files::is_standard_stream(one) && files::is_standard_stream(other) {
                return Err(Failure::input("only one of the two diagrams can come from standard input"));
            }
            let (one, other) = (document::read(one)?, document::read(other)?);
            let mut comparison = if *match_by_model {
                pollster::block_on(Comparison::matched_by(&*model.provider()?, &one, &other))?
            } else {
                Comparison::new(&one, &other)
            };
            if let Some(steps) = *max_steps {
                comparison = comparison.with_budget(steps);
            }
            format.print(&comparison.score())
        }
        Command::Descriptions { suite, match_by_model, run } => {
            let suite = DescriptionSuite::read(suite)?;
            format.print(&pollster::block_on(run.runner(*match_by_model)?.descriptions(&suite, &run.out_dir, tell))?)
        }
        Command::References { suite, cases } => {
            format.print(&DescriptionSuite::read(suite)?.agreement(&cases.selection())?)
        }
        Command::Edits { suite, run } => {
            let suite = EditSuite::read(suite)?;
            format.print(&pollster::block_on(run.runner(false)?.edits(&suite, &run.out_dir, tell))?)
        }
    }
}

impl Cases {
    fn selection(&self) -> Selection {
        Selection::default().with_every(self.every.get()).with_only(&self.only)
    }
}

impl Run {
    fn runner(&self, match_by_model: bool) -> Result<Runner, Failure> {
        let (provider, name) =
            (Arc::new(self.asking.model.provider()?), self.asking.model.model.as_deref().unwrap_or("local"));
        let mut runner = Runner::new(provider.clone(), name)
            .with_selection(self.cases.selection())
            .with_direct_xml(self.direct_xml)
            .with_max_output_tokens(self.asking.model.settings.max_output_tokens);
        if let Some(temperature) = self.asking.model.settings.temperature {
            runner = runner.with_temperature(temperature);
        }
        if let Some(confidence) = self.asking.prompting.least_confidence {
            runner = runner.with_least_confidence(confidence);
        }
        if let Some(style) = self.asking.prompting.style() {
            runner = runner.with_style(style);
        }
        Ok(if match_by_model { runner.with_matcher(provider, name) } else { runner })
    }
}

impl Format {
    fn print(self, result: &(impl Display + serde::Serialize)) -> Result<(), Failure> {
        files::print(match self {
            Self::Text => result.to_string(),
            Self::Json => serde_json::to_string_pretty(result).map_err(Failure::input)? + "\n",
        })
    }
}

impl From<EvalError> for Failure {
    fn from(error: EvalError) -> Self {
        match error {
            EvalError::Provider(error) => error.into(),
            error @ EvalError::Matching(_) => Self::refused(error),
            other => Self::input(other),
        }
    }
}
