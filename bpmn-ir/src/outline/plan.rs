//! Flattens nested steps into the nodes and flows that they stand for, and finds all their faults at once.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Branch, Step, StepType};
use crate::json::JsonError;
use crate::{Kind, is_legal_id};

#[derive(Default)]
pub(super) struct Plan<'s> {
    pub(super) nodes: Vec<Node<'s>>,
    pub(super) flows: Vec<Flow<'s>>,
    pub(super) ids: FxHashMap<Cow<'s, str>, usize>,
    pub(super) faults: JsonError,
}

pub(super) struct Node<'s> {
    /// `None` for a join, which its split implies.
    pub(super) step: Option<&'s Step>,
    pub(super) kind: Kind,
    pub(super) id: Option<Cow<'s, str>>,
    pub(super) place: Place<'s>,
    pub(super) host: Option<usize>,
    pub(super) path: String,
}

#[derive(Clone, Copy)]
pub(super) struct Place<'s> {
    /// The node that holds it, if that is part of the plan.
    pub(super) parent: Option<usize>,
    pub(super) lane: InLane<'s>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum InLane<'s> {
    None,
    /// The lane of whatever the steps are added beside.
    Given,
    Named(&'s str),
}

pub(super) struct Flow<'s> {
    pub(super) end: LooseEnd<'s>,
    pub(super) target: Target<'s>,
}

/// A flow whose target is not known yet.
#[derive(Clone, Copy)]
pub(super) struct LooseEnd<'s> {
    /// `None` for the flow that comes from outside the plan.
    pub(super) source: Option<usize>,
    pub(super) branch: Option<&'s Branch>,
}

#[derive(Clone)]
pub(super) enum Target<'s> {
    Node(usize),
    /// An id, with the path of the `next` that gives it.
    Named(&'s str, String),
    /// Whatever follows the plan.
    Onward,
}

impl<'s> InLane<'s> {
    fn or_named(self, id: &'s Option<String>) -> Self {
        match id.as_deref() {
            None => self,
            Some("") => Self::None,
            Some(id) => Self::Named(id),
        }
    }
}

