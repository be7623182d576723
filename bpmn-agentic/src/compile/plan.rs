//! Reads from the agentic model what each step will do, and names the variables that pass between steps.

use bpmn_ir::paths::{predecessors, successors, walk};
use bpmn_ir::{Activity, Element, Event, FlowNode, Handle, Kind, Lane, LoopKind, Model, ModelError, SequenceFlow};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Compiler;
use super::keys::Keys;
use crate::agent::{MOST_COPIES, Reviewers, agent_lane, is_agent_task, lane, name};
use crate::governance::Bound;
use crate::job::{Copies, Duty, VERSION, WITH_TEAMS};
use crate::paths::all_nodes;
use crate::rules::governance::stray;
use crate::team::{Part, Team, message_flows};
use crate::trust::{formulas::score, own_factor};
use crate::{Agent, AgenticElement, Job, Panel, Reflection, Reviewer, Role, Strategy};

/// A step is shown the results of at most this many others.
const MOST_READ: usize = 8;

#[derive(Default)]
pub(super) struct Plan {
    pub(super) tasks: Vec<Task>,
    pub(super) choices: Vec<Choice>,
    /// The flows to make default flows: each is the only outgoing flow of its gateway that has no condition.
    pub(super) defaults: Vec<Handle>,
    /// The merges, with nested ones before those that contain them.
    pub(super) merges: Vec<Merge>,
    pub(super) messages: Vec<Handle>,
    pub(super) notes: Vec<String>,
}

pub(super) struct Task {
    pub(super) node: Handle,
    pub(super) work: Job,
    /// The review, and its lane.
    pub(super) review: Option<(Job, Option<Handle>)>,
}

/// A gateway whose branches have names, and no conditions yet.
pub(super) struct Choice {
    pub(super) gateway: Handle,
    pub(super) key: String,
    pub(super) branches: Vec<(Handle, String)>,
    /// `None` if it is not an agent that chooses.
    pub(super) job: Option<Job>,
}

pub(super) struct Merge {
    pub(super) end: Handle,
    pub(super) replies: Vec<Handle>,
    pub(super) block: Option<(Handle, Handle)>,
    /// The incoming flows of the join, each with the keys of the proposals that are certain to exist when it is taken.
    pub(super) finishes: Vec<(Handle, Vec<String>)>,
    pub(super) strategy: Strategy,
    pub(super) governance: Option<Bound>,
    pub(super) job: Job,
    pub(super) lane: Option<Handle>,
}

struct Planner<'p, 'm> {
    compiler: &'p Compiler,
    keys: FxHashMap<Handle, String>,
    /// For each node, the key of the part that it belongs to.
    proposes: FxHashMap<Handle, String>,
    /// The last tasks of branches, with the number of copies that each make a proposal there.
    copies: FxHashMap<Handle, u32>,
    /// The elements at which the results of a team come together.
    ends: FxHashSet<Handle>,
    /// The [`inputs`] of the nodes asked about so far. All branches of a split ask about it.
    inputs: FxHashMap<FlowNode<'m>, Vec<FlowNode<'m>>>,
    reviewers: Reviewers<'m>,
    plan: Plan,
}

/// On an engine, the proposals to a merge are variables of the whole instance, so no two runs of it may overlap.
fn require_own_variables(team: &Team<'_>) -> Result<(), ModelError> {
    let is_parallel = |outer: &Element<'_>| {
        outer.cast().and_then(Activity::repetition).is_some_and(|it| it.loop_kind() == LoopKind::Parallel)
    };
    let is_in_loop = |end: FlowNode<'_>| walk(successors(end), successors).any(|node| node == end);
    let is_race = team.strategy == Strategy::Fastest && team.governance.is_none() && team.replies.len() > 1;
    let reason = if let Some(outer) = team.end.ancestors().find(is_parallel) {
        format!(
            "merges in {outer}, whose parallel instances would mix their proposals; make it sequential, or a called process"
        )
    } else if is_race && team.end.cast().is_some_and(is_in_loop) {
        "takes the fastest reply in a loop, where a late reply would answer the next request; use another strategy"
            .to_owned()
    } else {
        return Ok(());
    };
    Err(ModelError::unsuitable(team.end, reason))
}

