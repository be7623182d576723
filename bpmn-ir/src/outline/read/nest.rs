//! Turns the flow graph of one process or sub-process into nested steps.
//!
//! A node with one incoming flow is written after its predecessor. A node where paths join is written after the block
//! of its immediate dominator. Every flow that this order does not imply becomes a `next`, so any graph can be
//! expressed.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::graph::FlowGraph;
use super::{Naming, Reader, branch_of, non_empty};
use crate::outline::plan::{is_entered, is_left, join_kind};
use crate::outline::{Branch, Branches, Step};
use crate::{FlowNode, Kind, ModelError, Scope, SubProcess};

/// Past this many levels of JSON, a branch gets a `next` and its path is written as a separate sequence at the end of
/// the scope.
const NESTING: usize = 52;

struct Nester<'r, 'm> {
    reader: &'r mut Reader<'m>,
    nodes: Vec<FlowNode<'m>>,
    /// The step of each node, which is taken out when the node is written.
    steps: Vec<Step>,
    flows: Vec<Vec<Flow>>,
    /// The boundary events of each node.
    events: Vec<Vec<usize>>,
    graph: FlowGraph,
    /// The first nodes of the sequences that would nest too deep, and are written at the end instead.
    deferred: VecDeque<usize>,
}

/// An outgoing sequence flow of a node.
struct Flow {
    branch: Branch,
    /// The name of the target.
    name: String,
    /// The target, if the order of a list could imply this flow.
    target: Option<usize>,
}

impl<'m> Reader<'m> {
    pub(super) fn nest(&mut self, scope: Scope<'m>, depth: usize) -> Result<Vec<Step>, ModelError> {
        let mut nodes: Vec<_> =
            scope.nodes().filter(|node| node.kind() != Kind::BoundaryEvent && self.is_shown(node.element())).collect();
        let mut events = vec![Vec::new(); nodes.len()];
        for host in 0..nodes.len() {
            for event in self.links.boundary_events(nodes[host]).filter(|event| self.is_shown(event.element())) {
                events[host].push(nodes.len());
                nodes.push(*event);
            }
        }
        events.resize(nodes.len(), Vec::new());
        let steps = self.steps_in_lanes(&nodes);
        let number: FxHashMap<_, _> = nodes.iter().enumerate().map(|(at, node)| (node.handle(), at)).collect();
        let flows_of = |(at, node): (usize, &FlowNode<'m>)| {
            let flows = self.links.outgoing(*node).filter_map(|flow| {
                let target = flow.target()?;
                let is_implied = |&target: &usize| {
                    is_left(&steps[at], node.kind()) && is_entered(&steps[target], nodes[target].kind())
                };
                let implied = number.get(&target.handle()).copied().filter(is_implied);
                let mut branch = branch_of(flow);
                branch.extra.extend(self.wide.read(flow.element()));
                Some(Flow { branch, name: self.name(target.element())?, target: implied })
            });
            flows.collect()
        };
        let flows: Vec<Vec<_>> = nodes.iter().enumerate().map(flows_of).collect();
        for flow in scope.flows() {
            if !flow.ends().is_some_and(|(source, target)| self.is_shown(source) && self.is_shown(target)) {
                self.notes.push(format!("{} does not join two elements, and is left out", flow.located()));
            }
        }

        let onward =
            |at: usize| flows[at].iter().filter_map(|flow| flow.target).chain(events[at].iter().copied()).collect();
        let successors: Vec<Vec<_>> = (0..nodes.len()).map(onward).collect();
        let mut has_incoming = vec![false; nodes.len()];
        successors.iter().flatten().for_each(|&next| has_incoming[next] = true);
        let mut heads: Vec<_> = (0..nodes.len()).collect();
        heads.sort_by_key(|&at| (has_incoming[at], nodes[at].kind() != Kind::StartEvent));
        let graph = FlowGraph::of(&successors, heads.into_iter());

        let first = graph.joins[nodes.len()].clone();
        let mut nester = Nester { reader: self, nodes, steps, flows, events, graph, deferred: VecDeque::new() };
        let mut list = nester.list(&first, None, depth)?;
        while let Some(head) = nester.deferred.pop_front() {
            list.extend(nester.list(&[head], None, depth)?);
        }
        if let Some(last) = list.last_mut() {
            last.dead_end = None;
        }
        Ok(list)
    }