impl<'s> Plan<'s> {
    /// Plans a list of steps that `open` leads into, and returns the ends that are open behind it.
    pub(super) fn list(
        &mut self,
        steps: &'s [Step],
        mut open: Vec<LooseEnd<'s>>,
        mut place: Place<'s>,
        path: &dyn Fn(usize) -> String,
    ) -> Vec<LooseEnd<'s>> {
        for (at, step) in steps.iter().enumerate() {
            let path = path(at);
            let Some(kind) = self.kind_of(step, None, &path) else { continue };
            if kind == Kind::BoundaryEvent {
                self.faults.push(&path, "a boundary event belongs in the `boundary_events` of its activity");
            }
            place.lane = place.lane.or_named(&step.lane_id);
            let node = self.node(step, kind, place, None, &path);
            if is_entered(step, kind) {
                self.close(std::mem::take(&mut open), Target::Node(node));
            }
            open.extend(self.ways_out(step, node, &path));
        }
        open
    }

    pub(super) fn close(&mut self, open: Vec<LooseEnd<'s>>, target: Target<'s>) {
        self.flows.extend(open.into_iter().map(|end| Flow { end, target: target.clone() }));
    }

    /// Drops open ends. A branch among them would lose its flow, and with it its condition.
    pub(super) fn abandon(&mut self, open: Vec<LooseEnd<'s>>) {
        for source in open.into_iter().filter(|end| end.branch.is_some()).filter_map(|end| end.source) {
            let message = "an empty branch leads nowhere, since nothing follows; give it a `path` or a `next`";
            self.faults.push(format!("{}.branches", self.nodes[source].path), message);
        }
    }

    fn kind_of(&mut self, step: &Step, implied: Option<Kind>, path: &str) -> Option<Kind> {
        let Some(kind) = step.kind.or(implied.map(StepType)).filter(|kind| kind.is_known()) else {
            self.faults.push(path, "`type` is missing, or is not one that an outline can hold");
            return None;
        };
        if let Some(key) = step.misfit(kind.0) {
            self.faults.push(format!("{path}.{key}"), format!("has no meaning for the type `{}`", kind.word()));
        }
        Some(kind.0)
    }

    fn node(&mut self, step: &'s Step, kind: Kind, place: Place<'s>, host: Option<usize>, path: &str) -> usize {
        let id = step.id.as_deref().map(Cow::from);
        let node = self.push(Node { step: Some(step), kind, id, place, host, path: path.to_owned() });
        if let Some(inside) = &step.process {
            let place = Place { parent: Some(node), lane: InLane::None };
            let open = self.list(inside, Vec::new(), place, &|at| format!("{path}.process[{at}]"));
            self.abandon(open);
        }
        for (at, event) in step.boundary_events.iter().flatten().enumerate() {
            self.boundary_event(event, Some(node), place, &format!("{path}.boundary_events[{at}]"));
        }
        node
    }

    pub(super) fn boundary_event(&mut self, event: &'s Step, host: Option<usize>, mut place: Place<'s>, path: &str) {
        match self.kind_of(event, Some(Kind::BoundaryEvent), path) {
            Some(Kind::BoundaryEvent) => {
                place.lane = place.lane.or_named(&event.lane_id);
                let node = self.node(event, Kind::BoundaryEvent, place, host, path);
                let open = self.ways_out(event, node, path);
                self.abandon(open);
            }
            Some(_) => self.faults.push(format!("{path}.type"), "expected `boundaryEvent`"),
            None => {}
        }
    }

    fn push(&mut self, node: Node<'s>) -> usize {
        let index = self.nodes.len();
        if let Some(id) = &node.id {
            let path = format!("{}.{}", node.path, if node.step.is_some() { "id" } else { "join_id" });
            let first = *self.ids.entry(id.clone()).or_insert(index);
            if first != index {
                self.faults.push(path, format!("the id `{id}` is used at {} too", self.nodes[first].path));
            } else if !is_legal_id(id) && (node.step.is_some() || !id.ends_with("-join")) {
                self.faults.push(path, crate::ModelError::IllegalName(id.to_string()).to_string());
            }
        }
        self.nodes.push(node);
        index
    }

    /// Plans all that leaves a node, and returns what flows on to the next element of its list.
    fn ways_out(&mut self, step: &'s Step, node: usize, path: &str) -> Vec<LooseEnd<'s>> {
        let (kind, place) = (self.nodes[node].kind, self.nodes[node].place);
        let branches = step.branches.as_ref().map_or(&[][..], |branches| &branches.0);
        let mut open = Vec::new();
        for (at, branch) in branches.iter().enumerate() {
            open.extend(self.branch(branch, Some(node), place, &format!("{path}.branches[{at}]")));
        }
        if branches.iter().filter(|branch| branch.is_default == Some(true)).count() > usize::from(kind.holds_default())
        {
            let most = if kind.holds_default() { "only one branch" } else { "no branch" };
            self.faults
                .push(format!("{path}.branches"), format!("{most} of the type `{}` can be the default", kind.name()));
        }
        let joins =
            step.has_join.unwrap_or(step.join_id.is_some() || kind == Kind::ParallelGateway && !open.is_empty());
        if !branches.is_empty() && joins {
            let id =
                step.join_id.as_deref().map(Cow::from).or_else(|| Some(format!("{}-join", step.id.as_ref()?).into()));
            let place = Place { lane: place.lane.or_named(&step.join_lane_id), ..place };
            let join =
                self.push(Node { step: None, kind: join_kind(kind), id, place, host: None, path: path.to_owned() });
            self.close(open, Target::Node(join));
            open = vec![LooseEnd { source: Some(join), branch: None }];
        } else if branches.is_empty() && (is_left(step, kind) || step.next.is_some()) {
            open.push(LooseEnd { source: Some(node), branch: None });
        }
        if let Some(handler) = &step.path {
            open = self.list(handler, open, place, &|at| format!("{path}.path[{at}]"));
        }
        open = self.follow(open, &step.next, path);
        if step.dead_end == Some(true) {
            self.abandon(std::mem::take(&mut open));
        }
        open
    }

    pub(super) fn branch(
        &mut self,
        branch: &'s Branch,
        source: Option<usize>,
        place: Place<'s>,
        path: &str,
    ) -> Vec<LooseEnd<'s>> {
        let steps = branch.path.as_deref().unwrap_or_default();
        let open = self
            .list(steps, vec![LooseEnd { source, branch: Some(branch) }], place, &|at| format!("{path}.path[{at}]"));
        self.follow(open, &branch.next, path)
    }

    fn follow(&mut self, open: Vec<LooseEnd<'s>>, next: &'s Option<String>, path: &str) -> Vec<LooseEnd<'s>> {
        let Some(next) = next else { return open };
        self.close(open, Target::Named(next, format!("{path}.next")));
        Vec::new()
    }
}

pub(super) fn join_kind(split: Kind) -> Kind {
    if split == Kind::EventBasedGateway { Kind::ExclusiveGateway } else { split }
}

/// Whether the element before it in a list flows into it. If not, that flow passes it by.
pub(super) fn is_entered(step: &Step, kind: Kind) -> bool {
    is_in_flow(step, kind) && kind != Kind::StartEvent && !(kind == Kind::IntermediateCatchEvent && is_link(step))
}

/// Whether it flows on to the next element of its list.
pub(super) fn is_left(step: &Step, kind: Kind) -> bool {
    is_in_flow(step, kind) && kind != Kind::EndEvent && !(kind == Kind::IntermediateThrowEvent && is_link(step))
}

fn is_in_flow(step: &Step, kind: Kind) -> bool {
    kind.is_flow_node() && step.for_compensation != Some(true) && step.triggered_by_event != Some(true)
}

fn is_link(step: &Step) -> bool {
    step.link_name.is_some()
        || step.event_definition.as_ref().is_some_and(|triggers| triggers.0 == [Kind::LinkEventDefinition])
}
