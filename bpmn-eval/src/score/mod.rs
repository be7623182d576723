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

/// Two diagrams whose labels are matched one to one, ready to be scored.
#[derive(Debug)]
pub struct Comparison<'m> {
    models: [&'m Model; 2],
    labels: Labels,
    budget: usize,
}

impl<'m> Comparison<'m> {
    /// Matches labels by their English word stems.
    pub fn new(one: &'m Model, other: &'m Model) -> Self {
        Self::of([one, other], Labels::lexical([one, other]))
    }

    /// Asks a language model which labels mean the same, in at most one call.
    ///
    /// # Errors
    /// If the provider fails, or its reply is not a list of pairs.
    pub async fn matched_by(provider: &dyn Provider, one: &'m Model, other: &'m Model) -> Result<Self, EvalError> {
        Ok(Self::of([one, other], Labels::asked(provider, [one, other]).await?))
    }

    fn of(models: [&'m Model; 2], labels: Labels) -> Self {
        Self { models, labels, budget: 100_000 }
    }

    /// Sets how many steps the search for the edit distance may take. It is 100,000 unless set.
    pub fn with_budget(self, steps: usize) -> Self {
        Self { budget: steps, ..self }
    }

    /// Computes both similarities. The result is the same on every run.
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

/// How alike two diagrams are, in structure and in behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Similarity {
    distance: f64,
    exact: bool,
    relative_distance: f64,
    structural: f64,
    behavioural: f64,
}

impl Similarity {
    /// The graph edit distance, with the costs of Licardo et al.'s BPMN Assistant.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// Whether the distance is proven to be the least. Otherwise it is an upper bound.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// The distance as a share of the nodes and edges of both graphs.
    pub fn relative_distance(&self) -> f64 {
        self.relative_distance
    }

    /// One less the relative distance. Unrelated diagrams of like size get about 0.7.
    pub fn structural(&self) -> f64 {
        self.structural
    }

    /// How far both have the same activities in the same relations, from 0 to 1.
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
