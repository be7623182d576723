//! An edit that a check offers for a problem.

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
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fix {
    title: String,
    operations: Vec<Value>,
}

impl Fix {
    /// A fix with no operations yet. The title says what to do: "make gateway (both) exclusive".
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), operations: Vec::new() }
    }

    /// Adds an operation. [`Element::address`](crate::Element::address) names an element in its arguments.
    pub fn with_operation(mut self, function: &str, arguments: Value) -> Self {
        self.operations.push(json!({"function": function, "arguments": arguments}));
        self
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
