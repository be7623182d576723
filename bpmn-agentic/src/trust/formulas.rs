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
    /// Far too little to change a score. Leaving out such counts keeps a large vote from taking quadratic time.
    const NEGLIGIBLE: f64 = 1e-18;
    // `exactly[n]` is the chance that exactly `n` of the results so far are right. It is 0 outside `least..=most`.
    let mut exactly = vec![0.0; chances.len() + 1];
    let (mut least, mut most) = (0, 0);
    exactly[0] = 1.0;
    for chance in chances {
        most += 1;
        for count in (least..=most).rev() {
            exactly[count] =
                exactly[count] * (1.0 - chance) + if count > 0 { exactly[count - 1] * chance } else { 0.0 };
        }
        while least < most && exactly[least] < NEGLIGIBLE {
            exactly[least] = 0.0;
            least += 1;
        }
        while least < most && exactly[most] < NEGLIGIBLE {
            exactly[most] = 0.0;
            most -= 1;
        }
    }
    exactly[chances.len() / 2 + 1..].iter().sum()
}
