//! Why a file cannot be read.

use bpmn_ir::Position;
use bpmn_ir::syntax::position_after;

/// Why a file cannot be read, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{position}: {cause}")]
pub struct ReadError {
    kind: ReadErrorKind,
    position: Position,
    cause: String,
}

/// The sorts of unreadable input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The encoding is unknown, or the bytes are not in it.
    Encoding,
    /// The text is not well-formed XML.
    Malformed,
    /// The text ends before the document does.
    CutOff,
    /// It is XML, but its root is not BPMN 2.0's `definitions`.
    NotBpmn,
    /// It is past a limit of the [`Reader`](crate::Reader).
    TooLarge,
}

impl ReadError {
    /// An error at the character that follows the text `before`.
    pub(crate) fn new(kind: ReadErrorKind, before: &str, cause: impl Into<String>) -> Self {
        Self { kind, position: position_after(before), cause: cause.into() }
    }

    /// Which sort of fault it is.
    pub fn kind(&self) -> ReadErrorKind {
        self.kind
    }

    /// The line and column.
    pub fn position(&self) -> Position {
        self.position
    }

    /// The cause in words, without the position.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}
