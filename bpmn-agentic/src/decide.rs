//! The seven strategies that merge several agents' proposals into one result, as pure functions.
//!
//! Ait et al. name the strategies without defining them, so the definitions are this crate's. In all of them a proposal
//! without a text is an abstention and cannot win, and a ballot for such a proposal is an abstention too.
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

/// One agent's candidate result for a task, as input to a merging strategy such as [`majority`].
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
    /// Creates a proposal from the agent's name, the trust in its result (0 to 100) and the result's text.
    pub fn new(agent: impl Into<String>, trust: u8, text: impl Into<String>) -> Self {
        Self { trust, text: Some(text.into()), ..Self::abstention(agent) }
    }

    /// Creates an empty proposal for an agent that failed or gave no result. It can never win.
    pub fn abstention(agent: impl Into<String>) -> Self {
        Self { agent: agent.into(), trust: 0, text: None, finished: None, completeness: None }
    }

    /// Sets the time at which this proposal was ready, which [`fastest`] compares. Use the same unit for all proposals.
    pub fn with_finish(self, time: u64) -> Self {
        Self { finished: Some(time), ..self }
    }

    /// Sets a completeness score for this proposal, which [`most_complete`] compares. Higher is more complete.
    pub fn with_completeness(self, completeness: u64) -> Self {
        Self { completeness: Some(completeness), ..self }
    }
}

/// One agent's vote for a proposal, or its abstention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ballot {
    trust: u8,
    pub(crate) choice: Option<usize>,
}

impl Ballot {
    /// Creates a ballot from the voter's trust score (0 to 100) and the index of the proposal that it votes for. A
    /// `choice` of `None` is an abstention.
    pub fn new(trust: u8, choice: Option<usize>) -> Self {
        Self { trust, choice }
    }
}

/// The settings for a vote among agents: quorum, tie-breaking, weighting, and the threshold of [`minority`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct Voting {
    quorum: u8,
    ties: Ties,
    weighted: bool,
    minority_threshold: u8,
}

/// How a vote among agents is decided when several proposals share the most votes, and each has at least the required
/// share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ties {
    /// No tied proposal wins, so the vote has no result.
    #[default]
    Undecided,
    /// The tied proposal that comes first in the list wins.
    First,
    /// The tied proposal with the highest trust wins. If that ties too, the first in the list wins.
    MostTrusted,
}

impl Voting {
    /// Creates the default voting rules: one vote for each agent, no quorum, no winner on a tie, and a threshold of 40%
    /// for [`minority`].
    pub fn new() -> Self {
        Self { quorum: 0, ties: Ties::Undecided, weighted: false, minority_threshold: 40 }
    }

    /// Sets the percentage of voters that must cast a vote for the result to count. Voters are counted without weights.
    pub fn with_quorum(self, percent: u8) -> Self {
        Self { quorum: percent, ..self }
    }

    /// Sets how the vote is decided when several proposals share the most votes.
    pub fn with_ties(self, ties: Ties) -> Self {
        Self { ties, ..self }
    }

    /// Sets whether each vote is weighted by its voter's trust score, instead of counting as one.
    pub fn with_weighted(self, weighted: bool) -> Self {
        Self { weighted, ..self }
    }

    /// Sets the percentage of the votes cast that the leading proposal must exceed to win under [`minority`].
    pub fn with_minority_threshold(self, percent: u8) -> Self {
        Self { minority_threshold: percent, ..self }
    }
}

impl Default for Voting {
    fn default() -> Self {
        Self::new()
    }
}

/// The outcome of merging several agents' proposals with a strategy such as [`majority`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decision {
    /// One of the agents' proposals was selected as the result.
    #[non_exhaustive]
    Chosen {
        /// The index of the winning proposal in the list of proposals.
        proposal: usize,
        /// The name of the agent that made the winning proposal.
        agent: String,
        /// The text of the winning proposal.
        text: String,
        /// The trust in the winning proposal after the decision, from 0 to 100.
        trust: u8,
    },
    /// All proposals were concatenated into one result by [`composed`].
    #[non_exhaustive]
    Composed {
        /// The texts of all proposals, each under its agent's name.
        text: String,
        /// The trust in the combined result, from 0 to 100.
        trust: u8,
    },
    /// The strategy selected no proposal, so there is no result.
    #[non_exhaustive]
    Undecided {
        /// The reason why no proposal was selected.
        reason: Reason,
    },
}

/// The reason why merging agents' proposals ended in [`Decision::Undecided`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// No agent made a proposal.
    NoProposal,
    /// No vote was cast, all votes had zero weight, or the leader picked no proposal.
    NoVote,
    /// Fewer agents voted than the quorum requires.
    NoQuorum,
    /// No proposal received the share of votes that the strategy requires.
    NoMajority,
    /// Several proposals share the most votes, and the voting rules do not break ties.
    Tie,
}

impl Decision {
    /// Returns the text of the chosen or composed result, or `None` if there was no decision.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Chosen { text, .. } | Self::Composed { text, .. } => Some(text),
            Self::Undecided { .. } => None,
        }
    }

    /// Returns the trust in the result, from 0 to 100, or 0 if there was no decision.
    pub fn trust(&self) -> u8 {
        match self {
            Self::Chosen { trust, .. } | Self::Composed { trust, .. } => *trust,
            Self::Undecided { .. } => 0,
        }
    }
}

/// Selects the proposal with more than half of the votes cast. Abstentions are ignored.
///
/// In this and the other voting strategies, the trust in the result is its share of the votes, times the chance that at
/// least one of its voters is right.
pub fn majority(proposals: &[Proposal], ballots: &[Ballot], voting: &Voting) -> Decision {
    vote(proposals, ballots, voting, 50, false)
}

/// Selects the proposal that more than half of all ballots are for, so abstentions count against every proposal.
pub fn absolute_majority(proposals: &[Proposal], ballots: &[Ballot], voting: &Voting) -> Decision {
    vote(proposals, ballots, voting, 50, true)
}

/// Selects the proposal with the most votes, if its share of the votes cast exceeds the threshold set with
/// [`Voting::with_minority_threshold`].
pub fn minority(proposals: &[Proposal], ballots: &[Ballot], voting: &Voting) -> Decision {
    vote(proposals, ballots, voting, voting.minority_threshold.into(), false)
}

/// Selects the proposal that the leader's ballot is for. The trust in the result is the chance that its author or the
/// leader is right.
pub fn leader_driven(proposals: &[Proposal], leader: Ballot) -> Decision {
    match made(proposals).find(|&(at, _)| Some(at) == leader.choice) {
        Some((at, picked)) => chosen(proposals, at, any([picked.trust, leader.trust].map(chance))),
        None => undecided(proposals, Reason::NoVote),
    }
}

/// Concatenates all proposals in order, each under its agent's name. The trust in the result is the chance that all
/// parts are right, times the share of agents that made a proposal.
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

/// Selects the proposal with the earliest time set by [`Proposal::with_finish`]. Proposals without a time come last,
/// and on a tie the first in the list wins.
pub fn fastest(proposals: &[Proposal]) -> Decision {
    best(proposals, |proposal| proposal.finished.unwrap_or(u64::MAX))
}

/// Selects the proposal with the highest score set by [`Proposal::with_completeness`] or, if none has one, with the
/// most words. On a tie the most trusted wins, and then the first in the list.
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
