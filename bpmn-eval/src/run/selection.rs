//! Which cases of a suite are run.

use crate::EvalError;

/// Which cases of a suite are run: by default, all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    every: usize,
    only: Vec<String>,
}

impl Selection {
    /// Takes the first case and every `n`th after it.
    pub fn with_every(self, n: usize) -> Self {
        Self { every: n, ..self }
    }

    /// Takes only the cases with these ids, if there are any. [`with_every`](Self::with_every) then counts among them.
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
