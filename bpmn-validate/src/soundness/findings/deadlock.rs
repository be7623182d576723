//! Explains a deadlock: which node waits, for what, and at which step that was lost.

use bpmn_ir::{Element, Handle, Kind, Problem, RunStep, Severity};
use bpmn_tokens::net::{Place, Role, reachable};
use rustc_hash::FxHashSet;

use super::sketch::is_sketched;
use super::{Finding, Findings, problem};
use crate::soundness::search::State;
use crate::soundness::trace::{Trace, name};

/// A message names at most this many of the flows that a node waits for.
const MAX_NAMED: usize = 3;

/// A node of which some input places are marked and others are not.
struct Waiter {
    node: Handle,
    marked: Vec<Place>,
    missing: Vec<Place>,
}

impl<'a> Findings<'a> {
    pub(super) fn deadlock(&self, state: State) -> Finding {
        let trace = self.trace_to(state);
        let waiters = self.waiters(&trace);
        // A node that waits for another waiter is not the cause, unless they all do. Joins are suspected first.
        let suspects = || waiters.iter().filter(|waiter| self.is_join(waiter)).chain(&waiters);
        let Some(waiter) = suspects().find(|it| self.blocker(it, &waiters).is_none()).or(suspects().next()) else {
            return (self.stuck_token(&trace), None);
        };
        let (culprit, blocker) = (self.element(waiter.node), self.blocker(waiter, &waiters));
        let loss = self.decisive_step(&trace, waiter);
        let (cause, reason) = match (loss, blocker.map(|blocker| self.element(blocker.node))) {
            (Some(step), _) => (Some(trace.node(step)), describe_loss(&trace, step)),
            (None, Some(blocker)) => (Some(blocker), format!("while {blocker} waits too")),
            (None, None) => (None, "which nothing is left to bring".to_owned()),
        };
        let named: Vec<_> = std::iter::once(culprit).chain(cause).collect();
        let marked = std::iter::once(waiter).chain(blocker).flat_map(|waiter| &waiter.marked);
        let mut steps = trace.describe(marked.flat_map(|&place| trace.causes(place)).chain(loss), &named);
        steps.push(RunStep::new(format!("{} waits", name(culprit)), [culprit]));
        let (wanted, hint) = self.describe_missing(waiter);
        let message = format!("{culprit} waits for ever for {wanted}, {reason}");
        let (severity, hint) = match waiter.missing.iter().any(|&place| self.is_sketched_message(place)) {
            true => (Severity::Warning, "complete the pool that is only sketched, or make it a black box"),
            false => (Severity::Error, hint),
        };
        (problem("deadlock", severity, &named, message, hint).with_run(steps), cause.map(Element::handle))
    }

    /// Reports a deadlock in which no node waits, because a token has no consumer at all.
    fn stuck_token(&self, trace: &Trace<'a>) -> Problem {
        let stuck = trace.marking.keys().last().map_or(self.model.root(), |&place| self.element_of(place));
        let message = format!("a token stays at {stuck} for ever");
        let problem = problem("deadlock", Severity::Error, &[stuck], message, "lead it on to an end event");
        problem.with_run(trace.describe(0..trace.steps.len(), &[]))
    }

    /// Returns what a node waits for in words, and the hint that goes with it.
    fn describe_missing(&self, waiter: &Waiter) -> (String, &'static str) {
        let sources = waiter.missing.iter().filter_map(|&place| Some(name(self.element_of(place).ends()?.0)));
        let more = (waiter.missing.len() > MAX_NAMED).then(|| format!("{} more", waiter.missing.len() - MAX_NAMED));
        let names: Vec<_> = sources.take(MAX_NAMED).chain(more).collect();
        if self.is_join(waiter) {
            let hint =
                "a parallel join needs a token on every flow into it, so merge alternatives with an exclusive gateway";
            (format!("a token from {}", names.join(" and ")), hint)
        } else {
            let hint = "send the message on every path, or wait at an event-based gateway that has another way out";
            (format!("a message from {}", names.join(" or ")), hint)
        }
    }

