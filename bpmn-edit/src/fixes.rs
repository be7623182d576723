//! Trying the fixes that checks offer, on a copy of the model.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::slice;

use bpmn_ir::json::JsonError;
use bpmn_ir::{Fix, Model, Problem, Transaction};
use serde_json::Value;

use crate::pipeline::{Finding, Pipeline, apply_all};
use crate::{EditError, Operation};

/// The most problems of one rule for which fixes are tried.
const MOST_TRIED: usize = 100;
/// A try may cost a pass over the model, so a rule gets at most this many tries times elements.
const ELEMENTS_TRIED: usize = 200_000;

impl Pipeline {
    pub(crate) fn decode(&self, fix: &Fix) -> Result<Vec<Operation>, JsonError> {
        Operation::decode_batch(&Value::from(fix.operations()), &self.extensions)
    }

    /// Attaches to each problem the fixes that passed a trial.
    pub(crate) fn with_fixes(&self, model: &Model, findings: Vec<Finding<'_>>) -> Vec<Problem> {
        let (mut copy, mut tried) = (None, HashMap::<String, usize>::new());
        let most = LazyCell::new(|| (ELEMENTS_TRIED / model.root().descendants().count()).clamp(1, MOST_TRIED));
        let with_fixes = |finding: Finding<'_>| {
            let count = tried.entry(finding.1.rule().to_owned()).or_default();
            *count += 1;
            if *count > *most {
                return finding.1;
            }
            let mut fixes = finding.0.fixes(model, &finding.1);
            fixes.retain(|fix| self.trial(copy.get_or_insert_with(|| model.clone()), &finding, fix).is_some());
            finding.1.with_fixes(fixes)
        };
        findings.into_iter().map(with_fixes).collect()
    }

    /// The fixes that have no alternative and need no consent, in an order in which each works after those before it.
    pub(crate) fn sure_fixes(&self, model: &Model) -> Vec<Fix> {
        let (mut copy, mut sure) = (model.clone(), Vec::new());
        // Each fix leaves fewer problems, so this ends.
        loop {
            let known = sure.len();
            for finding in self.check(&copy) {
                let mut fixes = finding.0.fixes(&copy, &finding.1);
                if fixes.is_empty() || is_cleared(&copy, &finding) {
                    continue;
                }
                fixes.retain(|fix| self.trial(&mut copy, &finding, fix).is_some());
                if let [only] = &fixes[..]
                    && !only.needs_consent()
                {
                    self.trial(&mut copy, &finding, only).map(Transaction::commit);
                    sure.append(&mut fixes);
                }
            }
            if sure.len() == known {
                return sure;
            }
        }
    }

    /// Applies a fix, and returns the open transaction if the problem is gone and no other has appeared.
    fn trial<'m>(&self, model: &'m mut Model, finding: &Finding<'_>, fix: &Fix) -> Option<Transaction<'m>> {
        let mut tx = self.begin(model);
        let mut helps = || -> Result<bool, EditError> {
            apply_all(&mut tx, &self.decode(fix)?)?;
            let changes = self.settle(&mut tx)?;
            Ok(is_cleared(tx.model(), finding) && self.new_problems(&mut tx, &changes).is_empty())
        };
        helps().unwrap_or(false).then_some(tx)
    }
}

fn is_cleared(model: &Model, (check, problem): &Finding<'_>) -> bool {
    !check.recheck(model, slice::from_ref(problem)).iter().any(|left| left.is_same_as(problem))
}
