//! Puts a step at the place in the flow that a command describes.

use std::collections::HashSet;

use bpmn_edit::{AddBranch, AddElement, MakeParallel, MoveElement, RedirectBranch};
use bpmn_ir::outline::{Branch, Step};
use bpmn_ir::paths::walk;
use bpmn_ir::{FlowNode, Handle, Kind, ModelError, SequenceFlow};

use super::{Lowered, Lowering, address, addresses, flow, refusal};
use crate::compact::command::Place;

pub(super) enum Subject {
    New(Box<Step>),
    Existing(Handle),
}

/// A place in the flow, as operations take it.
pub(super) struct Gap {
    /// The node or flow that the gap is after, or else the node that it is before.
    anchor: String,
    is_before: bool,
    /// Further flows that must lead through the gap.
    others: Vec<String>,
    /// The node that follows the gap.
    pub(super) next: Option<Handle>,
    /// The node that the command names, whose lane a new step takes.
    pub(super) beside: Handle,
}

impl Gap {
    pub(super) fn after(node: FlowNode<'_>) -> Lowered<Self> {
        let join = || flow::join_of_all(node).filter(|join| join.kind().is_gateway() && join.outgoing().len() == 1);
        match &flow::successors(node)[..] {
            [] if node.kind() == Kind::EndEvent => Self::before(node),
            next @ ([] | [_]) => {
                let (next, beside) = (next.first().map(|next| next.handle()), node.handle());
                Ok(Self { anchor: address(node), is_before: false, others: Vec::new(), next, beside })
            }
            _ => Self::after(join().ok_or_else(|| refusal(format!("{node} has several branches; say which")))?),
        }
    }

    /// Every way into a node leads through this gap.
    pub(super) fn before(node: FlowNode<'_>) -> Lowered<Self> {
        let (next, beside) = (Some(node.handle()), node.handle());
        match &node.incoming()[..] {
            [] if node.kind() == Kind::StartEvent => Self::after(node),
            [] | [_] => Ok(Self { anchor: address(node), is_before: true, others: Vec::new(), next, beside }),
            _ if node.kind() == Kind::ParallelGateway => Err(refusal(format!("{node} joins branches; say which"))),
            [first, others @ ..] => {
                let others = others.iter().map(|&flow| address(flow)).collect();
                Ok(Self { anchor: address(*first), is_before: false, others, next, beside })
            }
        }
    }

    /// A gateway's lane says little about who does the steps after it, so a new step there goes with the next one.
    pub(super) fn on(flow: SequenceFlow<'_>) -> Lowered<Self> {
        let (source, target) = flow.source().zip(flow.target()).ok_or(ModelError::Gone)?;
        let beside = if source.kind().is_gateway() && target.kind().is_activity() { target } else { source };
        let (next, beside) = (Some(target.handle()), beside.handle());
        Ok(Self { anchor: address(flow), is_before: false, others: Vec::new(), next, beside })
    }
}

