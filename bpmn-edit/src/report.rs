//! What an edit did, or would do.

use std::fmt;

use bpmn_ir::{Changes, Problem};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Difference, Operation};

/// The result of an edit that an [`Editor`](crate::Editor) applied: the changed elements, and a readable report.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub(crate) changes: Changes,
    pub(crate) report: Report,
}

impl Outcome {
    /// Returns the elements that the edit added, changed or removed, so that an application can refresh its display.
    pub fn changes(&self) -> &Changes {
        &self.changes
    }

    /// Returns the description of the edit for a reader: what differs now, remarks, and new validation problems.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

/// A pending edit: a list of operations that was tried in a dry run, with a report of what it would change.
/// [`Editor::accept`](crate::Editor::accept) applies it.
///
/// It can be serialized, and accepted later by another editor that has read the same file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proposal {
    pub(crate) operations: Vec<Operation>,
    pub(crate) report: Report,
    pub(crate) basis: String,
}

impl Proposal {
    /// Returns the edit operations that accepting this pending edit would apply, in order.
    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    /// Returns the description of what this pending edit would change in the model if it were accepted.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Returns the [hash of the model](crate::Editor::basis) that this pending edit was made for.
    pub fn basis(&self) -> &str {
        &self.basis
    }
}

/// What an edit does, in words. It displays as a sentence for each difference, note and problem.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub(crate) differences: Vec<Difference>,
    pub(crate) notes: Vec<String>,
    pub(crate) problems: Vec<Problem>,
}

impl Report {
    /// Returns the differences between the model before and after the edit. Empty if the edit changed nothing. They
    /// name every setting, condition and text that the edit dropped, including those of the elements that it removed.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// Returns remarks for the user on side effects of the edit, such as that an event now catches all errors because
    /// the one that it named was deleted.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Returns the validation problems that the model has after the edit and did not have before.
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
