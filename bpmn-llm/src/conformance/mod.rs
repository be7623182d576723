//! A conformance suite, which checks that an implementation of [`Provider`] behaves as the trait documents.
//!
//! The checks ask trivial questions, which any instruction-tuned model of a few billion parameters gets right. A whole
//! run makes up to 14 short calls. It sets no time limit of its own.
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

use std::fmt;

use self::checks::Checks;
use crate::{Provider, ProviderError};

/// A suite of conformance checks for a [`Provider`] implementation, with options for running them.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Suite {
    only: Option<Vec<String>>,
    max_output_tokens: Option<u32>,
    repeatable: bool,
}

impl Suite {
    /// Creates a suite that runs every check, with no limit on output tokens.
    pub fn new() -> Self {
        Self::default()
    }

    /// Restricts the suite to the checks with these names, such as `text` or `tools`. An unknown name is reported as a
    /// failed check.
    pub fn with_only(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { only: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Limits the tokens of every reply, to keep the checks short on a slow model. 64 is enough for a model that does
    /// not reason before it answers.
    pub fn with_max_output_tokens(self, tokens: u32) -> Self {
        Self { max_output_tokens: Some(tokens), ..self }
    }

    /// Sets whether the provider gives equal replies to equal requests. If so, the suite also checks that
    /// [`Provider::stream`] gives exactly the text that [`Provider::complete`] does.
    pub fn with_repeatable(self, repeatable: bool) -> Self {
        Self { repeatable, ..self }
    }

    /// Runs the conformance checks against `provider`, one after another, and returns their outcomes.
    pub async fn run(&self, provider: &dyn Provider) -> Report {
        let names = self.only.clone().unwrap_or_else(|| checks::NAMES.iter().map(|&name| name.into()).collect());
        let mut outcomes = Vec::new();
        for name in names {
            let outcome = Checks { suite: self, provider }.run(&name).await.err().unwrap_or(Outcome::Passed);
            outcomes.push((name, outcome));
        }
        Report { outcomes }
    }
}

/// The result of one conformance check of a provider.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The provider behaved as the check requires.
    Passed,
    /// The provider failed the check. The text says what happened.
    Failed(String),
    /// The check does not apply to this provider. The text says why.
    Skipped(String),
}

impl From<ProviderError> for Outcome {
    fn from(error: ProviderError) -> Self {
        Self::Failed(error.to_string())
    }
}

/// The outcomes of a run of the conformance [`Suite`]. It displays as one line for each check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    outcomes: Vec<(String, Outcome)>,
}

impl Report {
    /// Returns whether every check passed or was skipped.
    pub fn passed(&self) -> bool {
        !self.outcomes().any(|(_, outcome)| matches!(outcome, Outcome::Failed(_)))
    }

    /// Returns the outcome of the check with this name, or `None` if the run did not include it.
    pub fn outcome(&self, name: &str) -> Option<&Outcome> {
        self.outcomes().find_map(|(check, outcome)| (check == name).then_some(outcome))
    }

    /// Returns each check's name and outcome, in the order in which the checks ran.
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
