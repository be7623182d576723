//! Commands about decisions, their branches, and the handlers of boundary events.

use bpmn_edit::{AddBranch, AttachEvent, MakeOptional, RedirectBranch};
use bpmn_ir::outline::{Branch, Step};
use bpmn_ir::paths::walk;
use bpmn_ir::text::one_line;
use bpmn_ir::{Event, FlowNode, Handle, Kind, ModelError, SequenceFlow};

use super::places::{Gap, Subject};
use super::{Fault, Lowered, Lowering, address, flow, refusal};
use crate::compact::command::{New, Path, Place, Then, Way};
use crate::compact::language::MISSING;
use crate::words::plain;

impl Lowering<'_> {
    /// The one flow out of a gateway that has this label, or that leads to the step with this name.
    pub(super) fn branch<'s>(&'s self, gateway: &str, branch: &str) -> Lowered<SequenceFlow<'s>> {
        let (split, step) = (self.node(gateway)?, self.node(branch).ok());
        let leads_to_step = |flow: SequenceFlow<'s>, passes: fn(Kind) -> bool| {
            let onward =
                |at: FlowNode<'s>| if at != split && passes(at.kind()) { flow::successors(at) } else { Vec::new() };
            walk(flow.target(), onward).any(|at| Some(at) == step)
        };
        // "> 100" and "<= 100" differ only in their symbols, so the exact label comes first.
        let ways: [&dyn Fn(SequenceFlow<'s>) -> bool; 4] = [
            &|flow| flow.label().is_some_and(|label| one_line(label) == branch),
            &|flow| flow.label().is_some_and(|label| plain(label) == plain(branch)),
            &|flow| leads_to_step(flow, Kind::is_gateway),
            &|flow| leads_to_step(flow, |_| true),
        ];
        for fits in ways {
            match split.outgoing().into_iter().filter(|&flow| fits(flow)).collect::<Vec<_>>()[..] {
                [] => {}
                [only] => return Ok(only),
                _ => return Err(refusal(format!("\"{branch}\" fits several branches of \"{gateway}\""))),
            }
        }
        match branch.starts_with(MISSING) {
            true => Err(Fault::Absent(branch.to_owned())),
            false => Err(refusal(format!("\"{gateway}\" has no branch \"{branch}\""))),
        }
    }

    /// The id of the node that a flow to `name` enters. No flow may enter a start event, so going back to the start means
    /// going to what follows it.
    pub(super) fn target(&self, name: &str) -> Lowered<String> {
        let node = self.node(name)?;
        let target = if node.kind() == Kind::StartEvent { flow::successors(node).pop() } else { None };
        Ok(address(target.unwrap_or(node)))
    }

    pub(super) fn branch_id(&self, gateway: &str, branch: &str) -> Lowered<String> {
        self.branch(gateway, branch).map(address)
    }

    /// Redirects the flow after a step to another node.
    pub(super) fn jump(&mut self, after: &str, to: &str) -> Lowered {
        let [flow] = self.node(after)?.outgoing()[..] else {
            return Err(refusal(format!("\"{after}\" has no single way on")));
        };
        self.apply(RedirectBranch::new(address(flow), self.target(to)?))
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
        let added = self.apply_adding(optional.with_condition(labels[0]).with_else_condition(labels[1]))?;
        let Some((first, others)) = otherwise.split_first() else { return Ok(()) };
        let mut flows = added.iter().filter_map(|&flow| self.tx.view::<SequenceFlow<'_>>(flow).ok());
        let gap = Gap::on(flows.rfind(|flow| flow.label() == Some(labels[1].as_str())).ok_or(ModelError::Gone)?)?;
        let step = self.step(first, Some(gap.beside))?;
        let first = self.put_in(Subject::New(step.into()), gap)?;
        self.add_after(others, first)
    }

    pub(super) fn add_branch(&mut self, gateway: &str, when: &str, path: &Path) -> Lowered {
        let split = self.node(gateway)?;
        let (handle, id) = (split.handle(), address(split));
        let end = end(flow::is_before_parallel_join(split));
        let is_parallel = split.kind() == Kind::ParallelGateway;
        let branch = match is_parallel {
            true => self.path(&Path { then: Then::Continue, ..path.clone() }, handle, end)?,
            false => self.path(path, handle, end)?.with_condition(when),
        };
        let must_join = path.then == Then::Continue && !is_parallel;
        let added = self.apply_adding(AddBranch::new(id, branch))?;
        // The operation ends a branch that has no join to go to.
        if must_join && added.iter().any(|&it| self.tx.element(it).is_ok_and(|it| it.kind() == Kind::EndEvent)) {
            return Err(refusal(format!(
                "the branches of \"{gateway}\" do not meet; say where the new one goes, or end it"
            )));
        }
        Ok(())
    }

    pub(super) fn add_decision(&mut self, question: &str, place: &Place, ways: &[Way]) -> Lowered {
        let (gap, mut ways) = (self.gap(place)?, ways.to_vec());
        let next = gap.next.map(|next| self.tx.view::<FlowNode<'_>>(next)).transpose()?;
        let is_join = |node: FlowNode<'_>| node.kind() == Kind::ParallelGateway && node.incoming().len() > 1;
        let end = end(next.is_some_and(|next| is_join(next) || flow::is_before_parallel_join(next)));
        if let Some(next) = next {
            self.settle(&mut ways, next)?;
        }
        if ways.iter().all(|way| way.path.new.is_empty() && way.path.then == Then::Continue) {
            return Err(refusal("all branches do the same; to skip a step, make it optional"));
        }
        let branch = |way: &Way| Ok(self.path(&way.path, gap.beside, end.clone())?.with_condition(&way.when));
        let branches = ways.iter().map(branch).collect::<Lowered<Vec<_>>>()?;
        let has_join = branches.iter().filter(|branch| carries_on(branch)).count() > 1;
        let decision = Step::new(Kind::ExclusiveGateway).with_label(question).with_has_join(has_join);
        self.put_in(Subject::New(decision.with_branches(branches).into()), gap).map(drop)
    }

    /// Makes the branches of a new decision carry on where they only say what follows anyway, from `next` on.
    ///
    /// A branch may end in those steps. They stay where they are, and the branches that lack them go past them.
    fn settle(&self, ways: &mut [Way], next: FlowNode<'_>) -> Lowered {
        let is_next = |name: &str| self.node(name).ok() == Some(next);
        let following: Vec<_> = flow::sequence_around(next).into_iter().skip_while(|&node| node != next).collect();
        let mut repeated = Vec::new();
        for Way { path: Path { new, then }, .. } in ways.iter_mut() {
            let tail = new.split_off(new.iter().position(|step| is_next(&step.name)).unwrap_or(new.len()));
            let is_as_drawn = tail.len() <= following.len()
                && tail.iter().zip(&following).all(|(step, node)| self.node(&step.name).ok() == Some(*node));
            if !tail.is_empty() && (!is_as_drawn || *then != Then::Continue) {
                return Err(refusal(format!("{next} exists; a branch can only go to it, or carry on")));
            }
            repeated.push(tail.len());
        }
        let most = repeated.iter().copied().max().unwrap_or_default();
        let beyond = most.checked_sub(1).and_then(|last| flow::successors(following[last]).pop());
        for (Way { path: Path { then, .. }, .. }, count) in ways.iter_mut().zip(repeated) {
            if count > 0 && count < most {
                return Err(refusal(format!("the branches differ in the steps from {next} on")));
            } else if matches!(then, Then::Goto(name) if is_next(name)) {
                *then = Then::Continue;
            } else if let Some(beyond) = beyond.filter(|_| count == 0 && *then == Then::Continue) {
                *then = Then::Goto(self.names.of_element(beyond.handle()).ok_or(ModelError::Gone)?.to_owned());
            }
        }
        // The end that follows must not be cut off. If it has a name, it must be clear which branch takes it.
        let is_plain_end =
            next.kind() == Kind::EndEvent && next.cast().is_some_and(|end: Event<'_>| end.triggers().next().is_none());
        if is_plain_end && ways.iter().all(|way| way.path.then != Then::Continue) {
            let mut ending: Vec<_> = ways.iter_mut().filter(|way| way.path.then == Then::End).collect();
            let is_clear = ending.len() == 1 || next.label().is_none();
            if let Some(way) = ending.last_mut().filter(|_| is_clear) {
                way.path.then = Then::Continue;
            }
        }
        Ok(())
    }

    pub(super) fn attach(&mut self, host: &str, mut event: Step, path: &Path) -> Lowered {
        let host = self.node(host)?;
        let (handle, id, onward) = (host.handle(), address(host), flow::successors(host).first().copied().map(address));
        let handler = if event.cancel_activity == Some(false) {
            // Such a handler must end, or everything after the step would run twice.
            let then = if path.then == Then::Continue { Then::End } else { path.then.clone() };
            self.path(&Path { then, ..path.clone() }, handle, end(false))?
        } else {
            let end = end(flow::is_before_parallel_join(host));
            self.path(path, handle, end)?
        };
        event.next = if carries_on(&handler) { onward } else { handler.next };
        event.path = handler.path;
        self.apply(AttachEvent::new(id, event))
    }

    /// A new branch that starts at `beside`, with `end` if it ends.
    fn path(&mut self, path: &Path, beside: Handle, end: Step) -> Lowered<Branch> {
        let mut steps = path.new.iter().map(|new| self.step(new, Some(beside))).collect::<Lowered<Vec<_>>>()?;
        let mut next = None;
        match &path.then {
            Then::Continue => {}
            Then::End => steps.push(end),
            Then::EndAs(label) => steps.push(end.with_label(label)),
            Then::Goto(name) => next = Some(self.target(name)?),
        }
        let mut branch = Branch::new(steps);
        branch.next = next;
        Ok(branch)
    }
}

/// Between a parallel split and its join an end must terminate the process, or the join would wait for ever.
fn end(is_in_parallel: bool) -> Step {
    let end = Step::new(Kind::EndEvent);
    if is_in_parallel { end.with_event_definition(Kind::TerminateEventDefinition) } else { end }
}

fn carries_on(branch: &Branch) -> bool {
    let last = branch.path.iter().flatten().last();
    branch.next.is_none() && last.is_none_or(|step| step.kind != Some(Kind::EndEvent.into()))
}
