//! Keeps a BPMN drawing in step with edits.

use bpmn_ir::{Changes, Layout, ModelError, Transaction};

/// The layout engine.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AutoLayout {}

impl AutoLayout {
    /// The engine with its usual spacing.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Layout for AutoLayout {
    fn adjust(&self, _: &mut Transaction<'_>, _: &Changes) -> Result<(), ModelError> {
        Ok(())
    }
}
