//! `bpmn perform`: one step of a compiled model, for an engine in any language to call.

use std::path::PathBuf;

use bpmn::agentic::{Crew, Human, Job, Review, ReviewRequest, Variables};
use bpmn::llm::{Scripted, async_trait};
use serde_json::json;

use super::document;
use crate::failure::Failure;
use crate::{files, provider};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The diagram that `bpmn compile` wrote
    file: PathBuf,
    /// The id of the step
    step: String,
    /// The variables of the process instance, as a JSON object
    #[arg(long, value_name = "FILE")]
    variables: Option<PathBuf>,
    /// For a human review: the result will do
    #[arg(long, conflicts_with = "reject")]
    approve: bool,
    /// For a human review: the agent is to try again, and is told this
    #[arg(long, value_name = "FEEDBACK")]
    reject: Option<String>,
    #[command(flatten, next_help_heading = "Language model")]
    model: provider::Choice,
}

struct Given(Review);

#[async_trait]
impl Human for Given {
    async fn review(&self, _: &ReviewRequest<'_>) -> Option<Review> {
        Some(self.0.clone())
    }
}

pub(crate) fn run(Arguments { file, step, variables, approve, reject, model }: &Arguments) -> Result<(), Failure> {
    let compiled = document::read(file)?;
    let step = compiled.find(step).map_err(|error| files::fault(file, error))?;
    let job = Job::of(step).map_err(|error| {
        files::fault(file, format_args!("the job of {step} cannot be read: {error}; compile again"))
    })?;
    let job = job.ok_or_else(|| {
        files::fault(file, format_args!("{step} has no job; `bpmn compile` gives one to each step of an agent"))
    })?;
    let variables = match variables {
        Some(path) => {
            let value = bpmn::ir::json::parse(&files::read_text(path)?).map_err(|error| files::fault(path, error))?;
            value.as_object().cloned().ok_or_else(|| files::fault(path, "the variables must be a JSON object"))?
        }
        None => Variables::new(),
    };
    if let Some(fault) = job.fault_in(&variables) {
        return Err(Failure::input(fault));
    }
    let crew = match (job.needs_human(), reject.clone().map(Review::reject).or(approve.then(Review::approve))) {
        (true, Some(review)) => Crew::new(Scripted::new()).with_human(Given(review)),
        (true, None) => return Err(Failure::input(format_args!("{step} is a person's; give --approve or --reject"))),
        (false, Some(_)) => {
            return Err(Failure::input(format_args!("{step} is an agent's; leave out --approve and --reject")));
        }
        (false, None) => {
            let crew = Crew::new(model.provider()?).with_max_output_tokens(model.settings.max_output_tokens);
            if let Some(temperature) = model.settings.temperature { crew.with_temperature(temperature) } else { crew }
        }
    };
    let (variables, record) = pollster::block_on(crew.perform(&job, &variables));
    if let Some(setback) = record.setback() {
        return Err(Failure::reported(3).summed_up(&setback.to_string()));
    }
    files::print(format!("{:#}\n", json!({"variables": variables, "record": record})))
}
