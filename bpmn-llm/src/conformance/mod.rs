//! Checks that a [`Provider`] keeps the trait's promises.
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

/// The checks to run, and how.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    only: Option<Vec<String>>,
    max_output_tokens: Option<u32>,
    repeatable: bool,
}

impl Suite {
    /// Every check, with no output cap.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs only the checks of these names, as a [`Report`] gives them. An unknown name fails.
    #[must_use]
    pub fn with_only(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { only: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Caps every reply, for a slow model. 64 tokens are enough for one that does not reason first.
    #[must_use]
    pub fn with_max_output_tokens(self, tokens: u32) -> Self {
        Self { max_output_tokens: Some(tokens), ..self }
    }

    /// Says that equal requests get equal replies, so that `stream` must give exactly the text that `complete` does.
    #[must_use]
    pub fn with_repeatable(self, repeatable: bool) -> Self {
        Self { repeatable, ..self }
    }

    /// Runs the checks, one after another.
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

/// What came of one check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The promise was kept.
    Passed,
    /// It was not: what happened instead.
    Failed(String),
    /// The provider makes no such promise: why not.
    Skipped(String),
}

impl From<ProviderError> for Outcome {
    fn from(error: ProviderError) -> Self {
        Self::Failed(error.to_string())
    }
}

/// The outcome of each check. It prints as a line for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    outcomes: Vec<(String, Outcome)>,
}

impl Report {
    /// Whether no check failed.
    pub fn passed(&self) -> bool {
        !self.outcomes().any(|(_, outcome)| matches!(outcome, Outcome::Failed(_)))
    }

    /// The outcome of the check of this name, if it was among those to run.
    pub fn outcome(&self, name: &str) -> Option<&Outcome> {
        self.outcomes().find_map(|(check, outcome)| (check == name).then_some(outcome))
    }

    /// Each check's name and outcome, in the order they ran.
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
