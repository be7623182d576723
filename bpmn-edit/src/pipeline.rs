//! The stages that follow every edit: the layout, the checks, and the report.

use std::collections::HashSet;
use std::sync::Arc;

use bpmn_ir::{Changes, Check, Extensions, Layout, Model, ModelError, Policy, Problem, Severity, Transaction};

use crate::describe::describe;
use crate::{EditError, Operation, Report};

#[derive(Clone, Default)]
pub(crate) struct Pipeline {
    pub(crate) checks: Vec<Arc<dyn Check>>,
    pub(crate) extension_checks: Vec<Arc<dyn Check>>,
    pub(crate) layout: Option<Arc<dyn Layout>>,
    pub(crate) extensions: Extensions,
    pub(crate) policy: Policy,
    pub(crate) allows_problems: bool,
}

/// A problem, and the check that found it.
pub(crate) type Finding<'p> = (&'p dyn Check, Problem);

pub(crate) fn apply_all(tx: &mut Transaction<'_>, batch: &[Operation]) -> Result<(), EditError> {
    batch.iter().enumerate().try_for_each(|(index, operation)| {
        // Sorted, since a host may have serde_json keep keys in their order.
        let mut purpose = serde_json::json!(operation);
        purpose.sort_all_objects();
        tx.vary_ids(&purpose.to_string());
        operation.apply(tx).map_err(|cause| {
            let custom = tx.extensions().operation(operation.function());
            EditError::Operation { index, function: custom.map_or(operation.name(), |custom| custom.name()), cause }
        })
    })?;
    Ok(crate::operations::tidy(tx, batch)?)
}

impl Pipeline {
    fn checks(&self) -> impl Iterator<Item = &dyn Check> {
        self.checks.iter().chain(&self.extension_checks).map(|check| &**check)
    }

    pub(crate) fn check(&self, model: &Model) -> Vec<Finding<'_>> {
        let found = |check: &dyn Check| self.judged(model, check.check(model));
        self.checks().flat_map(|check| found(check).into_iter().map(move |problem| (check, problem))).collect()
    }

    /// Returns what [`Self::check`] and [`Self::effort`] do.
    pub(crate) fn check_with_effort(&self, model: &Model) -> (Vec<Finding<'_>>, usize) {
        let (mut findings, mut total) = (Vec::new(), 0_usize);
        for check in self.checks() {
            let (problems, effort) = check.check_with_effort(model);
            findings.extend(self.judged(model, problems).into_iter().map(|problem| (check, problem)));
            total = total.saturating_add(effort);
        }
        (findings, total)
    }

    /// Returns the work that all checks together expect from an edit of `model`.
    fn effort(&self, model: &Model) -> usize {
        self.checks().map(|check| check.effort(model)).fold(0, usize::saturating_add)
    }

    /// Drops the problems that an extension accepts, and applies the policy to the rest.
    fn judged(&self, model: &Model, mut problems: Vec<Problem>) -> Vec<Problem> {
        let is_accepted = |problem: &Problem| {
            let culprit = model.get(problem.culprit());
            culprit.is_some_and(|culprit| self.extensions.iter().any(|extension| extension.accepts(culprit, problem)))
        };
        problems.retain(|problem| !is_accepted(problem));
        self.policy.apply(model, problems)
    }

    /// Opens the transaction for an edit.
    pub(crate) fn begin<'m>(&self, model: &'m mut Model) -> Transaction<'m> {
        model.transaction().with_extensions(self.extensions.clone())
    }

    /// Lays out and checks an edit, and returns its report or the reason to refuse it. The caller commits.
    pub(crate) fn finish(&self, tx: &mut Transaction<'_>) -> Result<Report, EditError> {
        let changes = self.settle(tx)?;
        let found = self.new_problems(tx, &changes);
        let mut blocks = |(check, problem): &&Finding<'_>| {
            !self.allows_problems
                && problem.severity() == Severity::Error
                && !tx.before(|before| check.excuses(before, problem))
        };
        let blocking: Vec<_> = found.iter().filter(|finding| blocks(finding)).cloned().collect();
        if !blocking.is_empty() {
            return Err(EditError::Problems(self.with_fixes(tx.model(), blocking, || self.effort(tx.model()))));
        }
        let problems = found.into_iter().map(|(_, problem)| problem).collect();
        let (differences, widened) = describe(tx, &changes);
        if let Some(failure) = self.checks().find_map(Check::failure) {
            return Err(failure.into());
        }
        Ok(Report { differences, notes: changes.notes().iter().cloned().chain(widened).collect(), problems })
    }

    /// Lets the extensions and then the layout follow an edit, and returns all its changes.
    pub(crate) fn settle(&self, tx: &mut Transaction<'_>) -> Result<Changes, EditError> {
        for extension in self.extensions.iter() {
            extension.follow_edit(tx, &tx.changes())?;
        }
        if let Some(layout) = &self.layout {
            layout.adjust(tx, &tx.changes())?;
        }
        if !tx.take_layout_requests().is_empty() {
            return Err(ModelError::Arguments("this editor has no layout that can lay out a part anew".into()).into());
        }
        Ok(tx.changes())
    }

    pub(crate) fn new_problems(&self, tx: &mut Transaction<'_>, changes: &Changes) -> Vec<Finding<'_>> {
        let mut new = Vec::new();
        for check in self.checks() {
            let found = self.judged(tx.model(), check.check_changes(tx.model(), changes));
            // Most edits cause no problem, and then the earlier state need not be checked.
            if !found.is_empty() {
                let earlier = tx.before(|model| check.recheck(model, &found));
                let known: HashSet<_> = earlier.iter().map(|problem| (problem.rule(), problem.culprit())).collect();
                let is_new = |problem: &Problem| !known.contains(&(problem.rule(), problem.culprit()));
                new.extend(found.into_iter().filter(is_new).map(|problem| (check, problem)));
            }
        }
        new
    }
}
