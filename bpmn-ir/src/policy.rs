//! Configuration of the severity of validation rules.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Model, Problem, Severity};

/// Configuration that overrides the severity of validation rules, or silences them. Rules are identified by name, so a
/// policy applies to every [`Check`](crate::Check), including custom ones.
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
#[must_use]
pub struct Policy {
    /// `None` silences a rule.
    severities: BTreeMap<String, Option<Severity>>,
    /// For each rule, the ids of the elements at which it is silenced.
    excepted: BTreeMap<String, BTreeSet<String>>,
    /// The elements at which every rule is silent.
    ignored: BTreeSet<String>,
    is_silent: bool,
}

impl Policy {
    /// Creates a policy (a set of overrides for validation rules) with no overrides yet, so that every rule reports its
    /// problems with its default severity.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the severity of all problems reported by the validation rule named `rule`, such as `unreachable`.
    pub fn with_severity(mut self, rule: impl Into<String>, severity: Severity) -> Self {
        self.severities.insert(rule.into(), Some(severity));
        self
    }

    /// Silences the validation rule named `rule`, such as `label-required`, so that its problems are not reported.
    pub fn ignoring(mut self, rule: impl Into<String>) -> Self {
        self.severities.insert(rule.into(), None);
        self
    }

    /// Silences the validation rule named `rule` for the element with the id `element_id` and for its descendants.
    pub fn ignoring_at(mut self, rule: impl Into<String>, element_id: impl Into<String>) -> Self {
        self.excepted.entry(rule.into()).or_default().insert(element_id.into());
        self
    }

    /// Silences every validation rule, so that no problem is reported, even by a rule whose severity was set.
    pub fn ignoring_all(mut self) -> Self {
        self.is_silent = true;
        self
    }

    /// Silences every validation rule for the element with the id `element_id` and for its descendants.
    pub fn ignoring_all_at(mut self, element_id: impl Into<String>) -> Self {
        self.ignored.insert(element_id.into());
        self
    }

    /// Applies these overrides to the validation `problems` found in `model`: drops those that are silenced, and
    /// changes the severity of the others where configured.
    pub fn apply(&self, model: &Model, problems: Vec<Problem>) -> Vec<Problem> {
        let is_excepted = |problem: &Problem| {
            let excepted = self.excepted.get(problem.rule());
            let is_named = |id: &str| self.ignored.contains(id) || excepted.is_some_and(|ids| ids.contains(id));
            if self.is_silent || excepted.is_none() && self.ignored.is_empty() {
                return self.is_silent;
            }
            let around = model.get(problem.culprit()).into_iter().flat_map(|e| std::iter::once(e).chain(e.ancestors()));
            around.filter_map(|element| element.id()).any(is_named)
        };
        let judged = |problem: Problem| match self.severities.get(problem.rule()) {
            Some(severity) => Some(problem.with_severity((*severity)?)),
            None => Some(problem),
        };
        problems.into_iter().filter(|problem| !is_excepted(problem)).filter_map(judged).collect()
    }
}
