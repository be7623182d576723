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

mod count;

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

pub(crate) use self::count::{Threshold, count};
use crate::trust::formulas::{any, chance, score};

/// One agent's candidate result for a task, as input to a merging strategy such as [`majority`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[must_use]
pub struct Proposal {
    pub(crate) agent: String,
    pub(crate) trust: u8,
    pub(crate) text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    finished: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    completeness: Option<u64>,
}

impl Proposal {
    /// Creates an agent's candidate result from the agent's name, the chance that the result is right (0 to 100) and
    /// the result's text.
    pub fn new(agent: impl Into<String>, trust: u8, text: impl Into<String>) -> Self {
        Self { trust, text: Some(text.into()), ..Self::abstention(agent) }
    }

    /// Creates a placeholder among the candidate results for the named agent, which failed or gave no result. It can
    /// never win.
    pub fn abstention(agent: impl Into<String>) -> Self {
        Self { agent: agent.into(), trust: 0, text: None, finished: None, completeness: None }
    }

    /// Sets the time at which this candidate result was ready, in any unit that all candidates share. The [`fastest`]
    /// strategy selects the candidate with the lowest.
    pub fn with_finish(self, time: u64) -> Self {
        Self { finished: Some(time), ..self }
    }

    /// Sets how complete this candidate result is, on any scale that all candidates share. The [`most_complete`]
    /// strategy selects the candidate with the highest number.
    pub fn with_completeness(self, completeness: u64) -> Self {
        Self { completeness: Some(completeness), ..self }
    }
}

/// One agent's vote for one of several candidate results ([`Proposal`]s), or its abstention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ballot {
    pub(crate) trust: u8,
    pub(crate) choice: Option<usize>,
    /// Whether it is cast against all proposals, and so is no abstention.
    pub(crate) is_against: bool,
    /// The weight that a policy gives it, in place of that of the [`Voting`].
    pub(crate) weight: Option<u64>,
    pub(crate) has_veto: bool,
}

impl Ballot {
    /// Creates a vote from the chance that the voter is right (0 to 100) and the index of the candidate result
    /// ([`Proposal`]) that it votes for. A `choice` of `None` is an abstention.
    pub fn new(trust: u8, choice: Option<usize>) -> Self {
        Self { trust, choice, is_against: false, weight: None, has_veto: false }
    }
}

/// The settings for a vote among AI agents: quorum, tie-breaking, weighting, and the share of votes that wins under the
/// [`minority`] strategy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct Voting {
    quorum: u8,
    ties: Ties,
    weighted: bool,
    minority_threshold: u8,
}

/// How a vote among agents is decided when several candidate results share the most votes, and each reaches the share
/// that the strategy requires, such as half for [`majority`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ties {
    /// None of the candidate results that tie for the most votes wins, so the vote has no result.
    #[default]
    Undecided,
    /// Of the candidate results that tie for the most votes, the first in the list wins.
    First,
    /// Of the candidate results that tie for the most votes, the one with the highest `trust` percentage, as given to
    /// [`Proposal::new`], wins. If that ties too, the first in the list wins.
    MostTrusted,
}

impl Voting {
    /// Creates the default settings for a vote among agents: one vote each, no quorum, no winner on a tie, and more
    /// than 40% of the votes to win under the [`minority`] strategy.
    pub fn new() -> Self {
        Self { quorum: 0, ties: Ties::Undecided, weighted: false, minority_threshold: 40 }
    }

    /// Sets the percentage of agents that must vote, rather than abstain, for a vote to have a winner. Each agent
    /// counts as one here, even if votes are weighted.
    pub fn with_quorum(self, percent: u8) -> Self {
        Self { quorum: percent, ..self }
    }

    /// Sets how a vote among agents is decided when several candidate results share the most votes.
    pub fn with_ties(self, ties: Ties) -> Self {
        Self { ties, ..self }
    }

    /// Sets whether each vote is weighted by its voter's trust score (the chance that it is right), instead of counting
    /// as one.
    pub fn with_weighted(self, weighted: bool) -> Self {
        Self { weighted, ..self }
    }

    /// Sets the percentage of the votes cast that the leading candidate result must exceed to win under [`minority`],
    /// the strategy that needs no majority.
    pub fn with_minority_threshold(self, percent: u8) -> Self {
        Self { minority_threshold: percent, ..self }
    }

    pub(crate) fn weight(&self, trust: u8) -> u64 {
        if self.weighted { trust.min(100).into() } else { 1 }
    }

    pub(crate) fn minority_ratio(&self) -> u32 {
        10 * u32::from(self.minority_threshold)
    }
}

impl Default for Voting {
    fn default() -> Self {
        Self::new()
    }
}

/// The outcome of merging several agents' candidate results ([`Proposal`]s) with a strategy such as [`majority`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Decision {
    /// One of the agents' candidate results was selected as the final result.
    #[non_exhaustive]
    Chosen {
        /// The index of the winner in the list of candidate results ([`Proposal`]s) that were compared.
        proposal: usize,
        /// The name of the agent whose candidate result won.
        agent: String,
        /// The text of the candidate result that won.
        text: String,
        /// An estimate, in percent, of the chance that the winning result is right. It is computed from the trust
        /// scores of its author or of the agents that chose it, and in a vote also from its share of the votes.
        trust: u8,
    },
    /// The candidate results of all agents were concatenated into one result by [`composed`].
    #[non_exhaustive]
    Composed {
        /// The combined result: the text of each agent's contribution, under the agent's name.
        text: String,
        /// The chance, from 0 to 100, that the result combined from all agents' contributions is right.
        trust: u8,
    },
    /// None of the agents' candidate results was selected, for example because of a tied vote.
    #[non_exhaustive]
    Undecided {
        /// The reason why none of the agents' candidate results was selected, such as a tied vote.
        reason: Reason,
    },
}

