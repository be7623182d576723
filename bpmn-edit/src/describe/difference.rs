//! One difference, as data.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::sentence::sentence;
use crate::FieldChange;

/// One way in which a diagram differs from an earlier one. It displays as a sentence, which indented lines may
/// follow: the settings of an added or removed element, or the lines of a long text that changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Difference {
    kind: DifferenceKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_id: Option<String>,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<String>,
    // Never empty. This keeps the key optional in TypeScript, where released programs may build a difference.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    fields: Vec<FieldChange>,
}

/// The kind of change that a [`Difference`] describes. Differences are reported in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(description = "The sorts of [`Difference`], in the order in which they are told.")]
#[non_exhaustive]
pub enum DifferenceKind {
    /// An element is only in the newer of two compared BPMN models.
    Added,
    /// An element is only in the older of two compared BPMN models.
    Removed,
    /// An element has a different label or id in the newer of two compared BPMN models.
    Renamed,
    /// An element has a different BPMN type in the newer of two compared models, such as a task that became a user
    /// task.
    Retyped,
    /// An element is in another lane or sub-process, or at another place in the flow or among the lanes or pools.
    Moved,
    /// A flow has a different source or target in the newer of two compared BPMN models.
    Rewired,
    /// A condition, trigger, loop, documentation, vendor data or another setting differs.
    Changed,
    /// Two compared BPMN models differ in how something is drawn, such as a shape's position, and not in its meaning.
    Drawing,
}

impl Difference {
    pub(super) fn new(
        kind: DifferenceKind,
        element: Option<String>,
        ids: [Option<&str>; 2],
        fields: Vec<FieldChange>,
    ) -> Self {
        let [old_id, new_id] = ids.map(|id| id.map(str::to_owned));
        let id = if kind == DifferenceKind::Removed { &old_id } else { &new_id }.clone();
        let text = sentence(kind, element.as_deref().unwrap_or_default(), &fields);
        Self { kind, id, old_id, new_id, text, element, fields }
    }

    /// Returns the first line of the description of this difference, without the settings or lines of text that are
    /// listed below it.
    pub fn headline(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }

    /// Returns the kind of change, such as an added or a renamed element.
    pub fn kind(&self) -> DifferenceKind {
        self.kind
    }

    /// Returns the id of the element that differs: its id in the new model, or in the old one if it was removed.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Returns the id that the differing element has in the older of the two compared BPMN models. `None` if it was
    /// added or had no id.
    pub fn old_id(&self) -> Option<&str> {
        self.old_id.as_deref()
    }

    /// Returns the id that the differing element has in the newer of the two compared BPMN models. `None` if it was
    /// removed or has no id.
    pub fn new_id(&self) -> Option<&str> {
        self.new_id.as_deref()
    }

    /// Returns the element that differs, in words, such as `user task "Pack" (pack)`. A removed, renamed or retyped
    /// element is described as it was before. `None` if the difference concerns the drawing as a whole.
    pub fn element(&self) -> Option<&str> {
        self.element.as_deref()
    }

    /// Returns the properties of the element that differ, such as its label, each with its old and new values. For an
    /// added or removed element these are its type, label, source and target, host activity and lane, followed by
    /// all its settings and vendor data.
    pub fn fields(&self) -> &[FieldChange] {
        &self.fields
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
