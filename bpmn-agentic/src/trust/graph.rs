//! The graph along which trust propagates.

use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, MessageFlow, Model, SubProcess};
use rustc_hash::FxHashMap;

use super::formulas::{any, catch_rate, chance};
use crate::agent::{Reviewers, is_human_task};
use crate::paths::{all_message_flows, all_nodes};
use crate::policy::Policy;
use crate::team::Team;
use crate::{Agent, AgenticElement, Reflection, Strategy};

pub(super) struct Graph<'m> {
    pub(super) vertices: Vec<Vertex<'m>>,
    /// The exit vertex of each node. If a node `has_entry`, its entry vertex comes directly before that.
    pub(super) exits: FxHashMap<Handle, usize>,
}

pub(super) struct Vertex<'m> {
    pub(super) node: FlowNode<'m>,
    pub(super) factor: f64,
    pub(super) is_human: bool,
    pub(super) inputs: Vec<Input>,
    pub(super) merge: Option<Merge>,
}

#[derive(Clone, Copy)]
pub(super) struct Input {
    /// The source vertex, or `None` for an input from outside the modeled processes.
    pub(super) from: Option<usize>,
    pub(super) factor: f64,
    pub(super) is_proposal: bool,
}

pub(super) struct Merge {
    pub(super) opening: Option<usize>,
    pub(super) strategy: Strategy,
    pub(super) leader: f64,
    pub(super) policy: Option<Policy>,
    /// Whether a trace may take only one of the branches.
    pub(super) is_inclusive: bool,
}

/// An element's own score as a factor. Without one it changes nothing.
pub(crate) fn own_factor(element: Element<'_>) -> f64 {
    element.profile().and_then(|profile| profile.trust).map_or(1.0, chance)
}

