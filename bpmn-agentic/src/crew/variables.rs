//! Reads the variables of a process instance, and finds those that a job cannot use.

use serde_json::Value;

use super::Variables;
use super::deciding::Deliberation;
use crate::decide::Proposal;
use crate::job::Duty;
use crate::policy::{Policy, Round};
use crate::{Agent, Job};

/// The endings of the names of the variables that hold one proposal to a merge.
pub(super) const PROPOSAL_PARTS: [&str; 3] = ["result", "trust", "by"];

/// The variables as the job with this key sees them.
#[derive(Clone, Copy)]
pub(super) struct Instance<'v> {
    pub(super) variables: &'v Variables,
    pub(super) key: &'v str,
}

impl Job {
    /// Returns what is wrong with the variables of a process instance, if this job reads one that has the wrong type, such as a
    /// vote for a proposal that does not exist. [`Crew::perform`](crate::Crew::perform) takes such a variable as not set.
    pub fn fault_in(&self, variables: &Variables) -> Option<String> {
        let instance = Instance { variables, key: &self.key };
        let wrong = |key: &str, name: &str, fits: fn(&Value) -> bool, form: &str| {
            let value = instance.of(key, name);
            (!value.is_null() && !fits(value))
                .then(|| format!("the variable `{key}_{name}` is {value}, and must be {form}"))
        };
        match &self.duty {
            Duty::Work { .. } => wrong(&self.key, "round", Value::is_u64, "a whole number")
                .or_else(|| wrong(&self.key, "approved", Value::is_boolean, "true or false")),
            Duty::Decide { proposals, policy, .. } => {
                let trust =
                    proposals.iter().find_map(|key| wrong(key, "trust", Value::is_u64, "a whole number from 0 to 100"));
                trust.or_else(|| match instance.deliberation(policy.as_ref()?) {
                    Ok(waiting) => waiting
                        .and_then(|(it, round)| round.people().find_map(|(at, _)| instance.vote(round, at, &it).err())),
                    Err(fault) => Some(fault),
                })
            }
            _ => None,
        }
    }
}

impl<'v> Instance<'v> {
    pub(super) fn of(self, key: &str, name: &str) -> &'v Value {
        self.variables.get(&format!("{key}_{name}")).unwrap_or(&Value::Null)
    }

    pub(super) fn own(self, name: &str) -> &'v Value {
        self.of(self.key, name)
    }

    /// The proposals in one branch's variables: none if the branch did not run, and several if they hold a list.
    pub(super) fn proposals(self, agent: &Agent, key: &str) -> Vec<(Agent, Proposal)> {
        let [result, trust, by] = PROPOSAL_PARTS.map(|name| self.of(key, name));
        let score = trust.as_u64().map_or(agent.trust(), |trust| trust.min(100) as u8);
        let one = |agent: Agent, result: &Value| {
            let by = by.as_str().unwrap_or(agent.name());
            let proposal = text(result).map_or(Proposal::abstention(by), |text| Proposal::new(by, score, text));
            (agent, proposal)
        };
        match result {
            Value::Null if trust.is_null() => Vec::new(),
            Value::Array(results) => {
                results.iter().zip(1..).map(|(result, number)| one(agent.numbered(number), result)).collect()
            }
            _ => vec![one(agent.clone(), result)],
        }
    }

    /// Returns the decision that waits, if one does, with its round.
    pub(super) fn deliberation(self, policy: &Policy) -> Result<Option<(Deliberation, &Round)>, String> {
        let stored = self.own("deliberation");
        if stored.is_null() {
            return Ok(None);
        }
        let with_round = |it: Deliberation| {
            let (number, offer) = it.awaited.as_ref()?;
            let round = policy.rounds().into_iter().find(|round| round.number == *number)?;
            offer.iter().all(|&at| at < it.proposals.len()).then_some((it, round))
        };
        let found = serde_json::from_value::<Deliberation>(stored.clone()).ok().and_then(with_round);
        found.map(Some).ok_or_else(|| format!("the variable `{}_deliberation` is not as this step left it", self.key))
    }

    /// Returns the number that a person voted for, which a form may give as text.
    pub(super) fn vote(
        self,
        round: &Round,
        voter: usize,
        deliberation: &Deliberation,
    ) -> Result<Option<usize>, String> {
        let (name, offered) =
            (round.vote_variable(self.key, voter), deliberation.awaited.as_ref().map_or(0, |(_, it)| it.len()));
        let given = self.variables.get(&name).and_then(text).filter(|given| !given.trim().is_empty());
        let number = |given: String| {
            let number = given.trim().trim_end_matches(".0").parse().ok().filter(|number| *number <= offered);
            number
                .ok_or_else(|| format!("the variable `{name}` is {given:?}, and must be a number from 0 to {offered}"))
        };
        given.map(number).transpose()
    }
}

pub(super) fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}
