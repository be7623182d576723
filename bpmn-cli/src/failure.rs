//! Why a command fails, and the exit status that says so.

use std::fmt::Display;
use std::process::ExitCode;

use bpmn::assistant::AssistantError;
use bpmn::edit::EditError;
use bpmn::llm::{ErrorKind, ProviderError};

use crate::files::tell;

#[derive(Debug)]
pub(crate) struct Failure {
    status: u8,
    message: String,
}

impl Failure {
    pub(crate) fn refused(cause: impl Display) -> Self {
        Self { status: 1, message: format!("{cause}\nNothing was written.") }
    }

    /// Bad usage, or a file that cannot be read or written.
    pub(crate) fn input(cause: impl Display) -> Self {
        Self { status: 2, message: cause.to_string() }
    }

    pub(crate) fn report(&self) -> ExitCode {
        tell(format_args!("error: {}", self.message));
        ExitCode::from(self.status)
    }
}

impl From<EditError> for Failure {
    fn from(error: EditError) -> Self {
        Self::refused(error)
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
            other => Self::refused(other),
        }
    }
}
