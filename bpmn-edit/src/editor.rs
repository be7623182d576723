//! The editor, which applies an edit, adjusts the drawing, checks the result, and keeps all of it or nothing.

use std::fmt;
use std::sync::Arc;

use bpmn_ir::json::{self, JsonError};
use bpmn_ir::{Changes, Check, Extensions, Fix, Layout, Model, ModelError, Policy, Problem, Transaction};

use crate::basis::BasisCache;
use crate::history::History;
use crate::pipeline::{Pipeline, apply_all};
use crate::{Choices, EditError, Merge, Operation, Outcome, Proposal};

/// Edits a BPMN model, with undo and redo. After each edit it adjusts the drawing and runs the validators ([`Check`]s)
/// that it was given, and it refuses an edit that adds a validation error.
#[must_use]
pub struct Editor {
    model: Model,
    pipeline: Pipeline,
    max_operations: usize,
    history: History,
    basis: BasisCache,
}

impl Editor {
    /// The default for the most [`Operation`]s that an editor accepts in one call, such as [`Editor::apply`].
    pub const MAX_OPERATIONS: usize = 10_000;

    /// Creates an editor for a model. It validates nothing and draws no new elements until it is given a validator with
    /// [`Editor::with_check`] and a layout engine with [`Editor::with_layout`].
    pub fn new(mut model: Model) -> Self {
        // This builds the model's index, so that the first edit is as quick as any other.
        drop(model.transaction());
        Self {
            model,
            pipeline: Pipeline::default(),
            max_operations: Self::MAX_OPERATIONS,
            history: History::default(),
            basis: BasisCache::default(),
        }
    }

    /// Adds a validator that runs after every edit. An edit is refused if the validator finds a new error; errors that
    /// the model had before never block an edit.
    pub fn with_check(mut self, check: impl Check + 'static) -> Self {
        self.pipeline.checks.push(Arc::new(check));
        self
    }

    /// Sets the layout engine that adjusts the drawing after every edit. Without one, removed elements lose their
    /// shapes and new elements get none.
    pub fn with_layout(mut self, layout: impl Layout + 'static) -> Self {
        self.pipeline.layout = Some(Arc::new(layout));
        self
    }

    /// Sets the editor's [`Extensions`]: plug-ins for custom data on BPMN elements, such as AI agents. Operations may
    /// then set that data under each plug-in's JSON key, and the plug-ins' validators run after every edit.
    pub fn with_extensions(mut self, extensions: Extensions) -> Self {
        self.pipeline.extension_checks =
            extensions.iter().flat_map(|extension| extension.checks()).map(Arc::from).collect();
        self.pipeline.extensions = extensions;
        self
    }

    /// Sets the editor's [`Policy`], which lists the validation problems to ignore and the rules whose severity is
    /// overridden. It applies to all of the editor's validators.
    pub fn with_policy(mut self, policy: Policy) -> Self {
        self.pipeline.policy = policy;
        self
    }

    /// Sets whether an edit that adds validation errors is applied anyway, with the errors listed in its
    /// [`Report`](crate::Report). By default it is refused.
    pub fn with_problems_allowed(mut self, allowed: bool) -> Self {
        self.pipeline.allows_problems = allowed;
        self
    }

    /// Sets the most operations that the editor accepts in one call, such as [`Editor::apply`]; a longer list is
    /// refused. The default is [`Editor::MAX_OPERATIONS`].
    pub fn with_max_operations(mut self, count: usize) -> Self {
        self.max_operations = count;
        self
    }

    /// Sets the most steps that can be undone. Older ones are dropped and their storage is freed, so that the editor's
    /// memory stays bounded however many edits it makes. The handles of the model's elements stay valid. By default
    /// every step is kept.
    pub fn with_max_history(mut self, steps: usize) -> Self {
        self.history.set_limit(steps);
        self
    }

    /// Returns an editor with a copy of the model, the same settings, validators and layout engine, and no history.
    /// Use it for slow work, such as asking a language model, while this editor stays free. A [`Proposal`] made on the
    /// fork can be accepted here, unless the model has changed meanwhile.
    pub fn fork(&self) -> Self {
        Self {
            model: self.model.clone(),
            pipeline: self.pipeline.clone(),
            max_operations: self.max_operations,
            history: self.history.emptied(),
            basis: self.basis.clone(),
        }
    }

    /// Returns a hash of the model's elements, attributes and texts, by which a [`Proposal`] is tied to one state. It is
    /// the same after the model is written and read again, on every platform and in every release. Comments and
    /// formatting do not count. It detects changes, and is no defence against forgery.
    ///
    /// The first call after an edit takes a pass over the model.
    pub fn basis(&self) -> String {
        self.basis.of(&self.model)
    }

    /// Returns the model with all edits so far.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Returns the plug-ins for custom data on BPMN elements that were set with [`Editor::with_extensions`].
    pub fn extensions(&self) -> &Extensions {
        &self.pipeline.extensions
    }

