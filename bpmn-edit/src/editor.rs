//! The editor: edit, adjust the drawing, check, and keep the result or nothing.

use std::fmt;

use bpmn_ir::json::{self, JsonError};
use bpmn_ir::{Changes, Check, Extensions, Fix, Layout, Model, ModelError, Policy, Problem, Transaction};

use crate::pipeline::{Pipeline, apply_all};
use crate::{EditError, Operation, Outcome, Proposal};

/// A model with its history, and the checks and layout that each edit goes through.
pub struct Editor {
    model: Model,
    pipeline: Pipeline,
    max_operations: usize,
    done: Vec<Changes>,
    undone: Vec<Changes>,
}

impl Editor {
    /// The usual limit on the operations in one batch.
    pub const MAX_OPERATIONS: usize = 10_000;

    /// An editor with no checks and no layout.
    pub fn new(mut model: Model) -> Self {
        // This builds the model's index, so that the first edit is as quick as any other.
        drop(model.transaction());
        Self {
            model,
            pipeline: Pipeline::default(),
            max_operations: Self::MAX_OPERATIONS,
            done: Vec::new(),
            undone: Vec::new(),
        }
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
        self.pipeline.extension_checks = extensions.iter().flat_map(|extension| extension.checks()).collect();
        self.pipeline.extensions = extensions;
        self
    }

    /// Sets which rules are silenced or have another severity, for all its checks.
    pub fn with_policy(mut self, policy: Policy) -> Self {
        self.pipeline.policy = policy;
        self
    }

    /// Whether new errors are only reported, and do not block.
    pub fn with_problems_allowed(mut self, allowed: bool) -> Self {
        self.pipeline.allows_problems = allowed;
        self
    }

    /// Sets the limit on the operations in one batch. It is [`Editor::MAX_OPERATIONS`] unless set.
    pub fn with_max_operations(mut self, count: usize) -> Self {
        self.max_operations = count;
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

    /// All problems that the checks find in the model. They carry no fixes: see [`Editor::check_with_fixes`].
    pub fn check(&self) -> Vec<Problem> {
        self.pipeline.check(&self.model).into_iter().map(|(_, problem)| problem).collect()
    }

    /// All problems, each with the fixes that were tried on a copy, cleared it and added no other. Each
    /// try costs as much as an edit, so only the first 100 problems of a rule get any, and fewer in a large model.
    pub fn check_with_fixes(&self) -> Vec<Problem> {
        self.pipeline.with_fixes(&self.model, self.pipeline.check(&self.model))
    }

    /// Carries out a fix as one step.
    ///
    /// # Errors
    /// Those of [`Editor::apply`], if the model has changed since the fix was offered.
    pub fn fix(&mut self, fix: &Fix) -> Result<Outcome, EditError> {
        self.apply(&self.pipeline.decode(fix)?)
    }

    /// Carries out, as one step, the fix of every problem that has just one, unless that needs consent. Returns them too.
    ///
    /// # Errors
    /// Those of [`Editor::apply`].
    pub fn fix_all(&mut self) -> Result<(Vec<Fix>, Outcome), EditError> {
        let fixes = self.pipeline.sure_fixes(&self.model);
        let batches: Result<Vec<_>, _> = fixes.iter().map(|fix| self.pipeline.decode(fix)).collect();
        let batch = batches?.concat();
        Ok((fixes, self.keep(|tx| apply_all(tx, &batch))?))
    }

    /// Carries out a batch as one step. Only its end state is checked.
    ///
    /// # Errors
    /// If the batch is too long, an operation fails or the result has new errors. Nothing has changed then.
    pub fn apply(&mut self, batch: &[Operation]) -> Result<Outcome, EditError> {
        self.admit(batch)?;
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
        self.admit(&batch)?;
        let revision = self.model.revision();
        let mut tx = self.model.transaction().with_extensions(self.pipeline.extensions.clone());
        apply_all(&mut tx, &batch)?;
        Ok(Proposal { report: self.pipeline.finish(&mut tx)?, operations: batch, revision })
    }

    /// A copy of the model as a proposal would leave it, to draw or compare before it is accepted.
    ///
    /// # Errors
    /// [`EditError::Stale`] if the model has changed since it was made.
    pub fn preview(&self, proposal: &Proposal) -> Result<Model, EditError> {
        if proposal.revision != self.model.revision() {
            return Err(EditError::Stale);
        }
        let mut copy = self.model.clone();
        let mut tx = copy.transaction().with_extensions(self.pipeline.extensions.clone());
        apply_all(&mut tx, &proposal.operations)?;
        self.pipeline.lay_out(&mut tx)?;
        tx.commit();
        Ok(copy)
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
    pub fn undo(&mut self) -> Option<Changes> {
        self.undone.push(self.model.revert(&self.done.pop()?).ok()?);
        self.undone.last().cloned()
    }

    /// Makes the last undone step again, and returns what that changed. `None` if there is none.
    pub fn redo(&mut self) -> Option<Changes> {
        self.done.push(self.model.revert(&self.undone.pop()?).ok()?);
        self.done.last().cloned()
    }

    fn admit(&self, batch: &[Operation]) -> Result<(), EditError> {
        let (count, limit) = (batch.len(), self.max_operations);
        if count > limit { Err(EditError::TooLong { count, limit }) } else { Ok(()) }
    }

    fn keep(&mut self, edit: impl FnOnce(&mut Transaction<'_>) -> Result<(), EditError>) -> Result<Outcome, EditError> {
        let mut tx = self.model.transaction().with_extensions(self.pipeline.extensions.clone());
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

impl fmt::Debug for Editor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Editor").field("model", &self.model).field("steps", &self.done.len()).finish_non_exhaustive()
    }
}
