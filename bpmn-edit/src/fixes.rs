//! Trying the fixes that checks offer, on a copy of the model.
//!
//! A try may cost a pass over the model, so tries have a budget. It counts work and not time, which keeps the results
//! the same on every machine.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::slice;
use std::sync::LazyLock;

use bpmn_ir::json::{self, JsonError};
use bpmn_ir::{Check, Extensions, Fix, Model, ModelError, Problem, Transaction};
use serde_json::Value;

use crate::pipeline::{Finding, Pipeline, apply_all};
use crate::{EditError, Operation};

/// The most problems of one rule that are offered fixes.
const MOST_OFFERED: usize = 100;
/// After this many problems of a rule without any candidate, the rule's others are not asked about.
const MOST_WITHOUT_CANDIDATES: usize = 16;
/// So many alternatives for one problem are all tried, even if that overdraws the budget.
const ALTERNATIVES: usize = 4;
/// The work of a try in an empty model. The unit is that of [`Check::effort`].
const WORK_PER_TRY: usize = 100;
/// The budget for the fixes that are offered with the problems of a model.
const OFFERING: Budget = Budget { work: 20_000, passes: 10 };
/// The budget for repairing the problems of one rule.
const REPAIRING: Budget = Budget { work: 1_000_000, passes: 300 };
/// The fixes of a rule with more problems than this are first tried together.
const MOST_TRIED_SINGLY: usize = 16;

/// A fixed amount of work, and some passes over the model on top, so that a large model gets tries too.
struct Budget {
    work: usize,
    passes: usize,
}

/// Tries fixes on the states of one model.
struct Trials<'p> {
    pipeline: &'p Pipeline,
    elements: usize,
    /// The work of one try.
    work: usize,
}

impl Pipeline {
    pub(crate) fn decode(&self, fix: &Fix) -> Result<Vec<Operation>, JsonError> {
        // Composing the extensions' schema takes longer than most fixes do, and few of them need it.
        static PLAIN: LazyLock<Value> = LazyLock::new(|| Operation::batch_schema(&Extensions::new()));
        let operations = Value::from(fix.operations());
        json::decode(&operations, &PLAIN).or_else(|_| Operation::decode_batch(&operations, &self.extensions))
    }

    /// Returns the operations of several fixes as one batch.
    pub(crate) fn decode_all(&self, fixes: &[Fix]) -> Result<Vec<Operation>, JsonError> {
        let batches: Result<Vec<_>, _> = fixes.iter().map(|fix| self.decode(fix)).collect();
        Ok(batches?.concat())
    }

    /// Checks a model, and attaches fixes to its problems.
    pub(crate) fn check_with_fixes(&self, model: &Model) -> Vec<Problem> {
        let (findings, effort) = self.check_with_effort(model);
        // Where no try can be paid for, finding candidates may be as dear as one.
        if Trials::new(self, model, effort).allowed(&OFFERING) == 0 {
            return findings.into_iter().map(|(_, problem)| problem).collect();
        }
        self.with_fixes(model, findings, || effort)
    }

    /// Attaches to each problem the fixes that passed a trial, as far as the budget goes. `effort` gives that of all
    /// checks, and is called only if there is a fix to try.
    pub(crate) fn with_fixes(
        &self,
        model: &Model,
        mut findings: Vec<Finding<'_>>,
        effort: impl FnOnce() -> usize,
    ) -> Vec<Problem> {
        let trials = LazyCell::new(|| Trials::new(self, model, effort()));
        let (mut copy, mut spent, mut barren) = (None, 0, HashMap::<String, usize>::new());
        for at in in_turns(&findings) {
            let (check, problem) = &findings[at];
            let barren = barren.entry(problem.rule().to_owned()).or_default();
            if *barren >= MOST_WITHOUT_CANDIDATES {
                continue;
            }
            let mut fixes = check.fixes(model, problem);
            if fixes.is_empty() {
                *barren += 1;
                continue;
            }
            let allowed = trials.allowed(&OFFERING);
            if allowed == 0 {
                break;
            }
            fixes.truncate((allowed - spent).max(ALTERNATIVES));
            spent += fixes.len();
            let copy = copy.get_or_insert_with(|| model.clone());
            let mut faults = Vec::new();
            fixes.retain(|fix| {
                trials.run(copy, *check, slice::from_ref(problem), slice::from_ref(fix), &mut faults).is_some()
            });
            findings[at].1 = faults.into_iter().fold(problem.clone().with_fixes(fixes), Problem::with_note);
            if spent >= allowed {
                break;
            }
        }
        findings.into_iter().map(|(_, problem)| problem).collect()
    }