impl Plan {
    /// Returns for each agentic message flow whether it is a `request` to agents or their `reply`.
    pub(super) fn exchanges(&self) -> FxHashMap<Handle, &'static str> {
        let replies = self.merges.iter().flat_map(|merge| &merge.replies).map(|&flow| (flow, "reply"));
        self.messages.iter().map(|&flow| (flow, "request")).chain(replies).collect()
    }

    pub(super) fn of(model: &Model, compiler: &Compiler) -> Result<Self, ModelError> {
        let nodes = all_nodes(model);
        let mut teams = Team::all(model);
        teams.sort_by_key(|team| team.parts.iter().map(|part| part.nodes.len()).sum::<usize>());
        if compiler.target.engine().is_some() {
            teams.iter().try_for_each(require_own_variables)?;
        }
        let mut names = Keys::default();
        let (keys, notes) = names.of_nodes(&nodes);
        let (mut proposals, mut proposes) = (Vec::new(), FxHashMap::default());
        for team in &teams {
            let end = keys.get(&team.end.handle()).map_or("merge", String::as_str);
            let own: Vec<_> = (1..=team.parts.len()).map(|number| names.fresh(&format!("{end}_{number}"))).collect();
            let mut parts_with = FxHashMap::<_, usize>::default();
            for &node in team.parts.iter().flat_map(|part| &part.nodes) {
                *parts_with.entry(node).or_default() += 1;
            }
            for (part, key) in team.parts.iter().zip(&own) {
                let is_its_own = |node: &&FlowNode<'_>| parts_with[*node] == 1;
                for inner in part.nodes.iter().filter(is_its_own).flat_map(|node| node.descendants()) {
                    // An inner team came first, and only its merge proposes to this one.
                    proposes.entry(inner.handle()).or_insert_with(|| key.clone());
                }
            }
            proposals.push(own);
        }
        let mut planner = Planner {
            compiler,
            keys,
            proposes,
            copies: teams
                .iter()
                .flat_map(|team| &team.parts)
                .filter_map(|it| Some((it.last_task()?.handle(), it.copies())))
                .collect(),
            ends: teams.iter().map(|team| team.end.handle()).collect(),
            inputs: FxHashMap::default(),
            reviewers: Reviewers::default(),
            plan: Self { notes, ..Self::default() },
        };
        for node in nodes {
            planner.node(node)?;
        }
        planner.plan.notes.extend(stray(model, &teams).iter().map(|(problem, _)| problem.message().to_owned()));
        for (team, proposals) in teams.into_iter().zip(proposals) {
            planner.team(team, proposals);
        }
        if let Some(lane) =
            model.all::<Lane<'_>>().find(|lane| lane.profile().is_some_and(|it| it.copies() > MOST_COPIES))
        {
            return Err(ModelError::unsuitable(
                lane,
                format!("has more than {MOST_COPIES} copies; for more load, start more workers"),
            ));
        }
        Ok(Self { messages: message_flows(model).iter().map(|flow| flow.handle()).collect(), ..planner.plan })
    }
}