/// The reason why none of several agents' candidate results was selected, as given in [`Decision::Undecided`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// No agent produced a candidate result, so there was nothing to choose from.
    NoProposal,
    /// No vote was cast, all votes had zero weight, or the leading agent picked none of the candidate results.
    NoVote,
    /// Fewer agents voted than the quorum requires.
    NoQuorum,
    /// No candidate result received the share of the agents' votes that is needed to win.
    NoMajority,
    /// Several candidate results share the most votes, and the [`Voting`] settings do not break ties.
    Tie,
    /// The votes that decide under a governance policy were against all candidate results.
    Rejected,
    /// A voter with a right of veto was against the candidate result that would have won.
    Vetoed,
    /// The phases of a governance policy that must agree chose different candidate results.
    Disagreement,
}

impl Decision {
    #[cfg(feature = "crew")]
    pub(crate) fn proposal(&self) -> Option<usize> {
        if let Self::Chosen { proposal, .. } = self { Some(*proposal) } else { None }
    }

    /// Returns the text that was selected or combined from the agents' results, or `None` if there was no decision.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Chosen { text, .. } | Self::Composed { text, .. } => Some(text),
            Self::Undecided { .. } => None,
        }
    }

    /// Returns an estimate, in percent, of the chance that the selected or combined result is right, computed from the
    /// agents' trust scores. It is 0 if there was no decision.
    pub fn trust(&self) -> u8 {
        match self {
            Self::Chosen { trust, .. } | Self::Composed { trust, .. } => *trust,
            Self::Undecided { .. } => 0,
        }
    }
}

/// Selects the agent's candidate result that has more than half of the votes cast in `ballots`, ignoring abstentions.
/// `voting` sets the quorum and the weighting.
///
/// In this and the other voting strategies, the trust in the result is its share of the votes, times the chance that at
/// least one of its voters is right.
pub fn majority(proposals: &[Proposal], ballots: &[Ballot], voting: &Voting) -> Decision {
    count(proposals, ballots, voting, Threshold { ratio: 500, counts_all: false })
}

/// Selects the agent's candidate result that more than half of all `ballots` are for, so abstentions count against
/// every candidate. `voting` sets the quorum and the weighting.
pub fn absolute_majority(proposals: &[Proposal], ballots: &[Ballot], voting: &Voting) -> Decision {
    count(proposals, ballots, voting, Threshold { ratio: 500, counts_all: true })
}

/// Selects the agent's candidate result with the most votes in `ballots`, even without a majority, if its share of the
/// votes cast exceeds the threshold in `voting` ([`Voting::with_minority_threshold`]).
pub fn minority(proposals: &[Proposal], ballots: &[Ballot], voting: &Voting) -> Decision {
    count(proposals, ballots, voting, Threshold { ratio: voting.minority_ratio(), counts_all: false })
}

/// Selects the one of the agents' `proposals` that `leader`, the ballot of a single deciding agent, is for. The
/// decision's trust score is the chance that at least one of the proposal's author and that agent is right.
pub fn leader_driven(proposals: &[Proposal], leader: Ballot) -> Decision {
    match made(proposals).find(|&(at, _)| Some(at) == leader.choice) {
        Some((at, picked)) => chosen(proposals, at, any([picked.trust, leader.trust].map(chance))),
        None => undecided(proposals, Reason::NoVote),
    }
}

/// Concatenates the agents' candidate results in order, each under its agent's name. The trust in the whole is the
/// chance that all parts are right, times the share of agents that contributed.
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

/// Selects the agent's candidate result that was ready first, by the times set with [`Proposal::with_finish`].
/// Candidates without a time come last, and on a tie the first in the list wins.
pub fn fastest(proposals: &[Proposal]) -> Decision {
    best(proposals, |proposal| proposal.finished.unwrap_or(u64::MAX))
}

/// Selects the agent's candidate result with the highest score set by [`Proposal::with_completeness`] or, if none has
/// one, with the most words. Ties go to the highest `trust` given to [`Proposal::new`], then to the first in the list.
pub fn most_complete(proposals: &[Proposal]) -> Decision {
    let words = |proposal: &Proposal| proposal.text.as_deref().unwrap_or_default().split_whitespace().count();
    best(proposals, |it| Reverse((it.completeness, it.completeness.map_or(words(it), |_| 0), it.trust)))
}

/// Selects the most trusted of the proposals at the places `offer`.
#[cfg(feature = "crew")]
pub(crate) fn most_trusted(proposals: &[Proposal], offer: &[usize]) -> Decision {
    match offer.iter().min_by_key(|&&at| Reverse(proposals[at].trust)) {
        Some(&at) => chosen(proposals, at, chance(proposals[at].trust)),
        None => undecided(proposals, Reason::NoProposal),
    }
}

/// Returns the first place of each different text, so that agents who agree do not split their own vote.
#[cfg(feature = "crew")]
pub(crate) fn distinct(proposals: &[Proposal]) -> Vec<usize> {
    made(proposals)
        .filter(|(at, it)| proposals[..*at].iter().all(|earlier| earlier.text != it.text))
        .map(|(at, _)| at)
        .collect()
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
