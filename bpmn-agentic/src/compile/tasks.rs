//! An agent's task becomes a service task, and its reflection a review with a bounded loop back.

use bpmn_ir::{Handle, Kind, ModelError};

use super::conditions::Test;
use super::plan::Task;
use super::{Done, Rewriter};
use crate::Job;
use crate::agent::name;
use crate::job::Duty;

impl Rewriter<'_> {
    pub(super) fn task(&mut self, Task { node, work, review }: &Task) -> Done {
        let step = self.service_task_for(*node)?;
        self.assign(step, work)?;
        let (Some((review, lane)), Duty::Work { rounds, .. }) = (review, &work.duty) else { return Ok(()) };
        self.reflect(step, review, *lane, *rounds)
    }

    /// A task that sends or receives goes on doing so, and the agent works before or after that.
    fn service_task_for(&mut self, node: Handle) -> Done<Handle> {
        let label = name(self.tx.element(node)?);
        match self.node(node)?.kind() {
            Kind::SendTask => self.before(node, Kind::ServiceTask, "work", &label),
            Kind::ReceiveTask => self.after(node, Kind::ServiceTask, "work", &label),
            _ => self.tx.retype(node, Kind::ServiceTask).map(|()| node),
        }
    }

    fn reflect(&mut self, task: Handle, job: &Job, lane: Option<Handle>, rounds: u32) -> Done {
        if self.incoming(task)?.is_empty() {
            let reason = "has no flow before it, so its review has nowhere to loop back to; connect it";
            return Err(ModelError::unsuitable(self.tx.element(task)?, reason));
        }
        let label = format!("Review: {}", name(self.tx.element(task)?));
        let onward = self.ensure_exit(task)?;
        let again = self.before(task, Kind::ExclusiveGateway, "again", "")?;
        let review =
            self.after(task, if job.needs_human() { Kind::UserTask } else { Kind::ServiceTask }, "review", &label)?;
        let verdict = self.beside(task, Kind::ExclusiveGateway, "verdict", "Redo?")?;
        self.put_after(review, verdict)?;
        self.hand_to(review, lane)?;
        self.hand_to(verdict, lane)?;
        self.assign(review, job)?;

        let back = self.tx.connect(verdict, again)?;
        self.tx.set_label(back, "yes")?;
        self.require(back, Test::Rejected { key: &job.key, rounds })?;
        if self.tx.element(onward)?.label().is_none() {
            self.tx.set_label(onward, "no")?;
        }
        self.tx.set_default(onward, true)
    }
}
