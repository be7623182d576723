//! A rule, and the findings of one pass of it.

use std::collections::{HashMap, HashSet};

use bpmn_ir::{Element, Fix, Handle, Problem, Severity};

use super::Edit;

type Look = fn(Element<'_>, &mut Findings);
type Suspects = for<'m> fn(&Edit<'m>) -> Vec<Element<'m>>;

pub(crate) struct Rule {
    pub(crate) name: &'static str,
    severity: Severity,
    /// Looks at one element, and passes over those that the rule is not about.
    /// It reports that element, one inside it, a flow that leaves it or, for a plane, what that shows.
    pub(crate) check: Look,
    /// Stands in for `check` where the question is whether one element is at fault.
    pub(crate) recheck: Look,
    /// The elements to look at again after an edit.
    pub(crate) suspects: Suspects,
    /// Candidate fixes for a culprit. The editor keeps those that help.
    pub(crate) fixes: fn(Element<'_>) -> Vec<Fix>,
    pub(crate) covers_choreographies: bool,
}

impl Rule {
    pub(crate) const fn error(name: &'static str, check: Look, suspects: Suspects) -> Self {
        let severity = Severity::Error;
        Self { name, severity, check, recheck: check, suspects, fixes: |_| Vec::new(), covers_choreographies: false }
    }

    pub(crate) const fn warning(name: &'static str, check: Look, suspects: Suspects) -> Self {
        Self { severity: Severity::Warning, ..Self::error(name, check, suspects) }
    }

    pub(crate) const fn with_fixes(self, fixes: fn(Element<'_>) -> Vec<Fix>) -> Self {
        Self { fixes, ..self }
    }

    pub(crate) const fn with_recheck(self, recheck: Look) -> Self {
        Self { recheck, ..self }
    }

    /// Makes it a rule about the document, and not only about processes.
    pub(crate) const fn everywhere(self) -> Self {
        Self { covers_choreographies: true, ..self }
    }
}

pub(crate) struct Findings {
    rule: &'static str,
    severity: Severity,
    culprits: HashSet<Handle>,
    /// For each missing id met so far, the element at which it is reported.
    pub(crate) missing: HashMap<String, Handle>,
    pub(crate) problems: Vec<Problem>,
}

impl Findings {
    pub(crate) fn of(rule: &Rule) -> Self {
        let (culprits, missing, problems) = Default::default();
        Self { rule: rule.name, severity: rule.severity, culprits, missing, problems }
    }

    /// Only the first finding about a culprit counts, since a rule and a culprit are what identify a problem.
    pub(crate) fn report(&mut self, culprit: Element<'_>, related: &[Element<'_>], cause: String, way_out: &str) {
        if self.culprits.insert(culprit.handle()) {
            let problem = Problem::new(self.rule, self.severity, culprit, cause).with_hint(way_out);
            self.problems.push(related.iter().fold(problem, |problem, &element| problem.with_related(element)));
        }
    }
}