impl<'m> Planner<'_, 'm> {
    fn job(&mut self, node: FlowNode<'m>, duty: Duty) -> Job {
        let mut task = name(node.element());
        if let Some(documentation) = node.documentation() {
            task = format!("{task}\n{documentation}");
        }
        let (key, proposes) = (self.keys[&node.handle()].clone(), self.proposes.get(&node.handle()).cloned());
        let is_plain = !matches!(duty, Duty::Work { copies: Some(_), .. } | Duty::Decide { policy: Some(_), .. });
        Job { version: if is_plain { VERSION } else { WITH_TEAMS }, duty, key, task, reads: self.reads(node), proposes }
    }

    /// The keys of the nearest tasks and merges before a node.
    fn reads(&mut self, node: FlowNode<'m>) -> Vec<String> {
        let has_result = |it: FlowNode<'m>| it != node && (it.kind().is_task() || self.ends.contains(&it.handle()));
        let earlier = |it| match has_result(it) {
            true => Vec::new(),
            false => self.inputs.entry(it).or_insert_with(|| inputs(it)).clone(),
        };
        let found = walk([node], earlier).filter(|&it| has_result(it));
        found.take(MOST_READ).filter_map(|it| self.keys.get(&it.handle()).cloned()).collect()
    }

    fn node(&mut self, node: FlowNode<'m>) -> Result<(), ModelError> {
        if let Some(agent) = node.agent() {
            let copies = self.copies(node, &agent)?;
            self.task(node, agent, copies);
        } else if matches!(node.kind(), Kind::ExclusiveGateway | Kind::InclusiveGateway) && node.outgoing().len() > 1 {
            self.choice(node);
        } else if node.kind() == Kind::Task {
            self.plan.notes.push(format!(
                "{node} has no type, so an engine passes it by; make it a user task to wait for a person"
            ));
        }
        Ok(())
    }

    /// Returns how the copies of a lane's agent share a task, or `None` if one of them does it.
    fn copies(&self, task: FlowNode<'m>, agent: &Agent) -> Result<Option<Copies>, ModelError> {
        let profile = task.profile().unwrap_or_default();
        let Some(mode) = profile.mode else {
            return Ok(self
                .copies
                .get(&task.handle())
                .filter(|&&count| count > 1)
                .map(|&count| Copies::Proposing(count)));
        };
        let agents = agent.clone().copies(agent_lane(task).and_then(|lane| lane.profile()).map_or(1, |it| it.copies()));
        if agents.len() < 2 {
            let reason = format!(
                "names a {mode} collaboration, but has one agent; give its lane `copies`, or use a pair of gateways"
            );
            return Err(ModelError::unsuitable(task, reason));
        }
        let (leader, strategy) = (agents[0].clone(), profile.strategy.unwrap_or(mode.strategies()[0]));
        let panel = Panel::new(mode, strategy, agents)
            .map_err(|unfit| ModelError::unsuitable(task, format!("cannot be done: {unfit}")))?;
        let Compiler { rounds, voting, .. } = *self.compiler;
        Ok(Some(Copies::Collaborating { panel: panel.with_leader(leader), rounds, voting }))
    }

    fn task(&mut self, node: FlowNode<'m>, agent: Agent, copies: Option<Copies>) {
        let review = node.profile().and_then(|profile| profile.reflection).map(|reflection| match reflection {
            Reflection::Own => (Reviewer::Own, lane(node)),
            Reflection::Cross => self
                .reviewers
                .second_agent(node)
                .map_or((Reviewer::Own, lane(node)), |it| (Reviewer::Agent(Agent::of_lane(it)), Some(it))),
            Reflection::Human => (Reviewer::Human, self.reviewers.human_lane(node)),
        });
        let rounds = if review.is_some() { self.compiler.rounds } else { 1 };
        let work = self.job(node, Duty::Work { agent: agent.clone(), rounds, copies });
        let review = review.map(|(reviewer, lane)| {
            (Job { duty: Duty::Review { agent, reviewer }, ..work.clone() }, lane.map(|it| it.handle()))
        });
        self.plan.tasks.push(Task { node: node.handle(), work, review });
    }

    fn choice(&mut self, gateway: FlowNode<'m>) {
        let mut flows = gateway.outgoing();
        flows.retain(|flow| flow.condition().is_none());
        if flows.iter().all(|flow| flow.is_default()) {
            return;
        }
        if flows.len() < gateway.outgoing().len() {
            return self.partly_conditioned(gateway, &flows);
        }
        let mut branches: Vec<(Handle, String)> = Vec::new();
        for &flow in &flows {
            let mut names = branch_names(flow);
            let option = names
                .find(|name| flows.iter().filter(|&&it| branch_names(it).any(|other| other == *name)).count() == 1);
            branches.push((flow.handle(), option.unwrap_or_else(|| format!("branch {}", branches.len() + 1))));
        }
        let (key, several) = (self.keys[&gateway.handle()].clone(), gateway.kind() == Kind::InclusiveGateway);
        let options: Vec<_> = branches.iter().map(|(_, option)| option.clone()).collect();
        let agent = agent_lane(gateway).map(Agent::of_lane);
        if agent.is_none() {
            let form = if several { "a list of some of" } else { "one of" };
            let listed = options.iter().map(|option| bpmn_ir::text::quoted(option)).collect::<Vec<_>>().join(", ");
            self.plan.notes.push(format!(
                "{gateway} has no conditions, so a step before it must set `{key}_choice` to {form} [{listed}]"
            ));
        }
        let mut job = agent.map(|agent| self.job(gateway, Duty::Choose { agent, options, several }));
        if let Some(job) = job.as_mut().filter(|_| gateway.label().is_none()) {
            job.task = "Which way does the work go on?".into();
        }
        self.plan.choices.push(Choice { gateway: gateway.handle(), key, branches, job });
    }

    /// The conditions decide. A step that chose as well would overwrite the `trust` that they may test.
    fn partly_conditioned(&mut self, gateway: FlowNode<'m>, bare: &[SequenceFlow<'m>]) {
        match bare {
            [only] if gateway.kind() == Kind::ExclusiveGateway => self.plan.defaults.push(only.handle()),
            _ => self.plan.notes.push(format!(
                "{gateway} has conditions on some branches only, and an engine takes the others as true; give each one"
            )),
        }
    }

    /// Notes the results that will not reach a team's merge by themselves.
    fn note_unheard(&mut self, team: &Team<'m>, proposals: &[String]) {
        let (notes, end) = (&mut self.plan.notes, team.end);
        for (part, key) in team.parts.iter().zip(proposals) {
            let has_agent =
                part.nodes.iter().flat_map(|it| it.descendants()).filter_map(Element::cast).any(is_agent_task);
            let who = part.outsider.map(Element::from).or(part.last_task().map(Element::from));
            if let Some(who) = who.filter(|_| !has_agent) {
                notes.push(format!("{who} must set `{key}_result` to have its proposal heard at {end}"));
            }
        }
        let Some((_, join)) = team.block else { return };
        for sender in team.replies.iter().filter_map(|reply| reply.source()?.cast()) {
            let late = walk([sender], |node| predecessors(node).filter(move |_| node != join));
            for task in late.filter(|&node| is_agent_task(node)) {
                notes.push(format!("{task} comes after the branches meet, so {end} does not hear its result"));
            }
        }
    }

    /// `proposals` holds the variable key of each of the team's parts.
    fn team(&mut self, mut team: Team<'m>, proposals: Vec<String>) {
        let Some(end) = team.end.cast::<FlowNode<'m>>() else { return };
        let governance = team.governance.take().and_then(Result::ok);
        if let Some(bound) = &governance {
            self.plan.notes.extend(bound.ignored.iter().map(|part| format!("in the policy of {end}, {part}")));
            // A policy hears every branch, whatever strategy stands beside it.
            team.strategy = Strategy::Majority;
        }
        let (team, policy) = (&team, governance.as_ref().map(|bound| bound.policy.clone()));
        self.note_unheard(team, &proposals);
        let finishes = finishes(team, &proposals);
        let score = score(own_factor(team.opening) * own_factor(team.closing));
        let Compiler { rounds, voting, .. } = *self.compiler;
        let mut job = self.job(end, Duty::Decide { panel: panel(team), proposals, rounds, voting, score, policy });
        let mut tasks: Vec<_> =
            team.parts.iter().filter_map(Part::last_task).map(|task| name(task.element())).collect();
        tasks.dedup();
        job.task = if tasks.is_empty() { name(team.opening) } else { tasks.join("; ") };
        let opening = team.opening.cast().or_else(|| team.opening.ends()?.0.cast());
        job.reads = opening.map(|node| self.reads(node)).unwrap_or_default();
        let leader = team.leader.filter(|it| team.strategy == Strategy::LeaderDriven && it.scope() == end.scope());
        self.plan.merges.push(Merge {
            end: end.handle(),
            replies: team.replies.iter().map(|reply| reply.handle()).collect(),
            block: team.block.map(|(split, join)| (split.handle(), join.handle())),
            finishes,
            strategy: team.strategy,
            governance,
            job,
            lane: leader.map(|lane| lane.handle()),
        });
    }
}

