//! The rounds of a policy that wait become a loop around its deciding step: user tasks for the people, and timers.

use bpmn_ir::outline::{Step, Timer};
use bpmn_ir::{Handle, Kind, TimerKind};

use super::conditions::Test;
use super::{Done, Rewriter};
use crate::governance::Bound;
use crate::policy::{Round, Time};

impl Rewriter<'_> {
    /// The deciding step names the round that it waits for, and is visited again once that is over.
    pub(super) fn await_votes(&mut self, step: Handle, key: &str, bound: &Bound) -> Done {
        let mut rounds = bound.policy.rounds();
        rounds.retain(|round| round.least_time.is_some() || round.people().next().is_some());
        if rounds.is_empty() {
            return Ok(());
        }
        let onward = self.ensure_exit(step)?;
        let again = self.before(step, Kind::ExclusiveGateway, "again", "")?;
        let check = self.after(step, Kind::ExclusiveGateway, "awaits", "Decided?")?;
        self.tx.set_default(onward, true)?;
        if self.tx.element(onward)?.label().is_none() {
            self.tx.set_label(onward, "yes")?;
        }
        for round in rounds {
            let (first, last) = self.round(step, key, round, bound)?;
            let flow = self.tx.connect(check, first)?;
            self.tx.set_label(flow, &format!("waits for {}", round.name))?;
            self.require(flow, Test::Awaits { key, round: round.number })?;
            self.tx.connect(last, again)?;
        }
        Ok(())
    }

    /// Adds a round's votes and its least time side by side, and returns the first and the last node of all that.
    fn round(&mut self, step: Handle, key: &str, round: &Round, bound: &Bound) -> Done<(Handle, Handle)> {
        let mut branches = Vec::new();
        for (at, voter) in round.people() {
            let lane = bound.people.iter().find(|(name, _)| name == voter.agent.name()).map(|(_, lane)| *lane);
            branches.push(self.vote(step, key, round, at, lane)?);
        }
        if let Some(time) = &round.least_time {
            let wait = self.beside(step, Kind::IntermediateCatchEvent, "wait", "Least time passed")?;
            self.set_timer(wait, time)?;
            branches.push((wait, wait));
        }
        if let [only] = branches[..] {
            return Ok(only);
        }
        let split = self.beside(step, Kind::ParallelGateway, "ask", "")?;
        let join = self.beside(step, Kind::ParallelGateway, "heard", "")?;
        for (first, last) in branches {
            self.tx.connect(split, first)?;
            self.tx.connect(last, join)?;
        }
        Ok((split, join))
    }

    fn vote(
        &mut self,
        step: Handle,
        key: &str,
        round: &Round,
        voter: usize,
        lane: Option<Handle>,
    ) -> Done<(Handle, Handle)> {
        let (variable, name) = (round.vote_variable(key, voter), round.voters[voter].agent.name());
        let task =
            self.beside(step, Kind::UserTask, &variable[key.len() + 1..], &format!("{name} votes: {}", round.name))?;
        let advice =
            format!("`{variable}` to the number of one of `{key}_proposals`, counted from 1, or to 0 against all");
        self.tx.set_documentation(task, &format!("Set {advice}."))?;
        self.tx.note(format!("{} must set {advice}", self.tx.element(task)?));
        self.hand_to(task, lane)?;
        let Some(time) = &round.deadline else { return Ok((task, task)) };
        let deadline = self.beside(task, Kind::BoundaryEvent, "deadline", "Deadline")?;
        self.tx.set_host(deadline, task)?;
        self.set_timer(deadline, time)?;
        let over = self.beside(task, Kind::ExclusiveGateway, "over", "")?;
        self.tx.connect(task, over)?;
        self.tx.connect(deadline, over)?;
        Ok((task, over))
    }

    fn set_timer(&mut self, event: Handle, time: &Time) -> Done {
        let timer = match time {
            Time::Duration(value) => Timer::default().with_kind(TimerKind::Duration).with_value(value),
            Time::Date(value) => Timer::default().with_kind(TimerKind::Date).with_value(value),
        };
        self.tx.set_fields(event, &Step::default().with_timer(timer))
    }
}
