//! The crate's errors, and the advice that goes with each.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use bpmn_llm::{ErrorKind, ProviderError};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("the call was cancelled")]
    Cancelled,
    #[error("the download failed: {0}")]
    Download(String),
    #[error("{0}")]
    UnknownRepo(String),
    #[error("the repository is gated, and its terms have to be accepted")]
    Gated,
    #[error("{0}")]
    Unsupported(String),
    #[error("{0} is damaged: {1}")]
    Damaged(PathBuf, String),
    #[error("{0}: {1}")]
    Io(PathBuf, io::Error),
    #[error("{tokens} tokens leave no room in a context of {context}")]
    ContextFull { tokens: usize, context: usize },
    #[error("the schema or grammar cannot be enforced: {0}")]
    Schema(String),
    #[error("this model reads only text, and has no tools")]
    NotText,
    #[error("{0}")]
    Other(String),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io(path.to_owned(), cause)
    }

    pub(crate) fn damaged(path: &Path, cause: impl Display) -> Self {
        Self::Damaged(path.to_owned(), cause.to_string())
    }

    pub(crate) fn other(cause: impl Display) -> Self {
        Self::Other(cause.to_string())
    }

    pub(crate) fn for_model(self, model: &str) -> ProviderError {
        use io::ErrorKind::{QuotaExceeded, StorageFull};
        let (kind, advice) = match &self {
            Self::Download(_) => {
                (ErrorKind::Unreachable, "Connect to the network for this one download, or give a path to the weights.")
            }
            Self::UnknownRepo(_) => (
                ErrorKind::UnknownModel,
                "Give an existing path, or OWNER/NAME of a Hugging Face repository; a private one needs HF_TOKEN.",
            ),
            Self::Gated => (
                ErrorKind::Key,
                "Accept them on the repository's page on Hugging Face, and set HF_TOKEN to a token of that account.",
            ),
            Self::Unsupported(_) => {
                (ErrorKind::Setup, "Use the safetensors of a SmolLM3 or SmolLM2 chat model, or run this one in Ollama.")
            }
            Self::Damaged(..) => (ErrorKind::Other, "Delete it and try again, or replace it if you supplied it."),
            Self::Io(_, cause) if matches!(cause.kind(), StorageFull | QuotaExceeded) => {
                (ErrorKind::Other, "Free some disk space, or put the cache on another disk.")
            }
            Self::Io(..) => (ErrorKind::Setup, "Check the path and its permissions, or choose another cache folder."),
            Self::ContextFull { .. } => (ErrorKind::ContextFull, "Send less, or give the model a larger context."),
            Self::Schema(_) => (ErrorKind::Setup, "Simplify the schema."),
            Self::NotText => (ErrorKind::Setup, "Send only text, or use another provider."),
            Self::Cancelled | Self::Other(_) => (ErrorKind::Other, "Try again, or use another model."),
        };
        // A cause may go on with a backtrace or a whole grammar.
        let detail = self.to_string();
        ProviderError::new("local", model, kind, detail.lines().next().unwrap_or_default()).with_advice(advice)
    }
}

impl From<candle_core::Error> for Error {
    fn from(cause: candle_core::Error) -> Self {
        Self::other(cause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_told_from_other_failures_to_write() {
        let words = |kind: io::ErrorKind| Error::io(Path::new("cache"))(kind.into()).for_model("m").to_string();
        assert!(words(io::ErrorKind::StorageFull).contains("Free some disk space"));
        assert!(words(io::ErrorKind::PermissionDenied).contains("permissions"));
    }
}
