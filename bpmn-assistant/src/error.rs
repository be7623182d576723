//! Why a request comes to nothing.

use bpmn_edit::EditError;
use bpmn_ir::json::JsonError;
use bpmn_llm::{ProviderError, Usage};

/// Why a request came to nothing. The diagram and the conversation are as they were.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AssistantError {
    /// The provider failed.
    #[error(transparent)]
    Provider(#[from] ProviderError),
    /// The diagram cannot be shown to a model.
    #[error(transparent)]
    Diagram(#[from] bpmn_ir::ModelError),
    /// The request has neither words nor an image.
    #[error("the request is empty; say what you want")]
    Empty,
    /// The request has an image, and the provider passes on none.
    #[error("this model cannot see images; describe the process in words, or choose a provider whose models see them")]
    Blind,
    /// The host cancelled the request.
    #[error("the request was cancelled")]
    Cancelled,
    /// The model, or a filter in front of it, would not answer.
    #[error("the model declined to answer; reword the request{}{}", if .0.is_empty() { "" } else { ". It said: " }, .0)]
    Declined(String),
    /// A reply is past the assistant's limit.
    #[error("the model's reply is larger than the limit of {limit} bytes; ask for less at once")]
    #[non_exhaustive]
    TooLarge {
        /// How many bytes it may have.
        limit: usize,
    },
    /// No reply could be used.
    #[error("no usable reply in {calls} {}; the last: {last}\n{}", if *.calls == 1 { "call" } else { "calls" }, .last.advice())]
    #[non_exhaustive]
    Unusable {
        /// How many replies there were.
        calls: usize,
        /// Their tokens.
        usage: Usage,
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
    /// It is not in a form that says what to do.
    #[error("the reply is not in the required form: {0}")]
    Malformed(#[from] JsonError),
    /// It does not use a name that the request quotes.
    #[error("the reply leaves out the part of the request about \"{0}\"")]
    Incomplete(String),
    /// The editor refuses its batch.
    #[error("the edit was refused: {0}")]
    Refused(#[from] EditError),
}

impl Rejection {
    pub(crate) fn malformed(cause: impl Into<String>) -> Self {
        let mut error = JsonError::default();
        error.push("", cause);
        error.into()
    }

    fn advice(&self) -> &'static str {
        match self {
            Self::CutOff => "Allow the model more output tokens, or ask for less at once.",
            _ => "Name the elements by their labels and ask for one change at a time, or choose a larger model.",
        }
    }
}
