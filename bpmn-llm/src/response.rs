//! What a model answered.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::Message;

/// An assistant turn, why it ended, and what it cost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Response {
    message: Message,
    stop: StopReason,
    usage: Usage,
}

impl Response {
    /// A finished reply of plain text, with no tokens counted.
    pub fn new(text: impl Into<String>) -> Self {
        Self::from_message(Message::assistant(text))
    }

    /// A finished reply of any parts. It stops with [`StopReason::ToolCall`] if one of them is a call.
    pub fn from_message(message: Message) -> Self {
        let stop = if message.tool_calls().next().is_some() { StopReason::ToolCall } else { StopReason::Done };
        Self { message, stop, usage: Usage::default() }
    }

    /// Sets why the reply ended.
    #[must_use]
    pub fn with_stop(self, stop: StopReason) -> Self {
        Self { stop, ..self }
    }

    /// Sets what the reply cost.
    #[must_use]
    pub fn with_usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    /// The answer's text. For a refusal it is the explanation, if there is one.
    pub fn text(&self) -> String {
        self.message.text()
    }

    /// The turn to append, unchanged, to the conversation's next request.
    pub fn message(&self) -> &Message {
        &self.message
    }

    /// Why the reply ended. Look at this before parsing the text or running a call.
    pub fn stop(&self) -> &StopReason {
        &self.stop
    }

    /// What the reply cost.
    pub fn usage(&self) -> Usage {
        self.usage
    }
}

/// Why a model stopped generating.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// It finished its answer.
    Done,
    /// It waits for the results of its tool calls.
    ToolCall,
    /// It reached the output cap or the end of its context, so the reply is incomplete.
    Truncated,
    /// It declined, or a filter blocked the prompt or the reply.
    Refused,
    /// Something else, in the server's own word.
    Other(String),
}

/// Token counts, with the same meaning for every provider. What a server does not report is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    input_tokens: u64,
    output_tokens: u64,
    cached_tokens: u64,
    cache_write_tokens: u64,
}

impl Usage {
    /// The counts of a call that used no prompt cache.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..Self::default() }
    }

    /// Sets [`cached_tokens`](Self::cached_tokens).
    #[must_use]
    pub fn with_cached_tokens(self, cached_tokens: u64) -> Self {
        Self { cached_tokens, ..self }
    }

    /// Sets [`cache_write_tokens`](Self::cache_write_tokens).
    #[must_use]
    pub fn with_cache_write_tokens(self, cache_write_tokens: u64) -> Self {
        Self { cache_write_tokens, ..self }
    }

    /// The whole prompt, cached or not.
    pub fn input_tokens(&self) -> u64 {
        self.input_tokens
    }

    /// All that was generated, reasoning included.
    pub fn output_tokens(&self) -> u64 {
        self.output_tokens
    }

    /// The part of the input that was read from the prompt cache.
    pub fn cached_tokens(&self) -> u64 {
        self.cached_tokens
    }

    /// The part of the input that was written to the prompt cache.
    pub fn cache_write_tokens(&self) -> u64 {
        self.cache_write_tokens
    }
}

impl AddAssign for Usage {
    // The counts come from a server, which must not be able to cause an overflow.
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(other.cache_write_tokens);
    }
}
