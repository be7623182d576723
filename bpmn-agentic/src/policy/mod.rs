//! A policy as a merge runs it. A governance text becomes one, and so does each strategy with its options.
//!
//! Its JSON is part of a job, so it may only ever gain keys.

#[cfg(feature = "crew")]
mod evaluate;

#[cfg(feature = "crew")]
pub(crate) use evaluate::{Need, Ruling, Vote, Votes};
use serde::{Deserialize, Serialize};

use crate::Agent;
use crate::decide::Voting;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Policy {
    Round(Box<Round>),
    Phases(Phases),
}

/// One vote, and the policy that decides if it does not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Round {
    pub(crate) name: String,
    /// Tells the rounds of one policy apart, since a named policy can occur twice.
    pub(crate) number: u32,
    pub(crate) rule: Rule,
    pub(crate) voters: Vec<Voter>,
    /// The share of the votes to exceed, in thousandths.
    pub(crate) ratio: u32,
    pub(crate) least_voters: u32,
    /// The quorum in percent, and how ties are broken.
    pub(crate) voting: Voting,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) deadline: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) least_time: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) otherwise: Option<Policy>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Phases {
    pub(crate) name: String,
    pub(crate) is_sequential: bool,
    pub(crate) requires_all: bool,
    pub(crate) carries_over: bool,
    pub(crate) phases: Vec<Policy>,
}

/// How a round picks a result. The last three are strategies that the governance language has no word for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    Majority,
    AbsoluteMajority,
    LeaderDriven,
    Consensus,
    LazyConsensus,
    Composed,
    Fastest,
    MostComplete,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Voter {
    #[serde(flatten)]
    pub(crate) agent: Agent,
    pub(crate) is_person: bool,
    /// In thousandths of a vote.
    pub(crate) weight: u64,
    pub(crate) has_veto: bool,
}

/// A timer's value in ISO 8601.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Time {
    Duration(String),
    Date(String),
}

impl Rule {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Majority => "majority",
            Self::AbsoluteMajority => "absolute majority",
            Self::LeaderDriven => "leader-driven",
            Self::Consensus => "consensus",
            Self::LazyConsensus => "lazy consensus",
            Self::Composed => "composed",
            Self::Fastest => "fastest",
            Self::MostComplete => "most complete",
        }
    }
}

impl Round {
    pub(crate) fn new(name: &str, rule: Rule, voters: Vec<Voter>) -> Self {
        let (name, voting) = (name.to_owned(), Voting::new());
        Self {
            name,
            number: 0,
            rule,
            voters,
            ratio: 500,
            least_voters: 0,
            voting,
            deadline: None,
            least_time: None,
            otherwise: None,
        }
    }

    pub(crate) fn people(&self) -> impl Iterator<Item = (usize, &Voter)> {
        self.voters.iter().enumerate().filter(|(_, voter)| voter.is_person)
    }

    /// Returns the variable in which the person at this place among the voters gives a vote, for the merge `key`.
    #[cfg(any(feature = "compile", feature = "crew"))]
    pub(crate) fn vote_variable(&self, key: &str, voter: usize) -> String {
        let plain = |voter: &Voter| voter.agent.name().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let own = plain(&self.voters[voter]);
        let is_shared = self.voters[..voter].iter().any(|other| other.is_person && plain(other) == own);
        if is_shared { format!("{key}_vote_{own}_{voter}") } else { format!("{key}_vote_{own}") }
    }
}

#[cfg(any(feature = "compile", feature = "crew"))]
impl Policy {
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Round(round) => &round.name,
            Self::Phases(phases) => &phases.name,
        }
    }

    /// Returns every round that may be held, in the order of the text.
    pub(crate) fn rounds(&self) -> Vec<&Round> {
        match self {
            Self::Round(round) => {
                std::iter::once(&**round).chain(round.otherwise.iter().flat_map(Self::rounds)).collect()
            }
            Self::Phases(phases) => phases.phases.iter().flat_map(Self::rounds).collect(),
        }
    }
}
