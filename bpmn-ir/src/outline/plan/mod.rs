//! Flattens nested steps into the nodes and flows that they stand for, and finds all their faults at once.

mod faults;

use std::collections::BTreeMap;

use faults::{LANE, NODE, Name};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{Branch, Outline, Step, StepType, is_host_key};
use crate::json::JsonError;
use crate::{Kind, ModelError, is_legal_id};

/// A flat list of the nodes and sequence flows that some steps describe, with the faults found in those steps.
#[derive(Default)]
pub(super) struct Plan<'s> {
    /// The elements to create. Each comes after its parent.
    pub(super) nodes: Vec<Node<'s>>,
    pub(super) flows: Vec<Flow<'s>>,
    pub(super) ids: FxHashMap<String, usize>,
    /// Pools that show a process which another step describes.
    pub(super) shared_processes: Vec<(usize, &'s str)>,
    /// Each boundary event whose path starts with a compensation handler, and that handler.
    pub(super) handlers: Vec<(usize, usize)>,
    /// The extensions' data on the diagram as a whole.
    pub(super) file_data: BTreeMap<String, Value>,
    /// The node of the process that the outline's top level describes, if it describes one.
    pub(super) only_process: Option<usize>,
    /// The ids that steps refer to.
    names: Vec<Name<'s>>,
    pub(super) faults: JsonError,
}

pub(super) struct Node<'s> {
    pub(super) kind: Kind,
    pub(super) id: Option<String>,
    /// Whether the id is only derived from another, as a join's is.
    pub(super) has_implied_id: bool,
    /// The fields of its step that describe this element alone.
    pub(super) fields: Step,
    pub(super) place: Place<'s>,
    /// The host of a boundary event, the split of a join, or the pool of a process.
    pub(super) owner: Option<usize>,
    pub(super) path: String,
}

