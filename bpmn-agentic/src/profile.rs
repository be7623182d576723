//! The agentic settings of one element.

use bpmn_ir::{Handle, ModelError, Transaction};
use serde::{Deserialize, Serialize};

use crate::{Mode, Reflection, Role, Strategy, xml};

/// The settings for AI agents on a lane, task, gateway or message flow, such as an agent's role or who reviews a
/// result. Wherever an element is written as JSON, they are the value of its key `agentic`.
///
/// A setting that is missing from the file, or has an illegal value there, is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) trust: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reflection: Option<Reflection>,
    #[serde(rename = "collaboration", skip_serializing_if = "Option::is_none")]
    pub(crate) mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) strategy: Option<Strategy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) merges: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) copies: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) agent_diagram: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) governance: Option<String>,
}

impl Profile {
    /// Creates the settings that, written to a lane, make the lane an AI agent with this role.
    pub fn agent(role: Role) -> Self {
        Self { role: Some(role), ..Self::default() }
    }

    /// Creates the settings for an AI agent's task whose result is reviewed by the agent itself, another agent or a
    /// person, as `reflection` says. For a task without a review, use [`Profile::default`].
    pub fn reflecting(reflection: Reflection) -> Self {
        Self { reflection: Some(reflection), ..Self::default() }
    }

    /// Creates the settings for a diverging gateway or an outgoing message flow at which AI agents start to work on one
    /// task together. `mode` says how, such as by voting or debate.
    pub fn collaborating(mode: Mode) -> Self {
        Self { mode: Some(mode), ..Self::default() }
    }

    /// Creates the settings for a merging gateway or an incoming message flow at which the results of several AI agents
    /// become one. `strategy` says how, such as by a majority vote.
    pub fn merging(strategy: Strategy) -> Self {
        Self { strategy: Some(strategy), ..Self::default() }
    }

    /// Sets the trust score: the chance, from 0 to 100, that a result of this agent or element is right.
    #[must_use]
    pub fn with_trust(self, trust: u8) -> Self {
        Self { trust: Some(trust), ..self }
    }

    /// Sets how many identical AI agents a lane stands for, at least 1. With more than one, they can review each
    /// other's results.
    #[must_use]
    pub fn with_copies(self, copies: u32) -> Self {
        Self { copies: Some(copies), ..self }
    }

    /// Sets the governance text of a gateway that merges agents' results: the [policies](crate::Governance) by which they
    /// decide, in place of a strategy.
    #[must_use]
    pub fn with_governance(self, text: impl Into<String>) -> Self {
        Self { governance: Some(text.into()), ..self }
    }

    /// Returns the role of the agent that a lane represents, such as worker or manager.
    pub fn role(&self) -> Option<&Role> {
        self.role.as_ref()
    }

    /// Returns the trust score: the chance, from 1 to 100, that a result of this agent or element is right. A score of
    /// 0 in a file is read as `None`, because tools write 0 when no score was given.
    pub fn trust(&self) -> Option<u8> {
        self.trust
    }

    /// Returns who reviews the result of a task: the agent itself, another agent or a person.
    pub fn reflection(&self) -> Option<Reflection> {
        self.reflection
    }

    /// Returns how the agents collaborate after a diverging gateway or an outgoing message flow.
    pub fn collaboration(&self) -> Option<Mode> {
        self.mode
    }

    /// Returns how a gateway or a message flow merges the results of several AI agents, such as by a majority vote.
    pub fn strategy(&self) -> Option<Strategy> {
        self.strategy
    }

    /// Returns whether a gateway merges the agents' results, as opposed to starting their collaboration.
    pub fn merges(&self) -> bool {
        self.merges == Some(true)
    }

    /// Returns how many identical AI agents a lane stands for: its `multiplicity` attribute, or 1 by default.
    pub fn copies(&self) -> u32 {
        self.copies.unwrap_or(1)
    }

    /// Returns a lane's `agentDiagramRef` attribute: the id of an external diagram that describes the lane's AI agent.
    /// It is stored but not interpreted.
    pub fn agent_diagram(&self) -> Option<&str> {
        self.agent_diagram.as_deref()
    }

    /// Returns the governance text of a gateway that merges agents' results: the [policies](crate::Governance) by
    /// which they decide.
    pub fn governance(&self) -> Option<&str> {
        self.governance.as_deref()
    }

    /// Stores these settings for AI agents in the extension elements of `element`, replacing any that it had.
    /// Attributes whose values do not change keep their spelling in the XML.
    ///
    /// # Errors
    /// [`ModelError::Arguments`] if the trust is above 100 or the number of copies is 0. [`ModelError::Unsuitable`] if
    /// the element is not a lane, flow node or message flow.
    pub fn write(&self, tx: &mut Transaction<'_>, element: Handle) -> Result<(), ModelError> {
        if let Some(trust) = self.trust.filter(|&trust| trust > 100) {
            return Err(ModelError::Arguments(format!("a trust score is from 0 to 100, and {trust} is not")));
        } else if self.copies == Some(0) {
            return Err(ModelError::Arguments("an agent has at least one copy".into()));
        }
        xml::write(tx, element, self.clone())
    }
}
