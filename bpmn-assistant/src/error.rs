//! The errors of a request, and of a single reply.

use bpmn_edit::EditError;
use bpmn_ir::json::JsonError;
use bpmn_llm::{ProviderError, Usage};

/// The error from a failed request to the assistant. The diagram and the conversation are unchanged.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AssistantError {
    /// The call to the language model provider failed.
    #[error(transparent)]
    Provider(#[from] ProviderError),
    /// The diagram could not be converted to text for the prompt.
    #[error(transparent)]
    Diagram(#[from] bpmn_ir::ModelError),
    /// The request has neither text nor an image.
    #[error("the request is empty; say what you want")]
    Empty,
    /// The request includes an image, but the provider does not support images.
    #[error("this model cannot see images; describe the process in words, or choose a provider whose models see them")]
    Blind,
    /// The request was cancelled by the signal given to [`Turn::with_cancellation`](crate::Turn::with_cancellation).
    #[error("the request was cancelled")]
    Cancelled,
    /// The language model or a content filter refused the request. The string is the text of the refusal, which may be
    /// empty.
    #[error("the model declined to answer; reword the request{}{}", if .0.is_empty() { "" } else { ". It said: " }, .0)]
    Declined(String),
    /// A reply exceeded the size set by [`Assistant::with_max_reply_bytes`](crate::Assistant::with_max_reply_bytes).
    #[error("the model's reply is larger than the limit of {limit} bytes; ask for less at once")]
    #[non_exhaustive]
    TooLarge {
        /// The size limit that the language model's reply exceeded, in bytes.
        limit: usize,
    },
    /// The language model gave no usable reply within the allowed number of attempts.
    #[error("no usable reply in {calls} {}; the last: {last}\n{}", if *.calls == 1 { "call" } else { "calls" }, .last.advice())]
    #[non_exhaustive]
    Unusable {
        /// The number of calls made to the language model.
        calls: usize,
        /// The total token usage of all calls for the failed request.
        usage: Usage,
        /// The reason why the language model's last reply could not be used.
        last: Rejection,
    },
}

/// The reason why the assistant could not use one reply from the language model.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// The reply is incomplete, for example because it reached the output token limit.
    #[error("the reply was cut off before its end")]
    CutOff,
    /// The language model's reply is not valid JSON, or does not have the structure that the prompt asked for.
    #[error("the reply is not in the required form: {0}")]
    Malformed(#[from] JsonError),
    /// The user's request has a name in quotation marks, such as the label of a task to add, that the language model's
    /// edit does not use. The string is that name.
    #[error("the reply leaves out the part of the request about \"{0}\"")]
    Incomplete(String),
    /// The edits that the language model asked for cannot be applied to the diagram, or would leave validation problems
    /// in it.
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
