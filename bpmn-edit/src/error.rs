//! Why an edit is refused.

use bpmn_ir::json::JsonError;
use bpmn_ir::{ModelError, Problem};

/// The reason why an [`Editor`](crate::Editor) refused an edit. The model is unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// One of the edit operations that were submitted together cannot be applied to the model, so none is.
    #[error("operation {} ({function}): {cause}", index + 1)]
    #[non_exhaustive]
    Operation {
        /// The index of the failed operation in the list of operations that was submitted, from 0.
        index: usize,
        /// The name of the failed operation, such as `add_element`.
        function: &'static str,
        /// The reason why the operation failed.
        cause: ModelError,
    },
    /// The closure given to [`Editor::edit`](crate::Editor::edit) failed, or the layout engine could not adjust the
    /// drawing after the edit.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The edit would give the model these new validation errors.
    #[error("the edit would break the diagram:\n{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Problems(Vec<Problem>),
    /// The JSON of a language model's tool call, or of a suggested fix for a problem, is not a valid edit operation.
    #[error(transparent)]
    Malformed(#[from] JsonError),
    /// More operations were submitted at once than [`Editor::with_max_operations`](crate::Editor::with_max_operations)
    /// allows.
    #[error("the batch has {count} operations, more than the limit of {limit}; split it")]
    #[non_exhaustive]
    TooLong {
        /// The number of operations that were submitted at once.
        count: usize,
        /// The most operations that the editor accepts at once.
        limit: usize,
    },
    /// A pending edit from [`Editor::propose`](crate::Editor::propose) can no longer be used, because the model has
    /// changed since it was proposed.
    #[error("the diagram has changed since this proposal was made; ask for a new one")]
    Stale,
}