    /// Parses JSON text into a list of edit operations for [`Editor::apply`]. Unlike [`Operation::parse_batch`], it
    /// also accepts custom data on elements and the application's own operations, as set with
    /// [`Editor::with_extensions`].
    ///
    /// # Errors
    /// As for [`Operation::parse_batch`].
    pub fn parse_batch(&self, text: &str) -> Result<Vec<Operation>, JsonError> {
        Operation::decode_batch(&json::parse(text)?, self.extensions())
    }

    /// Applies a language model's call of a [`Tool`](crate::Tool), given by the tool's name and JSON arguments, as one
    /// undo step. [`Outcome::report`], or the error, displays as text that can be sent back as the tool's result.
    ///
    /// # Errors
    /// [`EditError::Malformed`] if the name or the arguments do not fit a tool, and otherwise as for [`Editor::apply`].
    pub fn call_tool(&mut self, name: &str, arguments: &serde_json::Value) -> Result<Outcome, EditError> {
        let batch = serde_json::json!([{"function": name, "arguments": arguments}]);
        self.apply(&Operation::decode_batch(&batch, self.extensions())?)
    }

    /// Returns the edited model, and discards the editor with its undo history.
    pub fn into_model(self) -> Model {
        self.model
    }

    /// Validates the whole model with the editor's validators ([`Check`]s) and returns all problems. They have no
    /// suggested fixes attached: for those, use [`Editor::check_with_fixes`].
    pub fn check(&self) -> Vec<Problem> {
        self.pipeline.check(&self.model).into_iter().map(|(_, problem)| problem).collect()
    }

    /// Validates the whole model and returns all problems, with suggested fixes. A fix is attached only if, tried on a
    /// copy of the model, it removed its problem and added no other. Each try costs as much as an edit, so tries
    /// have a budget: where there are many problems, or the model is large, only the first few get fixes.
    pub fn check_with_fixes(&self) -> Vec<Problem> {
        self.pipeline.check_with_fixes(&self.model)
    }

    /// Applies a suggested fix for a validation problem, such as one from [`Editor::check_with_fixes`], as one undo
    /// step.
    ///
    /// # Errors
    /// As for [`Editor::apply`], which can happen if the model has changed since the fix was offered.
    /// [`EditError::Malformed`] if the fix holds something other than operations.
    pub fn fix(&mut self, fix: &Fix) -> Result<Outcome, EditError> {
        self.apply(&self.pipeline.decode(fix)?)
    }

    /// Repairs every validation problem that has exactly one working fix, except where that fix
    /// [needs the user's consent](Fix::needs_consent). All the fixes are one undo step. Returns the fixes that were
    /// applied, and what they changed. The report has a note on each fix that was malformed or named an unknown id.
    ///
    /// # Errors
    /// As for [`Editor::apply`].
    pub fn fix_all(&mut self) -> Result<(Vec<Fix>, Outcome), EditError> {
        let (fixes, faults) = self.pipeline.sure_fixes(&self.model);
        let batch = self.pipeline.decode_all(&fixes)?;
        let mut outcome = self.commit(|tx| apply_all(tx, &batch))?;
        outcome.report.notes.extend(faults);
        Ok((fixes, outcome))
    }

    /// Applies a list of edit operations in order, all or none, as one undo step. The model is validated only after the
    /// last operation.
    ///
    /// # Errors
    /// An [`EditError`] if the batch is too long, an operation or the layout fails, or the result has new errors. The
    /// model is then unchanged.
    pub fn apply(&mut self, batch: &[Operation]) -> Result<Outcome, EditError> {
        self.ensure_within_limit(batch)?;
        self.commit(|tx| apply_all(tx, batch))
    }

