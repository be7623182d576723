//! What an edit did, or would do.

use std::fmt;

use bpmn_ir::{Changes, Problem, Revision};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Difference, Operation};

/// An edit that was made.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) changes: Changes,
    pub(crate) report: Report,
}

impl Outcome {
    /// What changed, element by element, for a host to mirror.
    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// What changed, for a person to read.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

/// A batch that was tried and taken back. [`Editor::accept`](crate::Editor::accept) carries it out.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub(crate) operations: Vec<Operation>,
    pub(crate) revision: Revision,
    pub(crate) report: Report,
}

impl Proposal {
    /// The batch.
    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// What it would change.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

/// What an edit does, in words. It displays as one line for each difference, note and problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Report {
    pub(crate) differences: Vec<Difference>,
    pub(crate) notes: Vec<String>,
    pub(crate) problems: Vec<Problem>,
}

impl Report {
    /// What is different afterwards. Empty if nothing is.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// What the operations and the layout had to add, such as what a retype could not keep.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The problems that are new.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.differences.is_empty() {
            writeln!(out, "nothing changed")?;
        }
        self.differences.iter().try_for_each(|difference| writeln!(out, "{difference}"))?;
        self.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
        self.problems.iter().try_for_each(|problem| writeln!(out, "{problem}"))
    }
}
