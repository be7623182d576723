//! Why an evaluation stops.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use bpmn_llm::ProviderError;

/// Why an evaluation stops. The cases that had finished are kept, and the same run carries on after them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EvalError {
    /// The provider failed, which says nothing about its model.
    #[error(transparent)]
    Provider(#[from] ProviderError),
    /// A file cannot be read, written or used.
    #[error("{}: {cause}", .path.display())]
    #[non_exhaustive]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The selection names a case that the suite does not have.
    #[error("the suite has no case `{0}`; a case goes by its `id`, or by the name of its folder")]
    UnknownCase(String),
    /// The model that matches labels did not reply with pairs of them.
    #[error("the reply about the labels is not a list of pairs ({0}); try again, or match them with another model")]
    Matching(String),
}

impl EvalError {
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}
