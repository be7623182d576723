//! A merge becomes a deciding step. For `fastest`, the branches race in a sub-process that the first result ends.

use bpmn_ir::outline::Step;
use bpmn_ir::paths::{predecessors, successors, walk};
use bpmn_ir::{Element, FlowNode, Handle, Kind, ModelError};

use super::conditions::Test;
use super::messages::message_of;
use super::plan::Merge;
use super::{Done, Rewriter};
use crate::Strategy;
use crate::agent::{is_human_task, lane, name};

impl Rewriter<'_> {
    /// `last` is the node after which all proposals are there.
    pub(super) fn merge(&mut self, merge: &Merge, last: Handle) -> Done {
        let how = merge
            .governance
            .as_ref()
            .map_or_else(|| merge.strategy.word().replace('-', " "), |it| it.policy.name().to_owned());
        let label = format!("Decide: {how}");
        let raced = merge.block.filter(|_| merge.strategy == Strategy::Fastest);
        let raced = raced.map(|(split, join)| self.race(merge, split, join).map(|race| (race, join))).transpose()?;
        let step = match raced {
            // The join has one incoming flow now, so it can become the deciding step, and keep its id and its vendor
            // data.
            Some((_, join)) if join == last => {
                self.only_exit(join)?;
                self.tx.retype(join, Kind::ServiceTask)?;
                self.tx.set_label(join, &label).map(|()| join)?
            }
            Some((race, join)) => {
                self.move_exit(join, race)?;
                self.tx.remove(join)?;
                self.after(last, Kind::ServiceTask, "decide", &label)?
            }
            None => self.after(last, Kind::ServiceTask, "decide", &label)?,
        };
        self.hand_to(step, merge.lane)?;
        self.assign(step, &merge.job)?;
        if let Some(bound) = &merge.governance {
            return self.await_votes(step, &merge.job.key, bound);
        }
        let later = merge.replies.len().saturating_sub(1);
        if merge.strategy == Strategy::Fastest && later > 0 { self.wait_on(merge, last, step, later) } else { Ok(()) }
    }

    /// The first reply may say that its agent failed. Then the next one is waited for, until there are no more.
    fn wait_on(&mut self, merge: &Merge, receiver: Handle, first: Handle, later: usize) -> Done {
        let (label, message) =
            (name(self.tx.element(first)?), message_of(self.tx.element(receiver)?).map(Element::handle));
        self.ensure_exit(first)?;
        let (done, mut step) = (self.after(first, Kind::ExclusiveGateway, "done", "")?, first);
        for _ in 0..later {
            let check = self.beside(first, Kind::ExclusiveGateway, "check", "Result?")?;
            self.put_after(step, check)?;
            let next = self.beside(receiver, Kind::IntermediateCatchEvent, "next", "Next reply received")?;
            self.wait_for(next, message)?;
            self.branch_on_result(check, std::slice::from_ref(&merge.job.key), next)?;
            step = self.beside(first, Kind::ServiceTask, "again", &label)?;
            self.assign(step, &merge.job)?;
            self.tx.connect(next, step)?;
            self.tx.connect(step, done)?;
        }
        Ok(())
    }

    /// Gives a gateway's only outgoing flow the condition that there is a result, and adds a default flow to
    /// `otherwise`.
    fn branch_on_result(&mut self, gateway: Handle, keys: &[String], otherwise: Handle) -> Done {
        let (yes, no) = (self.outgoing(gateway)?[0], self.tx.connect(gateway, otherwise)?);
        self.require(yes, Test::HasResult { keys })?;
        self.tx.set_default(no, true)?;
        self.tx.set_label(yes, "yes")?;
        self.tx.set_label(no, "no")
    }

    fn race(&mut self, merge: &Merge, split: Handle, join: Handle) -> Done<Handle> {
        let mut inside = self.between(split, join)?;
        let label = self.node(split)?.label().map_or_else(|| "First result wins".to_owned(), str::to_owned);
        let race = self.before(split, Kind::SubProcess, "race", &label)?;
        let start = self.beside(split, Kind::StartEvent, "start", "")?;
        self.outgoing(race)?.into_iter().try_for_each(|flow| self.tx.set_source(flow, start))?;
        self.tx.set_label(split, "")?;
        inside.push(start);
        // The lanes will not show inside, so the branches take their names.
        for flow in self.outgoing(split)? {
            let view = self.tx.element(flow)?;
            let agent = view.ends().and_then(|(_, first)| lane(first.cast()?)).filter(|_| view.label().is_none());
            if let Some(agent) = agent {
                self.tx.set_label(flow, &name(agent.element()))?;
            }
        }
        for flow in self.incoming(join)? {
            let keys = merge.finishes.iter().find(|(finish, _)| *finish == flow).map(|(_, keys)| keys.as_slice());
            inside.extend(self.finish_line(flow, keys.unwrap_or_default(), join)?);
        }
        for &node in &inside {
            let view = self.node(node)?;
            if let Some(lane) = lane(view).filter(|_| is_human_task(view)) {
                self.tx
                    .note(format!("{view} moves into a race, which has no lanes; assign it to {lane} in your engine"));
            }
        }
        self.tx.connect(race, join)?;
        let flows = inside.iter().map(|&node| self.outgoing(node)).collect::<Done<Vec<_>>>()?.concat();
        inside.iter().try_for_each(|&node| self.tx.set_lane(node, None))?;
        inside.into_iter().chain(flows).try_for_each(|part| self.tx.relocate(part, race, None)).map(|()| race)
    }

    /// The split and the nodes on its branches.
    fn between(&self, split: Handle, join: Handle) -> Done<Vec<Handle>> {
        let (split, join) = (self.node(split)?, self.node(join)?);
        let inside: Vec<_> = walk([split], |node| successors(node).filter(move |&next| next != join)).collect();
        let is_entered =
            |node: &&FlowNode<'_>| predecessors(**node).any(|before| inside.contains(&before) == (**node == split));
        match inside.iter().chain([&join]).find(is_entered) {
            Some(node) => {
                let reason = format!(
                    "has a flow into or out of the race that {split} starts; let all its branches end at {join}"
                );
                Err(ModelError::unsuitable(node, reason))
            }
            None => Ok(inside.iter().map(|node| node.handle()).collect()),
        }
    }

    /// Ends a branch, and with it the race, unless the branch has no result. Returns the new nodes.
    fn finish_line(&mut self, flow: Handle, keys: &[String], join: Handle) -> Done<Vec<Handle>> {
        let (last, _) = self.tx.element(flow)?.ends().ok_or(ModelError::Gone)?;
        let is_empty = is_the_split(last);
        let won = self.beside(join, Kind::EndEvent, "won", if is_empty { "No result" } else { "Won" })?;
        self.tx.set_target(flow, won)?;
        if !is_empty {
            self.tx.set_fields(won, &Step::default().with_event_definition(Kind::TerminateEventDefinition))?;
        }
        if keys.is_empty() {
            return Ok(vec![won]);
        }
        let check = self.before(won, Kind::ExclusiveGateway, "check", "Result?")?;
        let failed = self.beside(join, Kind::EndEvent, "failed", "No result")?;
        self.branch_on_result(check, keys, failed)?;
        Ok(vec![won, check, failed])
    }
}

/// Whether the last node of a branch is a split, so that the branch is nothing but a flow.
fn is_the_split(last: Element<'_>) -> bool {
    let node = last.cast::<FlowNode<'_>>().filter(|node| crate::paths::can_collaborate(node.kind()));
    node.is_some_and(|node| node.outgoing().len() > 1 && node.incoming().len() == 1)
}
