//! Commands that add, remove and change steps.

use bpmn_edit::{DeleteElement, MergeTasks, RemoveBranch, SplitTask, UpdateBranch, UpdateElement};
use bpmn_ir::outline::{Step, StepType};
use bpmn_ir::{Element, Event, FlowNode, Handle, Kind, Model, SequenceFlow, TimerKind};

use super::places::{Gap, Subject};
use super::{Lowered, Lowering, address, addresses, flow, refusal, timer};
use crate::compact::command::{New, OneOrMore, Place, Type};
use crate::compact::duration;
use crate::compact::language::NEWEST;
use crate::words::plain;

impl Lowering<'_> {
    /// The outline's step for a new one that will stand near `beside`.
    pub(super) fn step(&mut self, new: &New, beside: Option<Handle>) -> Lowered<Step> {
        let catching = |trigger| Step::new(Kind::IntermediateCatchEvent).with_event_definition(trigger);
        let mut step = match new.kind {
            Some(Type::TimerEvent) => {
                let none = || refusal(format!("\"{}\" gives no length of time", new.name));
                catching(Kind::TimerEventDefinition).with_timer(duration::within(&new.name).ok_or_else(none)?)
            }
            Some(Type::MessageEvent) => catching(Kind::MessageEventDefinition),
            Some(Type::Step(kind)) => Step::default().with_kind(kind),
            None => Step::new(Kind::Task),
        };
        step.lane_id = new.lane.as_ref().map(|lane| self.lane(lane, beside)).transpose()?;
        Ok(step.with_label(&new.name))
    }

    pub(super) fn add(&mut self, new: &[New], place: &Place) -> Lowered {
        // Paths that end apart never meet, so each gets the steps.
        if let Place::Before(OneOrMore::More(names)) = place
            && names.len() > 1
            && self.nodes(names)?.iter().all(|node| node.kind() == Kind::EndEvent)
        {
            return names.iter().try_for_each(|end| self.add(new, &Place::Before(OneOrMore::One(end.clone()))));
        }
        let Some((first, others)) = new.split_first() else { return Ok(()) };
        let beside = match place {
            Place::ParallelTo(names) => self.nodes(names.names())?[0].handle(),
            _ => self.gap(place)?.beside,
        };
        let step = self.step(first, Some(beside))?;
        let first = self.put(Subject::New(step.into()), place)?;
        self.add_after(others, first)
    }

    pub(super) fn add_after(&mut self, new: &[New], mut last: Handle) -> Lowered {
        for new in new {
            let step = self.step(new, Some(last))?;
            last = self.put_in(Subject::New(step.into()), Gap::after(self.tx.view(last)?)?)?;
        }
        Ok(())
    }

    pub(super) fn delete(&mut self, steps: &[String]) -> Lowered {
        let handles = steps.iter().map(|step| self.element(step).map(Element::handle)).collect::<Lowered<Vec<_>>>()?;
        for handle in handles {
            // Deleting an earlier element may have removed this one too.
            let Ok(element) = self.tx.element(handle) else { continue };
            let activity = element.cast::<FlowNode<'_>>().filter(|node| node.kind().is_activity());
            let before = activity.and_then(|node| Some(flow::predecessors(node).first()?.handle()));
            // A parallel branch that would be left empty goes too.
            if activity.is_some_and(flow::is_whole_parallel_branch) {
                self.apply(RemoveBranch::new(address(element)))?;
            } else {
                self.apply(DeleteElement::new(address(element)))?;
            }
            self.shortened.extend(before);
        }
        Ok(())
    }

    /// Deletes a decision whose branches have all become empty, or a non-interrupting boundary event that now leads
    /// straight to an end event.
    pub(super) fn delete_if_idle(&mut self, handle: Handle) -> Lowered {
        let Ok(node) = self.tx.view::<FlowNode<'_>>(handle) else { return Ok(()) };
        let is_idle = match (node.cast::<Event<'_>>(), &flow::successors(node)[..]) {
            (Some(event), [next]) => {
                !event.is_interrupting() && event.host().is_some() && next.kind() == Kind::EndEvent
            }
            (None, [first, others @ ..]) => {
                node.kind() == Kind::ExclusiveGateway && !others.is_empty() && others.iter().all(|next| next == first)
            }
            _ => false,
        };
        if is_idle { self.apply(DeleteElement::new(address(node))) } else { Ok(()) }
    }

    /// Deletes the unnamed gateways that the commands left with nothing to split or join.
    pub(super) fn delete_spent_gateways(&mut self, original: &Model) -> Lowered {
        let is_spent = |gateway: FlowNode<'_>| match (&gateway.incoming()[..], &gateway.outgoing()[..]) {
            ([_], [onward]) => {
                gateway.label().or(onward.label()).is_none() && onward.child(Kind::ConditionExpression).is_none()
            }
            _ => false,
        };
        let busy = original.all::<FlowNode<'_>>().filter(|node| node.kind().is_gateway() && !is_spent(*node));
        for id in addresses(busy.collect()) {
            if self.model().find(&id).ok().and_then(Element::cast).is_some_and(is_spent) {
                self.apply(DeleteElement::new(id))?;
            }
        }
        Ok(())
    }

    pub(super) fn rename(&mut self, name: &str, to: &str) -> Lowered {
        let is_on_flow =
            self.model().all::<SequenceFlow<'_>>().any(|flow| flow.label().map(plain) == Some(plain(name)));
        let element = match self.element(name) {
            Err(_) if is_on_flow => return self.apply(UpdateBranch::new(name).with_condition(to)),
            element => element?,
        };
        let mut update = Step::update(address(element)).with_label(to);
        // A timer that is called "3 days" must not go on waiting for two.
        let waited = time_of(element, TimerKind::Duration);
        update.timer = waited.and_then(|time| duration::renamed(element.label()?, &time, to));
        self.names.add(to, element.handle());
        self.apply(UpdateElement::new(update))
    }

    pub(super) fn set_time(&mut self, event: &str, duration: &str) -> Lowered {
        let event = self.element(event)?;
        if event.child(Kind::TimerEventDefinition).is_none() {
            return Err(refusal(format!("{event} is no timer")));
        }
        let (mut new, mut old) = (timer(duration)?, time_of(event, TimerKind::Duration));
        // A timer that repeats goes on repeating, at the new interval.
        if let Some(cycle) = time_of(event, TimerKind::Cycle) {
            let parts = cycle.rsplit_once('/').filter(|(_, interval)| duration::timer(interval).is_some());
            let (repeats, interval) = parts.ok_or_else(|| refusal(format!("{event} has no interval to set")))?;
            let cycle = format!("{repeats}/{}", new.value.take().unwrap_or_default());
            (new, old) = (new.with_kind(TimerKind::Cycle).with_value(cycle), Some(interval.to_owned()));
        }
        let mut update = Step::update(address(event)).with_timer(new);
        update.label = event.label().and_then(|label| duration::relabelled(label, &old?, duration));
        self.apply(UpdateElement::new(update))
    }

    /// Changes a node's type. The join of a split changes too, or the two would no longer match.
    pub(super) fn retype(&mut self, step: &str, kind: StepType) -> Lowered {
        let node = self.node(step)?;
        if node.kind().is_gateway() != kind.0.is_gateway() {
            return Err(refusal(format!("{node} cannot become a {}", kind.0)));
        }
        let splits = node.kind().is_gateway() && node.outgoing().len() > 1;
        let join =
            flow::join_of_all(node).filter(|join| splits && join.kind() == node.kind() && join.outgoing().len() < 2);
        let ids = addresses([node].into_iter().chain(join).collect());
        ids.into_iter().try_for_each(|id| self.apply(UpdateElement::new(Step::update(id).with_kind(kind))))
    }

    /// The first new step is the old one under a new name, so it keeps its settings, messages and boundary events.
    pub(super) fn replace(&mut self, step: &str, with: &[New]) -> Lowered {
        let node = self.node(step)?;
        let (old, id, is_task) = (node.handle(), address(node), node.kind().is_task());
        let is_activity = |new: &New| new.kind.is_none_or(|it| matches!(it, Type::Step(kind) if kind.0.is_activity()));
        let Some((first, others)) = with.split_first() else { return Err(refusal("nothing replaces the step")) };
        // An event or a sub-process under a new name would still do what it did.
        if !is_activity(first) || !node.kind().is_activity() || node.kind().is_sub_process() {
            self.add_after(with, old)?;
            return self.apply(DeleteElement::new(id));
        } else if others.is_empty() || !is_task || !others.iter().all(is_activity) {
            self.describe(old, first)?;
            return self.add_after(others, old);
        }
        self.apply(SplitTask::new(id, with.iter().map(|new| new.name.clone()).collect::<Vec<_>>()))?;
        let mut part = Some(old);
        for new in with {
            let Some(handle) = part else { break };
            self.describe(handle, new)?;
            part = flow::successors(self.tx.view(handle)?).first().map(|next| next.handle());
        }
        Ok(())
    }

    pub(super) fn merge(&mut self, steps: &[String], into: &New) -> Lowered {
        let nodes = self.in_flow_order(steps)?;
        let handles: Vec<_> = nodes.iter().map(|node| node.handle()).collect();
        self.apply(MergeTasks::new(addresses(nodes), &into.name))?;
        match handles.into_iter().find(|&task| self.tx.element(task).is_ok()) {
            Some(merged) => self.describe(merged, into),
            None => Ok(()),
        }
    }

    /// Gives an existing activity the name of a new step, and its type and lane if it states them.
    fn describe(&mut self, activity: Handle, new: &New) -> Lowered {
        let mut update = self.step(new, Some(activity))?.with_id(self.id_of(activity)?);
        update.kind = update.kind.filter(|_| new.kind.is_some());
        self.names.add(&new.name, activity);
        self.names.add(NEWEST, activity);
        let is_named = self.tx.element(activity)?.label() == Some(new.name.as_str());
        if is_named && new.kind.is_none() && new.lane.is_none() {
            Ok(())
        } else {
            self.apply(UpdateElement::new(update))
        }
    }
}

/// What a timer event waits for, as the file says it, if it has a time of this kind.
fn time_of(event: Element<'_>, kind: TimerKind) -> Option<String> {
    let trigger = event.cast::<Event<'_>>()?.trigger(Kind::TimerEventDefinition)?;
    trigger.timer().filter(|(own, _)| *own == kind).map(|(_, time)| time.trim().to_owned())
}
