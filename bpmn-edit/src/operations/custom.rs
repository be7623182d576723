//! Calls of the operations that an application defines.

use bpmn_ir::{CustomOperation, ModelError, Transaction, json};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A call of an application's own edit operation, a [`CustomOperation`]. The operation is looked up by its name when
/// the call is applied, so a call can be stored and read again like any other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[must_use]
pub struct CustomCall {
    /// The operation's name, such as `x_require_approval`.
    pub function: String,
    /// The arguments, which must match the operation's schema.
    pub arguments: Value,
}

impl CustomCall {
    /// Creates a call of the application's operation with the name `function`. Convert it into an `Operation` to
    /// apply it.
    pub fn new(function: impl Into<String>, arguments: Value) -> Self {
        Self { function: function.into(), arguments }
    }

    pub(super) fn apply(&self, tx: &mut Transaction<'_>) -> Result<(), ModelError> {
        let extensions = tx.extensions().clone();
        let Some(operation) = extensions.operation(&self.function) else {
            let cause = format!("the operation `{}` is not among this editor's extensions", self.function);
            return Err(ModelError::Arguments(cause));
        };
        // A call that was built in code or deserialized has met no schema yet.
        json::check(&self.arguments, &arguments_schema(operation)).into_result()?;
        operation.apply(tx, &self.arguments)
    }
}

/// Returns the JSON Schema of a call, in the form that those of the built-in operations have.
pub(super) fn call_schema(operation: &dyn CustomOperation) -> Value {
    json!({
        "type": "object",
        "properties": {
            "function": {"type": "string", "const": operation.name()},
            "arguments": arguments_schema(operation),
        },
        "required": ["function", "arguments"],
        "additionalProperties": false,
    })
}

fn arguments_schema(operation: &dyn CustomOperation) -> Value {
    let mut schema = operation.schema();
    if let Some(keywords) = schema.as_object_mut() {
        // Schema generators add this keyword, which only a root may have.
        keywords.remove("$schema");
        keywords.insert("description".into(), operation.description().into());
    }
    schema
}
