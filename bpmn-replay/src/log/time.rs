//! Times, as logs and spreadsheets spell them. One without an offset counts as UTC.

use jiff::civil::Time;
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::{DateOrder, LogError, LogReader};

/// Dates that can be read in one way only. Nobody writes the month first with dots.
const DATES: [&str; 14] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d/%b/%Y",
    "%b %d %Y",
    "%B %d %Y",
    "%a %d %b %Y",
    "%A %B %d %Y",
];
/// Dates with the day first, and the same with the month first.
const AMBIGUOUS_DATES: [[&str; 2]; 3] = [["%d/%m/%Y", "%m/%d/%Y"], ["%d-%m-%Y", "%m-%d-%Y"], ["%d/%m/%y", "%m/%d/%y"]];
const TIMES: [&str; 8] =
    [" %H:%M:%S%.f", " %H:%M", "", " %I:%M:%S%.f %p", " %I:%M %p", "T%H:%M:%S%.f", " %H.%M", ":%H.%M"];
const ZONES: [&str; 6] = ["", " %:z", " %z", " Z", " UTC", " GMT"];

/// A time in milliseconds since 1970, if dates start with the day and if they start with the month.
#[derive(Clone, Copy, Default)]
pub(super) struct Readings {
    pub(super) day_first: Option<i64>,
    pub(super) month_first: Option<i64>,
}

/// A line of the log and its time.
type Example = Option<(u64, String)>;

/// Reads the times of one log, and learns from them whether its dates start with the day or the month.
pub(super) struct Times<'r> {
    reader: &'r LogReader,
    /// Each format with the day first and with the month first. The one that last fitted is in front.
    formats: Vec<[String; 2]>,
    ambiguous: Example,
    only_day_first: Example,
    only_month_first: Example,
    /// What was taken for granted about the first time that left something open.
    pub(super) assumption: Option<String>,
}

impl<'r> Times<'r> {
    pub(super) fn new(reader: &'r LogReader) -> Self {
        Self {
            reader,
            formats: Vec::new(),
            ambiguous: None,
            only_day_first: None,
            only_month_first: None,
            assumption: None,
        }
    }

    pub(super) fn read(&mut self, text: &str, line: u64) -> Result<Readings, LogError> {
        let same = |time| Readings { day_first: Some(time), month_first: Some(time) };
        let found = match &self.reader.time_format {
            Some(format) => by_format(format, text).map(same),
            None => standard(text).or_else(|| self.number(text)).map(same).or_else(|| self.spelled(text)),
        };
        let found = found.ok_or_else(|| {
            let fix = match &self.reader.time_format {
                Some(format) => format!("it does not fit `{format}`, which should be like `%d.%m.%Y %H:%M`"),
                None => "set the time format, such as `%d.%m.%Y %H:%M`, or ignore the times".to_owned(),
            };
            LogError::at(line, format!("`{text}` cannot be read as a time; {fix}"))
        })?;
        let example = match (found.day_first, found.month_first) {
            (Some(one), Some(other)) if one == other => return Ok(found),
            (Some(_), Some(_)) => &mut self.ambiguous,
            (Some(_), None) => &mut self.only_day_first,
            (None, _) => &mut self.only_month_first,
        };
        example.get_or_insert_with(|| (line, text.to_owned()));
        Ok(found)
    }

    /// Returns whether the dates that were read start with the month.
    pub(super) fn starts_with_month(&self) -> Result<bool, LogError> {
        let fail = |(line, text): &(u64, String), cause: &str| Err(LogError::at(*line, format!("`{text}` {cause}")));
        match (self.reader.date_order, &self.only_day_first, &self.only_month_first) {
            (Some(DateOrder::DayFirst), _, Some(other)) => {
                fail(other, "cannot start with the day, as the date order says")
            }
            (Some(DateOrder::MonthFirst), Some(other), _) => {
                fail(other, "cannot start with the month, as the date order says")
            }
            (Some(order), ..) => Ok(order == DateOrder::MonthFirst),
            (None, Some((line, text)), Some(other)) => {
                fail(other, &format!("starts with the month, but `{text}` in line {line} starts with the day"))
            }
            (None, None, None) => self.ambiguous.as_ref().map_or(Ok(false), |ambiguous| {
                fail(
                    ambiguous,
                    "may start with the day or with the month; set the date order to `day-first` or `month-first`",
                )
            }),
            (None, _, only_month_first) => Ok(only_month_first.is_some()),
        }
    }

    /// Reads a count of milliseconds, seconds or days. At most one of them gives a time between the years 2001 and 2286.
    fn number(&mut self, text: &str) -> Option<i64> {
        /// The day that spreadsheets count for the first of January 1970.
        const SERIAL_1970: f64 = 25_569.0;
        let number: f64 = text.replace(',', ".").parse().ok()?;
        let readings = [
            (number, "milliseconds since 1970"),
            (number * 1000.0, "seconds since 1970"),
            ((number - SERIAL_1970) * 86_400_000.0, "a spreadsheet's days"),
        ];
        let (time, unit) = readings.into_iter().find(|(time, _)| (1e12..1e13).contains(time))?;
        self.assumption.get_or_insert_with(|| format!("times such as `{text}` are read as {unit}"));
        Some(time.round() as i64)
    }

    fn spelled(&mut self, text: &str) -> Option<Readings> {
        if self.formats.is_empty() {
            let dates = DATES.map(|date| [date; 2]).into_iter().chain(AMBIGUOUS_DATES);
            let rests = || TIMES.iter().flat_map(|time| ZONES.map(|zone| format!("{time}{zone}")));
            self.formats =
                dates.flat_map(|pair| rests().map(move |rest| pair.map(|date| format!("{date}{rest}")))).collect();
        }
        let text = text.replace(", ", " ").replace(['\u{a0}', '\u{202f}'], " ");
        let (at, [day_first, month_first]) = self.formats.iter().enumerate().find_map(|(at, pair)| {
            let readings = pair.each_ref().map(|format| by_format(format, &text));
            (readings != [None; 2]).then_some((at, readings))
        })?;
        if self.formats[at][0].contains("%y") && !self.formats[at][0].contains("%b") {
            self.assumption.get_or_insert_with(|| format!("dates such as `{text}` are read with the year last"));
        }
        self.formats[..=at].rotate_right(1);
        Some(Readings { day_first, month_first })
    }
}

/// Reads ISO 8601.
fn standard(text: &str) -> Option<i64> {
    let pieces = Pieces::parse(text).ok()?;
    let time = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
    Some(pieces.to_numeric_offset().unwrap_or(Offset::UTC).to_timestamp(time).ok()?.as_millisecond())
}

fn by_format(format: &str, text: &str) -> Option<i64> {
    let parts = strtime::parse(format, text).ok()?;
    let time = parts.to_timestamp().or_else(|_| Offset::UTC.to_timestamp(parts.to_datetime()?)).ok()?;
    // `%Y` would take the 26 of 01/02/26 for a year of antiquity.
    parts.year().is_none_or(|year| year >= 1000).then(|| time.as_millisecond())
}
