//! Works out what a policy decides from the votes so far, or which votes it needs next.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Phases, Policy, Round, Rule, Voter};
use crate::decide::{self, Ballot, Decision, Proposal, Reason, Threshold, Voting};
use crate::{Agent, Panel, Strategy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Vote {
    /// For the proposal at this place, and so against all others.
    For(usize),
    Against,
    Abstention,
}

/// The votes of each round that was held, by its number, in the order of its voters.
pub(crate) type Votes = BTreeMap<u32, Vec<Vote>>;

/// A round that has to be held before the policy can decide.
pub(crate) struct Need<'p> {
    pub(crate) round: &'p Round,
    /// The places of the proposals to vote on.
    pub(crate) offer: Vec<usize>,
    /// For each voter, the vote that is carried over from the phase before.
    pub(crate) carried: Vec<Option<Vote>>,
}

/// What one policy decided, on the way to the whole decision.
pub(crate) struct Ruling<'p> {
    pub(crate) policy: &'p str,
    pub(crate) rule: &'static str,
    pub(crate) decision: Decision,
}

impl Policy {
    /// Returns the policy that a strategy and its options are a short form of.
    pub(crate) fn of_strategy(panel: &Panel, voting: &Voting) -> Self {
        let (rule, voters) = match panel.strategy {
            Strategy::Majority | Strategy::Minority => (Rule::Majority, &panel.agents[..]),
            Strategy::AbsoluteMajority => (Rule::AbsoluteMajority, &panel.agents[..]),
            Strategy::LeaderDriven => (Rule::LeaderDriven, panel.leader.as_slice()),
            Strategy::MostComplete => (Rule::MostComplete, panel.leader.as_slice()),
            Strategy::Composed => (Rule::Composed, &[][..]),
            Strategy::Fastest => (Rule::Fastest, &[][..]),
        };
        let voter = |agent: &Agent| Voter {
            agent: agent.clone(),
            is_person: false,
            weight: voting.weight(agent.trust()),
            has_veto: false,
        };
        let mut round =
            Round { voting: *voting, ..Round::new(panel.strategy.word(), rule, voters.iter().map(voter).collect()) };
        if panel.strategy == Strategy::Minority {
            round.ratio = voting.minority_ratio();
        }
        Self::Round(Box::new(round))
    }

    /// Returns the rulings in the order in which they were made. The last is the decision.
    pub(crate) fn evaluate<'p>(&'p self, proposals: &[Proposal], votes: &Votes) -> Result<Vec<Ruling<'p>>, Need<'p>> {
        let mut evaluation = Evaluation { proposals, votes, rulings: Vec::new(), last_votes: Vec::new() };
        evaluation.policy(self, &decide::distinct(proposals), false)?;
        Ok(evaluation.rulings)
    }
}