impl Lowering<'_> {
    /// Returns the subject's handle.
    pub(super) fn put(&mut self, subject: Subject, place: &Place) -> Lowered<Handle> {
        match place {
            Place::ParallelTo(names) => self.put_in_parallel(subject, names.names()),
            _ => self.put_in(subject, self.gap(place)?),
        }
    }

    pub(super) fn gap(&self, place: &Place) -> Lowered<Gap> {
        let apart = |names: &[String]| refusal(format!("no path joins \"{}\"", names.join("\" and \"")));
        match place {
            Place::After(names) => {
                let nodes = self.nodes(names.names())?;
                let meeting = flow::nearest_common(&nodes, flow::successors).ok_or_else(|| apart(names.names()))?;
                let is_passed =
                    nodes.contains(&meeting) || meeting.kind().is_gateway() && meeting.outgoing().len() == 1;
                let gap = if is_passed { Gap::after(meeting)? } else { Gap::before(meeting)? };
                Ok(Gap { beside: nodes[0].handle(), ..gap })
            }
            Place::Before(names) => {
                let nodes = self.nodes(names.names())?;
                let parting = flow::nearest_common(&nodes, flow::predecessors).ok_or_else(|| apart(names.names()))?;
                Ok(Gap { beside: nodes[0].handle(), ..Gap::before(parting)? })
            }
            Place::Between(names) => {
                let (one, other) = (self.node(&names[0])?, self.node(&names[1])?);
                let flow = flow::link(one, other).or_else(|| flow::link(other, one));
                Gap::on(flow.ok_or_else(|| refusal(format!("{other} does not come straight after {one}")))?)
            }
            Place::OnBranch { gateway, branch } => Gap::on(self.branch(gateway, branch)?),
            Place::EndOfBranch { gateway, branch } => Gap::on(flow::last_flow(self.branch(gateway, branch)?)),
            Place::ParallelTo(_) => Err(refusal("only a step can run in parallel with others")),
        }
    }

    pub(super) fn put_in(&mut self, subject: Subject, gap: Gap) -> Lowered<Handle> {
        let handle = match subject {
            Subject::New(mut step) => {
                let lane = self.tx.view::<FlowNode<'_>>(gap.beside)?.lane().map(address);
                step.lane_id = step.lane_id.take().or(lane);
                let add = AddElement::new(*step);
                let added =
                    self.apply_adding(if gap.is_before { add.before(gap.anchor) } else { add.after(gap.anchor) })?;
                let nodes: HashSet<FlowNode<'_>> = added.iter().filter_map(|&it| self.tx.view(it).ok()).collect();
                let first = nodes.iter().min_by_key(|node| (flow::depth(**node), node.handle()));
                first.ok_or(ModelError::Gone)?.handle()
            }
            Subject::Existing(handle) => {
                let step = MoveElement::new(self.id_of(handle)?);
                self.apply(if gap.is_before { step.before(gap.anchor) } else { step.after(gap.anchor) })?;
                handle
            }
        };
        for flow in gap.others {
            // A step that was moved may have taken this flow along.
            let leads_past = |flow: SequenceFlow<'_>| {
                flow.target().map(|it| it.handle()) == gap.next && flow.source().map(|it| it.handle()) != Some(handle)
            };
            if self.model().find(&flow).ok().and_then(|flow| flow.cast()).is_some_and(leads_past) {
                self.apply(RedirectBranch::new(flow, self.id_of(handle)?))?;
            }
        }
        Ok(handle)
    }

    pub(super) fn put_on_new_branch(&mut self, subject: Subject, split: &str, beside: Handle) -> Lowered<Handle> {
        let added = self.apply_adding(AddBranch::new(split, Branch::new([])))?;
        let flow = added.iter().find_map(|&flow| self.tx.view::<SequenceFlow<'_>>(flow).ok());
        let gap = Gap::on(flow.ok_or(ModelError::Gone)?)?;
        self.put_in(subject, Gap { beside, ..gap })
    }

    /// The subject gets a branch of its own: at the split that the named steps already run under, or at a new one.
    fn put_in_parallel(&mut self, subject: Subject, names: &[String]) -> Lowered<Handle> {
        let nodes = self.in_flow_order(names)?;
        let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
        let beside = first.handle();
        let split = match nodes[..] {
            [only] if flow::is_whole_parallel_branch(only) => flow::predecessors(only).first().copied(),
            _ => flow::parallel_split(&nodes),
        };
        if let Some(split) = split.map(address) {
            return self.put_on_new_branch(subject, &split, beside);
        }
        let sequence = flow::sequence_around(first);
        if !sequence.contains(&last) {
            return Err(refusal(format!("a gateway lies between {first} and {last}")));
        }
        let onward = |at| if at == last { Vec::new() } else { flow::successors(at) };
        let is_subject = |node: &FlowNode<'_>| matches!(subject, Subject::Existing(handle) if handle == node.handle());
        let ids = addresses(walk([first], onward).filter(|node| !is_subject(node)).collect());
        let handle = self.put_in(subject, Gap::after(first)?)?;
        self.apply(MakeParallel::new(self.id_of(beside)?, self.id_of(handle)?))?;
        for pair in ids.windows(2) {
            self.apply(MoveElement::new(&pair[1]).after(&pair[0]))?;
        }
        Ok(handle)
    }
}
