//! Reads a log from XES, the IEEE's XML format for event logs.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::Encoding;
use quick_xml::errors::Error;
use quick_xml::events::{BytesStart, Event as Markup};
use quick_xml::{Reader, XmlVersion};

use super::builder::{Builder, Event};
use super::{Log, LogError, LogReader, line_breaks};

/// Returns the encoding that the file's XML declaration names, if the text has to be decoded from it.
pub(super) fn declared_encoding(head: &[u8]) -> Option<&'static Encoding> {
    let Ok(Markup::Decl(declaration)) = Reader::from_reader(head.trim_ascii_start()).read_event() else { return None };
    let encoding = Encoding::for_label(declaration.encoding()?.ok()?.as_bytes())?;
    (encoding.output_encoding() != encoding_rs::UTF_8).then_some(encoding)
}

pub(super) fn read(reader: &LogReader, text: impl Read) -> Result<Log, LogError> {
    let mut xml = Reader::from_reader(CountedLines { text: BufReader::with_capacity(64 << 10, text), line: 1 });
    let (mut log, mut buffer) = (Xes::new(reader), Vec::new());
    loop {
        let line = xml.get_ref().line;
        buffer.clear();
        match xml.read_event_into(&mut buffer).map_err(|error| fault(line, &error))? {
            Markup::Start(tag) => log.open(&tag, line)?,
            Markup::Empty(tag) => log.open(&tag, line).and_then(|()| log.close())?,
            Markup::End(_) => log.close()?,
            Markup::Eof if reader.case_column.is_some() && !log.has_case_ids && log.open.is_empty() => {
                return Err(LogError::new(format!("no trace has the attribute `{}`", log.case_key)));
            }
            Markup::Eof if log.open.is_empty() => return log.builder.finish(),
            Markup::Eof => return Err(LogError::at(line, "the log is cut off: it ends before `</log>`")),
            _ => {}
        }
    }
}

fn fault(line: u64, error: &Error) -> LogError {
    match error {
        Error::Io(error) => LogError::of_io(line, error),
        Error::Syntax(_) => LogError::at(line, format!("the log is cut off or malformed: {error}")),
        _ => LogError::at(line, format!("the log is not well-formed XML: {error}")),
    }
}

#[derive(Clone, Copy)]
enum Part {
    Log,
    /// A trace, with its place among the cases.
    Trace(usize),
    Event(usize),
    Other,
}

/// The state of reading: the open elements, and the event under way.
struct Xes<'r> {
    builder: Builder<'r>,
    open: Vec<Part>,
    case_key: &'r str,
    has_case_ids: bool,
    /// The keys of an event's activity, time and lifecycle transition, and the values read so far.
    keys: [&'r str; 3],
    values: [String; 3],
    event_line: u64,
}

impl<'r> Xes<'r> {
    fn new(reader: &'r LogReader) -> Self {
        let key = |given: &'r Option<String>, usual| given.as_deref().unwrap_or(usual);
        Self {
            builder: Builder::new(reader),
            open: Vec::new(),
            has_case_ids: false,
            case_key: key(&reader.case_column, "concept:name"),
            keys: [
                key(&reader.activity_column, "concept:name"),
                key(&reader.time_column, "time:timestamp"),
                "lifecycle:transition",
            ],
            values: Default::default(),
            event_line: 0,
        }
    }

    fn open(&mut self, tag: &BytesStart<'_>, line: u64) -> Result<(), LogError> {
        let part = match (self.open.last(), tag.local_name().into_inner()) {
            (None, "log") => Part::Log,
            (None, other) => {
                return Err(LogError::at(line, format!("this XML is no XES log: its root is `{other}`, not `log`")));
            }
            (Some(Part::Log), "trace") => {
                Part::Trace(self.builder.new_case(&(self.builder.cases.len() + 1).to_string()))
            }
            (Some(Part::Log), "event") => {
                return Err(LogError::at(line, "an event stands outside any trace, so it has no case"));
            }
            (Some(&Part::Trace(case)), "event") => {
                self.values.iter_mut().for_each(String::clear);
                self.event_line = line;
                Part::Event(case)
            }
            (Some(&Part::Trace(case)), _) => {
                let mut id = [String::new()];
                read_attribute(tag, &[self.case_key], &mut id).map_err(|error| fault(line, &error))?;
                if !id[0].is_empty() {
                    self.has_case_ids = true;
                    self.builder.cases[case].id = id[0].as_str().into();
                }
                Part::Other
            }
            (Some(Part::Event(_)), _) => {
                read_attribute(tag, &self.keys, &mut self.values).map_err(|error| fault(line, &error))?;
                Part::Other
            }
            _ => Part::Other,
        };
        self.open.push(part);
        Ok(())
    }

    fn close(&mut self) -> Result<(), LogError> {
        let Some(Part::Event(case)) = self.open.pop() else { return Ok(()) };
        let ([activity, time, lifecycle], line) = (&self.values, self.event_line);
        if activity.is_empty() {
            let cause =
                format!("the event has no `{}`; set the activity column to the key that names it", self.keys[0]);
            return Err(LogError::at(line, cause));
        }
        self.builder.add(case, Event { line, activity, time: (!time.is_empty()).then_some(time), lifecycle })
    }
}

/// Stores the value of an XES attribute, if it has one of the keys.
fn read_attribute(tag: &BytesStart<'_>, keys: &[&str], values: &mut [String]) -> Result<(), Error> {
    let Some(key) = tag.try_get_attribute("key")? else { return Ok(()) };
    let key = key.normalized_value(XmlVersion::Implicit1_0)?;
    if let Some(at) = keys.iter().position(|wanted| *wanted == key)
        && let Some(value) = tag.try_get_attribute("value")?
    {
        value.normalized_value(XmlVersion::Implicit1_0)?.trim().clone_into(&mut values[at]);
    }
    Ok(())
}

/// Counts the lines that the XML reader has consumed.
struct CountedLines<R> {
    text: BufReader<R>,
    line: u64,
}

impl<R: Read> Read for CountedLines<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(into)?;
        self.consume(length);
        Ok(length)
    }
}

impl<R: Read> BufRead for CountedLines<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.text.fill_buf()
    }

    fn consume(&mut self, length: usize) {
        self.line += line_breaks(&self.text.buffer()[..length]);
        self.text.consume(length);
    }
}