struct Evaluation<'p, 'e> {
    proposals: &'e [Proposal],
    votes: &'e Votes,
    rulings: Vec<Ruling<'p>>,
    /// Who voted how in the last round.
    last_votes: Vec<(&'p str, Vote)>,
}

impl<'p> Evaluation<'p, '_> {
    fn policy(&mut self, policy: &'p Policy, offer: &[usize], carries_over: bool) -> Result<Decision, Need<'p>> {
        match policy {
            Policy::Round(round) => self.round(round, offer, carries_over),
            Policy::Phases(phases) => self.phases(phases, offer, carries_over),
        }
    }

    fn round(&mut self, round: &'p Round, offer: &[usize], carries_over: bool) -> Result<Decision, Need<'p>> {
        let votes = match self.votes.get(&round.number) {
            Some(votes) => &votes[..],
            None if offer.is_empty() || round.voters.is_empty() => &[],
            None => {
                let carried = |voter: &Voter| {
                    let (_, vote) =
                        self.last_votes.iter().find(|(name, _)| carries_over && *name == voter.agent.name())?;
                    Some(*vote).filter(|vote| *vote != Vote::Abstention)
                };
                return Err(Need { round, offer: offer.to_vec(), carried: round.voters.iter().map(carried).collect() });
            }
        };
        self.last_votes = round.voters.iter().map(|voter| voter.agent.name()).zip(votes.iter().copied()).collect();
        let decision = round.decide(self.proposals, offer, votes);
        self.rulings.push(Ruling { policy: &round.name, rule: round.rule.name(), decision: decision.clone() });
        // A leader's no is a decision, and so is a veto.
        let is_open = match &decision {
            Decision::Undecided { reason: Reason::NoProposal | Reason::Vetoed, .. } => false,
            Decision::Undecided { reason: Reason::Rejected, .. } => round.rule != Rule::LeaderDriven,
            other => other.text().is_none(),
        };
        match round.otherwise.as_ref().filter(|_| is_open) {
            Some(otherwise) => {
                let decision = self.policy(otherwise, offer, false)?;
                if !round.is_vetoed(votes, &decision) {
                    return Ok(decision);
                }
                let decision = Decision::Undecided { reason: Reason::Vetoed };
                self.rulings.push(Ruling { policy: &round.name, rule: round.rule.name(), decision: decision.clone() });
                Ok(decision)
            }
            None => Ok(decision),
        }
    }

    fn phases(&mut self, phases: &'p Phases, offer: &[usize], carries_over: bool) -> Result<Decision, Need<'p>> {
        let mut whole: Option<Decision> = None;
        for (at, phase) in phases.phases.iter().enumerate() {
            // In a sequence that must agree, a later phase only says yes or no to what the first chose.
            let chosen = whole.as_ref().and_then(Decision::proposal).filter(|_| phases.is_sequential);
            let carries_over = if at == 0 { carries_over } else { phases.carries_over };
            let decision = self.policy(phase, chosen.as_ref().map_or(offer, std::slice::from_ref), carries_over)?;
            let decision = match whole.take().filter(|_| phases.requires_all && decision.text().is_some()) {
                Some(earlier) if earlier.proposal() != decision.proposal() => {
                    Decision::Undecided { reason: Reason::Disagreement }
                }
                Some(earlier) => std::cmp::min_by_key(earlier, decision, Decision::trust),
                None => decision,
            };
            let is_final = decision.text().is_some() != phases.requires_all;
            whole = Some(decision);
            if is_final {
                break;
            }
        }
        let decision = whole.unwrap_or(Decision::Undecided { reason: Reason::NoVote });
        let rule = if phases.requires_all { "all phases" } else { "any phase" };
        self.rulings.push(Ruling { policy: &phases.name, rule, decision: decision.clone() });
        Ok(decision)
    }
}

impl Round {
    fn decide(&self, proposals: &[Proposal], offer: &[usize], votes: &[Vote]) -> Decision {
        let ballot = |(voter, vote): (&Voter, &Vote)| {
            // A vote that was carried over may be for a proposal that is no longer on offer.
            let choice = if let Vote::For(at) = vote { Some(*at).filter(|at| offer.contains(at)) } else { None };
            let is_against = choice.is_none() && *vote != Vote::Abstention;
            Ballot {
                trust: voter.agent.trust(),
                choice,
                is_against,
                weight: Some(voter.weight),
                has_veto: voter.has_veto,
            }
        };
        let ballots: Vec<_> = self.voters.iter().zip(votes).map(ballot).collect();
        let cast = || ballots.iter().filter(|ballot| ballot.choice.is_some() || ballot.is_against);
        if !offer.is_empty() && cast().count() < self.least_voters as usize {
            return Decision::Undecided { reason: Reason::NoQuorum };
        }
        let count =
            |ratio, counts_all| decide::count(proposals, &ballots, &self.voting, Threshold { ratio, counts_all });
        let decision = match (self.rule, cast().next()) {
            (Rule::Majority, _) => count(self.ratio, false),
            (Rule::AbsoluteMajority, _) => count(self.ratio, true),
            (Rule::LazyConsensus, None) => decide::most_trusted(proposals, offer),
            (Rule::Consensus | Rule::LazyConsensus, _) => count(1000, false),
            (Rule::LeaderDriven, Some(leader)) if leader.is_against => Decision::Undecided { reason: Reason::Rejected },
            (Rule::LeaderDriven, leader) => {
                decide::leader_driven(proposals, leader.copied().unwrap_or(Ballot::new(0, None)))
            }
            (Rule::Composed, _) => decide::composed(proposals),
            (Rule::Fastest, _) => decide::fastest(proposals),
            (Rule::MostComplete, leader) => {
                let mut proposals = proposals.to_vec();
                if let Some(at) = leader.and_then(|leader| leader.choice) {
                    proposals[at] = proposals[at].clone().with_completeness(1);
                }
                decide::most_complete(&proposals)
            }
        };
        if self.is_vetoed(votes, &decision) { Decision::Undecided { reason: Reason::Vetoed } } else { decision }
    }

    /// Whether a voter with a veto is against all proposals, or for another than the one that would win.
    fn is_vetoed(&self, votes: &[Vote], decision: &Decision) -> bool {
        self.voters.iter().zip(votes).filter(|(voter, _)| voter.has_veto).any(|(_, vote)| match *vote {
            Vote::For(at) => decision.proposal().is_some_and(|winner| winner != at),
            Vote::Against => true,
            Vote::Abstention => false,
        })
    }

    /// Whether a person who has not voted yet could change the outcome. A leader's vote settles it for those listed later.
    pub(crate) fn needs_people(&self, votes: &[Vote]) -> bool {
        let cast = || (0..votes.len()).filter(|&at| votes[at] != Vote::Abstention);
        let is_led = self.rule == Rule::LeaderDriven && cast().count() >= self.least_voters as usize;
        let leader = cast().next().filter(|_| is_led).unwrap_or(usize::MAX);
        self.people().any(|(at, voter)| votes[at] == Vote::Abstention && (at < leader || voter.has_veto))
    }
}
