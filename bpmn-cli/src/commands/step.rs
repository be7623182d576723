//! `bpmn step` and `bpmn order`: a run one move at a time, and what can happen around a step.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use bpmn::api::Document;
use bpmn::ir::Model;
use bpmn::render::{Picture, RenderError, Renderer};
use bpmn::tokens::Explorer;

use super::document;
use super::find::Style;
use super::picture::{PictureOptions, format_of};
use crate::failure::Failure;
use crate::files;
use crate::limits::options;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The diagram to step through
    file: PathBuf,
    /// The moves to take from the start: each a number from the list before it, or the id or label of a node or flow
    #[arg(value_name = "MOVE")]
    moves: Vec<String>,
    /// How to print where the run stands
    #[arg(long, value_enum, default_value_t = Style::Text)]
    format: Style,
    /// Also draw it, as `.svg` or `.png`
    #[arg(short, long, value_name = "PICTURE")]
    output: Option<PathBuf>,
}

pub(crate) fn run(Arguments { file, moves, format, output }: &Arguments) -> Result<(), Failure> {
    let document = Document::new(read_process(file)?, options());
    let state = document.step(moves).map_err(|error| files::fault(file, error))?;
    report(&state, *format, output.as_deref(), |renderer| bpmn::state_picture(document.model(), &state, renderer))
}

#[derive(clap::Args)]
pub(crate) struct OrderArguments {
    /// The diagram to ask about
    file: PathBuf,
    /// The id or label of a step
    step: String,
    /// A second step, to compare the two
    other: Option<String>,
    /// How to print the answer
    #[arg(long, value_enum, default_value_t = Style::Text)]
    format: Style,
    /// The most states to visit for each part of the answer
    #[arg(long, value_name = "STATES", default_value_t = Explorer::BUDGET)]
    budget: usize,
}

pub(crate) fn order(OrderArguments { file, step, other, format, budget }: &OrderArguments) -> Result<(), Failure> {
    let model = document::read(file)?;
    let (explorer, fault) = (Explorer::new(&model).with_budget(*budget), |error| files::fault(file, error));
    files::print(match other {
        Some(other) => written(&explorer.relation(step, other).map_err(fault)?, *format)?,
        None => written(&explorer.neighbours(step).map_err(fault)?, *format)?,
    })
}

/// Reads a diagram that has something to run.
pub(super) fn read_process(file: &Path) -> Result<Model, Failure> {
    let has_steps =
        |model: &Model| model.processes().any(|process| process.children().any(|it| it.kind().is_flow_node()));
    Some(document::read(file)?).filter(has_steps).ok_or_else(|| files::fault(file, "has no process with steps to run"))
}

pub(super) fn written(result: &(impl Display + serde::Serialize), style: Style) -> Result<String, Failure> {
    match style {
        Style::Text => Ok(files::harmless_lines(&result.to_string())),
        Style::Json => Ok(serde_json::to_string_pretty(result).map_err(Failure::input)? + "\n"),
    }
}

/// Prints a result, and draws it too if there is an output for that.
pub(super) fn report(
    result: &(impl Display + serde::Serialize),
    style: Style,
    output: Option<&Path>,
    draw: impl FnOnce(&Renderer) -> Result<Picture, RenderError>,
) -> Result<(), Failure> {
    let Some(output) = output else { return files::print(written(result, style)?) };
    write_picture(output, draw)?;
    files::print_beside(output, &written(result, style)?)
}

pub(super) fn write_picture(
    path: &Path,
    draw: impl FnOnce(&Renderer) -> Result<Picture, RenderError>,
) -> Result<(), Failure> {
    let (flags, format) = (PictureOptions::default(), picture_format(path)?);
    flags.write(&draw(&flags.renderer()).map_err(|error| files::fault(path, error))?, format, path)
}

pub(super) fn picture_format(path: &Path) -> Result<document::Format, Failure> {
    format_of(path, "the output is a picture; write `.svg` or `.png`")
}
