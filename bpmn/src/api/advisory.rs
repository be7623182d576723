//! The general checks, where an engine is named and so decides what is an error.

use crate::ir::{Changes, Check, Fix, Model, Problem, Severity};

/// A check whose errors are only warnings when the whole model is checked. They still block an edit that adds them.
pub(super) struct Advisory<C>(pub(super) C);

impl<C: Check> Check for Advisory<C> {
    fn check(&self, model: &Model) -> Vec<Problem> {
        as_warnings(self.0.check(model))
    }

    fn rules(&self) -> Vec<&str> {
        self.0.rules()
    }

    fn check_changes(&self, model: &Model, changes: &Changes) -> Vec<Problem> {
        self.0.check_changes(model, changes)
    }

    fn recheck(&self, model: &Model, problems: &[Problem]) -> Vec<Problem> {
        self.0.recheck(model, problems)
    }

    fn excuses(&self, before: &Model, problem: &Problem) -> bool {
        self.0.excuses(before, problem)
    }

    fn fixes(&self, model: &Model, problem: &Problem) -> Vec<Fix> {
        self.0.fixes(model, problem)
    }

    fn fixes_for_each(&self, model: &Model, problems: &[Problem]) -> Vec<Vec<Fix>> {
        self.0.fixes_for_each(model, problems)
    }

    fn effort(&self, model: &Model) -> usize {
        self.0.effort(model)
    }

    fn check_with_effort(&self, model: &Model) -> (Vec<Problem>, usize) {
        let (problems, effort) = self.0.check_with_effort(model);
        (as_warnings(problems), effort)
    }
}

fn as_warnings(problems: Vec<Problem>) -> Vec<Problem> {
    problems.into_iter().map(|problem| problem.with_severity(Severity::Warning)).collect()
}
