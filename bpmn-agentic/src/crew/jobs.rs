//! The steps of a compiled model: from an engine's variables to new ones. `docs/agentic-running.md` names them all.

use serde_json::{Map, Value, json};

use super::asking::framed;
use super::{Crew, Record};
use crate::decide::Proposal;
use crate::job::Duty;
use crate::trust::formulas::{chance, score};
use crate::{Agent, Job, Panel};

/// The endings of the names of the variables that hold one proposal to a merge.
const PROPOSAL_PARTS: [&str; 3] = ["result", "trust", "by"];

/// The variables of a process instance, as JSON values by name.
pub type Variables = Map<String, Value>;

impl Crew {
    /// Has AI agents carry out a [`Job`] (the work that the compiler attached to a BPMN task), given the variables of
    /// the process instance. Returns the variables to set when completing the task, and a log of what the agents did.
    pub async fn perform(&self, job: &Job, variables: &Variables) -> (Variables, Record) {
        let (mut record, mut set) = (Record::default(), Vec::new());
        let get = |key: &str, name: &str| variables.get(&format!("{key}_{name}")).unwrap_or(&Value::Null);
        let own = |name: &str| get(&job.key, name);
        let earlier =
            job.reads.iter().filter_map(|key| text(get(key, "result"))).map(|result| framed("earlier", &result));
        let input = variables.get("input").and_then(text).map(|input| framed("input", &input));
        let material = input.into_iter().chain(earlier).chain([framed("task", &job.task)]).collect::<String>();
        match &job.duty {
            Duty::Work { agent, rounds } => {
                let last = own("round").as_u64().and_then(|round| u32::try_from(round).ok());
                let sent_back = last.filter(|round| round < rounds && *own("approved") == false);
                let rejected = sent_back
                    .and(text(own("result")))
                    .map(|result| (result, text(own("feedback")).unwrap_or_default()));
                let round = sent_back.map_or(1, |round| round + 1);
                // The record has the outcome.
                _ = self.attempt(agent, &material, rejected.as_ref(), round, &mut record).await;
                set.extend([("round", json!(round)), ("approved", Value::Null)]);
            }
            Duty::Review { agent, reviewer } => {
                record.result = text(own("result"));
                let review = match record.result.clone() {
                    Some(result) => {
                        record.trust = agent.trust();
                        self.review(agent, reviewer, (&job.task, &material), &result, &mut record).await
                    }
                    None => Some(super::Review::reject("")),
                };
                set.push(("approved", json!(review.as_ref().map(|review| review.approved))));
                set.push(("feedback", json!(review.map(|review| review.feedback))));
            }
            Duty::Choose { agent, options, several } => {
                let answer =
                    self.pick(agent, &format!("{material}Answer the question in the task."), options, *several).await;
                let picked: Vec<_> = answer.iter().flatten().map(|&at| options[at].as_str()).collect();
                record.result = record.proposed(agent.name(), 1, answer.clone().map(|_| picked.join(", ")));
                record.trust = if picked.is_empty() { 0 } else { agent.trust() };
                set.push(("choice", if *several { json!(picked) } else { json!(picked.first()) }));
            }
            Duty::Decide { panel, proposals, rounds, voting, score: own_score } => {
                let of_branch = |(agent, key): (_, &String)| proposed(agent, PROPOSAL_PARTS.map(|name| get(key, name)));
                let (agents, given): (Vec<_>, Vec<_>) = panel.agents.iter().zip(proposals).flat_map(of_branch).unzip();
                for Proposal { agent, text, .. } in &given {
                    record.proposed(agent, 1, text.clone().ok_or_else(|| "it gave no result".into()));
                }
                // An agent whose branch did not run has no say.
                let panel = Panel { agents, ..panel.clone() };
                self.settle(&panel, &material, given, (*rounds, voting), &mut record).await;
                record.trust = score(chance(record.trust) * chance(*own_score));
            }
        }
        (outputs(job, set, &record), record)
    }
}

/// The variables that complete a step. `set` holds those of its job type, without the job's key.
fn outputs(job: &Job, set: Vec<(&str, Value)>, record: &Record) -> Variables {
    let mut outputs = Variables::new();
    if let Duty::Decide { proposals, .. } = &job.duty {
        for key in proposals {
            outputs.extend(PROPOSAL_PARTS.map(|name| (format!("{key}_{name}"), Value::Null)));
        }
    }
    outputs.extend(set.into_iter().map(|(name, value)| (format!("{}_{name}", job.key), value)));
    outputs.insert("trust".into(), record.trust.into());
    if !matches!(job.duty, Duty::Choose { .. }) {
        outputs.insert("result".into(), json!(record.result));
        for key in [&job.key].into_iter().chain(&job.proposes) {
            outputs.insert(format!("{key}_result"), json!(record.result));
            outputs.insert(format!("{key}_trust"), record.trust.into());
        }
    }
    outputs.extend(job.proposes.as_ref().zip(record.author()).map(|(key, by)| (format!("{key}_by"), by.into())));
    outputs
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

/// The proposals in one branch's variables: none if the branch did not run, and several if a black box set a list.
fn proposed(agent: &Agent, [result, trust, by]: [&Value; 3]) -> Vec<(Agent, Proposal)> {
    let score = trust.as_u64().map_or(agent.trust(), |trust| trust.min(100) as u8);
    let one = |agent: Agent, result: &Value| {
        let by = by.as_str().unwrap_or(agent.name());
        let proposal = text(result).map_or(Proposal::abstention(by), |text| Proposal::new(by, score, text));
        (agent, proposal)
    };
    match result {
        Value::Null if trust.is_null() => Vec::new(),
        Value::Array(results) => {
            let member = |number| Agent::new(format!("{} {number}", agent.name()), agent.role().clone(), agent.trust());
            results.iter().zip(1..).map(|(result, number)| one(member(number), result)).collect()
        }
        _ => vec![one(agent.clone(), result)],
    }
}
