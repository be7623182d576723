//! The story of a process instance, in words.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use bpmn_agentic::decide::{Decision, Reason};
use bpmn_agentic::ir::text::{one_line, quoted};
use bpmn_agentic::{Entry, Record};

use crate::StepRecord;

/// What the agents and people of one process instance did, step by step. It displays as text for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Story(Vec<StepRecord>);

impl Story {
    /// Puts the records of an instance's steps in the order of their times. Of several for one job, the last counts.
    pub fn of(records: impl IntoIterator<Item = StepRecord>) -> Self {
        let (mut steps, mut jobs): (Vec<_>, _) = (records.into_iter().collect(), HashSet::new());
        steps.sort_by(|one, other| other.time.cmp(&one.time));
        steps.retain(|step| jobs.insert(step.job.clone()));
        steps.reverse();
        Self(steps)
    }

    /// Returns the records of the steps, in order.
    pub fn steps(&self) -> &[StepRecord] {
        &self.0
    }
}

impl fmt::Display for Story {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for StepRecord { time, element, task, record, .. } in &self.0 {
            writeln!(out, "{time} {} ({element})", one_line(task.lines().next().unwrap_or_default()))?;
            for line in record.entries().iter().filter_map(sentence).chain(outcome(record)).chain(costs(record)) {
                writeln!(out, "  {line}")?;
            }
        }
        Ok(())
    }
}

fn sentence(entry: &Entry) -> Option<String> {
    Some(match entry {
        Entry::Proposed { by, round: 1, text, .. } => format!("{by} proposed {}", quoted(text)),
        Entry::Proposed { by, round, text, .. } => format!("{by} proposed {} in round {round}", quoted(text)),
        Entry::Reviewed { by, review, .. } => {
            let verdict = if review.is_approved() { "approved" } else { "rejected" };
            format!("{by} {verdict} it: {}", quoted(review.feedback()))
        }
        Entry::Voted { by, of, .. } => format!("{by} voted for the proposal of {of}"),
        Entry::Objected { by, .. } => format!("{by} voted against all proposals"),
        Entry::Abstained { by, cause, .. } => format!("{by} abstained: {cause}"),
        Entry::Awaited { policy, .. } => format!("the policy {policy} waits for people or for a time"),
        Entry::Decided { strategy, decision, .. } => format!("by {strategy}, {}", decided(decision)),
        Entry::Ruled { policy, rule, decision, .. } => {
            format!("by the policy {policy} ({rule}), {}", decided(decision))
        }
        _ => return None,
    })
}

fn decided(decision: &Decision) -> String {
    match decision {
        Decision::Chosen { agent, .. } => format!("the proposal of {agent} won"),
        Decision::Undecided { reason, .. } => {
            let reason = match reason {
                Reason::NoProposal => "there was no proposal",
                Reason::NoVote => "nobody voted",
                Reason::NoQuorum => "too few voted",
                Reason::Tie => "the vote was tied",
                Reason::Rejected => "all proposals were rejected",
                Reason::Vetoed => "there was a veto",
                Reason::Disagreement => "the phases disagreed",
                _ => "no proposal had enough votes",
            };
            format!("nothing was decided: {reason}")
        }
        _ => "the proposals were put together".to_owned(),
    }
}

fn outcome(record: &Record) -> Option<String> {
    let is_waiting = matches!(record.entries().last(), Some(Entry::Awaited { .. }));
    (!is_waiting).then(|| record.result().map_or("no result".to_owned(), |_| format!("trust {}", record.trust())))
}

fn costs(record: &Record) -> impl Iterator<Item = String> {
    let mut sums = BTreeMap::<_, (u64, u64)>::new();
    for call in record.calls() {
        let (sum, (input, output)) = (sums.entry((call.by(), call.model())).or_default(), call.tokens());
        *sum = (sum.0.saturating_add(input), sum.1.saturating_add(output));
    }
    sums.into_iter().map(|((by, model), (input, output))| {
        format!("{by} used {input} + {output} tokens{}", model.map(|model| format!(" of {model}")).unwrap_or_default())
    })
}
