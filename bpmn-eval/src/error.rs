//! The error type of this crate.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use bpmn_llm::ProviderError;

/// An error that stops the evaluation of a language model on a benchmark. The results of finished test cases are kept,
/// so running it again resumes after them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EvalError {
    /// The call to the language model failed, for example on the network. The test case that was running is not counted
    /// as failed.
    #[error(transparent)]
    Provider(#[from] ProviderError),
    /// A file or folder that holds test cases or their results cannot be read or written, or has invalid contents.
    #[error("{}: {cause}", .path.display())]
    #[non_exhaustive]
    File {
        /// The path of the file or folder that caused the error.
        path: PathBuf,
        /// A description of what is wrong with the file or folder.
        cause: String,
    },
    /// A test case was selected by an id that the benchmark does not have. The string is that id.
    #[error("the suite has no case `{0}`; a case goes by its `id`, or by the name of its folder")]
    UnknownCase(String),
    /// The language model that was asked to match the labels of two diagrams did not reply with a JSON list of pairs.
    /// The string is the parser's message.
    #[error("the reply about the labels is not a list of pairs ({0}); try again, or match them with another model")]
    Matching(String),
}

impl EvalError {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}
