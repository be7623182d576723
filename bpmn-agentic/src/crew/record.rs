//! Who proposed, voted and decided what.

use serde::{Deserialize, Serialize};

use super::{Call, Setback};
use crate::Strategy;
use crate::decide::Decision;

/// The log of what AI agents and people did for one task, with the final result and the chance that it is right.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub(super) entries: Vec<Entry>,
    pub(super) result: Option<String>,
    pub(super) trust: u8,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) calls: Vec<Call>,
    #[serde(skip)]
    pub(super) setback: Option<Setback>,
}

impl Record {
    /// Returns the events of the task in order: the agents' answers, reviews, votes, abstentions and decisions.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Returns the final result of the task, or `None` if the agents failed or reached no decision.
    pub fn result(&self) -> Option<&str> {
        self.result.as_deref()
    }

    /// Returns an estimate, in percent, of the chance that the agents' final result is right. It is computed from the
    /// trust scores that the agents were given ([`Agent::trust`](crate::Agent::trust)) and from their reviews or votes.
    pub fn trust(&self) -> u8 {
        self.trust
    }

    /// Returns each answered call to a language model, with its agent, its model and its tokens.
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// Returns the worst failure of a provider that was no agent's own doing, such as a rate limit or a wrong key. The agent
    /// counts as abstaining, so a worker should drop the result, and have the step tried again or raise an incident.
    pub fn setback(&self) -> Option<&Setback> {
        self.setback.as_ref()
    }

    /// Who proposed the result, or all who gave a part of it.
    pub(super) fn author(&self) -> Option<String> {
        let result = self.result.as_ref()?;
        if let Some(Entry::Ruled { decision: Decision::Chosen { agent, .. }, .. }) = self.entries.last() {
            return Some(agent.clone());
        }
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

/// One event in a [`Record`]: something that an agent or a person did while working on a task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Entry {
    /// An agent proposed a result for the task, or revised its earlier one.
    #[non_exhaustive]
    Proposed {
        /// The name of the agent that proposed this result for the task.
        by: String,
        /// The attempt at the task, or the round of the agents' debate, in which this result was proposed, counted from
        /// 1.
        round: u32,
        /// The text that the agent proposed as the result of the task.
        text: String,
    },
    /// An agent or a person reviewed a result, and approved or rejected it.
    #[non_exhaustive]
    Reviewed {
        /// The name of the reviewing agent, or `human` for a person.
        by: String,
        /// The reviewer's verdict and feedback.
        #[serde(flatten)]
        review: Review,
    },
    /// An agent voted for one of the results that the agents proposed, or a leading agent picked one.
    #[non_exhaustive]
    Voted {
        /// The name of the agent that voted.
        by: String,
        /// Which of the agents' proposed results this one vote was cast for, as an index counted from 0.
        proposal: usize,
        /// The name of the agent whose proposed result got the vote.
        of: String,
    },
    /// An agent or a person abstained, by giving no usable answer.
    #[non_exhaustive]
    Abstained {
        /// The name of the agent that abstained, or `human` for a person.
        by: String,
        /// The reason for the abstention, such as a provider's error message.
        cause: String,
        /// The kind of provider error that caused the abstention, or `None` if it had another cause.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<bpmn_llm::ErrorKind>,
    },
    /// The results that several agents proposed were merged by a [`Strategy`], such as a majority vote.
    #[non_exhaustive]
    Decided {
        /// The method by which the agents' proposed results were merged, such as a majority vote.
        strategy: Strategy,
        /// The outcome of merging the agents' proposed results: a winner, a combination of all, or no result.
        #[serde(flatten)]
        decision: Decision,
    },
    /// An agent or a person voted against all proposed results, under a governance policy.
    #[non_exhaustive]
    Objected {
        /// The name of the agent, or of the person's lane.
        by: String,
    },
    /// A governance policy waits for the votes of people or for a time. Its step is visited again after that.
    #[non_exhaustive]
    Awaited {
        /// The name of the policy in its text.
        policy: String,
    },
    /// A governance policy, or one of its phases, defaults or fallbacks, came to an outcome. The last such entry counts.
    #[non_exhaustive]
    Ruled {
        /// The name of the policy in its text.
        policy: String,
        /// How it decides, such as `majority` or `lazy consensus`.
        rule: String,
        /// The winning result, or why there is none.
        #[serde(flatten)]
        decision: Decision,
    },
}

/// A reviewer's verdict on an agent's result: approval, or rejection with feedback.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    pub(super) approved: bool,
    #[serde(default)]
    pub(super) feedback: String,
}

impl Review {
    /// Creates a review that approves the agent's result.
    pub fn approve() -> Self {
        Self { approved: true, feedback: String::new() }
    }

    /// Creates a review that rejects the agent's result. The agent gets `feedback` for its next attempt.
    pub fn reject(feedback: impl Into<String>) -> Self {
        Self { approved: false, feedback: feedback.into() }
    }

    /// Returns whether the reviewer approved the result.
    pub fn is_approved(&self) -> bool {
        self.approved
    }

    /// Returns the reviewer's comments on the result, which may be empty.
    pub fn feedback(&self) -> &str {
        &self.feedback
    }
}
