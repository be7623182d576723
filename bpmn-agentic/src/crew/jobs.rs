//! The steps of a compiled model: from an engine's variables to new ones. `docs/agentic-running.md` names them all.

use futures_util::future::join_all;
use serde_json::{Map, Value, json};

use super::asking::framed;
use super::deciding::Deliberation;
use super::variables::{Instance, PROPOSAL_PARTS, text};
use super::{Crew, Record};
use crate::decide::{Proposal, Voting};
use crate::job::{Copies, Duty};
use crate::policy::Policy;
use crate::trust::formulas::{chance, score};
use crate::{Agent, Job, Panel};

/// The variables of a process instance, as JSON values by name.
pub type Variables = Map<String, Value>;

/// One job under way.
struct Work<'w> {
    crew: Crew,
    job: &'w Job,
    instance: Instance<'w>,
    /// The case, the earlier results and the task, as each prompt starts.
    material: String,
    record: Record,
    outputs: Variables,
}

impl Crew {
    /// Has AI agents carry out a [`Job`] (the work that the compiler attached to a BPMN task), given the variables of
    /// the process instance. Returns the variables to set when completing the task, and a log of what the agents did.
    ///
    /// A worker should first ask [`Job::fault_in`], and afterwards [`Record::setback`].
    pub async fn perform(&self, job: &Job, variables: &Variables) -> (Variables, Record) {
        let instance = Instance { variables, key: &job.key };
        let earlier =
            job.reads.iter().filter_map(|key| text(instance.of(key, "result"))).map(|it| framed("earlier", &it));
        let input = variables.get("input").and_then(text).map(|input| framed("input", &input));
        let material = input.into_iter().chain(earlier).chain([framed("task", &job.task)]).collect();
        let mut work = Work {
            crew: self.metered(),
            job,
            instance,
            material,
            record: Record::default(),
            outputs: Variables::new(),
        };
        match &job.duty {
            Duty::Work { agent, rounds, copies } => work.work(agent, *rounds, copies.as_ref()).await,
            Duty::Review { agent, reviewer } => work.review(agent, reviewer).await,
            Duty::Choose { agent, options, several } => work.choose(agent, options, *several).await,
            Duty::Decide { panel, proposals, rounds, voting, score, policy } => {
                work.decide((panel, proposals), (*rounds, voting), policy.as_ref(), *score).await;
            }
        }
        (work.outputs, work.crew.signed(work.record))
    }
}

