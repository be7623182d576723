//! What a host chooses when it opens a diagram.

use bpmn::edit::Editor;
use bpmn::ir::{Model, json};
use bpmn::layout::AutoLayout;
use bpmn::validate::{Rules, Soundness};
use bpmn::xml::Reader;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::extensions;
use crate::failure::Failure;

/// How a diagram is read, edited and checked.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct OpenOptions {
    /// Keep an edit even if it adds errors. They are then only reported.
    allow_problems: Option<bool>,
    /// The most bytes that the file may have. It is 64 MiB if left out.
    max_bytes: Option<usize>,
    /// The most levels of XML elements. It is 256 if left out.
    max_depth: Option<usize>,
    /// The most operations in a batch. It is 10,000 if left out.
    max_operations: Option<usize>,
    /// The most states that a soundness search visits before it says "undecided". It is 100,000 if left out.
    budget: Option<usize>,
}

impl OpenOptions {
    pub(crate) fn parse(text: &str) -> Result<Self, Failure> {
        Ok(json::decode(&json::parse(text)?, &json::schema_of::<Self>())?)
    }

    pub(crate) fn reader(self) -> Reader {
        Reader::new()
            .with_max_bytes(self.max_bytes.unwrap_or(Reader::MAX_BYTES))
            .with_max_depth(self.max_depth.unwrap_or(Reader::MAX_DEPTH))
    }

    pub(crate) fn editor(self, model: Model) -> Editor {
        Editor::new(model)
            .with_check(Rules::new())
            .with_check(self.budget.into_iter().fold(Soundness::new(), Soundness::with_budget))
            .with_layout(AutoLayout::new())
            .with_extensions(extensions())
            .with_max_operations(self.max_operations.unwrap_or(Editor::MAX_OPERATIONS))
            .with_problems_allowed(self.allow_problems == Some(true))
    }
}
