//! A finding for programs. Every key is always there.

use std::path::Path;

use bpmn::ir::{Fix, Position, Problem, RunStep, Severity};
use serde::Serialize;

use crate::failure::Failure;

#[derive(Serialize)]
pub(super) struct Finding {
    file: String,
    rule: String,
    severity: Severity,
    elements: Vec<String>,
    message: String,
    hint: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    run: Vec<RunStep>,
    fixes: Vec<Fix>,
}

impl Finding {
    pub(super) fn of_problem(file: &Path, problem: &Problem) -> Self {
        Self {
            severity: problem.severity(),
            elements: problem.elements().to_vec(),
            hint: problem.hint().map(str::to_owned),
            run: problem.run().to_vec(),
            fixes: problem.fixes().to_vec(),
            ..Self::error(file, problem.rule(), problem.message(), problem.position())
        }
    }

    pub(super) fn of_failure(file: &Path, rule: &str, failure: &Failure) -> Self {
        Self::error(file, rule, failure.cause(), failure.position())
    }

    fn error(file: &Path, rule: &str, message: &str, position: Option<Position>) -> Self {
        Self {
            file: file.display().to_string(),
            rule: rule.to_owned(),
            severity: Severity::Error,
            elements: Vec::new(),
            message: message.to_owned(),
            hint: None,
            line: position.map(Position::line),
            column: position.map(Position::column),
            run: Vec::new(),
            fixes: Vec::new(),
        }
    }
}