impl Work<'_> {
    fn set(&mut self, name: &str, value: Value) {
        self.outputs.insert(format!("{}_{name}", self.job.key), value);
    }

    fn set_result(&mut self) {
        let (job, record) = (self.job, &self.record);
        self.outputs.extend([("trust".into(), record.trust.into()), ("result".into(), json!(record.result))]);
        for key in [&job.key].into_iter().chain(&job.proposes) {
            self.outputs.insert(format!("{key}_result"), json!(record.result));
            self.outputs.insert(format!("{key}_trust"), record.trust.into());
        }
        self.outputs
            .extend(job.proposes.as_ref().zip(record.author()).map(|(key, by)| (format!("{key}_by"), by.into())));
    }

    async fn work(&mut self, agent: &Agent, rounds: u32, copies: Option<&Copies>) {
        let own = |name: &str| self.instance.own(name);
        let last = own("round").as_u64().and_then(|round| u32::try_from(round).ok());
        let sent_back = last.filter(|round| *round < rounds && *own("approved") == false);
        let rejected =
            sent_back.and(text(own("result"))).map(|result| (result, text(own("feedback")).unwrap_or_default()));
        let round = sent_back.map_or(1, |round| round + 1);
        self.set("round", json!(round));
        self.set("approved", Value::Null);
        match copies {
            Some(Copies::Proposing(count)) => return self.propose(agent, *count).await,
            Some(Copies::Collaborating { panel, rounds, voting }) => {
                let material = format!(
                    "{}{}",
                    self.material,
                    rejected.as_ref().map(super::reflection::sent_back).unwrap_or_default()
                );
                self.crew.work_together(panel, &material, (*rounds, voting), &mut self.record).await;
            }
            // The record has the outcome.
            None => drop(self.crew.attempt(agent, &self.material, rejected.as_ref(), round, &mut self.record).await),
        }
        self.set_result();
    }

    /// The step's own result is the first, and the merge gets the list of all.
    async fn propose(&mut self, agent: &Agent, count: u32) {
        let copies = agent.clone().copies(count);
        let answers = join_all(copies.iter().map(|copy| self.crew.work(copy, &self.material, "Do the task."))).await;
        let results: Vec<_> =
            copies.iter().zip(answers).map(|(copy, answer)| self.record.proposed(copy.name(), 1, answer)).collect();
        self.record.result = results.iter().flatten().next().cloned();
        self.record.trust = self.record.result.as_ref().map_or(0, |_| agent.trust());
        self.set_result();
        if let Some(key) = self.job.proposes.as_ref().filter(|_| self.record.result.is_some()) {
            self.outputs.extend([(format!("{key}_result"), json!(results)), (format!("{key}_by"), Value::Null)]);
        }
    }

    async fn review(&mut self, agent: &Agent, reviewer: &crate::Reviewer) {
        self.record.result = text(self.instance.own("result"));
        let review = match self.record.result.clone() {
            Some(result) => {
                self.record.trust = agent.trust();
                self.crew.review(agent, reviewer, (&self.job.task, &self.material), &result, &mut self.record).await
            }
            None => Some(super::Review::reject("")),
        };
        self.set("approved", json!(review.as_ref().map(|review| review.approved)));
        self.set("feedback", json!(review.map(|review| review.feedback)));
        self.set_result();
    }

    async fn choose(&mut self, agent: &Agent, options: &[String], several: bool) {
        let prompt = format!("{}Answer the question in the task.", self.material);
        let answer = self.crew.pick(agent, &prompt, options, several).await;
        let picked: Vec<_> = answer.iter().flatten().map(|&at| options[at].as_str()).collect();
        self.record.result = self.record.proposed(agent.name(), 1, answer.clone().map(|_| picked.join(", ")));
        self.record.trust = if picked.is_empty() { 0 } else { agent.trust() };
        self.set("choice", if several { json!(picked) } else { json!(picked.first()) });
        self.outputs.insert("trust".into(), self.record.trust.into());
    }

    /// `keys` has the key of each branch's variables, in the order of the panel's agents.
    async fn decide(
        &mut self,
        (panel, keys): (&Panel, &[String]),
        (rounds, voting): (u32, &Voting),
        policy: Option<&Policy>,
        own_score: u8,
    ) {
        // An agent whose branch did not run has no say.
        let (agents, mut proposals): (Vec<_>, Vec<_>) =
            panel.agents.iter().zip(keys).flat_map(|(agent, key)| self.instance.proposals(agent, key)).unzip();
        let panel = Panel { agents, ..panel.clone() };
        let mut deliberation = match policy.and_then(|policy| self.resumed(policy)) {
            Some(resumed) => resumed,
            None => {
                for Proposal { agent, text, .. } in &proposals {
                    self.record.proposed(agent, 1, text.clone().ok_or_else(|| "it gave no result".into()));
                }
                self.crew.debate(&panel, &self.material, &mut proposals, rounds, &mut self.record).await;
                Deliberation::of(proposals)
            }
        };
        let short_form = Policy::of_strategy(&panel, voting);
        let deciding = policy.map_or((&short_form, Some(panel.strategy)), |policy| (policy, None));
        self.crew.decide(deciding, &self.material, &mut deliberation, &mut self.record).await;
        if let Some(policy) = policy {
            self.set_awaited(policy, &deliberation);
        }
        if deliberation.awaited.is_none() {
            self.outputs
                .extend(keys.iter().flat_map(|key| PROPOSAL_PARTS.map(|name| (format!("{key}_{name}"), Value::Null))));
            self.record.trust = score(chance(self.record.trust) * chance(own_score));
            self.set_result();
        }
    }

    /// Takes up a decision that waited, with the votes that people have given meanwhile.
    fn resumed(&mut self, policy: &Policy) -> Option<Deliberation> {
        let (mut deliberation, round) = self.instance.deliberation(policy).ok()??;
        for (voter, _) in round.people() {
            let number = self.instance.vote(round, voter, &deliberation).ok().flatten();
            deliberation.hear(round, voter, number, &mut self.record);
        }
        Some(deliberation)
    }

    /// Says which round the engine is to hold, if any, and clears the votes of the last.
    fn set_awaited(&mut self, policy: &Policy, deliberation: &Deliberation) {
        let awaited = deliberation.awaited.as_ref();
        let texts = |offer: &[usize]| offer.iter().map(|&at| &deliberation.proposals[at].text).collect::<Vec<_>>();
        self.set("awaits", json!(awaited.map(|(round, _)| round)));
        self.set("proposals", json!(awaited.map(|(_, offer)| texts(offer))));
        self.set("deliberation", json!(awaited.map(|_| deliberation)));
        for round in policy.rounds() {
            self.outputs
                .extend(round.people().map(|(voter, _)| (round.vote_variable(&self.job.key, voter), Value::Null)));
        }
    }
}