/// The nodes whose results come directly to a node: by a flow, by a message, or across the border of a sub-process.
fn inputs(node: FlowNode<'_>) -> Vec<FlowNode<'_>> {
    let mut inputs: Vec<FlowNode<'_>> = if node.kind().is_sub_process() {
        node.children_as::<FlowNode<'_>>().filter(|inner| inner.outgoing().is_empty()).collect()
    } else {
        let outer = node.parent().and_then(Element::cast).filter(|_| node.incoming().is_empty());
        predecessors(node).chain(outer.into_iter().flat_map(predecessors)).collect()
    };
    let received = node.message_flows().filter(|flow| flow.target() == Some(node.element()));
    inputs.extend(received.filter_map(|flow| flow.source()?.cast::<FlowNode<'_>>()));
    inputs
}

/// The agents of a team. A person or a black box on a branch counts as a fully trusted worker.
fn panel(team: &Team<'_>) -> Panel {
    let member = |part: &Part<'_>| {
        let who = part.last_task().map(|task| lane(task).map_or(task.element(), Element::from));
        part.agent().unwrap_or_else(|| Agent::new(who.map(name).unwrap_or_default(), Role::Worker, 100))
    };
    let agents: Vec<_> = team.parts.iter().map(member).collect();
    let hidden = agents.first().filter(|_| team.is_hidden()).map(|it| Agent::new(it.name(), Role::Manager, it.trust()));
    Panel { mode: team.mode, strategy: team.strategy, agents, leader: team.leader.map(Agent::of_lane).or(hidden) }
}

fn finishes(team: &Team<'_>, proposals: &[String]) -> Vec<(Handle, Vec<String>)> {
    let Some((split, join)) = team.block else { return Vec::new() };
    let mut parts_by_end = FxHashMap::<_, Vec<usize>>::default();
    for (at, part) in team.parts.iter().enumerate() {
        if let Some(&end) = part.nodes.first().filter(|&&end| has_agents_on_each_path(end, Some(split))) {
            parts_by_end.entry(end).or_default().push(at);
        }
    }
    let keys_before = |last| {
        let branch = walk([last], |node| Some(node).filter(|&node| node != split).into_iter().flat_map(predecessors));
        let mut parts: Vec<usize> = branch.filter_map(|node| parts_by_end.get(&node)).flatten().copied().collect();
        parts.sort_unstable();
        parts.into_iter().map(|at| proposals[at].clone()).collect()
    };
    join.incoming().into_iter().filter_map(|flow| Some((flow.handle(), keys_before(flow.source()?)))).collect()
}

/// Whether every path from `first`, or from the start of the scope, to `last` produces an agent's result. Only then can
/// a condition test the result, since an engine may fail on a variable that is not set.
fn has_agents_on_each_path<'m>(last: FlowNode<'m>, first: Option<FlowNode<'m>>) -> bool {
    let has_result = |node: FlowNode<'m>| {
        let mut ends = node.children_as::<FlowNode<'m>>().filter(|inner| inner.outgoing().is_empty()).peekable();
        is_agent_task(node) || ends.peek().is_some() && ends.all(|end| has_agents_on_each_path(end, None))
    };
    // An activity that a boundary event leaves has given no result.
    let earlier = |node: FlowNode<'m>| {
        let left = node.cast().and_then(Event::host).unwrap_or(node);
        predecessors(left).filter(move |_| Some(node) != first && !has_result(node))
    };
    walk([last], earlier).all(|node| has_result(node) || Some(node) != first && predecessors(node).next().is_some())
}

/// What a branch may be called, the best first.
fn branch_names(flow: SequenceFlow<'_>) -> impl Iterator<Item = String> {
    let target = flow.target();
    let named = [Some(flow.element()), target.map(Element::from), target.and_then(lane).map(Element::from)];
    named
        .into_iter()
        .flatten()
        .filter(|element| element.label().is_some())
        .map(name)
        .chain(target.and_then(|it| it.id().map(str::to_owned)))
}
