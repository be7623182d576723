//! The one count of votes, for the strategies and for governance policies.

use std::cmp::Reverse;

use super::{Ballot, Decision, Proposal, Reason, Ties, Voting, chosen, made, undecided};
use crate::trust::formulas::{any, chance};

/// What a proposal needs to win.
#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    /// The share of the votes to exceed, in thousandths. All of them always suffice.
    pub(crate) ratio: u32,
    /// Whether the share is of all voters, and not only of the votes cast.
    pub(crate) counts_all: bool,
}

pub(crate) fn count(proposals: &[Proposal], ballots: &[Ballot], voting: &Voting, threshold: Threshold) -> Decision {
    let weight = |ballot: &Ballot| ballot.weight.unwrap_or(voting.weight(ballot.trust));
    let voters = |at: usize| ballots.iter().filter(move |ballot| ballot.choice == Some(at));
    let cast =
        || made(proposals).flat_map(|(at, _)| voters(at)).chain(ballots.iter().filter(|ballot| ballot.is_against));
    let whole: u64 = if threshold.counts_all { ballots.iter().map(weight).sum() } else { cast().map(weight).sum() };
    let tally: Vec<(usize, u64)> = made(proposals).map(|(at, _)| (at, voters(at).map(weight).sum())).collect();
    let most = tally.iter().map(|&(_, votes)| votes).max().unwrap_or(0);
    let leaders: Vec<_> = tally.iter().filter(|&&(_, votes)| votes == most).map(|&(at, _)| at).collect();
    let (share, needed) = (most * 1000, whole * u64::from(threshold.ratio));
    let winner = match (&leaders[..], voting.ties) {
        _ if cast().count() * 100 < ballots.len() * usize::from(voting.quorum) => Err(Reason::NoQuorum),
        _ if cast().all(|ballot| weight(ballot) == 0) => Err(Reason::NoVote),
        _ if most == 0 => Err(Reason::Rejected),
        _ if share < needed => Err(Reason::NoMajority),
        ([only], _) => Some(*only).filter(|_| share > needed || most == whole).ok_or(Reason::NoMajority),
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
