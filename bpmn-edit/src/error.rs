//! Why an edit is refused.

use bpmn_ir::json::JsonError;
use bpmn_ir::{ModelError, Problem};

/// Why an edit was refused. The model is as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// One operation of the batch cannot be carried out.
    #[error("operation {} ({function}): {cause}", index + 1)]
    #[non_exhaustive]
    Operation {
        /// Its place in the batch, from 0.
        index: usize,
        /// Its name, such as `add_element`.
        function: &'static str,
        /// What stands in the way.
        cause: ModelError,
    },
    /// A host's own edit, or the layout, failed.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The result would have errors that the model does not have now.
    #[error("the edit would break the diagram:\n{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Problems(Vec<Problem>),
    /// A tool call is not a well-formed operation.
    #[error(transparent)]
    Malformed(#[from] JsonError),
    /// The batch is past the editor's limit.
    #[error("the batch has {count} operations, more than the limit of {limit}; split it")]
    #[non_exhaustive]
    TooLong {
        /// How many operations it has.
        count: usize,
        /// How many it may have.
        limit: usize,
    },
    /// The model has changed since the proposal was made.
    #[error("the diagram has changed since this proposal was made; ask for a new one")]
    Stale,
}
