//! Changes across the files of a project, which are planned whole before any is kept.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use super::{Project, Query, SymbolKind, extract, inline, refusal, rename};
use crate::api::{Error, Options};
use crate::edit::{EditError, Editor, Operation, Outcome};
use crate::ir::Model;

/// In a batch for many elements, a text that starts with this starts with the id of each in turn.
const PLACEHOLDER: &str = "$id";

/// A change that may touch several files. [`Project::plan`] works it out.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(rename = "ProjectChange")]
#[non_exhaustive]
pub enum Change {
    /// Gives a process, message, signal, error code or job type another name, wherever it is defined or used.
    #[non_exhaustive]
    Rename {
        /// What sort of name it is.
        kind: SymbolKind,
        /// The present name.
        from: String,
        /// The new name.
        to: String,
    },
    /// Applies a batch for each element that a query finds.
    #[non_exhaustive]
    Apply {
        /// The elements.
        query: Query,
        /// The batch, in which `$id` at the start of a text stands for the element's id.
        operations: Value,
    },
    /// Moves a run of steps, or the contents of a sub-process, into a new process in a new file, and calls that.
    #[non_exhaustive]
    Extract {
        /// The file that has the steps.
        file: String,
        /// The first step.
        first_id: String,
        /// The last step, if there are several.
        last_id: Option<String>,
        /// The id of the new process.
        process_id: String,
        /// The label of the call and of the new process.
        label: Option<String>,
        /// The new file. It is named after the process, beside `file`, if left out.
        new_file: Option<String>,
    },
    /// Replaces a call activity by a copy of the process that it calls. That process stays.
    #[non_exhaustive]
    Inline {
        /// The file that has the call.
        file: String,
        /// The call activity.
        element_id: String,
    },
}

/// The files as a [`Change`] leaves them. It displays as a report for each.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Plan {
    pub(super) files: Vec<PlannedFile>,
    pub(super) notes: Vec<String>,
}

/// One changed or new file of a [`Plan`].
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PlannedFile {
    pub(super) file: String,
    pub(super) is_new: bool,
    /// What changed, as lines of text.
    pub(super) report: String,
    #[serde(rename = "xml", serialize_with = "as_xml")]
    #[schemars(with = "String")]
    pub(super) model: Model,
    #[serde(skip)]
    pub(super) options: Options,
}

fn as_xml<S: Serializer>(model: &Model, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&crate::xml::write_string(model))
}

impl Change {
    /// Creates a change that renames a process, message, signal, error code or job type with all its users.
    pub fn rename(kind: SymbolKind, from: impl Into<String>, to: impl Into<String>) -> Self {
        Self::Rename { kind, from: from.into(), to: to.into() }
    }

    /// Creates a change that applies a batch in JSON for each element that `query` finds. `$id` at the start of a text stands
    /// for the element's id.
    pub fn apply(query: Query, operations: Value) -> Self {
        Self::Apply { query, operations }
    }

    /// Creates a change that moves the steps from `first_id` to `last_id` of `file` into a new process.
    pub fn extract(
        file: impl Into<String>,
        first_id: impl Into<String>,
        last_id: Option<&str>,
        process_id: impl Into<String>,
    ) -> Self {
        let (file, first_id, process_id) = (file.into(), first_id.into(), process_id.into());
        Self::Extract { file, first_id, last_id: last_id.map(Into::into), process_id, label: None, new_file: None }
    }

    /// Creates a change that replaces a call activity of `file` by the steps of the process that it calls.
    pub fn inline(file: impl Into<String>, element_id: impl Into<String>) -> Self {
        Self::Inline { file: file.into(), element_id: element_id.into() }
    }

    /// Sets the label of the call and the process that an extraction makes. It is the process's id otherwise.
    #[must_use]
    pub fn with_label(mut self, text: impl Into<String>) -> Self {
        if let Self::Extract { label, .. } = &mut self {
            *label = Some(text.into());
        }
        self
    }

    /// Sets the name of the file that an extraction makes.
    #[must_use]
    pub fn with_new_file(mut self, file: impl Into<String>) -> Self {
        if let Self::Extract { new_file, .. } = &mut self {
            *new_file = Some(file.into());
        }
        self
    }
}

