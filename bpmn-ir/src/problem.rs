//! What a check reports.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::syntax::Tree;
use crate::{Element, Fix, Handle, Position};

/// How much a [`Problem`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[must_use]
pub struct Problem {
    rule: String,
    severity: Severity,
    elements: Vec<String>,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(flatten)]
    position: Option<Position>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    run: Vec<RunStep>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fixes: Vec<Fix>,
    /// Why fixes that the check offered are faulty, such as one that names an unknown id.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(skip, default = "no_element")]
    culprit: Handle,
}

/// Returns a handle for which no model has an element.
fn no_element() -> Handle {
    Tree::DOCUMENT
}

impl Problem {
    /// Creates a validation problem (an error or a warning, according to `severity`) that the rule named `rule`, such
    /// as `duplicate-id`, found at the element `culprit`. `message` should say what is wrong.
    pub fn new(rule: impl Into<String>, severity: Severity, culprit: Element<'_>, message: impl Into<String>) -> Self {
        let owner = std::iter::once(culprit).chain(culprit.ancestors()).find_map(Element::id);
        Self {
            rule: rule.into(),
            severity,
            elements: owner.map(str::to_owned).into_iter().collect(),
            message: message.into(),
            hint: None,
            position: culprit.position(),
            run: Vec::new(),
            fixes: Vec::new(),
            notes: Vec::new(),
            culprit: culprit.handle(),
        }
    }

    /// Sets the hint: a sentence for the user that suggests how to fix this validation problem.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Records that `element` is also involved in this validation problem, by appending its id to
    /// [`Problem::elements`].
    pub fn with_related(mut self, element: Element<'_>) -> Self {
        self.elements.extend(element.id().map(str::to_owned));
        self
    }

    /// Sets whether this validation problem is an error or a warning.
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    /// Sets the execution trace that demonstrates the problem, such as the steps that lead to a deadlock.
    pub fn with_run(mut self, run: Vec<RunStep>) -> Self {
        self.run = run;
        self
    }

    /// Sets the suggested edits that have been verified to solve this problem. A validator should instead offer its
    /// untested candidates through [`Check::fixes`](crate::Check::fixes).
    pub fn with_fixes(mut self, fixes: Vec<Fix>) -> Self {
        self.fixes = fixes;
        self
    }

    /// Adds a remark on this validation problem, such as that a fix which was offered for it is faulty.
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Returns whether this validation problem and `other` come from the same rule and concern the same element. They
    /// may have been found before and after an edit of one BPMN model.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.culprit == other.culprit && self.rule == other.rule
    }

    /// Returns the name of the validation rule that found the problem, such as `duplicate-id`.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// Returns whether the problem is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Returns the [`Handle`] (the stable key in the BPMN model) of the element at which this validation problem was
    /// found. Handles are not serialized, so that of a deserialized problem refers to no element.
    pub fn culprit(&self) -> Handle {
        self.culprit
    }

    /// Returns the ids of the BPMN elements involved in this validation problem. The first is that of the faulty
    /// element, or of its nearest ancestor with an id; those of related elements follow.
    pub fn elements(&self) -> &[String] {
        &self.elements
    }

    /// Returns the message that tells the user what is wrong in the BPMN model.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Returns the hint, if any, that suggests how to fix the problem.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    /// Returns the line and column, in the source XML, of the element at which this validation problem was found, or
    /// `None` if that element was added by an edit.
    pub fn position(&self) -> Option<Position> {
        self.position
    }

    /// Returns an execution trace that demonstrates the problem, such as the steps that lead to a deadlock. It is empty
    /// for problems that need no trace.
    pub fn run(&self) -> &[RunStep] {
        &self.run
    }

    /// Returns alternative edits, each of which solves this problem without adding another. The list is empty until an
    /// editor has tested the candidates from [`Check::fixes`](crate::Check::fixes) and filled it in.
    pub fn fixes(&self) -> &[Fix] {
        &self.fixes
    }

    /// Returns the remarks on this validation problem. An editor adds one for each fix from
    /// [`Check::fixes`](crate::Check::fixes) that is malformed or names an unknown id, which is a fault of that check.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

/// Writes the problem on one line, followed by a line for its trace, if any, and a line for each fix and note.
impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}[{}]: {}", self.severity, self.rule, self.message)?;
        if let Some(hint) = &self.hint {
            write!(out, "; {hint}")?;
        }
        for (at, step) in self.run.iter().enumerate() {
            write!(out, "{}{}", if at == 0 { "\n  run: " } else { " → " }, step.text)?;
        }
        self.fixes.iter().try_for_each(|fix| write!(out, "\n  fix: {}", fix.title()))?;
        self.notes.iter().try_for_each(|note| write!(out, "\n  note: {note}"))
    }
}

/// One step of an execution trace that demonstrates a [`Problem`], such as the trace that leads to a deadlock.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(description = "One step of a run that shows a [`Problem`].")]
pub struct RunStep {
    text: String,
    elements: Vec<String>,
}

impl RunStep {
    /// Creates one step of an execution trace, from a description for the user and the flow nodes and sequence flows
    /// that the step passes through.
    pub fn new<'m>(text: impl Into<String>, elements: impl IntoIterator<Item = Element<'m>>) -> Self {
        Self { text: text.into(), elements: elements.into_iter().filter_map(Element::id).map(str::to_owned).collect() }
    }

    /// Returns the description of what happens in this step of an execution trace that demonstrates a validation
    /// problem, such as a deadlock.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the ids of the flow nodes and sequence flows passed in this step of an execution trace that demonstrates
    /// a validation problem, such as a deadlock.
    pub fn elements(&self) -> &[String] {
        &self.elements
    }
}
