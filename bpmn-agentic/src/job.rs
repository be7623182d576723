//! What a step of a compiled model has to do. Its JSON is stored in users' files, so it may only ever gain keys.

use bpmn_ir::Element;
use bpmn_ir::json::JsonError;
use serde::{Deserialize, Serialize};

use crate::decide::Voting;
use crate::policy::Policy;
use crate::words::either;
use crate::{Agent, Mode, Role, Strategy};

/// The namespace of the element that holds a job.
pub(crate) const JOB_NAMESPACE: &str = "urn:bpmn-rs:job";

/// The work that AI agents must do in one BPMN task, which `Compiler` attaches to the task when it makes a BPMN model
/// executable. `Crew::perform` carries it out, given the variables of the process instance.
///
/// A worker for Camunda 8 deserialises it from the task header `job`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub(crate) version: Version,
    #[serde(flatten)]
    pub(crate) duty: Duty,
    /// The prefix of the job's variable names.
    pub(crate) key: String,
    pub(crate) task: String,
    /// The keys of the steps whose results it builds on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) reads: Vec<String>,
    /// The key under which its result is also a proposal to a merge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) proposes: Option<String>,
}

/// The version of a job's JSON. It increases with any new key that an older worker must not ignore.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Version(u32);

/// A job that needs nothing newer keeps the first version, so that older workers still take it.
pub(crate) const VERSION: Version = Version(1);
/// The version of a job with a policy, copies or a panel on one task.
pub(crate) const WITH_TEAMS: Version = Version(2);

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        (VERSION.0..=WITH_TEAMS.0)
            .contains(&number)
            .then_some(Self(number))
            .ok_or_else(|| format!("version {number} needs a newer worker"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub(crate) enum Duty {
    #[serde(rename = "agent-work")]
    Work {
        agent: Agent,
        rounds: u32,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        copies: Option<Copies>,
    },
    #[serde(rename = "agent-review")]
    Review { agent: Agent, reviewer: Reviewer },
    #[serde(rename = "agent-choose")]
    Choose { agent: Agent, options: Vec<String>, several: bool },
    #[serde(rename = "agent-decide")]
    Decide {
        panel: Panel,
        proposals: Vec<String>,
        rounds: u32,
        voting: Voting,
        /// The product of the scores of the gateways or message flows.
        score: u8,
        /// What decides in place of the panel's strategy.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        policy: Option<Policy>,
    },
}

/// How the copies of an agent share one task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Copies {
    /// So many each give a result, as proposals to a merge.
    Proposing(u32),
    /// They collaborate, and give one result.
    Collaborating { panel: Panel, rounds: u32, voting: Voting },
}

impl Job {
    /// Reads the description of the AI agents' work that `Compiler` attached to `step`, a task of a compiled BPMN
    /// model. Returns `None` if the task has none.
    ///
    /// # Errors
    /// A [`JsonError`] if the stored JSON is invalid, or was written in a newer version of the format.
    pub fn of(step: Element<'_>) -> Result<Option<Self>, JsonError> {
        Ok(stored(step).map(|job| serde_json::from_str(&job.text())).transpose()?)
    }

    /// Returns the kind of work, which is the job type that an engine's workers subscribe to: `agent-work`,
    /// `agent-review`, `agent-choose` or `agent-decide`.
    pub fn kind(&self) -> &'static str {
        match self.duty {
            Duty::Work { .. } => "agent-work",
            Duty::Review { .. } => "agent-review",
            Duty::Choose { .. } => "agent-choose",
            Duty::Decide { .. } => "agent-decide",
        }
    }

    /// Returns the instruction for the agents, which is taken from the labels and documentation in the diagram.
    pub fn task(&self) -> &str {
        &self.task
    }

    /// Returns whether the work of this BPMN task is a review of an agent's result that a person must do.
    pub fn needs_human(&self) -> bool {
        matches!(self.duty, Duty::Review { reviewer: Reviewer::Human, .. })
    }
}

/// The party that reviews an agent's result and approves or rejects it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Reviewer {
    /// The agent reviews its own result (self-reflection).
    #[serde(rename = "self")]
    Own,
    /// Another agent reviews the result (cross-reflection).
    Agent(Agent),
    /// A person reviews the result (human reflection).
    Human,
}

/// A group of AI agents that work on one task, with how they collaborate (such as by debate) and how their results are
/// merged (such as by a majority vote).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Panel {
    #[serde(rename = "collaboration")]
    pub(crate) mode: Mode,
    pub(crate) strategy: Strategy,
    pub(crate) agents: Vec<Agent>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) leader: Option<Agent>,
}

/// The error from [`Panel::new`] when the way of merging the agents' results does not suit the way they collaborate,
/// such as "fastest wins" for agents that vote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{strategy} does not fit a {mode} collaboration; use {}", either(mode.strategies()))]
pub struct UnfitStrategy {
    mode: Mode,
    strategy: Strategy,
}

impl Panel {
    /// Creates a group of `agents` that each propose a result for one task, collaborating as `mode` says, and whose
    /// results are merged by `strategy`. The first agent with the role [`Role::Manager`] is the leader, who picks the
    /// winner if the strategy calls for that.
    ///
    /// # Errors
    /// [`UnfitStrategy`] if `strategy` is not among the mode's [`strategies`](Mode::strategies).
    pub fn new(mode: Mode, strategy: Strategy, agents: impl IntoIterator<Item = Agent>) -> Result<Self, UnfitStrategy> {
        let agents: Vec<_> = agents.into_iter().collect();
        let leader = agents.iter().find(|agent| *agent.role() == Role::Manager).cloned();
        mode.strategies()
            .contains(&strategy)
            .then_some(Self { mode, strategy, agents, leader })
            .ok_or(UnfitStrategy { mode, strategy })
    }

    /// Sets the agent that picks the winner among the group's results under [`Strategy::LeaderDriven`] and
    /// [`Strategy::MostComplete`]. It does not have to be one of the agents that propose results.
    pub fn with_leader(self, leader: Agent) -> Self {
        Self { leader: Some(leader), ..self }
    }
}

/// The element that holds the job of a step.
pub(crate) fn stored(step: Element<'_>) -> Option<Element<'_>> {
    step.vendor_elements().find(|part| part.namespace() == JOB_NAMESPACE && part.local_name() == "job")
}
