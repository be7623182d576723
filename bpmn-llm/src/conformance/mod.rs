//! A conformance suite, which checks that an implementation of [`Provider`] behaves as the trait documents.
//!
//! The checks ask trivial questions, which any instruction-tuned model of a few billion parameters gets right. A whole
//! run makes up to 14 short calls. It sets no time limit of its own. [`Suite::run_faults`] checks how errors and
//! refusals are reported.
//!
//! ```
//! use bpmn_llm::Scripted;
//! use bpmn_llm::conformance::{Outcome, Suite};
//!
//! let provider = Scripted::new().with_text("Pong.");
//! let report = pollster::block_on(Suite::new().with_only(["text", "tools"]).run(&provider));
//! assert!(report.passed(), "{report}");
//! assert!(matches!(report.outcome("tools"), Some(Outcome::Skipped(_))));
//! ```

mod checks;
mod faults;

use std::fmt;

use self::checks::Checks;
pub use self::faults::Fault;
use crate::{Provider, ProviderError};

/// A set of tests that send short requests to a [`Provider`] implementation, to check that it behaves as the trait
/// documents.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Suite {
    only: Option<Vec<String>>,
    max_output_tokens: Option<u32>,
    repeatable: bool,
}

impl Suite {
    /// Creates the full set of tests that check whether a [`Provider`] implementation behaves as the trait documents.
    /// Their requests set no limit on output tokens.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs only the provider conformance tests with these names, such as `text` or `tools`. An unknown name is
    /// reported as a failed test.
    pub fn with_only(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { only: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Limits the tokens of every reply, to keep the provider conformance tests short on a slow model. 64 is enough for
    /// a model that does not reason before it answers.
    pub fn with_max_output_tokens(self, tokens: u32) -> Self {
        Self { max_output_tokens: Some(tokens), ..self }
    }

    /// Sets whether the provider under test gives equal replies to equal requests. If so, [`Provider::stream`] is also
    /// required to give exactly the text that [`Provider::complete`] does.
    pub fn with_repeatable(self, repeatable: bool) -> Self {
        Self { repeatable, ..self }
    }

    /// Tests that `provider` behaves as the [`Provider`] trait documents, by sending it short requests one after
    /// another. Returns the outcome of each test.
    pub async fn run(&self, provider: &dyn Provider) -> Report {
        let names = self.only.clone().unwrap_or_else(|| checks::NAMES.iter().map(|&name| name.into()).collect());
        let mut outcomes = Vec::new();
        for name in names {
            let outcome = Checks { suite: self, provider }.run(&name).await.err().unwrap_or(Outcome::Passed);
            outcomes.push((name, outcome));
        }
        Report { outcomes }
    }

    /// Tests that a [`Provider`] implementation reports errors and refusals as callers expect, so that retries and
    /// fallbacks work with it.
    ///
    /// For each [`Fault`], `stage` returns a provider whose every call meets that fault, usually through a mock server,
    /// or `None` to skip it. [`with_only`](Self::with_only) chooses among the faults by their [names](Fault::name).
    pub async fn run_faults<P: Provider>(&self, mut stage: impl FnMut(Fault) -> Option<P>) -> Report {
        let known = Fault::ALL.map(Fault::name);
        let mut outcomes = Vec::new();
        for name in self.only.clone().unwrap_or_else(|| known.map(String::from).into()) {
            let fault = Fault::ALL.into_iter().find(|fault| fault.name() == name);
            let outcome = match fault.map(|fault| (fault, stage(fault))) {
                Some((fault, Some(provider))) => fault.check(&provider).await.err().unwrap_or(Outcome::Passed),
                Some((_, None)) => Outcome::Skipped("it was not staged".into()),
                None => Outcome::Failed(format!("there is no such fault, only {}", known.join(", "))),
            };
            outcomes.push((name, outcome));
        }
        Report { outcomes }
    }
}

/// The result of one test that checks whether a [`Provider`] implementation behaves as the trait documents.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The provider behaved as this conformance test requires.
    Passed,
    /// The provider failed this conformance test. The text says what happened.
    Failed(String),
    /// This conformance test does not apply to the provider, such as a test of tool calls if it supports none. The text
    /// says why.
    Skipped(String),
}

impl From<ProviderError> for Outcome {
    fn from(error: ProviderError) -> Self {
        Self::Failed(error.to_string())
    }
}

/// The outcomes of testing a provider with the conformance [`Suite`]. It displays as one line for each test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    outcomes: Vec<(String, Outcome)>,
}

impl Report {
    /// Returns whether the provider failed none of the conformance tests: each one passed or was skipped.
    pub fn passed(&self) -> bool {
        !self.outcomes().any(|(_, outcome)| matches!(outcome, Outcome::Failed(_)))
    }

    /// Returns the outcome of the provider conformance test with this name, such as `tools`, or `None` if it was not
    /// run.
    pub fn outcome(&self, name: &str) -> Option<&Outcome> {
        self.outcomes().find_map(|(check, outcome)| (check == name).then_some(outcome))
    }

    /// Returns the name and outcome of each provider conformance test, in the order in which they ran.
    pub fn outcomes(&self) -> impl Iterator<Item = (&str, &Outcome)> {
        self.outcomes.iter().map(|(name, outcome)| (name.as_str(), outcome))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.outcomes().try_for_each(|(name, outcome)| match outcome {
            Outcome::Passed => writeln!(f, "passed   {name}"),
            Outcome::Failed(why) => writeln!(f, "FAILED   {name}: {why}"),
            Outcome::Skipped(why) => writeln!(f, "skipped  {name}: {why}"),
        })
    }
}
