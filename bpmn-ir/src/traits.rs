//! The traits through which an editor is given its checks and its layout.

use crate::{Changes, Fix, Model, ModelError, Problem, Transaction};

/// A bound that means `Send + Sync` on native targets, and nothing on wasm32, where JavaScript objects are neither.
#[cfg(not(target_arch = "wasm32"))]
pub trait MaybeSend: Send + Sync {}
#[cfg(not(target_arch = "wasm32"))]
impl<T: Send + Sync + ?Sized> MaybeSend for T {}

/// A bound that means `Send + Sync` on native targets, and nothing on wasm32, where JavaScript objects are neither.
#[cfg(target_arch = "wasm32")]
pub trait MaybeSend {}
#[cfg(target_arch = "wasm32")]
impl<T: ?Sized> MaybeSend for T {}

/// A validator that finds [`Problem`]s (errors and warnings) in a BPMN model. An editor runs its validators after every
/// edit.
pub trait Check: MaybeSend {
    /// Validates the whole BPMN `model`, and returns all errors and warnings found.
    fn check(&self, model: &Model) -> Vec<Problem>;

    /// Returns the names of the validation rules whose problems this validator can report, such as `duplicate-id`, so
    /// that an application can detect misspelt names in its configuration.
    fn rules(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Validates the BPMN `model` after the edit that `changes` records. The result must include every problem that the
    /// edit may have caused, and may include older ones.
    ///
    /// The default checks the whole model. Override it so that the cost depends on the size of the edit, not of the
    /// file.
    fn check_changes(&self, model: &Model, changes: &Changes) -> Vec<Problem> {
        let _ = changes;
        self.check(model)
    }

    /// Checks whether the validation `problems`, which were found before or after an edit of the same BPMN model, also
    /// occur in its state `model`. The result must include those that do, and may include others.
    ///
    /// An editor uses this to distinguish new problems from old ones, and to see whether a fix worked. The default
    /// checks the whole model; override it to do less work.
    fn recheck(&self, model: &Model, problems: &[Problem]) -> Vec<Problem> {
        let _ = problems;
        self.check(model)
    }

    /// Returns whether an edit should be accepted although it introduced the validation error `problem`, because the
    /// part concerned was already broken in `before`, the BPMN model before the edit. The default is `false`.
    fn excuses(&self, before: &Model, problem: &Problem) -> bool {
        let _ = (before, problem);
        false
    }

    /// Returns edits that might solve `problem`, which this validator reported in `model`. An editor tries each on a
    /// copy of the model, and offers those that remove the problem without adding another. One that is
    /// malformed or names an unknown id is reported in [`Problem::notes`].
    fn fixes(&self, model: &Model, problem: &Problem) -> Vec<Fix> {
        let _ = (model, problem);
        Vec::new()
    }

    /// Returns what [`Check::fixes`] returns for each of `problems`, in their order. An editor calls this when it
    /// repairs many problems of one rule at once. Override it if they can share work, or if their fixes could collide,
    /// as two that choose the same new id do.
    fn fixes_for_each(&self, model: &Model, problems: &[Problem]) -> Vec<Vec<Fix>> {
        problems.iter().map(|problem| self.fixes(model, problem)).collect()
    }

    /// Estimates how much work it is to validate an edit of `model`, beyond a pass over its elements. The unit is the
    /// work for one element. An editor tries fewer fixes where this is high. The default is 0.
    fn effort(&self, model: &Model) -> usize {
        let _ = model;
        0
    }

    /// Returns what [`Check::check`] and [`Check::effort`] return for `model`. An editor calls this before it tries
    /// fixes. Override it if the check finds out its effort on the way.
    fn check_with_effort(&self, model: &Model) -> (Vec<Problem>, usize) {
        (self.check(model), self.effort(model))
    }

    /// Returns why this validator could not do its work, for example because a service that it asks is down. An editor
    /// calls this after it has validated an edit, and refuses the edit with that error. The default is `None`.
    fn failure(&self) -> Option<ModelError> {
        None
    }
}

/// A layout engine, which updates a model's shapes and edges (its DI) after the process has been edited.
pub trait Layout: MaybeSend {
    /// Updates shapes and edges to match `changes`, the edits made so far in the transaction `tx`.
    ///
    /// The shapes and edges of removed elements have been removed already, and can still be read through `changes`.
    ///
    /// # Errors
    /// Any error from the transaction's methods. The whole edit then fails.
    fn adjust(&self, tx: &mut Transaction<'_>, changes: &Changes) -> Result<(), ModelError>;

    /// Mends a drawing that was put together from those of `sources`, as in a merge. It removes the defects, such as
    /// overlapping shapes, that none of the sources has. The default does nothing.
    ///
    /// # Errors
    /// Any error from the transaction's methods.
    fn mend(&self, tx: &mut Transaction<'_>, sources: &[&Model]) -> Result<(), ModelError> {
        let _ = (tx, sources);
        Ok(())
    }
}
