//! Why a request comes to nothing.

use bpmn_edit::EditError;
use bpmn_ir::json::JsonError;
use bpmn_llm::ProviderError;

/// Why a request came to nothing. The diagram is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AssistantError {
    /// The provider failed.
    #[error(transparent)]
    Provider(#[from] ProviderError),
    /// The diagram cannot be shown to a model.
    #[error(transparent)]
    Diagram(#[from] bpmn_ir::ModelError),
    /// The model, or a filter in front of it, would not answer.
    #[error("the model declined to answer; reword the request{}{}", if .0.is_empty() { "" } else { ". It said: " }, .0)]
    Declined(String),
    /// No reply could be used.
    #[error("no usable reply in {attempts} attempts; the last: {last}")]
    #[non_exhaustive]
    Unusable {
        /// How many replies there were.
        attempts: usize,
        /// What was wrong with the last.
        last: Rejection,
    },
}

/// What is wrong with one reply.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// It stops before its end.
    #[error("the reply was cut off before its end")]
    CutOff,
    /// It is not a batch of operations.
    #[error("the reply is not in the required form: {0}")]
    Malformed(#[from] JsonError),
    /// The editor refuses its batch.
    #[error("the edit was refused: {0}")]
    Refused(#[from] EditError),
}
