//! Finds the agent or the person that performs or reviews a task.

#[cfg(feature = "compile")]
use bpmn_ir::paths::{successors, walk};
use bpmn_ir::{Element, FlowNode, Kind, Lane, Process};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::paths::around;
use crate::{Profile, Role, xml};

/// The most copies of an agent that work or vote together.
pub(crate) const MOST_COPIES: u32 = 25;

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

    /// Returns the agents that a lane stands for.
    pub(crate) fn copies_of_lane(lane: Lane<'_>) -> Vec<Self> {
        Self::of_lane(lane).copies(lane.profile().map_or(1, |profile| profile.copies()))
    }

    /// Returns this agent alone, or so many like it with a number after the name.
    pub(crate) fn copies(self, count: u32) -> Vec<Self> {
        if count <= 1 { vec![self] } else { (1..=count.min(MOST_COPIES)).map(|number| self.numbered(number)).collect() }
    }

    pub(crate) fn numbered(&self, number: u32) -> Self {
        Self { name: format!("{} {number}", self.name), ..self.clone() }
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

/// Finds who reviews a task. It remembers the lanes of each process, since listing them takes a pass over the process.
#[derive(Default)]
pub(crate) struct Reviewers<'m> {
    /// The agents of a process, with the preferred reviewers first.
    agents: FxHashMap<Process<'m>, Vec<Lane<'m>>>,
    humans: FxHashMap<Process<'m>, Humans<'m>>,
}

/// The people of a process.
struct Humans<'m> {
    lanes: Vec<Lane<'m>>,
    first_task: Option<FlowNode<'m>>,
}

impl<'m> Reviewers<'m> {
    /// The lane that cross-reviews an agent's task: the manager, or else the most trusted other agent, or else the
    /// agent's own lane if it has copies.
    pub(crate) fn second_agent(&mut self, task: FlowNode<'m>) -> Option<Lane<'m>> {
        let (own, process) = (agent_lane(task), task.process()?);
        let agents = self.agents.entry(process).or_insert_with(|| {
            let mut agents: Vec<_> = agent_lanes(process).collect();
            agents.sort_by_cached_key(|&lane| (!is_manager(lane), 100 - Agent::of_lane(lane).trust));
            agents
        });
        let best = agents.iter().copied().find(|&other| Some(other) != own);
        best.or(own.filter(|own| own.profile().is_some_and(|profile| profile.copies() > 1)))
    }

    /// Whether the process of a task has a person who could review it.
    pub(crate) fn has_human(&mut self, task: FlowNode<'m>) -> bool {
        self.humans(task).is_some_and(|humans| !humans.lanes.is_empty() || humans.first_task.is_some())
    }

    /// The lane of the person who reviews a task, preferring the next human lane in the flow.
    #[cfg(feature = "compile")]
    pub(crate) fn human_lane(&mut self, task: FlowNode<'m>) -> Option<Lane<'m>> {
        let humans = self.humans(task)?;
        let ahead = around(task).flat_map(|node| walk([node], successors));
        // Without a human task there is nothing to find ahead.
        let ahead = ahead.take_while(|_| humans.first_task.is_some()).filter(|&node| is_human_task(node));
        let next = ahead.filter_map(lane).find(|&lane| is_human_lane(lane));
        next.or(humans.lanes.first().copied()).or_else(|| lane(humans.first_task?))
    }

    fn humans(&mut self, task: FlowNode<'m>) -> Option<&Humans<'m>> {
        let process = task.process()?;
        Some(self.humans.entry(process).or_insert_with(|| Humans {
            lanes: lanes(process).filter(|&lane| is_human_lane(lane)).collect(),
            first_task: process.descendants().filter_map(Element::cast).find(|&node| is_human_task(node)),
        }))
    }
}

/// A lane of nothing but automated tasks is a system.
fn is_human_lane(lane: Lane<'_>) -> bool {
    let mut tasks = lane.nodes().filter(|node| node.kind().is_task() && !is_agent_task(*node)).peekable();
    agentic_lane(lane).is_none()
        && lane.lanes().next().is_none()
        && (tasks.peek().is_none() || tasks.any(is_human_task))
}
