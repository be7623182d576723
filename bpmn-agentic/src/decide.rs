//! The seven merging strategies, as pure functions.
//!
//! The paper names them and does not define them, so the definitions are ours. In all of them a proposal without a
//! text is an abstention and cannot win, and a ballot for such a proposal is an abstention too.
//!
//! ```
//! use bpmn_agentic::decide::{Ballot, Proposal, Voting, majority};
//!
//! let proposals = [Proposal::new("Ada", 80, "refund"), Proposal::new("Bo", 70, "replace"), Proposal::abstention("Cy")];
//! let ballots = [Ballot::new(80, Some(1)), Ballot::new(70, Some(1)), Ballot::new(60, None)];
//! assert_eq!(majority(&proposals, &ballots, &Voting::new()).text(), Some("replace"));
//! ```

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::trust::formulas::{any, chance, score};

/// What one agent puts forward.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Proposal {
    pub(crate) agent: String,
    pub(crate) trust: u8,
    pub(crate) text: Option<String>,
    finished: Option<u64>,
    completeness: Option<u64>,
}

impl Proposal {
    /// A result, and how far it is trusted.
    pub fn new(agent: impl Into<String>, trust: u8, text: impl Into<String>) -> Self {
        Self { trust, text: Some(text.into()), ..Self::abstention(agent) }
    }

    /// Stands for an agent that failed or had nothing to say.
    pub fn abstention(agent: impl Into<String>) -> Self {
        Self { agent: agent.into(), trust: 0, text: None, finished: None, completeness: None }
    }

    /// Sets when it was ready, in any unit, for [`fastest`].
    pub fn with_finish(self, time: u64) -> Self {
        Self { finished: Some(time), ..self }
    }

    /// Sets how complete it is, by any measure, for [`most_complete`].
    pub fn with_completeness(self, completeness: u64) -> Self {
        Self { completeness: Some(completeness), ..self }
    }
}

/// The say of one agent that may vote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ballot {
    trust: u8,
    pub(crate) choice: Option<usize>,
}

impl Ballot {
    /// The voter's trust score, and the position of the proposal that it is for. `None` abstains.
    pub fn new(trust: u8, choice: Option<usize>) -> Self {
        Self { trust, choice }
    }
}

/// The rules of a vote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct Voting {
    quorum: u8,
    ties: Ties,
    weighted: bool,
    minority_threshold: u8,
}

/// What happens when proposals share the most votes, and each of them has at least the share that is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ties {
    /// None of them wins.
    #[default]
    Undecided,
    /// The first of them wins.
    First,
    /// The most trusted of them wins, and of equally trusted ones the first.
    MostTrusted,
}

impl Voting {
    /// One vote each, no quorum, ties undecided, and a minority threshold of 40%.
    pub fn new() -> Self {
        Self { quorum: 0, ties: Ties::Undecided, weighted: false, minority_threshold: 40 }
    }

    /// Sets the percentage of the voters, by head, that must cast a vote.
    pub fn with_quorum(self, percent: u8) -> Self {
        Self { quorum: percent, ..self }
    }

    /// Sets how ties are broken.
    pub fn with_ties(self, ties: Ties) -> Self {
        Self { ties, ..self }
    }

    /// Sets whether a vote weighs as much as its voter's trust score.
    pub fn with_weighted(self, weighted: bool) -> Self {
        Self { weighted, ..self }
    }

    /// Sets the percentage of the votes that [`minority`] must exceed.
    pub fn with_minority_threshold(self, percent: u8) -> Self {
        Self { minority_threshold: percent, ..self }
    }
}

impl Default for Voting {
    fn default() -> Self {
        Self::new()
    }
}

/// What a strategy comes to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decision {
    /// One proposal won.
    #[non_exhaustive]
    Chosen {
        /// Its position among the proposals.
        proposal: usize,
        /// Who made it.
        agent: String,
        /// What it says.
        text: String,
        /// How far it is trusted now.
        trust: u8,
    },
    /// The proposals were put together.
    #[non_exhaustive]
    Composed {
        /// The whole.
        text: String,
        /// How far it is trusted.
        trust: u8,
    },
    /// There is no result.
    #[non_exhaustive]
    Undecided {
        /// Why not.
        reason: Reason,
    },
}

/// Why there is no decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// Every agent abstained from proposing.
    NoProposal,
    /// No vote of any weight was cast, or the leader picked nothing.
    NoVote,
    /// Too few voted.
    NoQuorum,
    /// No proposal has the share that is needed.
    NoMajority,
    /// Several have, equally.
    Tie,
}

impl Decision {
    /// The result, if there is one.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Chosen { text, .. } | Self::Composed { text, .. } => Some(text),
            Self::Undecided { .. } => None,
        }
    }

    /// How far the result is trusted. 0 if there is none.
    pub fn trust(&self) -> u8 {
        match self {
            Self::Chosen { trust, .. } | Self::Composed { trust, .. } => *trust,
            Self::Undecided { .. } => 0,
        }
    }
}

/// The proposal with more than half of the votes that were cast.
///
/// In all votes the result's trust is its share of the votes, times the chance that one of its voters is right.
pub fn majority(proposals: &[Proposal], ballots: &[Ballot], voting: &Voting) -> Decision {
    vote(proposals, ballots, voting, 50, false)
}