    /// The fixes that have no alternative and need no consent, in an order in which each works after those before it,
    /// and a note on each faulty fix that was met.
    pub(crate) fn sure_fixes(&self, model: &Model) -> (Vec<Fix>, Vec<String>) {
        let mut faults = Vec::new();
        let (mut copy, mut sure, mut tries_left) = (model.clone(), Vec::new(), HashMap::new());
        let (mut findings, effort) = self.check_with_effort(&copy);
        let trials = Trials::new(self, model, effort);
        let allowed = trials.allowed(&REPAIRING).max(MOST_TRIED_SINGLY);
        // Each fix leaves fewer problems, so this ends.
        loop {
            let known = sure.len();
            for (check, problems) in by_rule(findings) {
                let tries = tries_left.entry(problems[0].rule().to_owned()).or_insert(allowed);
                let mut repair =
                    Repair { trials: &trials, check, model: &mut copy, tries, done: &mut sure, faults: &mut faults };
                repair.all(problems);
            }
            if sure.len() == known {
                return (sure, faults);
            }
            findings = self.check(&copy);
        }
    }
}

impl<'p> Trials<'p> {
    fn new(pipeline: &'p Pipeline, model: &Model, effort: usize) -> Self {
        let elements = model.root().descendants().count();
        Self { pipeline, elements, work: effort.saturating_add(WORK_PER_TRY + elements) }
    }

    /// Returns how many tries a budget pays for. That is none if a try costs more than twice the budget.
    fn allowed(&self, budget: &Budget) -> usize {
        (budget.work + budget.passes * self.elements + self.work / 2) / self.work
    }

    /// Applies fixes, and returns the open transaction if the problems are gone and no other has appeared. If a
    /// single fix fails through a fault of its check, a note on that is added to `faults`.
    fn run<'m>(
        &self,
        model: &'m mut Model,
        check: &dyn Check,
        problems: &[Problem],
        fixes: &[Fix],
        faults: &mut Vec<String>,
    ) -> Option<Transaction<'m>> {
        let pipeline = self.pipeline;
        let mut tx = pipeline.begin(model);
        let mut helps = || -> Result<bool, EditError> {
            apply_all(&mut tx, &pipeline.decode_all(fixes)?)?;
            let changes = pipeline.settle(&mut tx)?;
            Ok(remaining(tx.model(), check, problems).is_empty() && pipeline.new_problems(&mut tx, &changes).is_empty())
        };
        let result = helps();
        // Among several fixes, an earlier one may have removed the id that a later one names.
        if let (Err(error), [fix], [problem]) = (&result, fixes, problems)
            && is_fault_of_check(error)
        {
            let note = format!("the fix \"{}\" of the rule `{}` is faulty: {error}", fix.title(), problem.rule());
            if !faults.contains(&note) {
                faults.push(note);
            }
        }
        result.unwrap_or(false).then_some(tx)
    }
}

/// Returns whether a fix failed because it was written wrongly. A candidate that merely does not suit the model is no
/// fault, since checks offer them untried.
fn is_fault_of_check(error: &EditError) -> bool {
    matches!(
        error,
        EditError::Malformed(_)
            | EditError::Operation { cause: ModelError::UnknownId { .. } | ModelError::Outline(_), .. }
    )
}

/// The repair of one rule's problems.
struct Repair<'r> {
    trials: &'r Trials<'r>,
    check: &'r dyn Check,
    model: &'r mut Model,
    /// How many tries are left.
    tries: &'r mut usize,
    done: &'r mut Vec<Fix>,
    faults: &'r mut Vec<String>,
}

