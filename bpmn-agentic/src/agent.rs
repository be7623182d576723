//! Who does what: agents and people.

use bpmn_ir::paths::{successors, walk};
use bpmn_ir::{Element, FlowNode, Kind, Lane, Process};
use serde::{Deserialize, Serialize};

use crate::paths::around;
use crate::{Profile, Role, xml};

/// An agent, as a lane describes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Agent {
    name: String,
    role: Role,
    trust: u8,
}

impl Agent {
    /// An agent with a trust score from 0 to 100. More counts as 100.
    pub fn new(name: impl Into<String>, role: Role, trust: u8) -> Self {
        Self { name: name.into(), role, trust: trust.min(100) }
    }

    /// Its name, which is that of its lane.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its role.
    pub fn role(&self) -> &Role {
        &self.role
    }

    /// Its trust score. One that was never rated has 0.
    pub fn trust(&self) -> u8 {
        self.trust.min(100)
    }

    pub(crate) fn of_lane(lane: Lane<'_>) -> Self {
        let profile = xml::read(lane.element()).unwrap_or_default();
        Self::new(name(lane.element()), profile.role.unwrap_or_default(), profile.trust.unwrap_or(0))
    }
}

/// Typed access to the extension, on an element and on each of its views. It cannot be implemented elsewhere.
pub trait AgenticElement: sealed::Sealed {
    /// What the extension says of it, if it is agentic.
    fn profile(&self) -> Option<Profile>;

    /// The agent that a lane is, or that does a task. A task's own trust score takes the place of its lane's.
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

/// An agentic task, or one in an agent's lane that names no other way of being done.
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

/// Who reviews an agent's task: the manager, or else the most trusted of the others, or else a copy of itself.
pub(crate) fn second_agent(task: FlowNode<'_>) -> Option<Lane<'_>> {
    let own = agent_lane(task);
    let others = agent_lanes(task.process()?).filter(|&other| Some(other) != own);
    let best = others.min_by_key(|&other| (!is_manager(other), 100 - Agent::of_lane(other).trust));
    best.or(own.filter(|own| own.profile().is_some_and(|profile| profile.copies() > 1)))
}

/// Whether a person is there to review a task, and if so in which lane: the next one that the flow comes to.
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
