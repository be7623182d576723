//! What a check reports.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Problem {
    rule: String,
    severity: Severity,
    elements: Vec<String>,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(flatten)]
    position: Option<Position>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    run: Vec<RunStep>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fixes: Vec<Fix>,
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
            run: Vec::new(),
            fixes: Vec::new(),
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

    /// Gives it another severity.
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.severity = severity;
        self
    }

    /// Sets the run that shows it.
    pub fn with_run(mut self, run: Vec<RunStep>) -> Self {
        self.run = run;
        self
    }

    /// Sets the fixes that are known to help. A check offers its candidates through [`Check::fixes`](crate::Check::fixes).
    pub fn with_fixes(mut self, fixes: Vec<Fix>) -> Self {
        self.fixes = fixes;
        self
    }

    /// Whether `other`, found in any state of the same model, is this problem: it has the same rule and culprit.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.culprit == other.culprit && self.rule == other.rule
    }

    /// The name of the rule, such as `duplicate-id`.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The element at fault.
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

    /// A run of the process that shows it. Empty if it takes none to see it.
    pub fn run(&self) -> &[RunStep] {
        &self.run
    }

    /// The edits that clear it and add no other problem, each an alternative to the others. An editor fills these in.
    pub fn fixes(&self) -> &[Fix] {
        &self.fixes
    }
}

/// One line, and then one for the run and one for each fix.
impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}[{}]: {}", self.severity, self.rule, self.message)?;
        self.hint.iter().try_for_each(|hint| write!(out, "; {hint}"))?;
        for (at, step) in self.run.iter().enumerate() {
            write!(out, "{}{}", if at == 0 { "\n  run: " } else { " → " }, step.text)?;
        }
        self.fixes.iter().try_for_each(|fix| write!(out, "\n  fix: {}", fix.title()))
    }
}

/// One step of a run that shows a [`Problem`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct RunStep {
    text: String,
    elements: Vec<String>,
}

impl RunStep {
    /// What happens, in the diagram's own words, and the nodes and flows that it passes.
    pub fn new<'m>(text: impl Into<String>, elements: impl IntoIterator<Item = Element<'m>>) -> Self {
        Self { text: text.into(), elements: elements.into_iter().filter_map(Element::id).map(str::to_owned).collect() }
    }

    /// What happens.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The ids of the nodes and flows that it passes.
    pub fn elements(&self) -> &[String] {
        &self.elements
    }
}
