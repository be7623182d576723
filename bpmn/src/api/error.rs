//! The one shape of error.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::Serialize;

use crate::edit::EditError;
use crate::ir::json::JsonError;
use crate::ir::{ModelError, Position, Problem};
use crate::xml::ReadError;

/// The error of a failed call to read, edit, export or draw a BPMN diagram. The call leaves the diagram unchanged.
#[derive(Clone, Debug, thiserror::Error, Serialize, JsonSchema)]
#[error("{message}")]
#[schemars(rename = "Failure")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<Position>,
}

/// The category of an [`Error`], such as an unreadable file or a refused edit, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is not a BPMN file or an event log, or exceeds the limit on file size or XML nesting depth.
    Unreadable,
    /// A request, an argument or a setting does not have the required form, such as JSON with an unknown key.
    Malformed,
    /// The requested action, such as an edit, is not possible on this diagram, or would add validation errors to it.
    Refused,
    /// A proposed edit cannot be applied, because the diagram has changed since it was proposed.
    Stale,
    /// The language model gave no reply that could be used.
    Unusable,
    /// The provider of the language model failed, for example on its key or its connection.
    Provider,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), problems: Vec::new(), position: None }
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        Self { message: format!("{file}: {}", self.message), ..self }
    }

    pub(super) fn with_problems(self, problems: &[Problem]) -> Self {
        Self { problems: problems.to_vec(), ..self }
    }

    /// Returns the category of this error, such as an unreadable file or a refused edit, for a program to act on. The
    /// error displays as a message for a person.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Returns the validation problems because of which an edit, or the compilation of a diagram with AI agents, was
    /// refused. It is empty for any other error.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Returns the line and column of the fault if a BPMN file could not be read, and `None` for any other error.
    pub fn position(&self) -> Option<Position> {
        self.position
    }
}

/// Converts errors that always have one kind.
macro_rules! convert {
    ($($error:ty => $kind:ident),*) => {$(
        impl From<$error> for Error {
            fn from(error: $error) -> Self {
                Self::new(ErrorKind::$kind, error)
            }
        }
    )*};
}

convert!(JsonError => Malformed, serde_json::Error => Malformed, ModelError => Refused);
#[cfg(feature = "render")]
convert!(crate::render::RenderError => Refused);

#[cfg(feature = "replay")]
convert!(crate::replay::LogError => Unreadable);

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Self { position: Some(error.position()), ..Self::new(ErrorKind::Unreadable, error) }
    }
}

impl From<EditError> for Error {
    fn from(error: EditError) -> Self {
        match &error {
            EditError::Problems(problems) => Self::new(ErrorKind::Refused, &error).with_problems(problems),
            EditError::Malformed(_) => Self::new(ErrorKind::Malformed, error),
            EditError::Stale => Self::new(ErrorKind::Stale, error),
            _ => Self::new(ErrorKind::Refused, error),
        }
    }
}