impl Project {
    /// Works out a change, and leaves the project as it is.
    ///
    /// # Errors
    /// If the change fails in any file, or might have to touch a file that could not be read.
    pub fn plan(&self, change: &Change) -> Result<Plan, Error> {
        match change {
            Change::Rename { kind, from, to } => rename::plan(self, *kind, from, to),
            Change::Apply { query, operations } => self.apply_to_each(query, operations),
            Change::Extract { file, first_id, last_id, process_id, label, new_file } => {
                let folder = &file[..file.rfind('/').map_or(0, |slash| slash + 1)];
                let new_file = new_file.clone().unwrap_or_else(|| format!("{folder}{process_id}.bpmn"));
                let target = extract::Target { file: &new_file, process_id, label: label.as_deref() };
                extract::plan(self, file, first_id, last_id.as_deref(), &target)
            }
            Change::Inline { file, element_id } => inline::plan(self, file, element_id),
        }
    }

    /// Puts the files of a plan in place of the project's own.
    pub fn accept(&mut self, plan: Plan) {
        plan.files.into_iter().for_each(|planned| self.add_diagram(planned.file, planned.model, planned.options));
    }

    pub(super) fn require_all_read(&self) -> Result<(), Error> {
        let causes: Vec<_> = self.unreadable.iter().map(|(file, cause)| format!("\n  {file}: {cause}")).collect();
        if causes.is_empty() {
            return Ok(());
        }
        let message = format!("the change might miss a file that cannot be read; mend or ignore it{}", causes.concat());
        Err(Error::new(crate::api::ErrorKind::Unreadable, message))
    }

    /// Edits a copy of one diagram. Returns `None` if that changed nothing.
    pub(super) fn edited(
        &self,
        file: &str,
        edit: impl FnOnce(&mut Editor) -> Result<Outcome, EditError>,
    ) -> Result<Option<PlannedFile>, Error> {
        let (model, options) = self.diagram(file)?;
        let mut editor = options.editor(model.clone());
        let outcome = edit(&mut editor).map_err(|error| Error::from(error).in_file(file))?;
        let (file, report, options) = (file.to_owned(), outcome.report().to_string(), options.clone());
        let planned = PlannedFile { file, is_new: false, report, model: editor.into_model(), options };
        Ok(Some(planned).filter(|_| !outcome.changes().is_empty()))
    }

    fn apply_to_each(&self, query: &Query, operations: &Value) -> Result<Plan, Error> {
        self.require_all_read()?;
        let found = self.find(query)?;
        if found.is_empty() {
            return Err(refusal("no element fits the query"));
        }
        let mut ids = BTreeMap::<_, Vec<_>>::new();
        found.iter().for_each(|found| ids.entry(found.file()).or_default().extend(found.id()));
        let mut plan = Plan::default();
        for (file, ids) in ids {
            plan.files.extend(self.edited(file, |editor| {
                let batches =
                    ids.iter().map(|id| Operation::decode_batch(&filled(operations, id), editor.extensions()));
                let batch = batches.collect::<Result<Vec<_>, _>>()?.concat();
                editor.apply(&batch)
            })?);
        }
        Ok(plan)
    }
}

fn filled(operations: &Value, id: &str) -> Value {
    let mut filled = operations.clone();
    let mut open = vec![&mut filled];
    while let Some(value) = open.pop() {
        match value {
            Value::Array(items) => open.extend(items),
            Value::Object(fields) => open.extend(fields.values_mut()),
            Value::String(text) => {
                // `$identity` is somebody's text.
                if let Some(rest) =
                    text.strip_prefix(PLACEHOLDER).filter(|rest| !rest.starts_with(char::is_alphanumeric))
                {
                    *text = format!("{id}{rest}");
                }
            }
            _ => {}
        }
    }
    filled
}

impl Plan {
    /// Returns the files that change or are new. A new file comes before the one that calls it.
    pub fn files(&self) -> &[PlannedFile] {
        &self.files
    }

    /// Returns messages on what the change could not see to, such as a name that an expression computes.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl PlannedFile {
    /// Returns the name of the file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Returns whether the project does not have this file yet.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Returns the diagram as the change leaves it.
    pub fn model(&self) -> &Model {
        &self.model
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.files.is_empty() {
            writeln!(out, "nothing changes")?;
        }
        for PlannedFile { file, is_new, report, .. } in &self.files {
            writeln!(out, "{file}{}:", if *is_new { " (new)" } else { "" })?;
            report.lines().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))
    }
}
