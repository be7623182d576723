//! The chance that a governance policy picks a right result. A person counts as always right.

use std::collections::BTreeMap;

use super::formulas::{any, chance, merged};
use crate::Strategy;
use crate::policy::{Policy, Round, Rule, Voter};

/// `parts` has the chance that each proposal is right. No vote can do better than that one of them is.
pub(super) fn decided(policy: &Policy, parts: &[f64]) -> f64 {
    match policy {
        Policy::Phases(phases) if phases.requires_all => {
            phases.phases.iter().map(|it| decided(it, parts)).fold(1.0, f64::min)
        }
        Policy::Phases(phases) => phases.phases.iter().map(|it| decided(it, parts)).fold(0.0, f64::max),
        Policy::Round(round) => {
            let own = match round.rule {
                Rule::LeaderDriven => merged(
                    Strategy::LeaderDriven,
                    parts,
                    round.voters.first().map_or(0.0, |it| chance(it.agent.trust())),
                ),
                Rule::Consensus | Rule::LazyConsensus => won(round, 1000).min(any(parts.iter().copied())),
                _ => won(round, round.ratio).min(any(parts.iter().copied())),
            };
            match &round.otherwise {
                // A default decides only if the leader is silent, and a fallback whenever there is no consensus.
                Some(otherwise) if round.rule != Rule::LeaderDriven => own.max(decided(otherwise, parts)),
                _ => own,
            }
        }
    }
}

/// The chance that the voters who are right have the share that wins, and that all with a veto are among them.
fn won(round: &Round, ratio: u32) -> f64 {
    // Weights are scaled down, so that there are few different sums.
    let unit = round.voters.iter().map(|voter| voter.weight).sum::<u64>().div_ceil(10_000).max(1);
    let weight = |voter: &Voter| voter.weight.div_ceil(unit);
    let mut sums = BTreeMap::from([(0, 1.0)]);
    for voter in &round.voters {
        let right = chance(voter.agent.trust());
        let wrong = if voter.has_veto { 0.0 } else { 1.0 - right };
        let mut next = BTreeMap::new();
        for (sum, so_far) in sums {
            *next.entry(sum + weight(voter)).or_insert(0.0) += so_far * right;
            *next.entry(sum).or_insert(0.0) += so_far * wrong;
        }
        sums = next;
    }
    let whole: u64 = round.voters.iter().map(weight).sum();
    sums.into_iter().filter(|&(sum, _)| sum * 1000 > whole * u64::from(ratio) || sum == whole).map(|(_, it)| it).sum()
}
