//! Why an edit is refused.

use bpmn_ir::json::JsonError;
use bpmn_ir::{ModelError, Problem};

/// The reason why an [`Editor`](crate::Editor) refused an edit. The model is unchanged.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// One operation of the batch cannot be applied to the model.
    #[error("operation {} ({function}): {cause}", index + 1)]
    #[non_exhaustive]
    Operation {
        /// The index of the failed operation in its batch, from 0.
        index: usize,
        /// The name of the failed operation, such as `add_element`.
        function: &'static str,
        /// The reason why the operation failed.
        cause: ModelError,
    },
    /// The closure given to [`Editor::edit`](crate::Editor::edit) failed, or the layout did.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The edit would give the model these new validation errors.
    #[error("the edit would break the diagram:\n{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Problems(Vec<Problem>),
    /// The JSON of a tool call or of a fix is not a valid operation.
    #[error(transparent)]
    Malformed(#[from] JsonError),
    /// The batch has more operations than the editor's limit allows.
    #[error("the batch has {count} operations, more than the limit of {limit}; split it")]
    #[non_exhaustive]
    TooLong {
        /// The number of operations in the refused batch.
        count: usize,
        /// The most operations that the editor accepts in one batch.
        limit: usize,
    },
    /// A [`Proposal`](crate::Proposal) can no longer be used, because the model has changed since it was made.
    #[error("the diagram has changed since this proposal was made; ask for a new one")]
    Stale,
}
