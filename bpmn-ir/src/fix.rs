//! An edit that a check offers for a problem.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// An edit that a check offers to solve a problem: a title for people, and a list of edit operations as JSON.
///
/// ```
/// use serde_json::json;
///
/// let fix = bpmn_ir::Fix::new("call it `first`")
///     .with_operation("rename_id", json!({"element_id": "1st", "new_id": "first"}));
/// assert_eq!(fix.operations()[0]["function"], "rename_id");
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[must_use]
pub struct Fix {
    title: String,
    #[schemars(extend("tsType" = "Operation[]"))]
    operations: Vec<Value>,
    needs_consent: bool,
}

impl Fix {
    /// Creates a fix (a suggested edit that solves a validation problem) with no edit operations yet. `title` tells the
    /// user what it does, such as "connect the task to an end event".
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), operations: Vec::new(), needs_consent: false }
    }

    /// Appends an edit operation to this fix (a suggested edit that solves a validation problem). `function` is the
    /// operation's name, such as `rename_id`. Use [`Element::address`](crate::Element::address) to refer to elements in
    /// its JSON `arguments`.
    pub fn with_operation(mut self, function: &str, arguments: Value) -> Self {
        self.operations.push(json!({"function": function, "arguments": arguments}));
        self
    }

    /// Sets whether this fix (a suggested edit that solves a validation problem) needs the user's approval, because it
    /// deletes content or guesses at the diagram author's intent.
    pub fn with_consent_needed(mut self, is_needed: bool) -> Self {
        self.needs_consent = is_needed;
        self
    }

    /// Returns whether this fix (a suggested edit that solves a validation problem) needs the user's approval, and so
    /// must not be applied automatically even if it is the problem's only fix.
    pub fn needs_consent(&self) -> bool {
        self.needs_consent
    }

    /// Returns the short description, for the user, of this fix (a suggested edit that solves a validation problem).
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Returns the edit operations that make up this fix (a suggested edit that solves a validation problem), each a
    /// JSON object with the keys `function` (the operation's name) and `arguments`.
    pub fn operations(&self) -> &[Value] {
        &self.operations
    }
}
