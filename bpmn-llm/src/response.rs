//! A model's reply.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::Message;

/// A model's reply: the assistant's message, the reason why generation stopped, and the token counts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Response {
    message: Message,
    stop: StopReason,
    usage: Usage,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<Candidate>,
}

impl Response {
    /// Creates a model's reply that consists of `text` and ended normally, with all token counts zero.
    pub fn new(text: impl Into<String>) -> Self {
        Self::from_message(Message::assistant(text))
    }

    /// Creates a language model's reply that consists of `message` and was not cut off. The stop reason is
    /// [`StopReason::ToolCall`] if the message has a tool call, and otherwise [`StopReason::Done`].
    pub fn from_message(message: Message) -> Self {
        let stop = if message.tool_calls().next().is_some() { StopReason::ToolCall } else { StopReason::Done };
        Self { message, stop, usage: Usage::default(), candidates: Vec::new() }
    }

    /// Sets the reason why the language model stopped generating.
    #[must_use]
    pub fn with_stop(self, stop: StopReason) -> Self {
        Self { stop, ..self }
    }

    /// Sets the token counts of this reply and of the request that it answers.
    #[must_use]
    pub fn with_usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    /// Sets the likeliest replies, for a request that [asked for them](crate::Request::with_candidates).
    #[must_use]
    pub fn with_candidates(self, candidates: Vec<Candidate>) -> Self {
        Self { candidates, ..self }
    }

    /// Returns the likeliest replies, best first, if the request [asked for them](crate::Request::with_candidates) and
    /// the provider can give them. This response's own text is among them, unless it was cut off.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// Returns the reply's text. If the model refused, the text is its explanation, or is empty.
    pub fn text(&self) -> String {
        self.message.text()
    }

    /// Returns the assistant's message. To continue the conversation, append it unchanged to the next request's
    /// messages.
    pub fn message(&self) -> &Message {
        &self.message
    }

    /// Returns why the model stopped generating. Check this before parsing the text or running a tool call.
    pub fn stop(&self) -> &StopReason {
        &self.stop
    }

    /// Returns the token counts of this reply and of the request that it answers.
    pub fn usage(&self) -> Usage {
        self.usage
    }
}

/// One of several replies that a language model might give to a request, with its probability.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Candidate {
    text: String,
    /// A whole number, so that a stored response compares equal.
    millionths: u32,
}

impl Candidate {
    /// Creates a possible reply with the `probability`, from 0 to 1, that the language model gives it.
    pub fn new(text: impl Into<String>, probability: f64) -> Self {
        Self { text: text.into(), millionths: (probability.clamp(0.0, 1.0) * 1e6).round() as u32 }
    }

    /// Returns the whole text of this possible reply.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the probability that the language model gives this reply, from 0 to 1, to six decimal places.
    pub fn probability(&self) -> f64 {
        f64::from(self.millionths) / 1e6
    }
}

/// Why a language model stopped generating.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// The language model finished its answer.
    Done,
    /// The model waits for the results of its tool calls.
    ToolCall,
    /// The model reached the limit on output tokens or the end of its context window, so the reply is incomplete.
    Truncated,
    /// The model declined to answer, or a content filter blocked the prompt or the reply.
    Refused,
    /// The language model stopped generating for a reason that has no variant of its own. The string is the server's
    /// name for that reason.
    Other(String),
}

/// The token counts of a call to a model, with the same meaning for every provider. A count that the server does not
/// report is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    input_tokens: u64,
    output_tokens: u64,
    cached_tokens: u64,
    cache_write_tokens: u64,
}

impl Usage {
    /// Creates the token counts of a call that used no prompt cache.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..Self::default() }
    }

    /// Sets how many of the input tokens were read from the prompt cache.
    #[must_use]
    pub fn with_cached_tokens(self, cached_tokens: u64) -> Self {
        Self { cached_tokens, ..self }
    }

    /// Sets how many of the input tokens were written to the prompt cache.
    #[must_use]
    pub fn with_cache_write_tokens(self, cache_write_tokens: u64) -> Self {
        Self { cache_write_tokens, ..self }
    }

    /// Returns the number of tokens in the whole prompt, including cached ones.
    pub fn input_tokens(&self) -> u64 {
        self.input_tokens
    }

    /// Returns the number of tokens that the model generated, including its reasoning.
    pub fn output_tokens(&self) -> u64 {
        self.output_tokens
    }

    /// Returns how many of the input tokens were read from the prompt cache.
    pub fn cached_tokens(&self) -> u64 {
        self.cached_tokens
    }

    /// Returns how many of the input tokens were written to the prompt cache.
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
