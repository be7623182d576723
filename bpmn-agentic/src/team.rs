//! Finds the collaborations in a model: between a pair of gateways, or between messages to a pool and back.

use bpmn_ir::paths::{predecessors, walk};
use bpmn_ir::{Element, FlowNode, Lane, MessageFlow, Model, Pool, Process};
use rustc_hash::FxHashMap;

use crate::agent::{agent_lane, agent_lanes, is_agent_task, is_manager, name};
use crate::governance::{Bound, bind};
use crate::paths::{all_message_flows, all_nodes, can_collaborate, join_of, remoteness, splits_of};
use crate::{Agent, AgenticElement, GovernanceError, Mode, Role, Strategy, xml};

/// One collaboration of agents, from where it starts to where its results are merged.
pub(crate) struct Team<'m> {
    /// The diverging gateway or the outgoing message flow.
    pub(crate) opening: Element<'m>,
    /// The merging gateway, or the first of the incoming message flows.
    pub(crate) closing: Element<'m>,
    /// Where the results come together: the merging gateway, or what receives the messages.
    pub(crate) end: Element<'m>,
    pub(crate) replies: Vec<MessageFlow<'m>>,
    /// The split and the join between which the agents work. With messages, those are in the agents' pool.
    pub(crate) block: Option<(FlowNode<'m>, FlowNode<'m>)>,
    pub(crate) mode: Mode,
    pub(crate) strategy: Strategy,
    pub(crate) parts: Vec<Part<'m>>,
    /// The manager: one that takes part, or else any in the pools concerned.
    pub(crate) leader: Option<Lane<'m>>,
    /// The policy that decides in place of the strategy, if the merge has a governance text.
    pub(crate) governance: Option<Result<Bound, GovernanceError>>,
}

/// The work that leads to one proposal.
pub(crate) struct Part<'m> {
    /// The nodes of this work, from the last to the first.
    pub(crate) nodes: Vec<FlowNode<'m>>,
    /// The black box pool that does this work, if it is not modeled.
    pub(crate) outsider: Option<Pool<'m>>,
}

impl<'m> Part<'m> {
    fn before(last: FlowNode<'m>, split: Option<FlowNode<'m>>) -> Self {
        let inside = |node: &FlowNode<'m>| Some(*node) != split;
        let earlier = |node| Some(node).filter(inside).into_iter().flat_map(predecessors);
        Self { nodes: walk([last], earlier).filter(inside).collect(), outsider: None }
    }

    /// The last agent's task in this work, or else its last activity, including those inside sub-processes.
    pub(crate) fn last_task(&self) -> Option<FlowNode<'m>> {
        let tasks = |node: &FlowNode<'m>| node.descendants().filter_map(Element::cast::<FlowNode<'m>>);
        let last_in = |fits: fn(FlowNode<'m>) -> bool| {
            self.nodes.iter().find_map(|node| tasks(node).filter(|&it| fits(it)).last())
        };
        last_in(is_agent_task).or_else(|| last_in(|node| node.kind().is_activity()))
    }

    /// Each copy of a lane's agent makes a proposal, unless the copies review each other or collaborate on the task.
    pub(crate) fn copies(&self) -> u32 {
        let is_plain = |task: &FlowNode<'m>| {
            is_agent_task(*task) && task.profile().is_none_or(|it| it.reflection.is_none() && it.mode.is_none())
        };
        self.last_task()
            .filter(is_plain)
            .and_then(agent_lane)
            .and_then(|lane| lane.profile())
            .map_or(1, |it| it.copies())
    }

    pub(crate) fn agent(&self) -> Option<Agent> {
        let of_pool = self.outsider.map(|pool| Agent::new(name(pool.element()), Role::Worker, 100));
        of_pool.or_else(|| self.last_task()?.agent())
    }
}