impl<'m> Graph<'m> {
    pub(super) fn of(model: &'m Model, teams: &[Team<'m>]) -> Self {
        let mut graph = Self { vertices: Vec::new(), exits: FxHashMap::default() };
        let nodes = all_nodes(model);
        let mut reviewers = Reviewers::default();
        for &node in &nodes {
            if has_entry(node.element()) {
                graph.vertices.push(Vertex { factor: 1.0, is_human: false, ..vertex(node, &mut reviewers) });
            }
            graph.exits.insert(node.handle(), graph.vertices.len());
            graph.vertices.push(vertex(node, &mut reviewers));
        }
        for node in nodes {
            graph.connect(node);
        }
        for flow in all_message_flows(model) {
            graph.pass(flow, teams.iter().find(|team| team.replies.contains(&flow)));
        }
        for team in teams {
            graph.merge(team);
        }
        graph
    }

    fn exit(&self, element: impl Into<Element<'m>>) -> Option<usize> {
        self.exits.get(&element.into().handle()).copied()
    }

    fn entry(&self, element: impl Into<Element<'m>>) -> Option<usize> {
        let element = element.into();
        Some(self.exit(element)? - usize::from(has_entry(element)))
    }

    fn link(&mut self, from: Option<usize>, to: Option<usize>) {
        if let Some(to) = to.filter(|_| from.is_some()) {
            self.vertices[to].inputs.push(Input { from, factor: 1.0, is_proposal: false });
        }
    }

    fn connect(&mut self, node: FlowNode<'m>) {
        let (entry, exit, event) = (self.entry(node), self.exit(node), node.cast::<Event<'m>>());
        let thrown =
            event.and_then(|event| event.trigger(Kind::LinkEventDefinition)).filter(|_| node.kind().is_catch_event());
        let throws = thrown.into_iter().flat_map(|link| {
            let siblings = node.parent().into_iter().flat_map(|scope| scope.children_of(Kind::IntermediateThrowEvent));
            let events = siblings.filter_map(Element::cast::<Event<'m>>);
            events
                .filter(move |it| it.trigger(Kind::LinkEventDefinition).is_some_and(|it| it.is_linked_to(link)))
                .map(|it| *it)
        });
        let sources: Vec<_> = bpmn_ir::paths::predecessors(node).chain(throws).collect();
        match event.and_then(Event::host).zip(entry) {
            Some((host, boundary)) => self.interrupt(host, boundary),
            None => sources.iter().for_each(|&source| self.link(self.exit(source), entry)),
        }
        if let Some(outer) = node.parent().and_then(Element::cast::<SubProcess<'m>>) {
            self.link(self.entry(outer).filter(|_| sources.is_empty()), entry);
            self.link(exit.filter(|_| node.outgoing().is_empty()), self.exit(outer));
        }
        self.link(entry.filter(|_| entry != exit), exit);
    }

    /// Connects a boundary event. It may fire at any point of its activity, before a review or a person has had an
    /// effect.
    fn interrupt(&mut self, host: FlowNode<'m>, boundary: usize) {
        let factor = host.agent().map_or(1.0, |agent| chance(agent.trust()));
        let input = Input { from: self.entry(host), factor, is_proposal: false };
        self.vertices[boundary].inputs.push(input);
        for inner in host.descendants().filter(|&inner| inner != host.element()) {
            self.link(self.exit(inner), Some(boundary));
        }
    }

    /// Connects a message flow. The reply of a black box pool inherits the trust of the request.
    fn pass(&mut self, flow: MessageFlow<'m>, team: Option<&Team<'m>>) {
        let Some((source, to)) = flow.ends().and_then(|(source, target)| Some((source, self.entry(target)?))) else {
            return;
        };
        let mut input = Input { from: self.exit(source), factor: own_factor(flow.element()), is_proposal: false };
        if let Some(team) = team {
            input.is_proposal = team.replies.len() > 1;
            if input.from.is_none() {
                input.from = team.opening.ends().and_then(|(asker, _)| self.exit(asker));
                input.factor *= own_factor(team.opening);
            }
        }
        self.vertices[to].inputs.push(input);
    }

    fn merge(&mut self, team: &Team<'m>) -> Option<()> {
        let (opening, at) = match team.block {
            Some((split, join)) => (self.exit(split), self.entry(join)?),
            None => (team.opening.ends().and_then(|(asker, _)| self.exit(asker)), self.entry(team.end)?),
        };
        let vertex = &mut self.vertices[at];
        for input in &mut vertex.inputs {
            input.is_proposal |= team.block.is_some() && input.from != opening;
        }
        vertex.merge = Some(Merge {
            opening,
            strategy: team.strategy,
            policy: team.policy().map(|bound| bound.policy.clone()),
            leader: team.leader.map_or(0.0, |lane| chance(Agent::of_lane(lane).trust())),
            is_inclusive: team.block.is_some_and(|(split, _)| split.kind() == Kind::InclusiveGateway),
        });
        Some(())
    }

    /// The vertices in reverse postorder, which is a topological order if back edges are ignored.
    pub(super) fn order(&self) -> Vec<usize> {
        let mut onward = vec![Vec::new(); self.vertices.len()];
        for (to, vertex) in self.vertices.iter().enumerate().rev() {
            for from in vertex.inputs.iter().filter_map(|input| input.from) {
                onward[from].push(to);
            }
        }
        let is_first = |at: &usize| self.vertices[*at].inputs.iter().all(|input| input.from.is_none());
        let (mut is_seen, mut order) = (vec![false; onward.len()], Vec::new());
        for root in (0..onward.len()).rev().filter(is_first).chain(0..onward.len()) {
            let mut path = Vec::from_iter((!std::mem::replace(&mut is_seen[root], true)).then_some((root, 0)));
            while let Some((at, next)) = path.pop() {
                let Some(&to) = onward[at].get(next) else {
                    order.push(at);
                    continue;
                };
                path.push((at, next + 1));
                path.extend((!std::mem::replace(&mut is_seen[to], true)).then_some((to, 0)));
            }
        }
        order.reverse();
        order
    }
}

/// Whether an element needs separate entry and exit vertices: a sub-process, or an activity with boundary events.
fn has_entry(element: Element<'_>) -> bool {
    let is_host = |node: FlowNode<'_>| node.boundary_events().next().is_some();
    element.kind().is_sub_process() || element.cast().is_some_and(is_host)
}

fn vertex<'m>(node: FlowNode<'m>, reviewers: &mut Reviewers<'m>) -> Vertex<'m> {
    let reflection = node.profile().and_then(|profile| profile.reflection);
    let factor = match node.agent().map(|agent| chance(agent.trust())) {
        Some(own) => {
            let mut second = || reviewers.second_agent(node).map_or(0.0, |lane| chance(Agent::of_lane(lane).trust()));
            let caught = reflection.map(|it| catch_rate(it, if it == Reflection::Cross { second() } else { own }));
            any([own, caught.unwrap_or(0.0)])
        }
        None => own_factor(node.element()),
    };
    let is_human = is_human_task(node) || reflection == Some(Reflection::Human);
    Vertex { node, factor, is_human, inputs: Vec::new(), merge: None }
}
