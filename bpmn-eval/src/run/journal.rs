//! The folder of a run: `results.jsonl`, and the diagram of each case.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use bpmn_ir::Model;
use serde::{Deserialize, Serialize};

use super::{Record, Summary};
use crate::EvalError;

/// What results must share to be counted together.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Origin {
    pub(super) model: String,
    pub(super) method: String,
    pub(super) suite: String,
    pub(super) temperature: Option<f32>,
    pub(super) max_output_tokens: Option<u32>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    #[serde(flatten)]
    record: Record,
    #[serde(flatten)]
    origin: Origin,
}

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    origin: Origin,
    records: Vec<Record>,
}

/// Returns whether an id is safe as a file name, so that it cannot point outside the folder.
pub(crate) fn is_file_name(id: &str) -> bool {
    !id.is_empty() && id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

impl Journal {
    pub(super) fn open(folder: &Path, origin: Origin) -> Result<Self, EvalError> {
        fs::create_dir_all(folder).map_err(|error| EvalError::file(folder, error))?;
        let path = folder.join("results.jsonl");
        let fault = |cause: &dyn std::fmt::Display| EvalError::file(&path, cause);
        let mut file =
            File::options().read(true).append(true).create(true).open(&path).map_err(|error| fault(&error))?;
        // A file system without locks is no reason to stop.
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(fault(&"another run is writing it; wait for that, or choose another folder"));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|error| fault(&error))?;
        let whole = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        let mut records = Vec::new();
        for line in serde_json::Deserializer::from_slice(&bytes[..whole]).into_iter() {
            let Line { record, origin: theirs } = line
                .map_err(|error| fault(&format_args!("is not a file of results ({error}); choose another folder")))?;
            if theirs != origin {
                let source = match theirs.suite == origin.suite {
                    true if (&theirs.model, &theirs.method) == (&origin.model, &origin.method) => {
                        "a run with another temperature or cap on tokens".to_owned()
                    }
                    true => format!("{} ({})", theirs.model, theirs.method),
                    false => "another suite, or another version of this one".to_owned(),
                };
                return Err(fault(&format_args!("holds the results of {source}; choose another folder")));
            }
            records.push(record);
        }
        // A line that an interruption cut off would spoil the next.
        if whole < bytes.len() {
            let cut = File::options().write(true).open(&path).and_then(|file| file.set_len(whole as u64));
            cut.map_err(|error| fault(&error))?;
        }
        Ok(Self { path, file, origin, records })
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.records.iter().any(|record| record.id == id)
    }

    /// Stores the result of a case. The diagram is written first, so that an interruption leaves no line without one.
    pub(crate) fn add(&mut self, record: Record, diagram: Option<&Model>) -> Result<&Record, EvalError> {
        if let Some(diagram) = diagram {
            let path = self.path.with_file_name(format!("{}.bpmn", record.id));
            fs::write(&path, bpmn_xml::write(&drawn(diagram))).map_err(|error| EvalError::file(&path, error))?;
        }
        let line = Line { record, origin: self.origin.clone() };
        let text = serde_json::to_string(&line).map_err(|error| EvalError::file(&self.path, error))? + "\n";
        self.file.write_all(text.as_bytes()).map_err(|error| EvalError::file(&self.path, error))?;
        self.records.push(line.record);
        Ok(&self.records[self.records.len() - 1])
    }

    pub(crate) fn summary<'i>(&self, ids: impl Iterator<Item = &'i str>) -> Summary {
        let records = ids.filter_map(|id| self.records.iter().find(|record| record.id == id));
        Summary::new(&self.origin.model, &self.origin.method, records.cloned().collect())
    }
}

/// Returns a copy of the model, laid out if it has no drawing.
fn drawn(diagram: &Model) -> Model {
    let mut model = diagram.clone();
    if !model.has_drawing() {
        let mut tx = model.transaction();
        if bpmn_layout::AutoLayout::new().draw(&mut tx).is_ok() {
            tx.commit();
        }
    }
    model
}
