//! The traits through which an editor is given its checks and its layout.

use crate::{Changes, Fix, Model, ModelError, Problem, Transaction};

/// `Send + Sync`, except on wasm32, where a host's objects are neither.
#[cfg(not(target_arch = "wasm32"))]
pub trait MaybeSend: Send + Sync {}
#[cfg(not(target_arch = "wasm32"))]
impl<T: Send + Sync + ?Sized> MaybeSend for T {}

/// `Send + Sync`, except on wasm32, where a host's objects are neither.
#[cfg(target_arch = "wasm32")]
pub trait MaybeSend {}
#[cfg(target_arch = "wasm32")]
impl<T: ?Sized> MaybeSend for T {}

/// Finds problems in a model.
pub trait Check: MaybeSend {
    /// All problems in the model.
    fn check(&self, model: &Model) -> Vec<Problem>;

    /// The names of the rules that it reports, so that a host can tell a misspelt setting from a real one.
    fn rules(&self) -> Vec<&str> {
        Vec::new()
    }

    /// At least the problems that `changes`, which were just made, may have caused. Older ones do no harm here.
    ///
    /// Override this so that the cost of an edit follows its own size and not that of the file.
    fn check_changes(&self, model: &Model, changes: &Changes) -> Vec<Problem> {
        let _ = changes;
        self.check(model)
    }

    /// At least those of `problems`, found in another state of the model, that it has in this one.
    ///
    /// An editor asks so as to tell new problems from old, and whether a fix helped. Override it for the same reason.
    fn recheck(&self, model: &Model, problems: &[Problem]) -> Vec<Problem> {
        let _ = problems;
        self.check(model)
    }

    /// Whether a new error is no reason to refuse an edit, since the model was at fault there `before` it.
    fn excuses(&self, before: &Model, problem: &Problem) -> bool {
        let _ = (before, problem);
        false
    }

    /// Edits that may clear one of its problems. An editor tries each, and offers those that do and add no other.
    fn fixes(&self, model: &Model, problem: &Problem) -> Vec<Fix> {
        let _ = (model, problem);
        Vec::new()
    }
}

/// Keeps a model's drawing in step with its processes.
pub trait Layout: MaybeSend {
    /// Adjusts the drawing to `changes`, which are what the transaction has done so far.
    ///
    /// The shapes and edges of removed elements are gone already, and can be read through `changes`.
    ///
    /// # Errors
    /// Whatever the transaction refuses. The whole edit then fails.
    fn adjust(&self, tx: &mut Transaction<'_>, changes: &Changes) -> Result<(), ModelError>;
}
