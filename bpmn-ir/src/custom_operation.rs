//! The trait through which an application adds an edit operation.

use serde_json::Value;

use crate::{MaybeSend, ModelError, Transaction};

/// An edit operation that an application defines. Once it is added with
/// [`Extensions::try_with_operation`](crate::Extensions::try_with_operation), it can be used wherever the built-in
/// ones can: in batches, tool calls, fixes and proposals.
pub trait CustomOperation: MaybeSend {
    /// Returns the operation's `function` name in JSON, such as `x_require_approval`. It must start with `x_`, which
    /// no built-in operation ever will, and have at most 64 ASCII letters, digits and underscores.
    fn name(&self) -> &'static str;

    /// Returns one line that tells a language model what the operation does.
    fn description(&self) -> &str;

    /// Returns the JSON Schema of the operation's arguments, which are an object. The schema has the limits of
    /// [`Extension::schema`](crate::Extension::schema).
    fn schema(&self) -> Value;

    /// Makes the edit. `arguments` match [`CustomOperation::schema`], except that an optional key may be `null`. An
    /// editor adjusts the drawing and validates the result afterwards.
    ///
    /// It may be called several times for one edit, as for a proposal and again when that is accepted. So it should
    /// change nothing but `tx`, and do the same each time.
    ///
    /// # Errors
    /// If the edit does not suit the model. The whole batch is then rolled back.
    fn apply(&self, tx: &mut Transaction<'_>, arguments: &Value) -> Result<(), ModelError>;
}

/// Returns whether `name` is one that [`CustomOperation::name`] may return. LLM APIs limit a tool's name in this way.
pub(crate) fn is_legal_name(name: &str) -> bool {
    name.starts_with("x_") && name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