#[derive(Clone, Copy)]
pub(super) struct Place<'s> {
    pub(super) parent: Parent,
    pub(super) lane: InLane<'s>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Parent {
    /// The existing element that the steps are added to.
    Given,
    Root,
    Collaboration,
    Node(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum InLane<'s> {
    None,
    /// The lane that the caller gives for the new steps.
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

#[derive(Clone, Copy)]
pub(super) enum Target<'s> {
    Node(usize),
    Named(&'s str),
    /// The existing node that follows the planned steps.
    Onward,
}

impl Parent {
    pub(super) fn place<'s>(self) -> Place<'s> {
        Place { parent: self, lane: if self == Self::Given { InLane::Given } else { InLane::None } }
    }
}

impl<'s> Plan<'s> {
    pub(super) fn of(outline: &'s Outline) -> Self {
        let mut plan = Self::default();
        let steps = outline.process.as_deref().unwrap_or_default();
        let Outline { process_id: id, label, documentation, executable, .. } = outline;
        let fields = Step {
            label: label.clone(),
            documentation: documentation.clone(),
            executable: *executable,
            ..Step::default()
        };
        let is_any = |fits: fn(Kind) -> bool| steps.iter().filter_map(|step| step.kind).any(|kind| fits(kind.0));
        let has_process = id.is_some()
            || outline.lanes.is_some()
            || fields != Step::default()
            || is_any(|kind| kind.is_flow_node() || kind.is_data_reference())
            || is_any(Kind::is_artifact) && !is_any(is_top_level);
        plan.file_data = outline.extra.clone().into_iter().filter(|(key, _)| !is_host_key(key)).collect();
        plan.only_process =
            has_process.then(|| plan.push(Kind::Process, id.clone(), fields, Parent::Root.place(), None, "process_id"));
        let parent = plan.only_process.map_or(Parent::Collaboration, Parent::Node);
        plan.members(&outline.lanes, Kind::Lane, parent, "lanes");
        let open = plan.list(steps, Vec::new(), parent.place(), &|at| format!("process[{at}]"));
        plan.abandon(open);
        plan.members(&outline.message_flows, Kind::MessageFlow, Parent::Collaboration, "message_flows");
        plan
    }

    /// Plans a list of steps that the flows in `open` lead into, and returns the loose ends after its last step.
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
            let home = match kind {
                Kind::BoundaryEvent => Some("the `boundary_events` of its activity"),
                Kind::Lane if place.parent != Parent::Given => Some("`lanes`"),
                _ if is_top_level(kind) && path.contains('.') => Some("the outermost list"),
                _ => None,
            };
            if let Some(home) = home {
                self.faults.push(&path, format!("a `{}` belongs in {home}", StepType(kind).word()));
            }
            place.lane = self.lane(place.lane, &step.lane_id, &path, "lane_id");
            let node = self.node(step, kind, place, None, &path);
            if is_entered(step, kind) {
                self.close(std::mem::take(&mut open), Target::Node(node));
            }
            open.extend(self.outgoing(step, node, &path));
        }
        open
    }

    pub(super) fn close(&mut self, open: Vec<LooseEnd<'s>>, target: Target<'s>) {
        self.flows.extend(open.into_iter().map(|end| Flow { end, target }));
    }

    /// Drops loose ends. A branch among them is a fault, since it would lose its flow and with it its condition.
    pub(super) fn abandon(&mut self, open: Vec<LooseEnd<'s>>) {
        for end in open.into_iter().filter(|end| end.branch.is_some()) {
            let path = end.source.map_or("branch".into(), |source| format!("{}.branches", self.nodes[source].path));
            let message = "an empty branch leads nowhere, since nothing follows; give it a `path` or a `next`";
            self.faults.push(path, message);
        }
    }

    fn lane(&mut self, inherited: InLane<'s>, id: &'s Option<String>, path: &str, key: &str) -> InLane<'s> {
        match id.as_deref() {
            None => inherited,
            Some("") => InLane::None,
            Some(id) => {
                self.refer(id, LANE, path, key);
                InLane::Named(id)
            }
        }
    }

    /// Plans a list whose steps are all of one kind, such as `lanes`.
    fn members(&mut self, steps: &'s Option<Vec<Step>>, kind: Kind, parent: Parent, path: &str) {
        for (at, step) in steps.iter().flatten().enumerate() {
            let path = format!("{path}[{at}]");
            if self.kind_of(step, Some(kind), &path).is_some() {
                self.node(step, kind, parent.place(), None, &path);
            }
        }
    }

    fn node(&mut self, step: &'s Step, kind: Kind, mut place: Place<'s>, host: Option<usize>, path: &str) -> usize {
        place.parent = match kind {
            Kind::Process => Parent::Root,
            Kind::Participant | Kind::MessageFlow => Parent::Collaboration,
            _ => place.parent,
        };
        let mut fields = step.own_fields();
        let executable = if kind == Kind::Participant { fields.executable.take() } else { None };
        let node = self.push(kind, step.id.clone(), fields, place, host, path);
        self.references(step, kind, path);

        let mut inside = Parent::Node(node);
        if kind == Kind::Participant && (step.process.is_some() || step.lanes.is_some()) {
            let (fields, path) = (Step { executable, ..Step::default() }, format!("{path}.process_id"));
            let id = step.process_id.clone();
            inside = Parent::Node(self.push(Kind::Process, id, fields, Parent::Root.place(), Some(node), &path));
        } else if let Some(id) = &step.process_id {
            self.refer(id, (|kind| kind == Kind::Process, "a process"), path, "process_id");
            self.shared_processes.push((node, id));
        }
        self.members(&step.lanes, Kind::Lane, inside, &format!("{path}.lanes"));
        if let Some(steps) = &step.process {
            let open = self.list(steps, Vec::new(), inside.place(), &|at| format!("{path}.process[{at}]"));
            self.abandon(open);
        }
        self.members(&step.message_flows, Kind::MessageFlow, Parent::Collaboration, &format!("{path}.message_flows"));
        for (at, event) in step.boundary_events.iter().flatten().enumerate() {
            let open = self.boundary_event(event, Some(node), place, &format!("{path}.boundary_events[{at}]"));
            self.abandon(open);
        }
        node
    }

    pub(super) fn boundary_event(
        &mut self,
        event: &'s Step,
        host: Option<usize>,
        mut place: Place<'s>,
        path: &str,
    ) -> Vec<LooseEnd<'s>> {
        let Some(kind) = self.kind_of(event, Some(Kind::BoundaryEvent), path) else { return Vec::new() };
        place.lane = self.lane(place.lane, &event.lane_id, path, "lane_id");
        let node = self.node(event, kind, place, host, path);
        let handler = event.path.as_ref().and_then(|steps| steps.first()).filter(|_| event.branches.is_none());
        if handler.is_some_and(|step| step.for_compensation == Some(true)) {
            self.handlers.push((node, self.nodes.len()));
        }
        self.outgoing(event, node, path)
    }

    pub(super) fn push(
        &mut self,
        kind: Kind,
        id: Option<String>,
        fields: Step,
        place: Place<'s>,
        owner: Option<usize>,
        path: &str,
    ) -> usize {
        let index = self.nodes.len();
        if let Some(id) = &id {
            let first = *self.ids.entry(id.clone()).or_insert(index);
            if first != index {
                self.faults.push(id_path(path), format!("the id `{id}` is used at {} too", self.nodes[first].path));
            } else if !is_legal_id(id) {
                self.faults.push(id_path(path), ModelError::IllegalName(id.clone()).to_string());
            }
        }
        self.nodes.push(Node { kind, id, has_implied_id: false, fields, place, owner, path: path.to_owned() });
        index
    }

    /// Plans a node's branches, join and outgoing flows. Returns the loose ends that lead on to the next step in its
    /// list.
    fn outgoing(&mut self, step: &'s Step, node: usize, path: &str) -> Vec<LooseEnd<'s>> {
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
        let is_join_implied = step.join_id.is_some() || kind == Kind::ParallelGateway && !open.is_empty();
        if !branches.is_empty() && step.has_join.unwrap_or(is_join_implied) {
            let join = self.join(step, node, path);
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

    /// Plans the gateway that joins the branches of `split`.
    fn join(&mut self, step: &'s Step, split: usize, path: &str) -> usize {
        let (kind, mut place) = (join_kind(self.nodes[split].kind), self.nodes[split].place);
        let split_id = step.id.as_ref().filter(|id| is_legal_id(id) && self.ids.get(*id) == Some(&split));
        let id = step.join_id.clone().or(split_id.map(|id| format!("{id}-join")));
        place.lane = self.lane(place.lane, &step.join_lane_id, path, "join_lane_id");
        let join = self.push(kind, id, Step::default(), place, Some(split), &format!("{path}.join_id"));
        self.nodes[join].has_implied_id = step.join_id.is_none();
        join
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
        self.refer(next, NODE, path, "next");
        self.close(open, Target::Named(next));
        Vec::new()
    }
}

/// Returns the JSON path of a node's id. The `path` of a join or of a pool's process is that of its id already.
pub(super) fn id_path(path: &str) -> String {
    if path.ends_with("_id") { path.to_owned() } else { format!("{path}.id") }
}

fn is_top_level(kind: Kind) -> bool {
    matches!(kind, Kind::Participant | Kind::Process)
}

pub(super) fn join_kind(split: Kind) -> Kind {
    if split == Kind::EventBasedGateway { Kind::ExclusiveGateway } else { split }
}

/// Returns whether the previous step in a list flows into this one. If not, the flow skips this step.
pub(super) fn is_entered(step: &Step, kind: Kind) -> bool {
    let is_reached_otherwise =
        matches!(kind, Kind::StartEvent | Kind::BoundaryEvent) || kind == Kind::IntermediateCatchEvent && is_link(step);
    is_in_flow(step, kind) && !is_reached_otherwise
}

/// Returns whether this step flows on to the next one in its list.
pub(super) fn is_left(step: &Step, kind: Kind) -> bool {
    is_in_flow(step, kind) && kind != Kind::EndEvent && !(kind == Kind::IntermediateThrowEvent && is_link(step))
}

pub(super) fn is_in_flow(step: &Step, kind: Kind) -> bool {
    kind.is_flow_node() && step.for_compensation != Some(true) && step.triggered_by_event != Some(true)
}

fn is_link(step: &Step) -> bool {
    step.link_name.is_some()
        || step.event_definition.as_ref().is_some_and(|triggers| triggers.0.contains(&Kind::LinkEventDefinition))
}