    /// Runs a closure that edits the model through a transaction, as one undo step, and then adjusts the drawing and
    /// validates the result. The closure can use the built-in operations through [`Operation::apply`].
    ///
    /// # Errors
    /// An [`EditError`] if `edit` or the layout fails, or the result has new errors. The model is then unchanged.
    pub fn edit(
        &mut self,
        edit: impl FnOnce(&mut Transaction<'_>) -> Result<(), ModelError>,
    ) -> Result<Outcome, EditError> {
        self.commit(|tx| Ok(edit(tx)?))
    }

    /// Does a dry run of a list of edit operations, and leaves the model unchanged. The returned [`Proposal`] reports
    /// what they would change, and [`Editor::accept`] applies it.
    ///
    /// # Errors
    /// As for [`Editor::apply`].
    pub fn propose(&mut self, batch: Vec<Operation>) -> Result<Proposal, EditError> {
        self.ensure_within_limit(&batch)?;
        let basis = self.basis();
        let mut tx = self.pipeline.begin(&mut self.model);
        apply_all(&mut tx, &batch)?;
        Ok(Proposal { report: self.pipeline.finish(&mut tx)?, operations: batch, basis })
    }

    /// Returns a copy of the model with a pending edit from [`Editor::propose`] applied, to draw or compare before that
    /// edit is accepted.
    ///
    /// # Errors
    /// [`EditError::Stale`] if the model has changed since the proposal was made, and otherwise as for
    /// [`Editor::apply`], except that the result is not validated.
    pub fn preview(&self, proposal: &Proposal) -> Result<Model, EditError> {
        self.ensure_current(proposal)?;
        self.ensure_within_limit(&proposal.operations)?;
        let mut copy = self.model.clone();
        let mut tx = self.pipeline.begin(&mut copy);
        apply_all(&mut tx, &proposal.operations)?;
        self.pipeline.settle(&mut tx)?;
        tx.commit();
        Ok(copy)
    }

    /// Applies a pending edit, which [`Editor::propose`] tried in a dry run, as one undo step. The proposal may come
    /// from any editor whose model had the same [basis](Editor::basis). It is validated again here.
    ///
    /// # Errors
    /// [`EditError::Stale`] if the model has changed since the proposal was made, and otherwise as for
    /// [`Editor::apply`].
    pub fn accept(&mut self, proposal: &Proposal) -> Result<Outcome, EditError> {
        self.ensure_current(proposal)?;
        self.apply(&proposal.operations)
    }

    /// Merges this editor's model, "ours", with `theirs`, both of which were made from `base`. The editor's model stays
    /// as it is. Its layout engine mends the merged drawing, and an error that its validators find only in the result is
    /// a conflict. `choices` resolve the conflicts that an earlier call reported.
    ///
    /// ```
    /// use bpmn_edit::{Choice, Choices, Editor};
    ///
    /// let read = |task: &str| {
    ///     let open = r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">"#;
    ///     bpmn_xml::read_str(&format!("{open}<process id='order'>{task}</process></definitions>"))
    /// };
    /// let base = read("<task id='pack' name='Pack'/>")?;
    /// let ours = Editor::new(read("<userTask id='pack' name='Wrap'/>")?);
    /// let theirs = read("<task id='pack' name='Box'/>")?;
    /// assert_eq!(ours.merge(&base, &theirs, &Choices::new())?.conflicts()[0].name(), "pack/label");
    ///
    /// let merge = ours.merge(&base, &theirs, &Choices::new().with("pack/label", Choice::Theirs))?;
    /// assert!(bpmn_xml::write_string(merge.model()).contains("<userTask id='pack' name='Box'/>"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a choice names no conflict or does not fit its conflict, or the layout fails. A conflict is no error.
    pub fn merge(&self, base: &Model, theirs: &Model, choices: &Choices) -> Result<Merge, EditError> {
        Ok(crate::merge::merge(&self.pipeline, [base, &self.model, theirs], choices)?)
    }

    /// Carries edits that were made on a canvas, such as bpmn-js, into this editor's model, as one undo step. `before` and
    /// `after` are what the canvas wrote before and after them, and `renamed` has each id that changed, old and new.
    ///
    /// Only what differs between the two is written. All else keeps its bytes, including comments and whatever the canvas
    /// could not read. The edits have happened already, so nothing is validated or laid out.
    ///
    /// # Errors
    /// If a new id or name is not legal XML, or the model has reached its size limit. The model is then unchanged.
    pub fn carry(&mut self, before: &Model, after: &Model, renamed: &[(&str, &str)]) -> Result<Changes, EditError> {
        let mut tx = self.model.transaction();
        crate::carry::carry(&mut tx, before, after, renamed)?;
        let mut changes = tx.commit();
        self.record(&mut changes);
        Ok(changes)
    }

    /// Undoes the last edit, so that the file is written exactly as before it. Returns what the undo changed, or `None`
    /// if there is nothing to undo.
    pub fn undo(&mut self) -> Option<Changes> {
        self.history.undo(&mut self.model)
    }

    /// Applies the last undone edit again. Returns what that changed, or `None` if there is nothing to redo.
    pub fn redo(&mut self) -> Option<Changes> {
        self.history.redo(&mut self.model)
    }

    fn ensure_current(&self, proposal: &Proposal) -> Result<(), EditError> {
        if proposal.basis == self.basis() { Ok(()) } else { Err(EditError::Stale) }
    }

    fn ensure_within_limit(&self, batch: &[Operation]) -> Result<(), EditError> {
        let (count, limit) = (batch.len(), self.max_operations);
        if count > limit { Err(EditError::TooLong { count, limit }) } else { Ok(()) }
    }

    /// Runs an edit through the pipeline, commits it and records it for undo.
    fn commit(
        &mut self,
        edit: impl FnOnce(&mut Transaction<'_>) -> Result<(), EditError>,
    ) -> Result<Outcome, EditError> {
        let mut tx = self.pipeline.begin(&mut self.model);
        edit(&mut tx)?;
        let report = self.pipeline.finish(&mut tx)?;
        let mut changes = tx.commit();
        self.record(&mut changes);
        Ok(Outcome { changes, report })
    }

    fn record(&mut self, changes: &mut Changes) {
        if !changes.is_empty() {
            self.history.record(&mut self.model, changes);
        }
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Editor")
            .field("model", &self.model)
            .field("steps", &self.history.undoable())
            .finish_non_exhaustive()
    }
}
