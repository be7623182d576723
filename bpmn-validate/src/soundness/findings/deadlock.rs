//! Who waits in a state in which nothing can move, for what, and where that was lost.

use bpmn_ir::{Element, Handle, Kind, RunStep, Severity};
use rustc_hash::FxHashSet;

use super::{Finding, Findings, problem};
use crate::soundness::net::{Place, Role, closure};
use crate::soundness::run::{Run, name};
use crate::soundness::search::State;

/// Of the flows that a node waits for, no more than these are named.
const MOST_TOLD: usize = 3;

struct Waiter {
    node: Handle,
    held: Vec<Place>,
    missing: Vec<Place>,
}

impl<'a> Findings<'a> {
    pub(super) fn deadlock(&self, state: State) -> Finding {
        let run = self.run(&self.search.path_to(state));
        let waiters = self.waiters(&run);
        // One who waits for another waiter is not the cause, unless they all do.
        let awaited = |waiter: &Waiter| {
            let upstream = self.upstream(waiter.node, &waiter.missing);
            let holds_up =
                |other: &&Waiter| other.node != waiter.node && other.held.iter().any(|p| upstream.contains(p));
            waiters.iter().find(holds_up)
        };
        let is_join = |waiter: &&Waiter| waiter.missing.iter().any(|&place| self.net.role(place) == Role::Flow);
        let by_suspicion = || waiters.iter().filter(is_join).chain(&waiters);
        let Some(waiter) = by_suspicion().find(|waiter| awaited(waiter).is_none()).or(by_suspicion().next()) else {
            let last = run.tokens.keys().last().map(|&place| self.element(self.net.spots[place].element));
            let stuck = last.unwrap_or(self.model.root());
            let message = format!("a token stays at {stuck} for ever");
            let problem = problem("deadlock", Severity::Error, &[stuck], message, "lead it on to an end event");
            return (problem.with_run(run.tell(0..run.steps.len(), &[])), None);
        };

        let culprit = self.element(waiter.node);
        let source = |place: &Place| Some(self.element(self.net.spots[*place].element).ends()?.0);
        let sources: Vec<_> = waiter.missing.iter().filter_map(source).take(MOST_TOLD).collect();
        let more = (waiter.missing.len() > MOST_TOLD).then(|| format!("{} more", waiter.missing.len() - MOST_TOLD));
        let names: Vec<_> = sources.iter().map(|&source| name(source)).chain(more).collect();
        let (wanted, hint) = if is_join(&waiter) {
            let hint =
                "a parallel join needs a token on every flow into it, so merge alternatives with an exclusive gateway";
            (format!("a token from {}", names.join(" and ")), hint)
        } else {
            let hint = "send the message on every path, or wait at an event-based gateway that has another way out";
            (format!("a message from {}", names.join(" or ")), hint)
        };
        // A decision explains more than a step that merely came and went.
        let losses = waiter.missing.iter().take(MOST_TOLD).filter_map(|&place| self.lost_at(&run, waiter.node, place));
        let loss = losses
            .filter(|&step| run.choice(step).is_some() || run.node(step).kind().is_event())
            .max_by_key(|&step| (run.choice(step).is_some(), step));
        let (cause, reason) = match (loss, awaited(waiter)) {
            (Some(step), _) => (Some(run.node(step)), format!(", {}", turn(&run, step))),
            (None, Some(other)) => {
                (Some(self.element(other.node)), format!(", while {} waits too", self.element(other.node)))
            }
            (None, None) => (None, ", which nothing is left to bring".to_owned()),
        };
        let named: Vec<_> = std::iter::once(culprit).chain(cause).collect();
        let held = [waiter].into_iter().chain(awaited(waiter)).flat_map(|waiter| &waiter.held);
        let mut told = run.tell(held.flat_map(|&place| run.causes(place)).chain(loss), &named);
        told.push(RunStep::new(format!("{} waits", name(culprit)), [culprit]));
        let message = format!("{culprit} waits for ever for {wanted}{reason}");
        (problem("deadlock", Severity::Error, &named, message, hint).with_run(told), cause.map(Element::handle))
    }

    fn waiters(&self, run: &Run<'a>) -> Vec<Waiter> {
        let mut waiters: Vec<Waiter> = Vec::new();
        let held = run.tokens.keys().filter(|&&place| matches!(self.net.role(place), Role::Flow | Role::Running));
        for &place in held {
            let consumers = self.consumers[place].iter().map(|&index| &self.net.transitions[index]);
            // The events on a running activity wait no more than the activity does.
            let is_own = |node: Handle| self.net.role(place) == Role::Flow || node == self.net.spots[place].element;
            for transition in consumers.filter(|transition| is_own(transition.node)) {
                let missing = transition.inputs.iter().copied().filter(|input| !run.tokens.contains_key(input));
                let known = waiters.iter().position(|waiter| waiter.node == transition.node);
                waiters.extend(known.is_none().then(|| Waiter {
                    node: transition.node,
                    held: vec![],
                    missing: vec![],
                }));
                let at = known.unwrap_or(waiters.len() - 1);
                waiters[at].held.push(place);
                waiters[at].missing.extend(missing);
                waiters[at].missing.sort_unstable();
                waiters[at].missing.dedup();
            }
        }
        waiters.retain(|waiter| !waiter.missing.is_empty());
        waiters
    }

    /// The places from which a token could have brought what `waiter` lacks.
    fn upstream(&self, waiter: Handle, missing: &[Place]) -> FxHashSet<Place> {
        closure(missing.iter().copied(), |place| {
            let producers = self.producers[place].iter().map(|&index| &self.net.transitions[index]);
            // One that only looks at a message does not send it.
            let producers = producers.filter(move |it| it.node != waiter && !it.inputs.contains(&place));
            producers.flat_map(|transition| transition.inputs.iter().copied())
        })
    }

    /// The last step that led a token away from what `waiter` lacks.
    fn lost_at(&self, run: &Run<'a>, waiter: Handle, missing: Place) -> Option<usize> {
        let upstream = self.upstream(waiter, &[missing]);
        let leads_there = |place: Place| self.net.role(place) != Role::Message && upstream.contains(&place);
        (0..run.steps.len()).rev().find(|&at| {
            let step = &run.steps[at];
            run.node(at).kind() != Kind::Process
                && run.node(at).handle() != waiter
                && step.taken.iter().any(|&(place, _)| leads_there(place))
                && !step.marked.iter().any(|&place| leads_there(place) || place == missing)
        })
    }
}

fn turn(run: &Run<'_>, step: usize) -> String {
    let node = run.node(step);
    run.choice(step).map_or_else(|| format!("once {node} has happened"), |choice| format!("once {node} takes {choice}"))
}