    /// Creates the steps of `nodes` with their lanes. If some nodes are in lanes, the others get an empty `lane_id`, or
    /// they would inherit their predecessor's lane.
    fn steps_in_lanes(&self, nodes: &[FlowNode<'m>]) -> Vec<Step> {
        let lane = |node: &FlowNode<'m>| {
            self.name(
                self.links.lane(*node).filter(|lane| node.ancestors().any(|a| Some(a) == lane.scope()))?.element(),
            )
        };
        let lanes: Vec<_> = nodes.iter().map(lane).collect();
        let none = lanes.iter().any(Option::is_some).then(String::new);
        nodes
            .iter()
            .zip(lanes)
            .map(|(node, lane)| Step { lane_id: lane.or(none.clone()), ..self.step(node.element()) })
            .collect()
    }
}

impl Nester<'_, '_> {
    /// Writes the sequences that start at `heads`. Loose ends at the end of the list flow on to `follower`.
    fn list(&mut self, heads: &[usize], follower: Option<usize>, depth: usize) -> Result<Vec<Step>, ModelError> {
        let mut pending: Vec<_> = heads.iter().rev().copied().collect();
        let mut list = Vec::new();
        while let Some(node) = pending.pop() {
            list.push(self.element(node, &mut pending, follower, depth)?);
        }
        Ok(list)
    }

    /// Writes one node, and puts those that come after it in the same list on `pending`.
    fn element(
        &mut self,
        node: usize,
        pending: &mut Vec<usize>,
        follower: Option<usize>,
        depth: usize,
    ) -> Result<Step, ModelError> {
        let (mut step, kind) = (std::mem::take(&mut self.steps[node]), self.nodes[node].kind());
        if let Some(sub_process) = self.nodes[node].cast::<SubProcess<'_>>() {
            self.reader.fill(&mut step, sub_process.contents(), depth + 2)?;
        }
        let events = std::mem::take(&mut self.events[node])
            .into_iter()
            .map(|event| self.boundary_event(event, &step, depth + 2));
        step.boundary_events = non_empty(events.collect::<Result<_, _>>()?);
        pending.extend(self.graph.joins[node].iter().rev());

