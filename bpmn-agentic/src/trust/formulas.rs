//! How trust combines. A score is read as the chance, from 0 to 1, that a result is right.

use crate::{Reflection, Strategy};

pub(crate) fn chance(score: u8) -> f64 {
    f64::from(score.min(100)) / 100.0
}

pub(crate) fn score(chance: f64) -> u8 {
    (chance.clamp(0.0, 1.0) * 100.0).round() as u8
}

/// The chance that at least one is right.
pub(crate) fn any(chances: impl IntoIterator<Item = f64>) -> f64 {
    1.0 - chances.into_iter().map(|chance| 1.0 - chance).product::<f64>()
}

/// The share of wrong results that a review catches. An agent that reviews itself misses half of its mistakes.
pub(crate) fn catch_rate(reflection: Reflection, reviewer: f64) -> f64 {
    match reflection {
        Reflection::Own => reviewer / 2.0,
        Reflection::Cross => reviewer,
        Reflection::Human => 1.0,
    }
}

pub(crate) fn merged(strategy: Strategy, parts: &[f64], leader: f64) -> f64 {
    let mean = parts.iter().sum::<f64>() / parts.len().max(1) as f64;
    match strategy {
        Strategy::Majority | Strategy::AbsoluteMajority => more_than_half(parts),
        Strategy::Minority | Strategy::MostComplete => mean,
        Strategy::LeaderDriven => leader * any(parts.iter().copied()) + (1.0 - leader) * mean,
        Strategy::Composed => parts.iter().product(),
        Strategy::Fastest => parts.iter().copied().fold(1.0, f64::min),
    }
}

fn more_than_half(chances: &[f64]) -> f64 {
    // `exactly[n]` is the chance that exactly `n` of the results so far are right.
    let mut exactly = vec![0.0; chances.len() + 1];
    exactly[0] = 1.0;
    for chance in chances {
        for count in (0..exactly.len()).rev() {
            exactly[count] =
                exactly[count] * (1.0 - chance) + if count > 0 { exactly[count - 1] * chance } else { 0.0 };
        }
    }
    exactly[chances.len() / 2 + 1..].iter().sum()
}