impl<'m> Team<'m> {
    pub(crate) fn all(model: &'m Model) -> Vec<Self> {
        let mut teams: Vec<_> = all_nodes(model).into_iter().filter_map(Self::opened_by).collect();
        let flows = message_flows(model);
        let mut replies: Vec<_> = flows.iter().copied().filter(|&flow| !is_request(flow, &flows)).collect();
        while let Some(&first) = replies.first() {
            let together;
            (together, replies) = replies.into_iter().partition(|reply| reply.target() == first.target());
            teams.extend(Self::answered_by(together, &flows));
        }
        let mut managers = FxHashMap::default();
        for team in &mut teams {
            team.leader = team.find_leader(&mut managers);
        }
        teams
    }

    fn opened_by(split: FlowNode<'m>) -> Option<Self> {
        split.profile().filter(|profile| can_collaborate(split.kind()) && !profile.merges())?;
        let merge = join_of(split).filter(|join| join.profile().is_some_and(|profile| profile.merges()))?;
        let team = Self::between(split.element(), merge.element(), merge.element());
        Some(team.in_block(split, merge))
    }

    fn answered_by(replies: Vec<MessageFlow<'m>>, flows: &[MessageFlow<'m>]) -> Option<Self> {
        let request = replies.iter().find_map(|&reply| request_of(reply, flows))?;
        let mut team = Self::between(request.element(), replies[0].element(), replies[0].target()?);
        let senders: Vec<_> = replies.iter().filter_map(|reply| reply.source()).collect();
        team.replies = replies;
        if let [only] = senders[..]
            && let Some(sender) = only.cast::<FlowNode<'m>>()
        {
            let mut joins =
                walk([sender], predecessors).filter(|node| can_collaborate(node.kind()) && node.incoming().len() > 1);
            if let Some(join) = joins.next().filter(|join| join.profile().is_none())
                && let Some(split) = splits_of(join).next()
            {
                return Some(team.in_block(split, join));
            }
            // Agents that work one after the other make one proposal each.
            let tasks: Vec<_> = walk([sender], predecessors).filter(|&node| is_agent_task(node)).collect();
            let of_lane =
                |lane| tasks.iter().copied().filter(|&task| agent_lane(task) == Some(lane)).collect::<Vec<_>>();
            let parts =
                sender.process().into_iter().flat_map(agent_lanes).map(of_lane).filter(|nodes| !nodes.is_empty());
            team.parts = parts.map(|nodes| Part { nodes, outsider: None }).collect();
        }
        if team.parts.is_empty() {
            let part = |sender: Element<'m>| match sender.cast() {
                Some(node) => Part::before(node, None),
                None => Part { nodes: Vec::new(), outsider: sender.cast() },
            };
            team.parts = senders.into_iter().map(part).collect();
        }
        Some(team)
    }

    fn between(opening: Element<'m>, closing: Element<'m>, end: Element<'m>) -> Self {
        let (first, last) = (opening.profile().unwrap_or_default(), closing.profile().unwrap_or_default());
        let mode = first.mode.or(last.mode).or(last.strategy.map(Strategy::mode)).unwrap_or(Mode::Voting);
        let strategy = last.strategy.unwrap_or(mode.strategies()[0]);
        Self {
            opening,
            closing,
            end,
            replies: Vec::new(),
            block: None,
            mode,
            strategy,
            parts: Vec::new(),
            leader: None,
            governance: last.governance.filter(|text| !text.trim().is_empty()).map(|text| bind(&text, closing)),
        }
    }

    fn in_block(self, split: FlowNode<'m>, join: FlowNode<'m>) -> Self {
        let lasts = predecessors(join).flat_map(|last| branch_ends(last, split));
        let parts = lasts.map(|last| Part::before(last, Some(split))).filter(|part| !part.nodes.is_empty());
        Self { block: Some((split, join)), parts: parts.collect(), ..self }
    }

    /// `managers` remembers the first manager of each process, since finding it takes a pass over the process.
    fn find_leader(&self, managers: &mut FxHashMap<Process<'m>, Option<Lane<'m>>>) -> Option<Lane<'m>> {
        let gateways = self.block.into_iter().flat_map(|(split, join)| [join, split]);
        let inner = self.parts.iter().flat_map(|part| part.nodes.iter().copied());
        let nodes: Vec<_> = self.end.cast().into_iter().chain(gateways).chain(inner).collect();
        let mut processes: Vec<_> = nodes.iter().filter_map(|node| node.process()).collect();
        processes.dedup();
        let taking_part = nodes.iter().filter_map(|&node| agent_lane(node)).find(|&lane| is_manager(lane));
        let manager =
            |process| *managers.entry(process).or_insert_with(|| agent_lanes(process).find(|&lane| is_manager(lane)));
        taking_part.or_else(|| processes.into_iter().find_map(manager))
    }

    pub(crate) fn policy(&self) -> Option<&Bound> {
        self.governance.as_ref()?.as_ref().ok()
    }

    /// Returns the number of proposals that agents make.
    pub(crate) fn proposers(&self) -> u32 {
        self.parts.iter().filter(|part| part.agent().is_some()).map(Part::copies).fold(0, u32::saturating_add)
    }

    /// Whether the agents are inside a black box pool, so that the model does not show them.
    pub(crate) fn is_hidden(&self) -> bool {
        self.parts.iter().any(|part| part.outsider.is_some())
    }
}

