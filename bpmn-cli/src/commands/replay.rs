//! `bpmn replay`: an event log against a diagram.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use bpmn::api::{Document, ErrorKind, ReplayOptions};
use bpmn::replay::{Conformance, DateOrder};

use super::document;
use super::find::Style;
use super::step::{picture_format, report};
use crate::failure::Failure;
use crate::files;
use crate::limits::options;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The diagram
    model: PathBuf,
    /// The event log, in XES or CSV, either of them plain or gzipped
    log: PathBuf,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Style::Text)]
    format: Style,
    /// Also paint the result on the diagram, as `.svg` or `.png`
    #[arg(short, long, value_name = "PICTURE")]
    output: Option<PathBuf>,
    /// Add the alignment of each variant to the JSON
    #[arg(long)]
    alignments: bool,
    /// Exit with 1 unless every case fits
    #[arg(long)]
    strict: bool,
    /// The most states to visit for one case [default: 1000000]
    #[arg(long, value_name = "STATES")]
    budget: Option<usize>,
    /// Match an activity of the log to the step with this id or label; repeat it for others
    #[arg(long, value_name = "ACTIVITY=STEP", value_parser = pair, help_heading = "Activities")]
    map: Vec<(String, String)>,
    /// Leave out the events of an activity; repeat it for others
    #[arg(long, value_name = "ACTIVITY", help_heading = "Activities")]
    ignore: Vec<String>,
    /// A JSON object with the step of each activity, or null to leave it out
    #[arg(long, value_name = "FILE", help_heading = "Activities")]
    mapping: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the log")]
struct Reading {
    /// The column, or the attribute of an XES trace, that names the case
    #[arg(long, value_name = "NAME")]
    case_column: Option<String>,
    /// The column, or the attribute of an XES event, that names the activity
    #[arg(long, value_name = "NAME")]
    activity_column: Option<String>,
    /// The column, or the attribute of an XES event, that has the time
    #[arg(long, value_name = "NAME")]
    time_column: Option<String>,
    /// How times are spelled, such as '%d.%m.%Y %H:%M'
    #[arg(long, value_name = "FORMAT")]
    time_format: Option<String>,
    /// How to read a date such as 01/02/2026
    #[arg(long, value_name = "ORDER", value_parser = ["day-first", "month-first"])]
    date_order: Option<String>,
    /// Keep events in the order of the file, and measure no waiting
    #[arg(long, conflicts_with_all = ["time_column", "time_format", "date_order"])]
    ignore_times: bool,
    /// Keep only the events with this lifecycle transition, such as complete
    #[arg(long, value_name = "TRANSITION")]
    lifecycle: Option<String>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (activity, step) = text.rsplit_once('=').ok_or("write the activity, `=`, and the id or label of its step")?;
    Ok((activity.trim().to_owned(), step.trim().to_owned()))
}

pub(crate) fn run(arguments: &Arguments) -> Result<(), Failure> {
    let Arguments { model, log, format, output, .. } = arguments;
    output.as_deref().map(picture_format).transpose()?;
    let document = Document::new(document::read(model)?, options());
    let conformance = replay(&document, model, log, arguments.options()?)?;
    report(&conformance, *format, output.as_deref(), |it| bpmn::replay_picture(document.model(), &conformance, it))?;
    if arguments.strict && conformance.fitting_cases() < conformance.cases() {
        Err(Failure::reported(1))
    } else {
        Ok(())
    }
}

/// A log is streamed, so the limit on the size of files does not hold for it.
pub(super) fn replay(
    document: &Document,
    model: &Path,
    log: &Path,
    options: ReplayOptions,
) -> Result<Conformance, Failure> {
    let replayed = match files::is_standard_stream(log) {
        true => document.replay(io::stdin().lock(), options),
        false => document.replay(File::open(log).map_err(|error| files::fault(log, error))?, options),
    };
    replayed.map_err(|error| files::fault(if error.kind() == ErrorKind::Unreadable { log } else { model }, error))
}

impl Arguments {
    fn options(&self) -> Result<ReplayOptions, Failure> {
        let mut mapping = BTreeMap::<String, Option<String>>::new();
        if let Some(file) = &self.mapping {
            let fault =
                |error| files::fault(file, format_args!("is no JSON object of activities and their steps: {error}"));
            mapping = serde_json::from_str(&files::read_text(file)?).map_err(fault)?;
        }
        mapping.extend(self.map.iter().map(|(activity, step)| (activity.clone(), Some(step.clone()))));
        mapping.extend(self.ignore.iter().map(|activity| (activity.clone(), None)));

        let (reading, mut options) = (&self.reading, ReplayOptions::default());
        options.case_column = reading.case_column.clone();
        options.activity_column = reading.activity_column.clone();
        options.time_column = reading.time_column.clone();
        options.time_format = reading.time_format.clone();
        options.date_order = reading
            .date_order
            .as_deref()
            .map(|it| if it == "day-first" { DateOrder::DayFirst } else { DateOrder::MonthFirst });
        options.ignore_times = Some(reading.ignore_times);
        options.lifecycle = reading.lifecycle.clone();
        options.ignore = Some(mapping.iter().filter(|(_, step)| step.is_none()).map(|(it, _)| it.clone()).collect());
        options.mapping = Some(mapping.into_iter().filter_map(|(activity, step)| Some((activity, step?))).collect());
        options.budget = self.budget;
        options.alignments = Some(self.alignments);
        Ok(options)
    }
}
