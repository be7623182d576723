//! The result of one case.

use std::fmt;

use bpmn_llm::Usage;
use serde::{Deserialize, Serialize};

use crate::Scores;

/// The result of running a language model on one test case of a benchmark. `Display` prints it as one line, and
/// `Serialize` gives all its data, including success, token usage and time.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    pub(crate) id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) level: Option<String>,
    pub(crate) success: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) wrongly_changed: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) failure: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) valid: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sound: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scores: Option<Scores>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) references: Option<Scores>,
    pub(crate) calls: usize,
    pub(crate) usage: Usage,
    pub(crate) seconds: f64,
    pub(crate) replies: Vec<String>,
    pub(crate) report: Vec<String>,
}

impl Record {
    pub(crate) fn new(id: &str) -> Self {
        Self { id: id.to_owned(), ..Self::default() }
    }

    /// Sets the verdict. An earlier failure to get any diagram is kept, since it is the cause of `fault`.
    pub(crate) fn conclude(&mut self, fault: Option<String>) {
        self.failure = self.failure.take().or(fault);
        self.success = self.failure.is_none();
    }

    /// Returns the id of the test case that this is the result of.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns why the test case failed, or `None` if it succeeded.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    /// Returns the language model's raw replies in this test case, one for each call.
    pub fn replies(&self) -> &[String] {
        &self.replies
    }
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = match (self.success, self.wrongly_changed) {
            (true, _) => "ok",
            (false, Some(true)) => "wrong",
            (false, _) => "failed",
        };
        let (input, output) = (self.usage.input_tokens(), self.usage.output_tokens());
        write!(
            out,
            "{verdict:6} {} (calls {}, tokens {input} + {output}, {:.1} s)",
            self.id, self.calls, self.seconds
        )?;
        if let Some(scores) = self.scores {
            write!(out, " {scores}")?;
        }
        self.failure().and_then(|failure| failure.lines().next()).map_or(Ok(()), |line| write!(out, ": {line}"))
    }
}
