//! The editor: edit, adjust the drawing, check, and keep the result or nothing.

use std::collections::HashSet;
use std::fmt;

use bpmn_ir::json::{self, JsonError};
use bpmn_ir::{Changes, Check, Extensions, Layout, Model, ModelError, Problem, Revision, Severity, Transaction};
use serde::Serialize;

use crate::describe::describe;
use crate::{Difference, EditError, Operation};

/// A model with its history, and the checks and layout that each edit goes through.
pub struct Editor {
    model: Model,
    pipeline: Pipeline,
    done: Vec<Changes>,
    undone: Vec<Changes>,
}

#[derive(Default)]
struct Pipeline {
    checks: Vec<Box<dyn Check>>,
    layout: Option<Box<dyn Layout>>,
    extensions: Extensions,
    allows_problems: bool,
}

impl Editor {
    /// An editor with no checks and no layout.
    pub fn new(mut model: Model) -> Self {
        // This builds the model's index, so that the first edit is as quick as any other.
        drop(model.transaction());
        Self { model, pipeline: Pipeline::default(), done: Vec::new(), undone: Vec::new() }
    }

    /// Adds a check. An edit that gives it a new error is refused; errors that the model had before never block.
    pub fn with_check(mut self, check: impl Check + 'static) -> Self {
        self.pipeline.checks.push(Box::new(check));
        self
    }

    /// Sets what adjusts the drawing. Without one, removed elements lose their shapes and new ones get none.
    pub fn with_layout(mut self, layout: impl Layout + 'static) -> Self {
        self.pipeline.layout = Some(Box::new(layout));
        self
    }

    /// Sets the extensions whose keys operations may carry, and whose checks then run too.
    pub fn with_extensions(mut self, extensions: Extensions) -> Self {
        self.pipeline.extensions = extensions;
        self
    }

    /// Whether new errors are only reported, and do not block.
    pub fn with_problems_allowed(mut self, allowed: bool) -> Self {
        self.pipeline.allows_problems = allowed;
        self
    }

    /// The model as it is now.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The extensions that it was given.
    pub fn extensions(&self) -> &Extensions {
        &self.pipeline.extensions
    }

    /// As [`Operation::parse_batch`], with the keys of its extensions.
    ///
    /// # Errors
    /// The same.
    pub fn parse_batch(&self, text: &str) -> Result<Vec<Operation>, JsonError> {
        Operation::decode_batch(&json::parse(text)?, self.extensions())
    }

    /// Carries out a model's call of a [`Tool`](crate::Tool) as one step. The report, or the error, is text for that model.
    ///
    /// # Errors
    /// If the call is malformed or its edit is refused. Nothing has changed then.
    pub fn call_tool(&mut self, name: &str, arguments: &serde_json::Value) -> Result<Outcome, EditError> {
        self.apply(&Operation::decode_batch(&crate::tools::call(name, arguments), self.extensions())?)
    }

    /// Gives up the history and returns the model.
    pub fn into_model(self) -> Model {
        self.model
    }

    /// All problems that the checks find in the model.
    pub fn check(&self) -> Vec<Problem> {
        self.pipeline.checks().flat_map(|check| check.check(&self.model)).collect()
    }

    /// Carries out a batch as one step. Only its end state is checked.
    ///
    /// # Errors
    /// If an operation fails or the result has new errors. Nothing has changed then.
    pub fn apply(&mut self, batch: &[Operation]) -> Result<Outcome, EditError> {
        self.keep(|tx| apply_all(tx, batch))
    }

