//! Commands about decisions, their branches, and the handlers of boundary events.

use bpmn_edit::{AddBranch, AttachEvent, MakeOptional, RedirectBranch};
use bpmn_ir::outline::{Branch, Step};
use bpmn_ir::{Event, FlowNode, Handle, Kind, ModelError, SequenceFlow};

use super::places::{Gap, Subject};
use super::{Fault, Lowered, Lowering, address, flow, refusal};
use crate::compact::command::{New, Path, Place, Then, Way};
use crate::compact::language::MISSING;
use crate::words::plain;

impl Lowering<'_> {
    /// The flow with this label out of a gateway, or the one that leads soonest to the step with this name.
    pub(super) fn branch(&self, gateway: &str, branch: &str) -> Lowered<SequenceFlow<'_>> {
        let has_label = |flow: &SequenceFlow<'_>| flow.label().is_some_and(|label| plain(label) == plain(branch));
        let own = self.node(gateway).map(FlowNode::outgoing).unwrap_or_default();
        let anywhere: Vec<_> = self.model().all::<SequenceFlow<'_>>().filter(has_label).collect();
        let by_step = || {
            let step = self.node(branch).ok()?;
            let distance = |flow: &SequenceFlow<'_>| {
                flow::rings(flow.target()?, flow::successors).iter().position(|ring| ring.contains(&step))
            };
            own.iter().copied().filter(|flow| distance(flow).is_some()).min_by_key(distance)
        };
        let found = own.iter().copied().find(has_label).or_else(by_step);
        found.or_else(|| (anywhere.len() == 1).then(|| anywhere[0])).ok_or_else(|| match self.node(gateway) {
            Err(absent) => absent,
            Ok(_) if branch.starts_with(MISSING) => Fault::Absent(branch.to_owned()),
            Ok(_) => refusal(format!("\"{gateway}\" has no branch \"{branch}\"")),
        })
    }

    pub(super) fn branch_id(&self, gateway: &str, branch: &str) -> Lowered<String> {
        self.branch(gateway, branch).map(address)
    }

    /// Redirects the flow after a step to another node.
    pub(super) fn jump(&mut self, after: &str, to: &str) -> Lowered {
        let [flow] = self.node(after)?.outgoing()[..] else {
            return Err(refusal(format!("\"{after}\" has no single way on")));
        };
        self.apply(RedirectBranch::new(address(flow), self.id(to)?))
    }

    /// `labels` are those of the branch that does the steps, and of the one that skips them.
    pub(super) fn make_optional(
        &mut self,
        steps: &[String],
        question: &str,
        labels: [&String; 2],
        otherwise: &[New],
    ) -> Lowered {
        let (first, last) = self.first_and_last(steps)?;
        let optional = MakeOptional::new(first).until(last).with_label(question);
        self.apply(optional.with_condition(labels[0]).with_else_condition(labels[1]))?;
        let Some((first, others)) = otherwise.split_first() else { return Ok(()) };
        let gap = Gap::on(self.branch(question, labels[1])?)?;
        let step = self.step(first, Some(gap.beside))?;
        let first = self.put_in(Subject::New(step.into()), gap)?;
        self.add_after(others, first)
    }

    pub(super) fn add_branch(&mut self, gateway: &str, when: &str, path: &Path) -> Lowered {
        let split = self.node(gateway)?;
        let (handle, id) = (split.handle(), address(split));
        let branch = match split.kind() {
            Kind::ParallelGateway => self.path(&Path { then: Then::Continue, ..path.clone() }, handle)?,
            _ => self.path(path, handle)?.with_condition(when),
        };
        self.apply(AddBranch::new(id, branch))
    }

    pub(super) fn add_decision(&mut self, question: &str, place: &Place, ways: &[Way]) -> Lowered {
        let gap = self.gap(place)?;
        let mut ways = ways.to_vec();
        let beyond = self.settle(&mut ways, gap.next)?;
        if beyond.is_none() && ways.iter().all(|way| way.path.new.is_empty() && way.path.then == Then::Continue) {
            return Err(refusal("all branches do the same; to skip a step, make it optional"));
        }
        let mut branches = Vec::new();
        for (at, way) in ways.iter().enumerate() {
            let mut branch = self.path(&way.path, gap.beside)?.with_condition(&way.when);
            if let Some((_, beyond)) = beyond.as_ref().filter(|(own, _)| *own != at && carries_on(&branch)) {
                branch.next = Some(beyond.clone());
            }
            branches.push(branch);
        }
        let has_join = branches.iter().filter(|branch| carries_on(branch)).count() > 1;
        let decision = Step::new(Kind::ExclusiveGateway).with_label(question).with_has_join(has_join);
        self.put_in(Subject::New(decision.with_branches(branches).into()), gap).map(drop)
    }

    /// Makes the branches of a new decision carry on where they only say what follows anyway.
    ///
    /// One of them may repeat the steps from `next` on. Those stay where they are, and the other branches bypass them.
    /// Returns the position of that branch, and the id of the node after its steps.
    fn settle(&self, ways: &mut [Way], next: Option<Handle>) -> Lowered<Option<(usize, String)>> {
        let Some(next) = next.map(|next| self.tx.view::<FlowNode<'_>>(next)).transpose()? else { return Ok(None) };
        let is_next = |name: &str| self.node(name).ok() == Some(next);
        let is_plain_end =
            next.kind() == Kind::EndEvent && next.cast().is_some_and(|end: Event<'_>| end.triggers().next().is_none());
        let mut beyond = None;
        for (at, Way { path: Path { new, then }, .. }) in ways.iter_mut().enumerate() {
            if let Some(own) = new.iter().position(|step| is_next(&step.name)) {
                let last = new[own..].iter().map_while(|step| self.node(&step.name).ok()).last();
                beyond = last.and_then(|last| Some((at, address(*flow::successors(last).first()?))));
                new.truncate(own);
                *then = Then::Continue;
            } else if matches!(then, Then::Goto(name) if is_next(name)) {
                *then = Then::Continue;
            }
        }
        // The end that follows must not be cut off.
        if is_plain_end && ways.iter().all(|way| way.path.then != Then::Continue) {
            let ending = ways.iter_mut().filter(|way| way.path.then == Then::End);
            if let Some(way) = ending.min_by_key(|way| way.path.new.len()) {
                way.path.then = Then::Continue;
            }
        }
        Ok(beyond)
    }

    pub(super) fn attach(&mut self, host: &str, mut event: Step, path: &Path) -> Lowered {
        let host = self.node(host)?;
        let (handle, id, onward) = (host.handle(), address(host), flow::successors(host).first().copied().map(address));
        let handler = if event.cancel_activity == Some(false) {
            // Such a handler must end, or everything after the step would run twice.
            let then = if path.then == Then::Continue { Then::End } else { path.then.clone() };
            self.path_ending_in(&Path { then, ..path.clone() }, handle, Step::new(Kind::EndEvent))?
        } else {
            self.path(path, handle)?
        };
        event.next = if carries_on(&handler) { onward } else { handler.next };
        event.path = handler.path;
        self.apply(AttachEvent::new(id, event))
    }

    /// A new branch that starts at `beside`. Between a parallel split and its join an end must terminate the process,
    /// or the join would wait for ever.
    fn path(&mut self, path: &Path, beside: Handle) -> Lowered<Branch> {
        let mut end = Step::new(Kind::EndEvent);
        if flow::is_before_parallel_join(self.tx.view(beside)?) {
            end = end.with_event_definition(Kind::TerminateEventDefinition);
        }
        self.path_ending_in(path, beside, end)
    }

    fn path_ending_in(&mut self, path: &Path, beside: Handle, end: Step) -> Lowered<Branch> {
        let mut steps = path.new.iter().map(|new| self.step(new, Some(beside))).collect::<Lowered<Vec<_>>>()?;
        let mut next = None;
        match &path.then {
            Then::Continue => {}
            Then::End => steps.push(end),
            Then::EndAs(label) => steps.push(end.with_label(label)),
            Then::Goto(name) => {
                let target = self.node(name)?;
                // No flow may enter a start event, so going back to the start means going to what follows it.
                let target = if target.can_be_entered() { Some(target) } else { flow::successors(target).pop() };
                next = Some(address(target.ok_or(ModelError::Gone)?));
            }
        }
        let mut branch = Branch::new(steps);
        branch.next = next;
        Ok(branch)
    }
}

fn carries_on(branch: &Branch) -> bool {
    let last = branch.path.iter().flatten().last();
    branch.next.is_none() && last.is_none_or(|step| step.kind != Some(Kind::EndEvent.into()))
}