    fn is_sketched_message(&self, place: Place) -> bool {
        self.net.role(place) == Role::Message && is_sketched(self.element_of(place))
    }

    fn is_join(&self, waiter: &Waiter) -> bool {
        waiter.missing.iter().any(|&place| self.net.role(place) == Role::Flow)
    }

    fn waiters(&self, trace: &Trace<'a>) -> Vec<Waiter> {
        let mut waiters: Vec<Waiter> = Vec::new();
        let marked = trace.marking.keys().filter(|&&place| matches!(self.net.role(place), Role::Flow | Role::Running));
        for &place in marked {
            let consumers = self.consumers[place].iter().map(|&index| &self.net.transitions[index]);
            // The boundary events of a running activity also consume its token, but they are not waiting.
            let is_own = |node: Handle| self.net.role(place) == Role::Flow || node == self.net.places[place].element;
            for transition in consumers.filter(|transition| is_own(transition.node)) {
                let at = waiters.iter().position(|waiter| waiter.node == transition.node).unwrap_or_else(|| {
                    waiters.push(Waiter { node: transition.node, marked: Vec::new(), missing: Vec::new() });
                    waiters.len() - 1
                });
                let waiter = &mut waiters[at];
                waiter.marked.push(place);
                waiter.missing.extend(transition.inputs.iter().filter(|input| !trace.marking.contains_key(input)));
                waiter.missing.sort_unstable();
                waiter.missing.dedup();
            }
        }
        waiters.retain(|waiter| !waiter.missing.is_empty());
        waiters
    }

    /// Returns another waiter that holds a token which could have brought what `waiter` lacks.
    fn blocker<'w>(&self, waiter: &Waiter, waiters: &'w [Waiter]) -> Option<&'w Waiter> {
        let upstream = self.upstream(waiter.node, &waiter.missing);
        waiters.iter().find(|other| other.node != waiter.node && other.marked.iter().any(|at| upstream.contains(at)))
    }

    /// Returns the places from which a token could have reached the `missing` inputs of `waiter`.
    fn upstream(&self, waiter: Handle, missing: &[Place]) -> FxHashSet<Place> {
        reachable(missing.iter().copied(), |place| {
            let producers = self.producers[place].iter().map(|&index| &self.net.transitions[index]);
            // A transition that consumes a message and puts it back does not send it.
            let producers = producers.filter(move |it| it.node != waiter && !it.inputs.contains(&place));
            producers.flat_map(|transition| transition.inputs.iter().copied())
        })
    }

    /// Returns the step that best explains why a waiter lacks a token: the last such decision, or else the last event.
    fn decisive_step(&self, trace: &Trace<'a>, waiter: &Waiter) -> Option<usize> {
        let losses = waiter.missing.iter().take(MAX_NAMED).filter_map(|&place| self.lost_at(trace, waiter.node, place));
        losses
            .filter(|&step| trace.choice(step).is_some() || trace.node(step).kind().is_event())
            .max_by_key(|&step| (trace.choice(step).is_some(), step))
    }

    /// Returns the last step that led a token away from the `missing` input of `waiter`.
    fn lost_at(&self, trace: &Trace<'a>, waiter: Handle, missing: Place) -> Option<usize> {
        let upstream = self.upstream(waiter, &[missing]);
        let leads_there = |place: Place| self.net.role(place) != Role::Message && upstream.contains(&place);
        (0..trace.steps.len()).rev().find(|&at| {
            let step = &trace.steps[at];
            trace.node(at).kind() != Kind::Process
                && trace.node(at).handle() != waiter
                && step.consumed.iter().any(|&(place, _)| leads_there(place))
                && !step.produced.iter().any(|&place| leads_there(place) || place == missing)
        })
    }
}

fn describe_loss(trace: &Trace<'_>, step: usize) -> String {
    let node = trace.node(step);
    match trace.choice(step) {
        Some(choice) => format!("once {node} takes {choice}"),
        None => format!("once {node} has happened"),
    }
}
