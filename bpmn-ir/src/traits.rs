//! The traits through which an editor is given its checks and its layout.

use crate::{Changes, Model, ModelError, Problem, Transaction};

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

    /// At least the problems that `changes`, which were just made, may have caused. Older ones do no harm here.
    ///
    /// Override this so that the cost of an edit follows its own size and not that of the file.
    fn check_changes(&self, model: &Model, changes: &Changes) -> Vec<Problem> {
        let _ = changes;
        self.check(model)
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
