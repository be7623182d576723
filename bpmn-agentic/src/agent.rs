//! Finds the agent or the person that performs or reviews a task.

use bpmn_ir::paths::{successors, walk};
use bpmn_ir::{Element, FlowNode, Kind, Lane, Process};
use serde::{Deserialize, Serialize};

use crate::paths::around;
use crate::{Profile, Role, xml};

/// An AI agent with a name, a role and a trust score (the chance that its results are right). In a diagram, an agent is
/// a lane.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agent {
    name: String,
    role: Role,
    trust: u8,
}

impl Agent {
    /// Creates an agent. `trust` is the chance, in percent, that its results are right; values above 100 count as 100.
    pub fn new(name: impl Into<String>, role: Role, trust: u8) -> Self {
        Self { name: name.into(), role, trust: trust.min(100) }
    }

    /// Returns the agent's name. For an agent from a diagram, this is the label of its lane.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the agent's role, such as worker or manager.
    pub fn role(&self) -> &Role {
        &self.role
    }

    /// Returns the agent's trust score: the chance, from 0 to 100, that its results are right. An unrated agent has 0.
    pub fn trust(&self) -> u8 {
        self.trust.min(100)
    }

    pub(crate) fn of_lane(lane: Lane<'_>) -> Self {
        let profile = xml::read(lane.element()).unwrap_or_default();
        Self::new(name(lane.element()), profile.role.unwrap_or_default(), profile.trust.unwrap_or(0))
    }
}

/// Adds methods that read the settings for AI agents to [`Element`] and its typed wrappers, such as a lane. This trait
/// is sealed.
pub trait AgenticElement: sealed::Sealed {
    /// Returns this element's settings for AI agents, such as a role or a kind of review, or `None` if it has no
    /// `agentic` extension element.
    fn profile(&self) -> Option<Profile>;

    /// Returns the AI agent that this lane represents or that performs this task, if there is one. If the task sets its
    /// own trust score (the chance of a right result), the returned agent has that score instead of the lane's.
    fn agent(&self) -> Option<Agent>;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for bpmn_ir::Element<'_> {}
}

impl AgenticElement for Element<'_> {
    fn profile(&self) -> Option<Profile> {
        xml::read(*self)
    }

    fn agent(&self) -> Option<Agent> {
        let Some(task) = self.cast::<FlowNode<'_>>() else { return agentic_lane(self.cast()?).map(Agent::of_lane) };
        if !is_agent_task(task) {
            return None;
        }
        let unnamed = || Agent::new("Agent", Role::Worker, 0);
        let agent = agent_lane(task).map_or_else(unnamed, Agent::of_lane);
        Some(Agent { trust: self.profile().and_then(|profile| profile.trust).unwrap_or(agent.trust), ..agent })
    }
}

/// An element's label on one line, or else its id.
pub(crate) fn name(element: Element<'_>) -> String {
    Some(bpmn_ir::text::one_line(element.label().or(element.id()).unwrap_or_default()))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| element.kind().to_string())
}

/// The lane of a node, or of a sub-process around it.
pub(crate) fn lane(node: FlowNode<'_>) -> Option<Lane<'_>> {
    around(node).find_map(FlowNode::lane)
}

/// The lane itself or the nearest one around it that is an agent.
fn agentic_lane(lane: Lane<'_>) -> Option<Lane<'_>> {
    std::iter::successors(Some(lane), |lane| lane.outer_lane()).find(|lane| xml::marker(lane.element()).is_some())
}

pub(crate) fn agent_lane(node: FlowNode<'_>) -> Option<Lane<'_>> {
    agentic_lane(lane(node)?)
}

fn lanes(process: Process<'_>) -> impl Iterator<Item = Lane<'_>> {
    process.children_of(Kind::LaneSet).flat_map(Element::descendants).filter_map(Element::cast)
}

pub(crate) fn agent_lanes(process: Process<'_>) -> impl Iterator<Item = Lane<'_>> {
    lanes(process).filter(|lane| xml::marker(lane.element()).is_some())
}

pub(crate) fn is_manager(lane: Lane<'_>) -> bool {
    xml::read(lane.element()).is_some_and(|profile| profile.role == Some(Role::Manager))
}

/// Whether an agent performs a node: an agentic task, or a task in an agent's lane with no other implementation.
pub(crate) fn is_agent_task(node: FlowNode<'_>) -> bool {
    let is_open = match node.kind() {
        Kind::Task => true,
        Kind::ServiceTask => {
            node.vendor_elements().next().is_none()
                && node.attributes().all(|it| it.namespace().is_none() && it.name() != "operationRef")
        }
        _ => false,
    };
    node.kind().is_task() && xml::marker(node.element()).is_some() || is_open && agent_lane(node).is_some()
}

/// A user or manual task, or a plain one in a lane that is no agent.
pub(crate) fn is_human_task(node: FlowNode<'_>) -> bool {
    let suits =
        matches!(node.kind(), Kind::UserTask | Kind::ManualTask) || node.kind() == Kind::Task && lane(node).is_some();
    suits && !is_agent_task(node)
}

/// The lane that cross-reviews an agent's task: the manager, or else the most trusted other agent, or else the agent's
/// own lane if it has copies.
pub(crate) fn second_agent(task: FlowNode<'_>) -> Option<Lane<'_>> {
    let own = agent_lane(task);
    let others = agent_lanes(task.process()?).filter(|&other| Some(other) != own);
    let best = others.min_by_key(|&other| (!is_manager(other), 100 - Agent::of_lane(other).trust));
    best.or(own.filter(|own| own.profile().is_some_and(|profile| profile.copies() > 1)))
}

/// Finds the person who reviews a task, preferring the next human lane in the flow. `None` means that there is nobody,
/// and `Some(None)` a user or manual task outside any lane.
pub(crate) fn human_for(task: FlowNode<'_>) -> Option<Option<Lane<'_>>> {
    let process = task.process()?;
    // A lane of nothing but automated tasks is a system.
    let is_human = |lane: &Lane<'_>| {
        let mut tasks = lane.nodes().filter(|node| node.kind().is_task() && !is_agent_task(*node)).peekable();
        agentic_lane(*lane).is_none()
            && lane.lanes().next().is_none()
            && (tasks.peek().is_none() || tasks.any(is_human_task))
    };
    let ahead =
        around(task).flat_map(|node| walk([node], successors)).filter(|&node| is_human_task(node)).filter_map(lane);
    match ahead.chain(lanes(process)).find(is_human) {
        Some(lane) => Some(Some(lane)),
        None => process.descendants().filter_map(Element::cast).find(|&node| is_human_task(node)).map(lane),
    }
}
