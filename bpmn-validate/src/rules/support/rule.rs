//! The definition of a rule, and the collector of its problems.

use std::collections::{HashMap, HashSet};

use bpmn_ir::{Element, Fix, Handle, Problem, Severity};

use super::Edit;

type CheckElement = fn(Element<'_>, &mut Findings);
type FixesForEach = fn(&[Element<'_>]) -> Vec<Vec<Fix>>;
type Suspects = for<'m> fn(&Edit<'m>) -> Vec<Element<'m>>;

pub(crate) struct Rule {
    pub(crate) name: &'static str,
    severity: Severity,
    /// Checks one element, and ignores those that the rule does not apply to. It may report that element, one inside
    /// it, one of its outgoing flows or, for a plane, an element that the plane shows.
    pub(crate) check: CheckElement,
    /// Replaces `check` when asking whether a known problem still exists at one element.
    pub(crate) recheck: CheckElement,
    /// Returns the elements to check again after an edit.
    pub(crate) suspects: Suspects,
    /// Candidate fixes for a culprit. The editor keeps those that help.
    fixes: fn(Element<'_>) -> Vec<Fix>,
    /// Replaces `fixes` for a rule whose culprits share work, or whose fixes must not collide.
    fixes_for_each: Option<FixesForEach>,
    pub(crate) covers_choreographies: bool,
    /// Whether a finding is an error if an edit causes it, and otherwise a warning.
    pub(crate) only_blocks_edits: bool,
}

impl Rule {
    pub(crate) const fn error(name: &'static str, check: CheckElement, suspects: Suspects) -> Self {
        Self {
            name,
            severity: Severity::Error,
            check,
            recheck: check,
            suspects,
            fixes: |_| Vec::new(),
            fixes_for_each: None,
            covers_choreographies: false,
            only_blocks_edits: false,
        }
    }

    pub(crate) const fn warning(name: &'static str, check: CheckElement, suspects: Suspects) -> Self {
        Self { severity: Severity::Warning, ..Self::error(name, check, suspects) }
    }

    /// A rule for what BPMN forbids, but what neither keeps a file from opening nor a process from running.
    pub(crate) const fn forbidden(name: &'static str, check: CheckElement, suspects: Suspects) -> Self {
        Self { only_blocks_edits: true, ..Self::warning(name, check, suspects) }
    }

    pub(crate) const fn with_fixes_for_each(self, fixes: FixesForEach) -> Self {
        Self { fixes_for_each: Some(fixes), ..self }
    }

    pub(crate) const fn with_fixes(self, fixes: fn(Element<'_>) -> Vec<Fix>) -> Self {
        Self { fixes, ..self }
    }

    pub(crate) const fn with_recheck(self, recheck: CheckElement) -> Self {
        Self { recheck, ..self }
    }

    /// Applies the rule to the whole document, including choreographies and the drawing.
    pub(crate) const fn everywhere(self) -> Self {
        Self { covers_choreographies: true, ..self }
    }

    /// Returns the candidate fixes of each culprit.
    pub(crate) fn fixes(&self, culprits: &[Element<'_>]) -> Vec<Vec<Fix>> {
        match self.fixes_for_each {
            Some(fixes_for_each) => fixes_for_each(culprits),
            None => culprits.iter().copied().map(self.fixes).collect(),
        }
    }
}

pub(crate) struct Findings {
    rule: &'static str,
    severity: Severity,
    culprits: HashSet<Handle>,
    /// For each missing id met so far, the element at which that id is reported.
    pub(crate) missing: HashMap<String, Handle>,
    pub(crate) problems: Vec<Problem>,
}

impl Findings {
    pub(crate) fn of(rule: &Rule) -> Self {
        let (culprits, missing, problems) = Default::default();
        Self { rule: rule.name, severity: rule.severity, culprits, missing, problems }
    }

    /// Only the first finding about a culprit counts, since a rule and a culprit are what identify a problem.
    pub(crate) fn report(&mut self, culprit: Element<'_>, related: &[Element<'_>], cause: String, hint: &str) {
        self.report_as(self.severity, culprit, related, cause, hint);
    }

    /// Reports a finding whose severity is not the rule's usual one.
    pub(crate) fn report_as(
        &mut self,
        severity: Severity,
        culprit: Element<'_>,
        related: &[Element<'_>],
        cause: String,
        hint: &str,
    ) {
        if self.culprits.insert(culprit.handle()) {
            let problem = Problem::new(self.rule, severity, culprit, cause).with_hint(hint);
            self.problems.push(related.iter().fold(problem, |problem, &element| problem.with_related(element)));
        }
    }
}
