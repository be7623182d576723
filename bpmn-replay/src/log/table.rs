//! Reads a log from CSV, with one event in each row.

use std::collections::HashMap;
use std::io::{BufReader, Read};

use csv::ByteRecord;

use super::builder::{Builder, Event};
use super::columns::{Columns, names_in, table_reader};
use super::lines::{LineByLine, breaks_in};
use super::{Case, Log, LogError, LogReader};

/// A row that is added after the last. A quotation mark that is never closed swallows it, which shows the fault.
const END: &[u8] = b"\r\0";

pub(super) fn read(reader: &LogReader, head: &[u8], text: impl Read) -> Result<Log, LogError> {
    let columns = Columns::find(reader, head)?;
    let mut table = table_reader(columns.delimiter).from_reader(LineByLine::new(BufReader::new(text.chain(END))));
    let (mut builder, mut cases, mut row) =
        (Builder::new(reader), HashMap::<Box<str>, usize>::new(), ByteRecord::new());
    let (mut short_rows, mut last_short_line) = (0, None);
    // The length of the shortest time so far, and the line of the last row if its time is clearly shorter than all before it.
    // Days, months and hours of one digit make a time a little shorter.
    let (mut shortest_time, mut last_shortened_line) = (None, None);
    for number in 0.. {
        table.read_byte_record(&mut row).map_err(|error| match error.kind() {
            csv::ErrorKind::Io(error) => LogError::of_io(table.get_ref().line, error),
            _ => LogError::at(table.get_ref().line, error.to_string()),
        })?;
        let line = table.get_ref().line - breaks_in(row.as_slice());
        if row.as_slice() == &END[1..] || row.is_empty() {
            // The added row follows the last at once only if that has no line end.
            if last_shortened_line == Some(line - 1) && columns.time.last() == Some(&(columns.names.len() - 1)) {
                let cause = "the last time is shorter than all others, and no line end follows; the log may be cut off";
                return Err(LogError::at(line - 1, cause));
            }
            break;
        } else if row.as_slice().ends_with(&END[1..]) {
            return Err(LogError::at(line, "a quotation mark is not closed; the log may be cut off"));
        } else if number <= columns.titles || row.as_slice().trim_ascii().is_empty() || is_header(&row, &columns) {
            continue;
        }
        last_short_line = (row.len() < columns.names.len()).then_some(line);
        short_rows += usize::from(last_short_line.is_some());
        let cells = Cells { row: &row, columns: &columns, line };
        cells.require_no_more()?;
        let id = cells.required(columns.case)?;
        let case = cases.get(id).copied().unwrap_or_else(|| *cases.entry(id.into()).or_insert(builder.new_case(id)));
        let time = columns.time.iter().map(|&column| cells.required(column)).collect::<Result<Vec<_>, _>>()?.join(" ");
        let lifecycle = columns.lifecycle.map(|column| cells.get(column)).transpose()?.unwrap_or_default();
        last_shortened_line = shortest_time.filter(|&length| time.len() + 2 < length).map(|_| line);
        shortest_time = Some(time.len().min(shortest_time.unwrap_or(usize::MAX)));
        let time = (!time.is_empty()).then_some(time.as_str());
        builder.add(case, Event { line, activity: cells.required(columns.activity)?, time, lifecycle })?;
    }
    // Some programs leave out the empty cells at the end of a row, but then of more rows than the last.
    if let Some(line) = last_short_line.filter(|_| short_rows == 1) {
        return Err(LogError::at(line, "the last row has fewer cells than the header; the log may be cut off"));
    }
    if columns.time.is_empty() && !reader.ignores_times {
        let note = "no column has a usual name for the time, so events keep the file's order; set the time column if there is one";
        builder.notes.push(note.to_owned());
    }
    let mut log = builder.finish()?;
    log.cases.iter_mut().for_each(sort_by_time);
    Ok(log)
}

/// Files that were joined repeat their header.
fn is_header(row: &ByteRecord, columns: &Columns) -> bool {
    row.get(columns.case).is_some_and(|cell| cell.trim_ascii() == columns.names[columns.case].as_bytes())
        && names_in(row) == columns.names
}

fn sort_by_time(case: &mut Case) {
    if !case.times.is_sorted() {
        let mut events: Vec<_> = case.times.iter().copied().zip(case.trace.iter().copied()).collect();
        events.sort_by_key(|(time, _)| *time);
        (case.times, case.trace) = events.into_iter().unzip();
    }
}

struct Cells<'r> {
    row: &'r ByteRecord,
    columns: &'r Columns,
    line: u64,
}

impl<'r> Cells<'r> {
    fn get(&self, column: usize) -> Result<&'r str, LogError> {
        let text = std::str::from_utf8(self.row.get(column).unwrap_or_default());
        text.map(str::trim).map_err(|_| self.fault(column, "is not valid UTF-8; save the file as UTF-8"))
    }

    fn required(&self, column: usize) -> Result<&'r str, LogError> {
        match self.get(column)? {
            "" if column >= self.row.len() => {
                Err(self.fault(column, "is missing; the log may be cut off, or this is no event"))
            }
            "" if self.columns.time.contains(&column) => {
                Err(self.fault(column, "is empty; set another time column, or ignore the times"))
            }
            "" if column == self.columns.activity => {
                Err(self.fault(column, "is empty; set another activity column if one has ids"))
            }
            "" => Err(self.fault(column, "is empty")),
            text => Ok(text),
        }
    }

    fn require_no_more(&self) -> Result<(), LogError> {
        if self.row.iter().skip(self.columns.names.len()).all(|cell| cell.trim_ascii().is_empty()) {
            return Ok(());
        }
        let delimiter = char::from(self.columns.delimiter);
        Err(LogError::at(
            self.line,
            format!("the row has more cells than the header; quote a value that holds {delimiter:?}"),
        ))
    }

    fn fault(&self, column: usize, cause: &str) -> LogError {
        LogError::at(self.line, format!("the cell in the column `{}` {cause}", self.columns.names[column]))
    }
}