        let mut flows = std::mem::take(&mut self.flows[node]);
        let mut last = node;
        // Even a single flow is written as a branch if it has a name, a condition or keys of its own.
        if flows.len() > 1 || flows.iter().any(|flow| flow.branch != Branch::default()) {
            let join = pending.last().copied().filter(|&join| flows.len() > 1 && self.is_implied_join(node, join));
            let main = self.main_branch(node, &flows, pending.last().copied().or(follower));
            pending.extend(main);
            let onward = pending.last().copied().or(follower);
            let branches = flows.drain(..).map(|flow| self.branch(node, flow, onward, depth + 4));
            step.branches = Some(Branches(branches.collect::<Result<_, _>>()?));
            step.has_join =
                Some(join.is_some()).filter(|&has| kind.is_gateway() && (kind != Kind::ParallelGateway || !has));
            let Some(join) = join else { return Ok(step) };
            // The join gets no step of its own, and the flow continues from it.
            pending.pop();
            let Step { id, lane_id, .. } = std::mem::take(&mut self.steps[join]);
            step.join_id = id.filter(|id| id.strip_suffix("-join") != step.id.as_deref());
            step.join_lane_id = lane_id.filter(|lane| Some(lane) != step.lane_id.as_ref());
            (flows, last) = (std::mem::take(&mut self.flows[join]), join);
        }
        match flows.pop() {
            None => step.dead_end = is_left(&step, kind).then_some(true),
            Some(Flow { target: Some(next), .. }) if self.graph.is_only_entry(last, next) => pending.push(next),
            Some(flow) if flow.target.is_some() && flow.target == pending.last().copied().or(follower) => {}
            Some(flow) => step.next = Some(flow.name),
        }
        Ok(step)
    }

    fn branch(&mut self, split: usize, flow: Flow, onward: Option<usize>, depth: usize) -> Result<Branch, ModelError> {
        let mut branch = flow.branch.with_path([]);
        // The format of Licardo et al.'s BPMN Assistant always gives `is_default` at an inclusive gateway.
        branch.is_default = branch.is_default.or((self.nodes[split].kind() == Kind::InclusiveGateway).then_some(false));
        match flow.target {
            Some(next) if Some(next) == onward => {
                branch.next = Some(flow.name).filter(|_| self.reader.naming != Naming::Ids)
            }
            Some(next) if self.graph.is_only_entry(split, next) && depth <= NESTING => {
                let mut path = self.list(&[next], onward, depth)?;
                branch.next = lift_next(&mut path);
                branch.path = Some(path);
            }
            other => {
                self.deferred.extend(other.filter(|&next| self.graph.is_only_entry(split, next)));
                branch.next = Some(flow.name);
            }
        }
        Ok(branch)
    }

    fn boundary_event(&mut self, event: usize, host: &Step, depth: usize) -> Result<Step, ModelError> {
        let mut pending = Vec::new();
        let mut step = self.element(event, &mut pending, None, depth)?;
        step.dead_end = None;
        step.lane_id = step.lane_id.filter(|lane| Some(lane) != host.lane_id.as_ref());
        pending.reverse();
        if depth > NESTING && step.branches.is_none() && !pending.is_empty() {
            step.next = self.steps[pending[0]].id.clone();
            self.deferred.extend(pending);
        } else if !pending.is_empty() {
            let mut path = self.list(&pending, None, depth + 2)?;
            step.next = lift_next(&mut path);
            step.path = Some(path);
        }
        Ok(step)
    }

    /// Returns whether a node does nothing but join the branches of `split`, so that `has_join` can stand for it.
    fn is_implied_join(&self, split: usize, join: usize) -> bool {
        let (kind, step) = (self.nodes[split].kind(), &self.steps[join]);
        kind.is_gateway()
            && self.graph.joins[split].first() == Some(&join)
            && self.nodes[join].kind() == join_kind(kind)
            && !self.graph.is_loop_head[join]
            && step.extra.is_empty()
            && step.given().all(|key| matches!(key, "type" | "id" | "lane_id"))
            && matches!(&self.flows[join][..], [only] if only.branch == Branch::default())
    }

    /// Finds the branch, if any, to write after the gateway instead of inside it, as a person would. This applies if
    /// the branches never join and one is clearly the rest of the process, as after an early exit or a loop.
    fn main_branch(&self, split: usize, flows: &[Flow], follower: Option<usize>) -> Option<usize> {
        let own = |flow: &Flow| flow.target.filter(|&next| self.graph.is_only_entry(split, next));
        let main = flows.iter().rev().filter_map(own).max_by_key(|&next| self.graph.size[next])?;
        let mut others = flows.iter().filter(|flow| flow.target != Some(main));
        let rest: usize = others.clone().filter_map(own).map(|next| self.graph.size[next]).sum();
        let reach = |flow: &Flow| {
            own(flow)
                .map(|next| self.graph.reach[next].max(self.graph.rank(next)))
                .or(flow.target.map(|next| self.graph.rank(next)))
        };
        let rejoins =
            follower.is_some_and(|follower| others.any(|flow| reach(flow) >= Some(self.graph.rank(follower))));
        let is_choice = self.nodes[split].kind() != Kind::ParallelGateway && self.graph.joins[split].is_empty();
        (flows.len() == 1 || is_choice && !rejoins && self.graph.size[main] > 2 * rest).then_some(main)
    }
}

/// Takes the `next` off the last step of a path, so that its branch or boundary event can carry it, as in the BPMN
/// Assistant's format.
fn lift_next(path: &mut [Step]) -> Option<String> {
    path.last_mut().filter(|last| last.kind.is_some_and(|kind| is_left(last, kind.0)))?.next.take()
}
