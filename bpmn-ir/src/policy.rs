//! How much each rule matters to one host or project.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Model, Problem, Severity};

/// Other severities for rules, and rules that are silenced. It goes by rule names, so it covers every check alike.
///
/// ```
/// use bpmn_ir::{Policy, Severity};
///
/// let policy = Policy::new()
///     .with_severity("unreachable", Severity::Error)
///     .ignoring("label-required")
///     .ignoring_at("unsafe", "send_reminders");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Policy {
    /// `None` silences a rule.
    severities: BTreeMap<String, Option<Severity>>,
    excepted: BTreeMap<String, BTreeSet<String>>,
    /// The elements at which every rule is silent.
    ignored: BTreeSet<String>,
    is_silent: bool,
}

impl Policy {
    /// Every rule with its own severity.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a rule's findings this severity.
    pub fn with_severity(mut self, rule: impl Into<String>, severity: Severity) -> Self {
        self.severities.insert(rule.into(), Some(severity));
        self
    }

    /// Silences a rule.
    pub fn ignoring(mut self, rule: impl Into<String>) -> Self {
        self.severities.insert(rule.into(), None);
        self
    }

    /// Silences a rule for the element with this id, and for all that is written inside it.
    pub fn ignoring_at(mut self, rule: impl Into<String>, element_id: impl Into<String>) -> Self {
        self.excepted.entry(rule.into()).or_default().insert(element_id.into());
        self
    }

    /// Silences every rule, whatever else is set.
    pub fn ignoring_all(mut self) -> Self {
        self.is_silent = true;
        self
    }

    /// Silences every rule for the element with this id, and for all that is written inside it.
    pub fn ignoring_all_at(mut self, element_id: impl Into<String>) -> Self {
        self.ignored.insert(element_id.into());
        self
    }

    /// The problems of `model` that are not silenced, each with the severity that it has here.
    pub fn apply(&self, model: &Model, problems: Vec<Problem>) -> Vec<Problem> {
        let is_excepted = |problem: &Problem| {
            let excepted = self.excepted.get(problem.rule());
            let is_named = |id: &str| self.ignored.contains(id) || excepted.is_some_and(|ids| ids.contains(id));
            if excepted.is_none() && self.ignored.is_empty() {
                return self.is_silent;
            }
            let around = model.get(problem.culprit()).into_iter().flat_map(|e| std::iter::once(e).chain(e.ancestors()));
            self.is_silent || around.filter_map(|element| element.id()).any(is_named)
        };
        let judged = |problem: Problem| match self.severities.get(problem.rule()) {
            Some(severity) => Some(problem.with_severity((*severity)?)),
            None => Some(problem),
        };
        problems.into_iter().filter(|problem| !is_excepted(problem)).filter_map(judged).collect()
    }
}