/// The proposal with more than half of all votes, so that an abstention counts against each.
pub fn absolute_majority(proposals: &[Proposal], ballots: &[Ballot], voting: &Voting) -> Decision {
    vote(proposals, ballots, voting, 50, true)
}

/// The proposal with the most votes, if it has more than the minority threshold of those that were cast.
pub fn minority(proposals: &[Proposal], ballots: &[Ballot], voting: &Voting) -> Decision {
    vote(proposals, ballots, voting, voting.minority_threshold.into(), false)
}

/// The proposal that the leader picks. Its trust is the chance that its author or the leader is right.
pub fn leader_driven(proposals: &[Proposal], leader: Ballot) -> Decision {
    match made(proposals).find(|&(at, _)| Some(at) == leader.choice) {
        Some((at, picked)) => chosen(proposals, at, any([picked.trust, leader.trust].map(chance))),
        None => undecided(proposals, Reason::NoVote),
    }
}

/// All proposals in order, each under its agent's name. The trust is the chance that all are right, times the share
/// of the agents that gave their part.
pub fn composed(proposals: &[Proposal]) -> Decision {
    let parts: Vec<_> =
        proposals.iter().filter_map(|it| Some(format!("{}:\n{}", it.agent, it.text.as_ref()?))).collect();
    if parts.is_empty() {
        return undecided(proposals, Reason::NoProposal);
    }
    let all_right: f64 = made(proposals).map(|(_, proposal)| chance(proposal.trust)).product();
    Decision::Composed {
        text: parts.join("\n\n"),
        trust: score(all_right * parts.len() as f64 / proposals.len() as f64),
    }
}

/// The proposal that was ready first. One without a time comes last, and of equals the first in the list wins.
pub fn fastest(proposals: &[Proposal]) -> Decision {
    best(proposals, |proposal| proposal.finished.unwrap_or(u64::MAX))
}

/// The proposal with the highest completeness, or without that measure the most words. Of equals the most trusted
/// wins, and then the first.
pub fn most_complete(proposals: &[Proposal]) -> Decision {
    let words = |proposal: &Proposal| proposal.text.as_deref().unwrap_or_default().split_whitespace().count();
    best(proposals, |it| Reverse((it.completeness, it.completeness.map_or(words(it), |_| 0), it.trust)))
}

fn made(proposals: &[Proposal]) -> impl Iterator<Item = (usize, &Proposal)> {
    proposals.iter().enumerate().filter(|(_, proposal)| proposal.text.is_some())
}

fn best<K: Ord>(proposals: &[Proposal], rank: impl Fn(&Proposal) -> K) -> Decision {
    match made(proposals).min_by_key(|(_, proposal)| rank(proposal)) {
        Some((at, proposal)) => chosen(proposals, at, chance(proposal.trust)),
        None => undecided(proposals, Reason::NoProposal),
    }
}

fn chosen(proposals: &[Proposal], at: usize, trust: f64) -> Decision {
    let Proposal { agent, text, .. } = proposals[at].clone();
    Decision::Chosen { proposal: at, agent, text: text.unwrap_or_default(), trust: score(trust) }
}

fn undecided(proposals: &[Proposal], reason: Reason) -> Decision {
    Decision::Undecided { reason: if made(proposals).next().is_none() { Reason::NoProposal } else { reason } }
}

fn vote(proposals: &[Proposal], ballots: &[Ballot], voting: &Voting, percent: u64, counts_all: bool) -> Decision {
    let weight = |ballot: &Ballot| if voting.weighted { ballot.trust.min(100).into() } else { 1_u64 };
    let voters = |at: usize| ballots.iter().filter(move |ballot| ballot.choice == Some(at));
    let tally: Vec<(usize, u64)> = made(proposals).map(|(at, _)| (at, voters(at).map(weight).sum())).collect();
    let heads: usize = tally.iter().map(|&(at, _)| voters(at).count()).sum();
    let cast: u64 = tally.iter().map(|&(_, votes)| votes).sum();
    let whole = if counts_all { ballots.iter().map(weight).sum() } else { cast };
    let most = tally.iter().map(|&(_, votes)| votes).max().unwrap_or(0);
    let leaders: Vec<_> = tally.iter().filter(|&&(_, votes)| votes == most).map(|&(at, _)| at).collect();
    let winner = match (&leaders[..], voting.ties) {
        _ if heads * 100 < ballots.len() * usize::from(voting.quorum) => Err(Reason::NoQuorum),
        _ if cast == 0 => Err(Reason::NoVote),
        _ if most * 100 < whole * percent => Err(Reason::NoMajority),
        ([only], _) => Some(*only).filter(|_| most * 100 > whole * percent).ok_or(Reason::NoMajority),
        (_, Ties::Undecided) => Err(Reason::Tie),
        (_, Ties::First) => Ok(leaders[0]),
        (_, Ties::MostTrusted) => {
            leaders.iter().copied().min_by_key(|&at| Reverse(proposals[at].trust)).ok_or(Reason::Tie)
        }
    };
    match winner {
        Ok(at) => {
            chosen(proposals, at, any(voters(at).map(|ballot| chance(ballot.trust))) * most as f64 / whole as f64)
        }
        Err(reason) => undecided(proposals, reason),
    }
}
