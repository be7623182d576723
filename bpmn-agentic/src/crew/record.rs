//! Who proposed, voted and decided what.

use serde::{Deserialize, Serialize};

use crate::Strategy;
use crate::decide::Decision;

/// The account of a piece of work, and its result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub(super) entries: Vec<Entry>,
    pub(super) result: Option<String>,
    pub(super) trust: u8,
}

impl Record {
    /// What happened, in order.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The result. `None` if the agents failed or did not agree.
    pub fn result(&self) -> Option<&str> {
        self.result.as_deref()
    }

    /// How far the result is trusted, from 0 to 100.
    pub fn trust(&self) -> u8 {
        self.trust
    }

    /// Who proposed the result, or all who gave a part of it.
    pub(super) fn author(&self) -> Option<String> {
        let result = self.result.as_ref()?;
        let proposals = self.entries.iter().filter_map(|entry| match entry {
            Entry::Proposed { by, text, .. } => Some((by.as_str(), text)),
            _ => None,
        });
        let whole = proposals.clone().find(|&(_, text)| text == result);
        let parts = proposals.filter(|(_, text)| whole.is_none() && result.contains(*text));
        let names: Vec<_> = whole.into_iter().chain(parts).map(|(by, _)| by).collect();
        (!names.is_empty()).then(|| names.join(" and "))
    }
}

/// One thing that an agent or a person did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Entry {
    /// An agent gave or revised a result.
    #[non_exhaustive]
    Proposed {
        /// Its name.
        by: String,
        /// The round, counted from 1.
        round: u32,
        /// The result.
        text: String,
    },
    /// An agent or a person looked over a result.
    #[non_exhaustive]
    Reviewed {
        /// The agent's name, or `human`.
        by: String,
        /// What was said.
        #[serde(flatten)]
        review: Review,
    },
    /// An agent voted for a proposal, or a leader picked one.
    #[non_exhaustive]
    Voted {
        /// Its name.
        by: String,
        /// The position of the proposal, counted from 0.
        proposal: usize,
        /// The agent that made it.
        of: String,
    },
    /// An agent or a person gave no usable answer.
    #[non_exhaustive]
    Abstained {
        /// The agent's name, or `human`.
        by: String,
        /// Why, such as a provider's error.
        cause: String,
        /// The kind of error, if it was the provider that failed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<bpmn_llm::ErrorKind>,
    },
    /// A strategy was applied.
    #[non_exhaustive]
    Decided {
        /// Which.
        strategy: Strategy,
        /// What it came to.
        #[serde(flatten)]
        decision: Decision,
    },
}

/// A verdict on a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub(super) approved: bool,
    #[serde(default)]
    pub(super) feedback: String,
}

impl Review {
    /// The result will do.
    pub fn approve() -> Self {
        Self { approved: true, feedback: String::new() }
    }

    /// The agent is to try again, and is told this.
    pub fn reject(feedback: impl Into<String>) -> Self {
        Self { approved: false, feedback: feedback.into() }
    }

    /// Whether the result will do.
    pub fn is_approved(&self) -> bool {
        self.approved
    }

    /// What the reviewer said of it.
    pub fn feedback(&self) -> &str {
        &self.feedback
    }
}
