//! How alike two diagrams are.

mod behaviour;
mod distance;
mod graph;
mod labels;
mod scores;

use std::fmt;

use bpmn_ir::Model;
use bpmn_llm::Provider;
use graph::Graph;
use labels::Labels;
pub use scores::Scores;
use serde::Serialize;

use crate::EvalError;

/// A comparison of two diagrams whose labels have been matched one to one. [`Comparison::score`] computes how similar
/// they are.
#[derive(Debug)]
#[must_use]
pub struct Comparison<'m> {
    models: [&'m Model; 2],
    labels: Labels,
    budget: usize,
}

impl<'m> Comparison<'m> {
    /// Prepares to compare two diagrams, matching their labels by English word stems.
    pub fn new(one: &'m Model, other: &'m Model) -> Self {
        Self::of([one, other], Labels::lexical([one, other]))
    }

    /// Prepares to compare two diagrams, asking a language model which of their labels mean the same. It makes at most
    /// one call.
    ///
    /// # Errors
    /// [`EvalError::Provider`] if the call fails, and [`EvalError::Matching`] if the reply is not a list of pairs.
    pub async fn matched_by(provider: &dyn Provider, one: &'m Model, other: &'m Model) -> Result<Self, EvalError> {
        Ok(Self::of([one, other], Labels::asked(provider, [one, other]).await?))
    }

    fn of(models: [&'m Model; 2], labels: Labels) -> Self {
        Self { models, labels, budget: 100_000 }
    }

    /// Sets how many steps the search for the graph edit distance may take before it settles for an upper bound. The
    /// default is 100,000.
    pub fn with_budget(self, steps: usize) -> Self {
        Self { budget: steps, ..self }
    }

    /// Computes how similar the two diagrams are in structure (by graph edit distance) and in behaviour (by their
    /// activities and the order of those). The result is deterministic.
    pub fn score(&self) -> Similarity {
        let token = |side| move |element: bpmn_ir::Element<'_>| self.labels.token(side, element);
        let [one, other] = [0, 1].map(|side| Graph::of(self.models[side], token(side)));
        let (distance, exact) = distance::between(&one, &other, self.budget);
        let relative_distance = distance / (one.size() + other.size()).max(1) as f64;
        let [one, other] = [0, 1].map(|side| behaviour::Profile::of(self.models[side], token(side)));
        Similarity {
            distance,
            exact,
            relative_distance,
            structural: 1.0 - relative_distance,
            behavioural: one.similarity(&other),
        }
    }
}

/// The scores of how similar two diagrams are, in their graph structure and in the order of their activities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Similarity {
    distance: f64,
    exact: bool,
    relative_distance: f64,
    structural: f64,
    behavioural: f64,
}

impl Similarity {
    /// Returns the graph edit distance between the two diagrams. Inserting, deleting or replacing a node or a flow
    /// costs 1, and changing only a node's type costs 0.5, as in Licardo et al.'s BPMN Assistant.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// Returns whether the graph edit distance between the two compared diagrams is proven to be minimal. Otherwise the
    /// search for it reached the limit set by [`Comparison::with_budget`], and the distance is an upper bound.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// Returns the graph edit distance divided by the number of nodes and edges in both diagrams, from 0 to 1.
    pub fn relative_distance(&self) -> f64 {
        self.relative_distance
    }

    /// Returns how alike the two compared diagrams are as graphs: 1 minus their graph edit distance divided by their
    /// total number of nodes and edges. Equal graphs get 1, and unrelated diagrams of similar size about 0.7.
    pub fn structural(&self) -> f64 {
        self.structural
    }

    /// Returns how alike the two compared diagrams behave, from 0 to 1: the F1 score of their activity labels, times
    /// the share of pairs of common activities that both relate in the same way (in sequence, concurrent, exclusive or
    /// in a loop).
    pub fn behavioural(&self) -> f64 {
        self.behavioural
    }
}

impl fmt::Display for Similarity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (most, least) = if self.exact { ("", "") } else { ("at most ", "at least ") };
        writeln!(out, "graph edit distance     {most}{}", self.distance)?;
        writeln!(out, "relative distance       {most}{:.3}", self.relative_distance)?;
        writeln!(out, "structural similarity   {least}{:.3}", self.structural)?;
        writeln!(out, "behavioural similarity  {:.3}", self.behavioural)
    }
}
