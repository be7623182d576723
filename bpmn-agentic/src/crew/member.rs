//! What one agent runs on, and the calls that it made.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use bpmn_llm::{ErrorKind, Provider, ProviderError};
use serde::{Deserialize, Serialize};

/// The language model of an agent in a [`Crew`](super::Crew), with any instructions of its own.
#[derive(Clone)]
#[must_use]
pub struct Member {
    pub(super) provider: Arc<dyn Provider>,
    pub(super) model: Option<String>,
    pub(super) instructions: Option<String>,
}

impl Member {
    /// Creates a member of a crew that answers through `provider`.
    pub fn new(provider: impl Provider + 'static) -> Self {
        Self { provider: Arc::new(provider), model: None, instructions: None }
    }

    /// Sets the name under which records list this member's language model, such as `openai:NAME`.
    pub fn with_model_name(self, name: impl Into<String>) -> Self {
        Self { model: Some(name.into()), ..self }
    }

    /// Adds standing instructions to each of this member's prompts. Unlike a case's text, they are obeyed.
    pub fn with_instructions(self, instructions: impl Into<String>) -> Self {
        Self { instructions: Some(instructions.into()), ..self }
    }
}

impl fmt::Debug for Member {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Member").field("model", &self.model).finish_non_exhaustive()
    }
}

/// One answered call of an agent to its language model, as listed in a [`Record`](super::Record).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    pub(super) by: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) model: Option<String>,
    pub(super) input_tokens: u64,
    pub(super) output_tokens: u64,
}

impl Call {
    /// Returns the name of the agent that made this call.
    pub fn by(&self) -> &str {
        &self.by
    }

    /// Returns the name of the language model, if its [`Member`] has one.
    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    /// Returns the number of tokens in the prompt and in the reply, as far as the provider reports them.
    pub fn tokens(&self) -> (u64, u64) {
        (self.input_tokens, self.output_tokens)
    }
}

/// A provider's failure that is no agent's own doing, so that a step's result should not be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setback {
    cause: String,
    is_passing: bool,
    wait: Option<Duration>,
}

impl Setback {
    pub(super) fn of(error: &ProviderError) -> Option<Self> {
        let is_lasting =
            matches!(error.kind(), ErrorKind::Setup | ErrorKind::Key | ErrorKind::UnknownModel | ErrorKind::Quota);
        // A provider may give up on a rate limit that asks for a long wait, which an engine can sit out.
        let is_passing = !is_lasting
            && (error.is_retryable() || matches!(error.kind(), ErrorKind::RateLimit | ErrorKind::Unreachable));
        (is_lasting || is_passing).then(|| Self { cause: error.to_string(), is_passing, wait: error.retry_after() })
    }

    /// Returns whether a later try may succeed, as after a rate limit. A wrong key or a used-up quota needs a person.
    pub fn is_passing(&self) -> bool {
        self.is_passing
    }

    /// Returns how long the provider asked to wait before the next try, if it did.
    pub fn wait(&self) -> Option<Duration> {
        self.wait
    }
}

impl fmt::Display for Setback {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.cause)
    }
}

/// Collects the calls and the worst setback of one piece of work, whose agents may be asked at the same time.
#[derive(Clone, Default)]
pub(super) struct Meter(Arc<Mutex<(Vec<Call>, Option<Setback>)>>);

impl Meter {
    pub(super) fn note_call(&self, call: Call) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.push(call);
    }

    pub(super) fn note_failure(&self, error: &ProviderError) {
        let worst = &mut self.0.lock().unwrap_or_else(PoisonError::into_inner).1;
        *worst = worst.take().into_iter().chain(Setback::of(error)).max_by_key(|it| (!it.is_passing, it.wait));
    }

    pub(super) fn take(&self) -> (Vec<Call>, Option<Setback>) {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
