//! What a check reports.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Element, Handle, Position};

/// How much a [`Problem`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Advice. It never blocks an edit.
    Warning,
    /// What BPMN forbids or what cannot run. A new one blocks an edit.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One finding of a [`Check`](crate::Check).
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Problem {
    rule: String,
    severity: Severity,
    elements: Vec<String>,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(flatten)]
    position: Option<Position>,
    #[serde(skip)]
    culprit: Handle,
}

impl Problem {
    /// A finding of `rule` about `culprit`. The message names the cause.
    pub fn new(rule: impl Into<String>, severity: Severity, culprit: Element<'_>, message: impl Into<String>) -> Self {
        let owner = std::iter::once(culprit).chain(culprit.ancestors()).find_map(Element::id);
        Self {
            rule: rule.into(),
            severity,
            elements: owner.map(str::to_owned).into_iter().collect(),
            message: message.into(),
            hint: None,
            position: culprit.position(),
            culprit: culprit.handle(),
        }
    }

    /// Adds the way out.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Names a further element that has a part in the problem.
    pub fn with_related(mut self, element: Element<'_>) -> Self {
        self.elements.extend(element.id().map(str::to_owned));
        self
    }

    /// The name of the rule, such as `duplicate-id`.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The element at fault. With the rule, it tells whether a problem is the same one as before an edit.
    pub fn culprit(&self) -> Handle {
        self.culprit
    }

    /// The id of the culprit, or of the nearest element around it that has one, and then those of related elements.
    pub fn elements(&self) -> &[String] {
        &self.elements
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The way out.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// Where the culprit stood in the text that was read.
    pub fn position(&self) -> Option<Position> {
        self.position
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}[{}]: {}", self.severity, self.rule, self.message)?;
        self.hint.as_ref().map_or(Ok(()), |hint| write!(out, "; {hint}"))
    }
}
