//! Finds the header of a table, its delimiter, and the columns that a log needs.

use csv::{ByteRecord, ReaderBuilder};

use super::{LogError, LogReader};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How many rows of titles and remarks may stand above the header.
const MOST_TITLES: usize = 30;

/// The usual names of a column, in lower case and without punctuation. Those of an earlier group win.
type Names = &'static [&'static [&'static str]];

const CASE: Names = &[
    &["caseconceptname"],
    &["caseid", "case", "casekey", "casenumber", "caseno", "casename", "traceid", "trace"],
    &["processinstanceid", "processinstancekey", "processinstance", "procinstid", "instanceid"],
];
const ACTIVITY: Names = &[
    &["conceptname"],
    &["activity", "activityname", "actname"],
    &["activityid", "actid", "elementid", "flownodeid"],
    &["event", "eventname", "task", "taskname", "step", "action"],
];
const TIME: Names = &[
    &["timetimestamp"],
    &["completetimestamp", "completetime", "endtimestamp", "endtime", "enddate"],
    &["timestamp", "datetime", "eventtime", "eventtimestamp"],
    &["date", "eventdate"],
    &["time"],
    &["starttimestamp", "starttime", "startdate"],
];
const LIFECYCLE: Names = &[&["lifecycletransition"], &["lifecycle"]];

pub(super) struct Columns {
    pub(super) delimiter: u8,
    /// How many rows stand above the header.
    pub(super) titles: usize,
    pub(super) names: Vec<String>,
    pub(super) case: usize,
    pub(super) activity: usize,
    /// No column, one, or that of the date and that of the time of day.
    pub(super) time: Vec<usize>,
    pub(super) lifecycle: Option<usize>,
}

impl Columns {
    /// The header is the first row that names a case and an activity, under any delimiter.
    pub(super) fn find(reader: &LogReader, head: &[u8]) -> Result<Self, LogError> {
        let wanted = [(&reader.case_column, CASE), (&reader.activity_column, ACTIVITY)];
        let mut rows = Vec::new();
        for delimiter in DELIMITERS {
            let records = table_reader(delimiter).from_reader(head).into_byte_records().flatten();
            let records: Vec<_> = records.take(MOST_TITLES).map(|row| names_in(&row)).collect();
            let as_wide = |names: &Vec<String>| records.iter().filter(|other| other.len() == names.len()).count();
            rows.extend(
                records.iter().enumerate().map(|(titles, names)| (delimiter, titles, names.clone(), as_wide(names))),
            );
        }
        let likeliest = rows.into_iter().min_by_key(|(_, titles, names, as_wide)| {
            let missing = wanted.iter().filter(|(given, usual)| fitting(names, given, usual).is_empty()).count();
            // If no row fits, the error should list a real header rather than a title.
            (names.len() < 2, missing, if missing == 0 { 0 } else { MOST_TITLES - as_wide }, *titles)
        });
        let (delimiter, titles, names, _) = likeliest.ok_or_else(|| LogError::new("the file is empty"))?;
        let required =
            |what, given, usual| pick(&names, what, given, usual)?.ok_or_else(|| missing(&names, what, given));
        let (case, activity) = (required("case", wanted[0].0, CASE)?, required("activity", wanted[1].0, ACTIVITY)?);
        let mut time = match &reader.time_column {
            _ if reader.ignores_times => Vec::new(),
            Some(_) => vec![required("time", &reader.time_column, TIME)?],
            None => {
                let clocks: Vec<_> = (0..names.len()).filter_map(|date| time_of_day(&names, date)).collect();
                let others = names
                    .iter()
                    .enumerate()
                    .map(|(at, name)| if clocks.contains(&at) { String::new() } else { name.clone() });
                Vec::from_iter(pick(&others.collect::<Vec<_>>(), "time", &None, TIME)?)
            }
        };
        time.extend(time.first().and_then(|&date| time_of_day(&names, date)));
        let lifecycle = fitting(&names, &None, LIFECYCLE).first().copied();
        Ok(Self { delimiter, titles, names, case, activity, time, lifecycle })
    }
}

/// Returns the column that completes one of dates, as `Start Time` does `Start Date`.
fn time_of_day(names: &[String], date: usize) -> Option<usize> {
    let stem = plain(&names[date]).strip_suffix("date")?.to_owned();
    let own = |wanted: &str| names.iter().position(|name| plain(name) == wanted);
    let is_only_date = names.iter().filter(|name| plain(name).ends_with("date")).count() == 1;
    own(&format!("{stem}time")).or_else(|| own("time").or(own("timeofday")).filter(|_| is_only_date))
}

pub(super) fn table_reader(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder
}

pub(super) fn names_in(row: &ByteRecord) -> Vec<String> {
    row.iter().map(|name| String::from_utf8_lossy(name).trim().to_owned()).collect()
}

fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Returns the columns with the name that was given, or else with the best of the usual names.
fn fitting(names: &[String], given: &Option<String>, usual: Names) -> Vec<usize> {
    let all = |fits: &dyn Fn(&str) -> bool| (0..names.len()).filter(|&at| fits(&names[at])).collect::<Vec<_>>();
    let groups = match given {
        Some(given) => vec![all(&|name| name == given), all(&|name| plain(name) == plain(given))],
        None => usual.iter().map(|group| all(&|name| group.contains(&plain(name).as_str()))).collect(),
    };
    groups.into_iter().find(|columns| !columns.is_empty()).unwrap_or_default()
}

fn pick(names: &[String], what: &str, given: &Option<String>, usual: Names) -> Result<Option<usize>, LogError> {
    match fitting(names, given, usual)[..] {
        [one, other, ..] => Err(LogError::new(format!(
            "both `{}` (column {}) and `{}` (column {}) may hold the {what}; set the {what} column",
            names[one],
            one + 1,
            names[other],
            other + 1
        ))),
        ref found => Ok(found.first().copied()),
    }
}

fn missing(names: &[String], what: &str, given: &Option<String>) -> LogError {
    let shortened = |name: &String| format!("`{}`", name.chars().take(60).collect::<String>());
    let listed = names.iter().take(40).map(shortened).collect::<Vec<_>>().join(", ");
    LogError::new(match given {
        Some(name) => format!("there is no column `{name}` for the {what}; the columns are {listed}"),
        None => format!("no column has a usual name for the {what}; set the {what} column to one of {listed}"),
    })
}
