//! A summary of the similarities to several reference diagrams.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Similarity;

/// The mean and the best [`Similarity`] of a generated diagram to a benchmark's reference diagrams for the same
/// process, both in graph structure and in the order of activities. For several diagrams, each of the four figures is
/// averaged over them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    structural_mean: f64,
    structural_best: f64,
    behavioural_mean: f64,
    behavioural_best: f64,
    /// How many comparisons there were, and how many of their distances are exact.
    pairs: usize,
    exact: usize,
}

impl Scores {
    pub(crate) fn of(similarities: &[Similarity]) -> Option<Self> {
        let all = |figure| similarities.iter().map(figure);
        let [structural, behavioural]: [fn(&Similarity) -> f64; 2] = [Similarity::structural, Similarity::behavioural];
        Some(Self {
            structural_best: all(structural).reduce(f64::max)?,
            structural_mean: all(structural).sum::<f64>() / similarities.len() as f64,
            behavioural_best: all(behavioural).reduce(f64::max)?,
            behavioural_mean: all(behavioural).sum::<f64>() / similarities.len() as f64,
            pairs: similarities.len(),
            exact: similarities.iter().filter(|similarity| similarity.is_exact()).count(),
        })
    }

    pub(crate) fn mean(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        let all = Vec::from_iter(all);
        let mean = |figure: fn(&Self) -> f64| all.iter().map(figure).sum::<f64>() / all.len() as f64;
        (!all.is_empty()).then(|| Self {
            structural_mean: mean(Self::structural_mean),
            structural_best: mean(Self::structural_best),
            behavioural_mean: mean(Self::behavioural_mean),
            behavioural_best: mean(Self::behavioural_best),
            pairs: all.iter().map(|scores| scores.pairs).sum(),
            exact: all.iter().map(|scores| scores.exact).sum(),
        })
    }

    /// Halves the counts, for scores in which each comparison was counted for both of its diagrams.
    pub(crate) fn mutual(self) -> Self {
        Self { pairs: self.pairs / 2, exact: self.exact / 2, ..self }
    }

    /// Returns how alike a diagram and its reference diagrams are as graphs, from 0 to 1: the mean of its [structural
    /// similarity](Similarity::structural) to each.
    pub fn structural_mean(&self) -> f64 {
        self.structural_mean
    }

    /// Returns how alike a diagram and its closest reference diagram are as graphs, from 0 to 1: the highest
    /// [structural similarity](Similarity::structural) to any of them.
    pub fn structural_best(&self) -> f64 {
        self.structural_best
    }

    /// Returns how alike a diagram and its reference diagrams are in their activities and the order of those, from 0 to
    /// 1: the mean of its [behavioural similarity](Similarity::behavioural) to each.
    pub fn behavioural_mean(&self) -> f64 {
        self.behavioural_mean
    }

    /// Returns how alike a diagram and its closest reference diagram are in their activities and the order of those,
    /// from 0 to 1: the highest [behavioural similarity](Similarity::behavioural) to any of them.
    pub fn behavioural_best(&self) -> f64 {
        self.behavioural_best
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "structural {:.3} (best {:.3}), ", self.structural_mean, self.structural_best)?;
        write!(out, "behavioural {:.3} (best {:.3}), ", self.behavioural_mean, self.behavioural_best)?;
        write!(out, "{} of {} distances exact", self.exact, self.pairs)
    }
}
