//! The steps that can be undone and redone.

use std::collections::VecDeque;

use bpmn_ir::{Changes, Model};

#[derive(Default)]
pub(crate) struct History {
    done: VecDeque<Changes>,
    undone: VecDeque<Changes>,
    /// The most steps that are kept, in both lists together.
    limit: Option<usize>,
}

impl History {
    /// Returns an empty history with the same limit.
    pub(crate) fn emptied(&self) -> Self {
        Self { limit: self.limit, ..Self::default() }
    }

    pub(crate) fn undoable(&self) -> usize {
        self.done.len()
    }

    /// Drops the oldest steps that are past the limit, and then those that would be redone last.
    pub(crate) fn set_limit(&mut self, limit: usize) {
        self.limit = Some(limit);
        self.done.drain(..self.done.len().saturating_sub(limit));
        self.undone.drain(..self.undone.len().saturating_sub(limit - self.done.len()));
    }

    /// Records the edit that was just committed to `model`, and frees what only the dropped steps used.
    pub(crate) fn record(&mut self, model: &mut Model, changes: &mut Changes) {
        self.undone.clear();
        self.done.push_back(changes.clone());
        if let Some(limit) = self.limit {
            self.set_limit(limit);
            // Even with a limit of 0, the caller can still read what this edit removed.
            model.reclaim(self.done.iter_mut().chain([changes]));
        }
    }

    pub(crate) fn undo(&mut self, model: &mut Model) -> Option<Changes> {
        self.undone.push_back(model.revert(&self.done.pop_back()?).ok()?);
        self.undone.back().cloned()
    }

    pub(crate) fn redo(&mut self, model: &mut Model) -> Option<Changes> {
        self.done.push_back(model.revert(&self.undone.pop_back()?).ok()?);
        self.done.back().cloned()
    }
}
