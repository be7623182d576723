//! The structured log: a line of JSON for each event.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;

use bpmn_worker::{Event, StepRecord};

use crate::{Outcome, tell};

pub(crate) struct Log(File);

impl Log {
    pub(crate) fn open(path: &Path) -> Outcome<Self> {
        let file = File::options().create(true).append(true).open(path);
        Ok(Self(file.map_err(|error| format!("{}: {error}", path.display()))?))
    }

    /// Each line is one write, so several workers can share a file.
    pub(crate) fn add(&self, event: &Event) -> io::Result<()> {
        let mut line = serde_json::to_value(event)?;
        if line["time"].is_null() {
            line["time"] = format!("{:.3}", jiff::Timestamp::now()).into();
        }
        (&self.0).write_all(format!("{line}\n").as_bytes())
    }
}

pub(crate) fn records(path: &Path, instance: &str) -> Outcome<Vec<StepRecord>> {
    let (mut records, fault) = (Vec::new(), |error: io::Error| format!("{}: {error}", path.display()));
    for (line, number) in BufReader::new(File::open(path).map_err(fault)?).split(b'\n').zip(1u64..) {
        let line = line.map_err(fault)?;
        match serde_json::from_slice(&line) {
            Ok(Event::Completed(step)) if step.instance == instance => records.push(step),
            Err(error) if !line.trim_ascii().is_empty() => {
                tell(format_args!(
                    "warning: {}: line {number} is left out, since it is no event: {error}",
                    path.display()
                ));
            }
            _ => {}
        }
    }
    Ok(records)
}
