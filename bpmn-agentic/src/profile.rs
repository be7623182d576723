//! All that the extension says of one element.

use bpmn_ir::{Handle, ModelError, Transaction};
use serde::{Deserialize, Serialize};

use crate::{Mode, Reflection, Role, Strategy, xml};

/// What makes a lane, task, gateway or message flow agentic. As JSON it is the value of the key `agentic`.
///
/// It holds what the file says, so a part that is left out, or has an illegal value, is `None`.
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
    /// For a lane: an agent with a role.
    pub fn agent(role: Role) -> Self {
        Self { role: Some(role), ..Self::default() }
    }

    /// For a task: its result is looked over. The default profile is that of a task without reflection.
    pub fn reflecting(reflection: Reflection) -> Self {
        Self { reflection: Some(reflection), ..Self::default() }
    }

    /// For a diverging gateway or an outgoing message flow: agents start to work together.
    pub fn collaborating(mode: Mode) -> Self {
        Self { mode: Some(mode), ..Self::default() }
    }

    /// For a merging gateway or an incoming message flow: their results become one.
    pub fn merging(strategy: Strategy) -> Self {
        Self { strategy: Some(strategy), ..Self::default() }
    }

    /// Sets the trust score, from 0 to 100.
    #[must_use]
    pub fn with_trust(self, trust: u8) -> Self {
        Self { trust: Some(trust), ..self }
    }

    /// Sets how many copies of a lane's agent there are.
    #[must_use]
    pub fn with_copies(self, copies: u32) -> Self {
        Self { copies: Some(copies), ..self }
    }

    /// Sets the policy text of a merging gateway.
    #[must_use]
    pub fn with_governance(self, text: impl Into<String>) -> Self {
        Self { governance: Some(text.into()), ..self }
    }

    /// The role of a lane's agent.
    pub fn role(&self) -> Option<&Role> {
        self.role.as_ref()
    }

    /// The trust score. `None` for 0 too, which files write where no score was given.
    pub fn trust(&self) -> Option<u8> {
        self.trust
    }

    /// Who looks over a task's result.
    pub fn reflection(&self) -> Option<Reflection> {
        self.reflection
    }

    /// How the agents behind a gateway or a message flow work together.
    pub fn collaboration(&self) -> Option<Mode> {
        self.mode
    }

    /// How their results become one.
    pub fn strategy(&self) -> Option<Strategy> {
        self.strategy
    }

    /// Whether a gateway is the merging one of its pair.
    pub fn merges(&self) -> bool {
        self.merges == Some(true)
    }

    /// How many copies of a lane's agent there are.
    pub fn copies(&self) -> u32 {
        self.copies.unwrap_or(1)
    }

    /// The id of a diagram that describes the agent, in the authors' tool.
    pub fn agent_diagram(&self) -> Option<&str> {
        self.agent_diagram.as_deref()
    }

    /// The policy text of a merging gateway. It is kept, and not interpreted.
    pub fn governance(&self) -> Option<&str> {
        self.governance.as_deref()
    }

    /// Makes this the profile of an element. What the element says already keeps its spelling and its dialect.
    ///
    /// # Errors
    /// If a number is out of range, or the element is no lane, flow node or message flow.
    pub fn write(&self, tx: &mut Transaction<'_>, element: Handle) -> Result<(), ModelError> {
        if let Some(trust) = self.trust.filter(|&trust| trust > 100) {
            return Err(ModelError::Arguments(format!("a trust score is from 0 to 100, and {trust} is not")));
        } else if self.copies == Some(0) {
            return Err(ModelError::Arguments("an agent has at least one copy".into()));
        }
        xml::write(tx, element, self.clone())
    }
}