/// The nodes that end a branch: `last` itself or, if that is a non-agentic join, the last node of each branch into it,
/// since each of those makes its own proposal.
fn branch_ends<'m>(last: FlowNode<'m>, split: FlowNode<'m>) -> Vec<FlowNode<'m>> {
    let is_plain = |node: FlowNode<'m>| node != split && can_collaborate(node.kind()) && node.profile().is_none();
    let is_join = |node: FlowNode<'m>| is_plain(node) && node.incoming().len() > 1;
    let ends = walk([last], |node| predecessors(node).filter(move |_| is_join(node)));
    ends.filter(|&node| node == last && !is_join(node) || !is_plain(node)).collect()
}

pub(crate) fn message_flows(model: &Model) -> Vec<MessageFlow<'_>> {
    all_message_flows(model).filter(|flow| xml::marker(flow.element()).is_some() && flow.ends().is_some()).collect()
}

/// Whether a flow is the outgoing one of a pair. The authors' editor may write a strategy on both, so then the order
/// of the nodes decides.
pub(crate) fn is_request<'m>(flow: MessageFlow<'m>, flows: &[MessageFlow<'m>]) -> bool {
    let has_strategy =
        |flow: MessageFlow<'m>| xml::marker(flow.element()).is_some_and(|it| it.attribute("mergingStrategy").is_some());
    let starts_at_node = |flow: MessageFlow<'m>| flow.source().is_some_and(|source| source.kind().is_flow_node());
    let comes_first = |&back: &MessageFlow<'m>| {
        let goes_first = |flow, back| starts_at_node(flow) && wait_for(flow, back).is_some();
        has_strategy(back) && goes_first(flow, back) && (!goes_first(back, flow) || flow.handle() < back.handle())
    };
    !has_strategy(flow) || flows.iter().any(comes_first)
}

/// The latest outgoing flow that an incoming one answers.
pub(crate) fn request_of<'m>(reply: MessageFlow<'m>, flows: &[MessageFlow<'m>]) -> Option<MessageFlow<'m>> {
    let requests = flows.iter().filter_map(|&request| Some((wait_for(request, reply)?, request)));
    requests
        .filter(|&(_, request)| is_request(request, flows))
        .min_by_key(|&(wait, _)| wait)
        .map(|(_, request)| request)
}

/// How far the receipt of `reply` comes after the sending of `request`, or `None` if it cannot answer that request.
pub(crate) fn wait_for(request: MessageFlow<'_>, reply: MessageFlow<'_>) -> Option<usize> {
    let ((asker, asked), (answerer, hearer)) = (request.ends()?, reply.ends()?);
    let same_pool = |one, other| pool_of(one).is_some() && pool_of(one) == pool_of(other);
    (same_pool(asker, hearer) && same_pool(asked, answerer)).then_some(())?;
    remoteness(asked, answerer).and(remoteness(asker, hearer))
}

fn pool_of(end: Element<'_>) -> Option<bpmn_ir::Handle> {
    end.cast::<Pool<'_>>().or_else(|| end.cast::<FlowNode<'_>>()?.process()?.pool()).map(|pool| pool.handle())
}
