//! A rule is one file here, one line in [`RULES`], and one page under `docs/rules/`, whose examples are tests.

mod duplicate_id;
mod illegal_id;
mod unreachable;
mod unresolved_reference;

use bpmn_ir::{Change, Element, Problem, Severity};

pub(crate) const RULES: &[Rule] =
    &[duplicate_id::RULE, illegal_id::RULE, unresolved_reference::RULE, unreachable::RULE];

pub(crate) struct Rule {
    name: &'static str,
    severity: Severity,
    /// Looks at one element, and passes over those that the rule is not about.
    pub(crate) check: fn(Element<'_>, &mut Findings),
    /// The elements to look at again after a change to one.
    pub(crate) suspects: for<'m> fn(Element<'m>, &Change) -> Vec<Element<'m>>,
}

pub(crate) struct Findings {
    rule: &'static str,
    severity: Severity,
    pub(crate) problems: Vec<Problem>,
}

impl Findings {
    pub(crate) fn of(rule: &Rule) -> Self {
        Self { rule: rule.name, severity: rule.severity, problems: Vec::new() }
    }

    fn report(&mut self, culprit: Element<'_>, related: &[Element<'_>], cause: String, way_out: impl Into<String>) {
        let problem = Problem::new(self.rule, self.severity, culprit, cause).with_hint(way_out);
        self.problems.push(related.iter().fold(problem, |problem, &element| problem.with_related(element)));
    }
}

fn gives_id(change: &Change) -> bool {
    matches!(change, Change::Added(_)) || sets(change, &["id"])
}

fn sets(change: &Change, attributes: &[&str]) -> bool {
    matches!(change, Change::Attribute(_, name) if attributes.contains(&name.as_str()))
}