    /// Carries out a host's own edit as one step, with the same layout and checks as a batch.
    /// It can use ours too, through [`Operation::apply`].
    ///
    /// # Errors
    /// If `edit` fails or the result has new errors. Nothing has changed then.
    pub fn edit(
        &mut self,
        edit: impl FnOnce(&mut Transaction<'_>) -> Result<(), ModelError>,
    ) -> Result<Outcome, EditError> {
        self.keep(|tx| Ok(edit(tx)?))
    }

    /// Tries a batch and takes it back, to tell what it would do.
    ///
    /// # Errors
    /// Those that [`Editor::apply`] would give.
    pub fn propose(&mut self, batch: Vec<Operation>) -> Result<Proposal, EditError> {
        let revision = self.model.revision();
        let mut tx = self.model.transaction().with_extensions(&self.pipeline.extensions);
        apply_all(&mut tx, &batch)?;
        Ok(Proposal { report: self.pipeline.finish(&mut tx)?, operations: batch, revision })
    }

    /// Carries out a proposal.
    ///
    /// # Errors
    /// [`EditError::Stale`] if the model has changed since it was made.
    pub fn accept(&mut self, proposal: &Proposal) -> Result<Outcome, EditError> {
        if proposal.revision != self.model.revision() {
            return Err(EditError::Stale);
        }
        self.apply(&proposal.operations)
    }

    /// Takes back the last step, down to the bytes, and returns what that changed. `None` if there is none.
    pub fn undo(&mut self) -> Option<&Changes> {
        self.undone.push(self.model.revert(&self.done.pop()?).ok()?);
        self.undone.last()
    }

    /// Makes the last undone step again, and returns what that changed. `None` if there is none.
    pub fn redo(&mut self) -> Option<&Changes> {
        self.done.push(self.model.revert(&self.undone.pop()?).ok()?);
        self.done.last()
    }

    fn keep(&mut self, edit: impl FnOnce(&mut Transaction<'_>) -> Result<(), EditError>) -> Result<Outcome, EditError> {
        let mut tx = self.model.transaction().with_extensions(&self.pipeline.extensions);
        edit(&mut tx)?;
        let report = self.pipeline.finish(&mut tx)?;
        let changes = tx.commit();
        if !changes.is_empty() {
            self.undone.clear();
            self.done.push(changes.clone());
        }
        Ok(Outcome { changes, report })
    }
}

fn apply_all(tx: &mut Transaction<'_>, batch: &[Operation]) -> Result<(), EditError> {
    batch.iter().enumerate().try_for_each(|(index, operation)| {
        operation.apply(tx).map_err(|cause| EditError::Operation { index, function: operation.name(), cause })
    })
}

impl Pipeline {
    fn checks(&self) -> impl Iterator<Item = &dyn Check> {
        self.checks.iter().map(|check| &**check).chain([&self.extensions as &dyn Check])
    }

    fn finish(&self, tx: &mut Transaction<'_>) -> Result<Report, EditError> {
        if let Some(layout) = &self.layout {
            layout.adjust(tx, &tx.changes())?;
        }
        let changes = tx.changes();
        let mut problems = Vec::new();
        for check in self.checks() {
            let mut found = check.check_changes(tx.model(), &changes);
            // Most edits raise nothing, and so never pay for a check of the whole earlier state.
            if !found.is_empty() {
                let earlier = tx.before(|model| check.check(model));
                let known: HashSet<_> = earlier.iter().map(|problem| (problem.rule(), problem.culprit())).collect();
                found.retain(|problem| !known.contains(&(problem.rule(), problem.culprit())));
            }
            problems.append(&mut found);
        }
        let is_error = |problem: &Problem| problem.severity() == Severity::Error;
        if !self.allows_problems && problems.iter().any(is_error) {
            return Err(EditError::Problems(problems.into_iter().filter(is_error).collect()));
        }
        Ok(Report { differences: describe(tx, &changes), notes: changes.notes().to_vec(), problems })
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Editor").field("model", &self.model).field("steps", &self.done.len()).finish_non_exhaustive()
    }
}

/// An edit that was made.
#[derive(Clone, Debug)]
pub struct Outcome {
    changes: Changes,
    report: Report,
}

impl Outcome {
    /// What changed, element by element, for a host to mirror.
    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// What changed, for a person to read.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

/// A batch that was tried and taken back. [`Editor::accept`] carries it out.
#[derive(Clone, Debug)]
pub struct Proposal {
    operations: Vec<Operation>,
    revision: Revision,
    report: Report,
}

impl Proposal {
    /// The batch.
    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// What it would change.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

/// What an edit does, in words. It displays as one line for each difference, note and problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Report {
    differences: Vec<Difference>,
    notes: Vec<String>,
    problems: Vec<Problem>,
}

impl Report {
    /// What is different afterwards. Empty if nothing is.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// What the operations and the layout had to add, such as what a retype could not keep.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The problems that are new.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.differences.is_empty() {
            writeln!(out, "nothing changed")?;
        }
        self.differences.iter().try_for_each(|difference| writeln!(out, "{difference}"))?;
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
        self.problems.iter().try_for_each(|problem| writeln!(out, "{problem}"))
    }
}
