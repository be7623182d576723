//! An edit that a check offers for a problem.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

/// A title, and a batch of operations in wire form, so that a check needs no editor to offer one.
///
/// ```
/// use serde_json::json;
///
/// let fix = bpmn_ir::Fix::new("call it `first`")
///     .with_operation("rename_id", json!({"element_id": "1st", "new_id": "first"}));
/// assert_eq!(fix.operations()[0]["function"], "rename_id");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Fix {
    title: String,
    #[schemars(extend("tsType" = "Operation[]"))]
    operations: Vec<Value>,
    needs_consent: bool,
}

impl Fix {
    /// A fix with no operations yet. The title says what to do: "make gateway (both) exclusive".
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), operations: Vec::new(), needs_consent: false }
    }

    /// Adds an operation. [`Element::address`](crate::Element::address) names an element in its arguments.
    pub fn with_operation(mut self, function: &str, arguments: Value) -> Self {
        self.operations.push(json!({"function": function, "arguments": arguments}));
        self
    }

    /// Marks it as one that a person must choose, since it drops content or guesses at what was meant.
    pub fn with_consent_needed(mut self, is_needed: bool) -> Self {
        self.needs_consent = is_needed;
        self
    }

    /// Whether a person must choose it, even if it has no alternative.
    pub fn needs_consent(&self) -> bool {
        self.needs_consent
    }

    /// What it does.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The batch, each a `{"function", "arguments"}`.
    pub fn operations(&self) -> &[Value] {
        &self.operations
    }
}
