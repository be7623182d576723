//! Trust propagation. `docs/trust.md` has the formulas.

pub(crate) mod formulas;
mod graph;
mod policies;

use std::fmt;

use bpmn_ir::{Element, Kind, Model};
use formulas::{merged, score};
pub(crate) use graph::own_factor;
use graph::{Graph, Merge, Vertex};

use crate::AgenticElement;
use crate::team::Team;

/// The trust at each element of a model: the chance, from 0 to 100, that the agents' work up to that element is right.
/// Where several paths reach an element, the worst one counts.
///
/// `Display` prints a table of all flow nodes in flow order.
pub struct Trust<'m> {
    graph: Graph<'m>,
    order: Vec<usize>,
    whole: Vec<Option<f64>>,
    since_human: Vec<Option<f64>>,
}

impl<'m> Trust<'m> {
    /// Computes, for every element of a model, the chance that the AI agents' work up to it is right, by propagating
    /// each agent's own chance (its trust score) along the flow.
    pub fn of(model: &'m Model) -> Self {
        Self::with_teams(model, &Team::all(model))
    }

    pub(crate) fn with_teams(model: &'m Model, teams: &[Team<'m>]) -> Self {
        let graph = Graph::of(model, teams);
        let order = graph.order();
        let propagate = |humans_restore: bool| {
            let mut levels = vec![None; order.len()];
            // The second pass sees what the first sent back along loops.
            for &at in order.iter().chain(&order) {
                let vertex = &graph.vertices[at];
                levels[at] = Some(if humans_restore && vertex.is_human {
                    1.0
                } else {
                    arriving(vertex, &levels) * vertex.factor
                });
            }
            levels
        };
        Self { whole: propagate(false), since_human: propagate(true), graph, order }
    }

    /// Returns the chance, from 0 to 100, that the agents' work up to and including a flow node, sequence flow or
    /// message flow is right. For a lane it returns the trust score of the lane's agent, and for other elements `None`.
    pub fn at(&self, element: Element<'_>) -> Option<u8> {
        match element.kind() {
            Kind::Lane => element.agent().map(|agent| agent.trust()),
            _ => self.level(&self.whole, element),
        }
    }

    /// Returns the chance, from 0 to 100, that the agents' work is right at a flow node, sequence flow or message flow,
    /// counting only the work since a human last took part. Returns `None` for other elements.
    pub fn since_human(&self, element: Element<'_>) -> Option<u8> {
        self.level(&self.since_human, element)
    }

    fn level(&self, levels: &[Option<f64>], element: Element<'_>) -> Option<u8> {
        let after = |node: Element<'_>| levels[*self.graph.exits.get(&node.handle())?];
        match element.kind() {
            Kind::SequenceFlow | Kind::MessageFlow => {
                Some(after(element.ends()?.0).unwrap_or(1.0) * own_factor(element))
            }
            _ => after(element),
        }
        .map(score)
    }
}

/// The lowest trust among a vertex's inputs, where all proposals to a merge count as one input.
fn arriving(vertex: &Vertex<'_>, levels: &[Option<f64>]) -> f64 {
    let levels_of = |are_proposals: bool| {
        let inputs = vertex.inputs.iter().filter(move |input| input.is_proposal == are_proposals);
        inputs.filter_map(|input| Some(input.from.map_or(Some(1.0), |from| levels[from])? * input.factor))
    };
    let proposals: Vec<_> = levels_of(true).collect();
    let outcome =
        vertex.merge.as_ref().filter(|_| !proposals.is_empty()).map(|merge| outcome(merge, &proposals, levels));
    levels_of(false).chain(outcome).fold(1.0, f64::min)
}

/// The trust after a merge. The trust that all branches start from counts once, and the strategy combines only the
/// factors that the branches added.
fn outcome(merge: &Merge, proposals: &[f64], levels: &[Option<f64>]) -> f64 {
    let shared = proposals.iter().copied().fold(merge.opening.and_then(|at| levels[at]).unwrap_or(1.0), f64::max);
    let parts: Vec<_> = proposals.iter().map(|level| level / shared.max(f64::MIN_POSITIVE)).collect();
    let alone = parts.iter().copied().filter(|_| merge.is_inclusive);
    let decided = match &merge.policy {
        Some(policy) => policies::decided(policy, &parts),
        None => merged(merge.strategy, &parts, merge.leader),
    };
    shared * alone.fold(decided, f64::min)
}

impl fmt::Display for Trust<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "trust  since a human  element")?;
        for &at in &self.order {
            let node = self.graph.vertices[at].node;
            if self.graph.exits[&node.handle()] == at {
                let [whole, since_human] =
                    [&self.whole, &self.since_human].map(|levels| score(levels[at].unwrap_or(1.0)));
                writeln!(out, "{whole:>5}  {since_human:>13}  {node}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Trust<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
