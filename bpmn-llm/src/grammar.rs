//! A grammar that a reply in plain text must follow.

/// A named grammar in the [Lark syntax of llguidance](https://github.com/guidance-ai/llguidance/blob/main/docs/syntax.md),
/// for replies that are not JSON. Only a provider that reports [`Capabilities::grammar`](crate::Capabilities::grammar)
/// enforces one.
///
/// ```
/// let grammar = bpmn_llm::Grammar::new("verdict", r#"start: "Approve." | "Reject.""#);
/// assert_eq!(grammar.name(), "verdict");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grammar {
    name: String,
    lark: String,
}

impl Grammar {
    /// Creates a grammar from its text in Lark syntax. `name` tells the provider which task the reply is for.
    pub fn new(name: impl Into<String>, lark: impl Into<String>) -> Self {
        Self { name: name.into(), lark: lark.into() }
    }

    /// Returns the name of the task that this grammar is for.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the text of the grammar, in Lark syntax.
    pub fn lark(&self) -> &str {
        &self.lark
    }
}
