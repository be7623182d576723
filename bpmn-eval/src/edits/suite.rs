//! A file of edit requests, each with the operations that carry it out.

use std::path::Path;

use bpmn_ir::Model;
use serde::Deserialize;

use super::expectation::Expectation;
use crate::files::Reader;
use crate::run::{Record, editor, is_file_name};
use crate::{EvalError, Runner, Summary};

/// A benchmark of how well a language model edits diagrams. Each test case is a diagram, a request in plain words, and
/// the expected result.
#[derive(Debug)]
pub struct EditSuite {
    cases: Vec<Case>,
    fingerprint: String,
}

#[derive(Debug)]
struct Case {
    id: String,
    level: Level,
    request: String,
    original: Model,
    /// `None` if nothing may change.
    reference: Option<Model>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    id: String,
    level: Level,
    diagram: String,
    request: String,
    operations: Vec<serde_json::Value>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Simple,
    Compound,
}

impl EditSuite {
    /// Reads a benchmark of diagram edits from the JSON Lines file `path`. Each line is a test case with the keys `id`,
    /// `level` (`simple` or `compound`), `diagram` (a path relative to the file's folder), `request`, and `operations`:
    /// the edits that give the expected result, or none if nothing may change.
    ///
    /// # Errors
    /// [`EvalError::File`] if a line or a diagram cannot be read, an id is repeated, or a case's operations fail.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, EvalError> {
        let (path, mut reader, mut cases) = (path.as_ref(), Reader::new(), Vec::<Case>::new());
        for (index, text) in reader.text(path)?.lines().enumerate().filter(|(_, text)| !text.trim().is_empty()) {
            let fault =
                |cause: &dyn std::fmt::Display| EvalError::file(path, format_args!("line {}: {cause}", index + 1));
            let Line { id, level, diagram, request, operations } =
                serde_json::from_str(text).map_err(|error| fault(&error))?;
            if !is_file_name(&id) || cases.iter().any(|case| case.id == id) {
                return Err(fault(&"give the case an id of its own, made of letters, digits, `-`, `_` and `.`"));
            } else if request.trim().is_empty() {
                return Err(fault(&"the request is empty"));
            }
            let original = reader.diagram(&path.parent().unwrap_or(path).join(diagram))?;
            let reference = if operations.is_empty() {
                None
            } else {
                let mut editor = editor(original.clone());
                let batch = editor.parse_batch(&serde_json::Value::from(operations).to_string());
                editor.apply(&batch.map_err(|error| fault(&error))?).map_err(|error| fault(&error))?;
                Some(editor.into_model())
            };
            cases.push(Case { id, level, request, original, reference });
        }
        if cases.is_empty() {
            return Err(EvalError::file(path, "has no cases; write one JSON object a line"));
        }
        Ok(Self { cases, fingerprint: reader.fingerprint() })
    }
}

impl Runner {
    /// Sends the edit request of each test case in `suite` that the runner's [`Selection`](crate::Selection) includes
    /// to the language model. A test case succeeds if the edited diagram has the same execution traces, pools, lanes
    /// and activity types as its expected result.
    ///
    /// Each result is appended to `results.jsonl` in `folder` and passed to `listener`. Cases that this file already
    /// has are not run again, but count in the summary.
    ///
    /// # Errors
    /// [`EvalError::Provider`] if a call to the language model fails, [`EvalError::UnknownCase`] if the selection names
    /// a missing case, and [`EvalError::File`] if `folder` cannot be written or has results of another model or suite.
    pub async fn edits(
        &self,
        suite: &EditSuite,
        folder: impl AsRef<Path>,
        mut listener: impl FnMut(&Record),
    ) -> Result<Summary, EvalError> {
        let cases = self.selection.of(&suite.cases, |case| &case.id)?;
        let mut journal = self.journal(folder.as_ref(), &suite.fingerprint)?;
        for case in &cases {
            if journal.has(&case.id) {
                continue;
            }
            let (mut record, result) = self.attempt(&case.id, &case.original, &case.request).await?;
            case.judge(result.as_ref(), &mut record);
            listener(journal.add(record, result.as_ref())?);
        }
        Ok(journal.summary(cases.iter().map(|case| case.id.as_str())))
    }
}

impl Case {
    fn judge(&self, result: Option<&Model>, record: &mut Record) {
        let changed = result.filter(|result| !bpmn_edit::diff(&self.original, result).differences().is_empty());
        let fault = match (&self.reference, changed) {
            (None, None) => None,
            (None, Some(_)) => Some("it changed the diagram, and should not have".to_owned()),
            (Some(_), None) => Some("it changed nothing".to_owned()),
            (Some(reference), Some(result)) => Expectation::new(&self.original, reference, &self.request).fault(result),
        };
        record.level = Some(match self.level {
            Level::Simple => "simple".into(),
            Level::Compound => "compound".into(),
        });
        record.wrongly_changed = Some(changed.is_some() && fault.is_some());
        record.conclude(fault);
    }
}
