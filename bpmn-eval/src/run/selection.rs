//! Which cases of a suite are run.

use crate::EvalError;

/// A filter that says which of a benchmark's test cases to run. The default selects all of them.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Selection {
    every: usize,
    only: Vec<String>,
}

impl Selection {
    /// Selects the first test case and every `n`th after it, to run a sample of a benchmark.
    pub fn with_every(self, n: usize) -> Self {
        Self { every: n, ..self }
    }

    /// Selects only the test cases with these ids; an empty list selects all. Sampling with
    /// [`with_every`](Self::with_every) applies after this filter.
    pub fn with_only(self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { only: ids.into_iter().map(Into::into).collect(), ..self }
    }

    pub(crate) fn of<'c, C>(&self, cases: &'c [C], id: fn(&C) -> &String) -> Result<Vec<&'c C>, EvalError> {
        if let Some(unknown) = self.only.iter().find(|&wanted| cases.iter().all(|case| id(case) != wanted)) {
            return Err(EvalError::UnknownCase(unknown.clone()));
        }
        let named = cases.iter().filter(|case| self.only.is_empty() || self.only.contains(id(case)));
        Ok(named.step_by(self.every.max(1)).collect())
    }
}
