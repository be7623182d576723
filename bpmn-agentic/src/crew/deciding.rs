//! Holds the rounds of a policy. Agents vote at once. For people, the decision is put aside until the engine has asked them.

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::collaboration::listed;
use super::{Crew, Entry, Record};
use crate::Strategy;
use crate::decide::Proposal;
use crate::policy::{Need, Policy, Round, Rule, Ruling, Vote, Voter, Votes};

/// The word with which an agent votes against all proposals.
const NONE: &str = "none";

/// A decision under way. Between two visits of its step, the engine keeps it in a variable.
#[derive(Serialize, Deserialize)]
pub(super) struct Deliberation {
    pub(super) proposals: Vec<Proposal>,
    votes: Votes,
    /// The number of the round that waits for people or for a time, and the places of the proposals on offer there.
    pub(super) awaited: Option<(u32, Vec<usize>)>,
}

impl Deliberation {
    pub(super) fn of(proposals: Vec<Proposal>) -> Self {
        Self { proposals, votes: Votes::new(), awaited: None }
    }

    /// Enters a person's vote: the number of a proposal on offer, or 0 against all. Silence leaves a vote that was carried over.
    pub(super) fn hear(&mut self, round: &Round, voter: usize, number: Option<usize>, record: &mut Record) {
        let offer = self.awaited.as_ref().map_or(&[][..], |(_, offer)| offer);
        let given = number.map(|number| offer.get(number.wrapping_sub(1)).map_or(Vote::Against, |&at| Vote::For(at)));
        let Some(vote) = self.votes.get_mut(&round.number).and_then(|votes| votes.get_mut(voter)) else { return };
        *vote = given.unwrap_or(*vote);
        let by = round.voters[voter].agent.name();
        match *vote {
            Vote::Abstention => drop(record.heard::<()>(by, Err("no vote was given".into()))),
            vote => record.voted(by, vote, &self.proposals),
        }
    }
}

impl Crew {
    /// Holds rounds until the policy has decided, or until one has to wait. `short_form` is the strategy that the policy
    /// stands for, if it has no text of its own.
    pub(super) async fn decide(
        &self,
        (policy, short_form): (&Policy, Option<Strategy>),
        material: &str,
        deliberation: &mut Deliberation,
        record: &mut Record,
    ) {
        deliberation.awaited = None;
        loop {
            let need = match policy.evaluate(&deliberation.proposals, &deliberation.votes) {
                Ok(rulings) => return record.ruled(rulings, short_form),
                Err(need) => need,
            };
            let votes = self.poll(&need, short_form.is_none(), material, &deliberation.proposals, record).await;
            let has_to_wait = need.round.least_time.is_some() || need.round.needs_people(&votes);
            deliberation.votes.insert(need.round.number, votes);
            if has_to_wait {
                deliberation.awaited = Some((need.round.number, need.offer));
                return record.entries.push(Entry::Awaited { policy: need.round.name.clone() });
            }
        }
    }

    async fn poll(
        &self,
        need: &Need<'_>,
        may_object: bool,
        material: &str,
        proposals: &[Proposal],
        record: &mut Record,
    ) -> Vec<Vote> {
        let question = match need.round.rule {
            Rule::LeaderDriven => "Pick the best proposal.",
            Rule::MostComplete => "Pick the most complete proposal.",
            _ => "Vote for the best proposal.",
        };
        let objection =
            if may_object { format!(" Choose \"{NONE}\" only if no proposal is acceptable.") } else { String::new() };
        let prompt = format!("{material}{}{question}{objection}", listed(proposals, &need.offer));
        let numbers = (1..=need.offer.len()).map(|number| number.to_string());
        let options: Vec<_> = numbers.chain(may_object.then(|| NONE.to_owned())).collect();
        let ask = async |(voter, carried): (&Voter, &Option<Vote>)| match carried {
            None if !voter.is_person => Some(self.pick(&voter.agent, &prompt, &options, false).await),
            _ => None,
        };
        let asked = || need.round.voters.iter().zip(&need.carried);
        let answers = join_all(asked().map(&ask).collect::<Vec<_>>()).await;
        let count = |((voter, carried), answer): ((&Voter, &Option<Vote>), _)| {
            let Some(answer) = answer else { return carried.unwrap_or(Vote::Abstention) };
            let Some(picked): Option<Vec<usize>> = record.heard(voter.agent.name(), answer) else {
                return Vote::Abstention;
            };
            let vote = need.offer.get(picked[0]).map_or(Vote::Against, |&at| Vote::For(at));
            record.voted(voter.agent.name(), vote, proposals);
            vote
        };
        asked().zip(answers).map(count).collect()
    }
}

impl Record {
    fn voted(&mut self, by: &str, vote: Vote, proposals: &[Proposal]) {
        let chosen = if let Vote::For(at) = vote { proposals.get(at).map(|it| (at, it.agent.clone())) } else { None };
        self.entries.push(match chosen {
            Some((proposal, of)) => Entry::Voted { by: by.to_owned(), proposal, of },
            None => Entry::Objected { by: by.to_owned() },
        });
    }

    fn ruled(&mut self, rulings: Vec<Ruling<'_>>, short_form: Option<Strategy>) {
        for Ruling { policy, rule, decision } in rulings {
            (self.result, self.trust) = (decision.text().map(str::to_owned), decision.trust());
            self.entries.push(match short_form {
                Some(strategy) => Entry::Decided { strategy, decision },
                None => Entry::Ruled { policy: policy.to_owned(), rule: rule.to_owned(), decision },
            });
        }
    }
}
