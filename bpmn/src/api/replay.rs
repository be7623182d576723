//! Holding an event log against a diagram.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::response::Response;
use super::{Document, Error};
use crate::replay::{Conformance, DateOrder, LogReader, Replayer};

/// How an event log is read and aligned. A host that takes these as JSON or as flags needs no logic of its own.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schemars(description = "How an event log is read and aligned.")]
#[non_exhaustive]
pub struct ReplayOptions {
    /// The column, or the attribute of an XES trace, that names the case.
    pub case_column: Option<String>,
    /// The column, or the attribute of an XES event, that names the activity.
    pub activity_column: Option<String>,
    /// The column, or the attribute of an XES event, that has the time.
    pub time_column: Option<String>,
    /// How times are spelled, in the notation of strptime.
    pub time_format: Option<String>,
    /// How to read a date such as 01/02/2026.
    pub date_order: Option<DateOrder>,
    /// Keeps events in the order of the file, and measures no waiting.
    pub ignore_times: Option<bool>,
    /// Keeps only the events with this lifecycle transition, such as `complete`.
    pub lifecycle: Option<String>,
    /// For an activity of the log, the id or label of its step.
    pub mapping: Option<BTreeMap<String, String>>,
    /// The activities whose events are left out.
    pub ignore: Option<Vec<String>>,
    /// The most states that the search may visit for one case.
    pub budget: Option<usize>,
    /// Adds the alignment of each variant to the result.
    pub alignments: Option<bool>,
}

impl Document {
    /// Reads an event log in XES or CSV, and aligns each of its cases with this diagram.
    ///
    /// # Errors
    /// If the log cannot be read, the diagram has no process, or the mapping names a step that it does not have.
    pub fn replay(&self, log: impl std::io::Read, options: ReplayOptions) -> Result<Conformance, Error> {
        let mut reader = LogReader::new().with_times_ignored(options.ignore_times == Some(true));
        reader = options.case_column.into_iter().fold(reader, LogReader::with_case_column);
        reader = options.activity_column.into_iter().fold(reader, LogReader::with_activity_column);
        reader = options.time_column.into_iter().fold(reader, LogReader::with_time_column);
        reader = options.time_format.into_iter().fold(reader, LogReader::with_time_format);
        reader = options.date_order.into_iter().fold(reader, LogReader::with_date_order);
        reader = options.lifecycle.into_iter().fold(reader, LogReader::with_lifecycle);

        let mut replayer = Replayer::new().with_alignments(options.alignments == Some(true));
        replayer = options.budget.into_iter().fold(replayer, Replayer::with_budget);
        for (activity, step) in options.mapping.into_iter().flatten() {
            replayer = replayer.with_mapping(activity, step);
        }
        replayer = options.ignore.into_iter().flatten().fold(replayer, Replayer::with_ignored);
        Ok(replayer.replay(self.model(), &reader.read(log)?)?)
    }
}

/// How well an event log fits a diagram.
#[derive(Serialize, JsonSchema)]
pub(super) struct Replayed {
    conformance: Conformance,
    /// The same as a report for a person.
    text: String,
    /// The painted diagram, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    svg: Option<String>,
}

pub(super) fn respond(
    document: &Document,
    log: &[u8],
    options: ReplayOptions,
    picture: bool,
) -> Result<Response, Error> {
    let conformance = document.replay(log, options)?;
    let svg = match picture {
        #[cfg(feature = "render")]
        true => Some(crate::replay_picture(document.model(), &conformance, &document.options.renderer())?.svg()),
        #[cfg(not(feature = "render"))]
        true => {
            return Err(Error::new(
                super::ErrorKind::Malformed,
                "this build draws no pictures; use the feature `render`",
            ));
        }
        false => None,
    };
    Ok(Response::Replay(Box::new(Replayed { text: conformance.to_string(), conformance, svg })))
}
