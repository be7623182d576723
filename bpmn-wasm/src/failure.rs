//! Errors, as the data that a `BpmnError` carries.

use bpmn::agentic::CompileError;
use bpmn::assistant::{AssistantError, Rejection};
use bpmn::edit::EditError;
use bpmn::ir::json::JsonError;
use bpmn::ir::{ModelError, Position, Problem};
use bpmn::render::RenderError;
use bpmn::xml::ReadError;
use schemars::JsonSchema;
use serde::Serialize;
use wasm_bindgen::JsValue;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Failure {
    kind: ErrorKind,
    message: String,
    problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    position: Option<Position>,
}

/// Why a call failed.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ErrorKind {
    /// The bytes are no BPMN file.
    Unreadable,
    /// An argument does not have the form that it must.
    Malformed,
    /// It cannot be done to this diagram, or would break it.
    Refused,
    /// The language model gave no reply that could be used.
    Unusable,
}

impl Failure {
    fn new(kind: ErrorKind, error: &dyn std::error::Error, problems: &[Problem]) -> Self {
        Self { kind, message: error.to_string(), problems: problems.to_vec(), position: None }
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        serde_json::to_string(&failure).unwrap_or_default().into()
    }
}

macro_rules! plain {
    ($($error:ty => $kind:ident),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self::new(ErrorKind::$kind, &error, &[])
            }
        }
    )*};
}

plain!(JsonError => Malformed, serde_json::Error => Malformed, ModelError => Refused, RenderError => Refused);

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        Self { position: Some(error.position()), ..Self::new(ErrorKind::Unreadable, &error, &[]) }
    }
}

impl From<EditError> for Failure {
    fn from(error: EditError) -> Self {
        match &error {
            EditError::Problems(problems) => Self::new(ErrorKind::Refused, &error, problems),
            EditError::Malformed(_) => Self::new(ErrorKind::Malformed, &error, &[]),
            _ => Self::new(ErrorKind::Refused, &error, &[]),
        }
    }
}

impl From<CompileError> for Failure {
    fn from(error: CompileError) -> Self {
        Self::new(
            ErrorKind::Refused,
            &error,
            if let CompileError::Problems(problems) = &error { problems } else { &[] },
        )
    }
}

impl From<AssistantError> for Failure {
    fn from(error: AssistantError) -> Self {
        match &error {
            AssistantError::Empty | AssistantError::Blind => Self::new(ErrorKind::Malformed, &error, &[]),
            AssistantError::Unusable { last: Rejection::Refused(EditError::Problems(problems)), .. } => {
                Self::new(ErrorKind::Unusable, &error, problems)
            }
            _ => Self::new(ErrorKind::Unusable, &error, &[]),
        }
    }
}
