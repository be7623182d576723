//! The errors of reading a file.

use bpmn_ir::Position;
use bpmn_ir::syntax::position_after;

/// An error from reading BPMN XML, with its cause and its position in the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{position}: {cause}")]
pub struct ReadError {
    kind: ReadErrorKind,
    position: Position,
    cause: String,
}

/// The category of a [`ReadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The file's character encoding is not supported, or its bytes are not valid in that encoding.
    Encoding,
    /// The text is not well-formed XML.
    Malformed,
    /// The file is truncated: it ends before the XML document is complete.
    CutOff,
    /// The file is XML, but its root is not the `definitions` element of BPMN 2.0.
    NotBpmn,
    /// The file exceeds one of the [`Reader`](crate::Reader)'s limits on size, nesting depth, attributes or namespaces.
    TooLarge,
}

impl ReadError {
    /// Creates an error at the character that follows the text `before`.
    pub(crate) fn new(kind: ReadErrorKind, before: &str, cause: impl Into<String>) -> Self {
        Self { kind, position: position_after(before), cause: cause.into() }
    }

    /// Returns the category of the error.
    pub fn kind(&self) -> ReadErrorKind {
        self.kind
    }

    /// Returns the line and column in the file at which the error was found.
    pub fn position(&self) -> Position {
        self.position
    }

    /// Returns the error message without the position.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}