impl Repair<'_> {
    fn all(&mut self, problems: Vec<Problem>) {
        // Each list is a part of `problems`, and the first part is on top.
        let mut open = vec![problems];
        while let Some(problems) = open.pop().filter(|_| *self.tries > 0) {
            let candidates = self.check.fixes_for_each(self.model, &problems);
            let is_hopeful = |(_, fixes): &(Problem, Vec<Fix>)| fixes.iter().any(|fix| !fix.needs_consent());
            let hopeful: Vec<_> = problems.into_iter().zip(candidates).filter(is_hopeful).collect();
            let (plain, choices): (Vec<_>, Vec<_>) = hopeful.iter().partition(|(_, fixes)| fixes.len() == 1);
            if plain.len() <= MOST_TRIED_SINGLY {
                for (problem, _) in &hopeful {
                    self.one(problem);
                }
                continue;
            }
            open.push(choices.into_iter().map(|(problem, _)| problem.clone()).collect());
            let (mut problems, fixes): (Vec<_>, Vec<_>) =
                plain.into_iter().map(|(problem, fixes)| (problem.clone(), fixes[0].clone())).unzip();
            // A fix for a problem that an earlier one has cleared would be a needless change.
            let left = remaining(self.model, self.check, &problems);
            if left.len() < problems.len() {
                *self.tries -= 1;
                open.push(left);
            } else if !self.keep(&problems, &fixes) {
                let second_half = problems.split_off(problems.len() / 2);
                open.extend([second_half, problems]);
            }
        }
    }

    /// Applies the fix of a problem if exactly one of its candidates works.
    fn one(&mut self, problem: &Problem) {
        let problems = slice::from_ref(problem);
        if *self.tries == 0 || remaining(self.model, self.check, problems).is_empty() {
            *self.tries = self.tries.saturating_sub(1);
            return;
        }
        let mut candidates = self.check.fixes(self.model, problem);
        if candidates.len() > 1 {
            let mut working = Vec::new();
            for fix in candidates {
                if *self.tries == 0 || working.len() > 1 {
                    return;
                }
                *self.tries -= 1;
                if self.trials.run(self.model, self.check, problems, slice::from_ref(&fix), self.faults).is_some() {
                    working.push(fix);
                }
            }
            candidates = working;
        }
        if matches!(&candidates[..], [only] if !only.needs_consent()) {
            self.keep(problems, &candidates);
        }
    }

    /// Applies fixes for good if they work, and returns whether they did.
    fn keep(&mut self, problems: &[Problem], fixes: &[Fix]) -> bool {
        *self.tries = self.tries.saturating_sub(1);
        let Some(tx) = self.trials.run(self.model, self.check, problems, fixes, self.faults) else { return false };
        tx.commit();
        self.done.extend_from_slice(fixes);
        true
    }
}

/// Returns those of `problems` that a model still has.
fn remaining(model: &Model, check: &dyn Check, problems: &[Problem]) -> Vec<Problem> {
    let found = check.recheck(model, problems);
    let found: HashSet<_> = found.iter().map(|problem| (problem.rule(), problem.culprit())).collect();
    problems.iter().filter(|problem| found.contains(&(problem.rule(), problem.culprit()))).cloned().collect()
}

/// Returns the positions of the findings that may be offered fixes: the first of each rule, then the second of each,
/// and so on, with errors first in each turn. No rule can then use up the budget before another has begun.
fn in_turns(findings: &[Finding<'_>]) -> Vec<usize> {
    let (mut counts, mut turns) = (HashMap::<&str, usize>::new(), Vec::new());
    for (at, (_, problem)) in findings.iter().enumerate() {
        let count = counts.entry(problem.rule()).or_default();
        *count += 1;
        if *count <= MOST_OFFERED {
            turns.push((*count, std::cmp::Reverse(problem.severity()), at));
        }
    }
    turns.sort_unstable();
    turns.into_iter().map(|(_, _, at)| at).collect()
}

/// Groups findings by their rule, in the order in which the rules first occur.
fn by_rule(findings: Vec<Finding<'_>>) -> Vec<(&dyn Check, Vec<Problem>)> {
    let mut groups: Vec<(&dyn Check, Vec<Problem>)> = Vec::new();
    for (check, problem) in findings {
        let is_its_group = |(other, problems): &&mut (&dyn Check, Vec<Problem>)| {
            std::ptr::addr_eq(*other, check) && problems[0].rule() == problem.rule()
        };
        match groups.iter_mut().find(is_its_group) {
            Some((_, problems)) => problems.push(problem),
            None => groups.push((check, vec![problem])),
        }
    }
    groups
}
