//! Why a command fails, and the exit status that says so.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use bpmn::assistant::{AssistantError, Rejection};
use bpmn::edit::EditError;
use bpmn::ir::Position;
use bpmn::llm::{ErrorKind, ProviderError};

use crate::files::{harmless_lines, tell};

#[derive(Debug)]
pub struct Failure {
    status: u8,
    /// Empty if the failure has been reported already.
    message: String,
    file: Option<Box<Path>>,
    position: Option<Position>,
    /// Where a result went that could not be written to its own file.
    kept: Option<Box<Path>>,
}

impl Failure {
    /// Replaces the message of a failure that was reported already, and keeps its status.
    pub(crate) fn summed_up(self, summary: &str) -> Self {
        Self { message: summary.to_owned(), ..self }
    }

    /// An exit status with no message, for a failure that was reported already.
    pub(crate) fn reported(status: u8) -> Self {
        Self { status, message: String::new(), file: None, position: None, kept: None }
    }

    pub(crate) fn refused(cause: impl Display) -> Self {
        Self { message: format!("{cause}\nNothing was written."), ..Self::reported(1) }
    }

    /// A file was not overwritten, since someone else changed it. The result is in the file `kept`.
    pub(crate) fn changed(kept: PathBuf) -> Self {
        let message =
            format!("has changed on disk meanwhile, and was not overwritten; the result is in {}", kept.display());
        Self { message, kept: Some(kept.into()), ..Self::reported(1) }
    }

    pub(crate) fn kept(&self) -> Option<&Path> {
        self.kept.as_deref()
    }

    /// Bad usage, or a file that cannot be read or written.
    pub(crate) fn input(cause: impl Display) -> Self {
        Self { message: cause.to_string(), ..Self::reported(2) }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { file: Some(path.into()), ..self }
    }

    pub(crate) fn at(self, position: Position) -> Self {
        Self { position: Some(position), ..self }
    }

    pub fn cause(&self) -> &str {
        &self.message
    }

    pub(crate) fn position(&self) -> Option<Position> {
        self.position
    }

    pub(crate) fn report(&self) -> ExitCode {
        if !self.message.is_empty() {
            tell(harmless_lines(&format!("error: {self}")));
        }
        ExitCode::from(self.status)
    }
}

impl Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(file) = &self.file {
            write!(out, "{}: ", file.display())?;
        }
        if let Some(position) = self.position {
            write!(out, "{position}: ")?;
        }
        out.write_str(&self.message)
    }
}

/// For a call that only reads a diagram, and so can fail only on its arguments.
impl From<bpmn::api::Error> for Failure {
    fn from(error: bpmn::api::Error) -> Self {
        Self::input(error)
    }
}

impl From<EditError> for Failure {
    fn from(error: EditError) -> Self {
        if matches!(error, EditError::TooLong { .. }) { Self::input(error) } else { Self::refused(error) }
    }
}

impl From<ProviderError> for Failure {
    fn from(error: ProviderError) -> Self {
        Self { status: if error.kind() == ErrorKind::Setup { 2 } else { 3 }, ..Self::refused(error) }
    }
}

impl From<AssistantError> for Failure {
    fn from(error: AssistantError) -> Self {
        match error {
            AssistantError::Provider(error) => error.into(),
            AssistantError::Empty | AssistantError::Blind => Self::input(error),
            AssistantError::Unusable { last: Rejection::CutOff, .. } => {
                Self::refused(format_args!("{error} The flag is --max-output-tokens."))
            }
            other => Self::refused(other),
        }
    }
}
