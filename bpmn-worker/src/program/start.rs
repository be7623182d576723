//! `bpmn-worker start`: a diagram becomes a running instance.

use std::path::{Path, PathBuf};

use bpmn_worker::agentic::ir::{Element, Event, Kind, Model, Process};
use bpmn_worker::agentic::{AgenticElement, Compiler, Variables};

use crate::{Outcome, print, read_settings, tell};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The diagram, with agents or compiled already
    file: PathBuf,
    /// The text of the case, for the variable `input`
    #[arg(long, value_name = "TEXT")]
    input: Option<String>,
    /// The id of the process to start [default: the first with a plain start event]
    #[arg(long, value_name = "ID")]
    process: Option<String>,
    /// How many instances to start
    #[arg(long, value_name = "NUMBER", default_value_t = 1)]
    count: u32,
}

pub(crate) async fn run(settings: &Path, Arguments { file, input, process, count }: &Arguments) -> Outcome {
    let (settings, fault) =
        (read_settings(settings)?, |cause: &dyn std::fmt::Display| format!("{}: {cause}", file.display()));
    let mut model =
        bpmn_xml::read(&std::fs::read(file).map_err(|error| fault(&error))?).map_err(|error| fault(&error))?;
    if model.all::<Element<'_>>().any(|element| element.profile().is_some()) {
        let compiled = Compiler::new().with_target(settings.target()).compile(&model).map_err(|error| fault(&error))?;
        compiled.notes().iter().for_each(|note| tell(format_args!("note: {note}")));
        model = compiled.into_model();
    }
    let process = process.as_deref().or(first_startable(&model));
    let process = process.ok_or_else(|| fault(&"no process has a plain start event; give --process"))?;
    let variables = Variables::from_iter(input.as_deref().map(|input| ("input".to_owned(), input.into())));
    let (engine, bytes) = (settings.engine()?, bpmn_xml::write(&model));
    for _ in 0..*count {
        print(&(engine.start(&bytes, process, &variables).await? + "\n"))?;
    }
    Ok(())
}

fn first_startable(model: &Model) -> Option<&str> {
    let is_plain =
        |start: Element<'_>| start.cast::<Event<'_>>().is_some_and(|start| start.triggers().next().is_none());
    model.processes().find(|process: &Process<'_>| process.children_of(Kind::StartEvent).any(is_plain))?.id()
}
