//! Event logs, and reading them from a stream.

mod builder;
mod columns;
mod lines;
mod table;
mod time;
mod xes;

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use schemars::JsonSchema;
use serde::Deserialize;

/// How much of a file is looked at to tell its format, and to find a table's header.
const HEAD: u64 = 64 << 10;

/// What happened in the cases of a process: for each, its activities in order, with their times.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Log {
    pub(crate) activities: Vec<Box<str>>,
    pub(crate) cases: Vec<Case>,
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Case {
    pub(crate) id: Box<str>,
    /// Places in [`Log::activities`].
    pub(crate) trace: Vec<u32>,
    /// The time of each event, in milliseconds since 1970.
    pub(crate) times: Vec<Option<i64>>,
}

impl Log {
    /// Builds a log from each case's id and its events in order. An event is the name of an activity, and its time in
    /// milliseconds since 1970 if that is known.
    pub fn from_cases<A: AsRef<str>>(
        cases: impl IntoIterator<Item = (impl AsRef<str>, impl IntoIterator<Item = (A, Option<i64>)>)>,
    ) -> Self {
        let reader = LogReader::new();
        let mut builder = builder::Builder::new(&reader);
        for (id, events) in cases {
            let case = builder.new_case(id.as_ref());
            for (activity, time) in events {
                builder.push(case, activity.as_ref(), time);
            }
        }
        builder.into_log()
    }

    /// Returns the number of cases in this log.
    pub fn cases(&self) -> usize {
        self.cases.len()
    }

    /// Returns the number of events in all cases of this log.
    pub fn events(&self) -> usize {
        self.cases.iter().map(|case| case.trace.len()).sum()
    }
}

/// Why an event log cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{cause}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct LogError {
    line: Option<u64>,
    cause: String,
}

impl LogError {
    fn new(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }

    fn at(line: u64, cause: impl Into<String>) -> Self {
        Self { line: Some(line), cause: cause.into() }
    }

    fn of_io(line: u64, error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::at(line, "the log is cut off: its compressed data ends too early"),
            _ => Self::at(line, format!("the log cannot be read: {error}")),
        }
    }

    /// Returns the line of the log that is at fault, counted from 1, if one is.
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

/// Whether a date such as 01/02/2026 starts with the day or with the month.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DateOrder {
    /// 01/02/2026 is the first of February.
    DayFirst,
    /// 01/02/2026 is the second of January.
    MonthFirst,
}

/// Reads event logs in XES or CSV, either of them plain or gzipped.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct LogReader {
    case_column: Option<String>,
    activity_column: Option<String>,
    time_column: Option<String>,
    time_format: Option<String>,
    date_order: Option<DateOrder>,
    ignores_times: bool,
    lifecycle: Option<String>,
}

impl LogReader {
    /// Creates a reader that finds a table's header, delimiter, columns and spelling of times by itself.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the column of a CSV log, or the attribute of an XES trace, that names the case.
    pub fn with_case_column(self, name: impl Into<String>) -> Self {
        Self { case_column: Some(name.into()), ..self }
    }

    /// Sets the column of a CSV log, or the attribute of an XES event, that names the activity.
    pub fn with_activity_column(self, name: impl Into<String>) -> Self {
        Self { activity_column: Some(name.into()), ..self }
    }

    /// Sets the column of a CSV log, or the attribute of an XES event, that has the time.
    pub fn with_time_column(self, name: impl Into<String>) -> Self {
        Self { time_column: Some(name.into()), ..self }
    }

    /// Sets how the log spells its times, in the notation of `strptime`, such as `%d.%m.%Y %H:%M`.
    pub fn with_time_format(self, format: impl Into<String>) -> Self {
        Self { time_format: Some(format.into()), ..self }
    }

    /// Says how to read a date such as 01/02/2026. Without this, a log is refused unless one of its dates decides it.
    pub fn with_date_order(self, order: DateOrder) -> Self {
        Self { date_order: Some(order), ..self }
    }

    /// Sets whether the log's times are ignored, so that events keep the order of the file and no waiting is measured.
    pub fn with_times_ignored(self, ignores_times: bool) -> Self {
        Self { ignores_times, ..self }
    }

    /// Keeps only the events with this lifecycle transition, such as `complete`, and those that have none.
    pub fn with_lifecycle(self, transition: impl Into<String>) -> Self {
        Self { lifecycle: Some(transition.into()), ..self }
    }

    /// Reads a log, whose first bytes tell its format. Of each event, only the activity and the time are kept.
    ///
    /// The events of an XES trace keep their order. The rows of a CSV case are put in the order of their times, and those
    /// with the same time keep theirs.
    ///
    /// # Errors
    /// If the log is cut off or malformed, has no case, or can be read in more than one way.
    pub fn read(&self, source: impl Read) -> Result<Log, LogError> {
        let (head, rest) = peek(source)?;
        let log = match head[..] {
            [0x1f, 0x8b, ..] => self.read_plain(MultiGzDecoder::new(Cursor::new(head).chain(rest))),
            [b'P', b'K', 3, 4, ..] => {
                Err(LogError::new("this is a zip archive or a workbook; save the log as CSV or XES"))
            }
            _ => self.read_plain(Cursor::new(head).chain(rest)),
        }?;
        if log.cases.is_empty() { Err(LogError::new("the log has no cases")) } else { Ok(log) }
    }

    fn read_plain(&self, source: impl Read) -> Result<Log, LogError> {
        let (head, rest) = peek(source)?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(xes::declared_encoding(&head)).bom_override(true).utf8_passthru(true).strip_bom(true);
        let (head, rest) = peek(decoder.build(Cursor::new(head).chain(rest)))?;
        if head.contains(&0) {
            return Err(LogError::new("the file is binary, UTF-32, or UTF-16 without its mark; save it as UTF-8"));
        }
        let text = head.chain(rest);
        if head.trim_ascii_start().starts_with(b"<") { xes::read(self, text) } else { table::read(self, &head, text) }
    }
}

/// Returns the first bytes of a stream, and the stream after them.
fn peek<R: Read>(mut source: R) -> Result<(Vec<u8>, R), LogError> {
    let mut head = Vec::new();
    match source.by_ref().take(HEAD).read_to_end(&mut head) {
        Ok(_) => Ok((head, source)),
        Err(error) => Err(LogError::of_io(line_breaks(&head) + 1, &error)),
    }
}

fn line_breaks(text: &[u8]) -> u64 {
    text.iter().filter(|&&byte| byte == b'\n').count() as u64
}
