//! From a log and a model to their conformance: group the cases into variants, pick their processes, and align each.

use std::collections::BTreeMap;

use bpmn_ir::{FlowNode, Handle, Model, ModelError};
use bpmn_tokens::translate;
use indexmap::{IndexMap, IndexSet};
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use crate::align::{Aligner, LabelledNet, Move, Undecided};
use crate::matching::{Matcher, key};
use crate::tally::{Tally, Variant};
use crate::{Conformance, Log};

/// Alignments wait in memory until they are counted, so only this many are made at a time.
const BATCH: usize = 4096;

/// Aligns event logs with BPMN models. It holds only options, so it can be used for any number of them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Replayer {
    mapping: BTreeMap<String, Option<String>>,
    budget: usize,
    keeps_alignments: bool,
}

impl Default for Replayer {
    fn default() -> Self {
        Self { mapping: BTreeMap::new(), budget: 1_000_000, keeps_alignments: false }
    }
}

/// An alignment with the number of its deviations, or why there is none.
type Aligned = Result<(Vec<Move>, usize), Undecided>;

impl Replayer {
    /// Creates a replayer that matches an activity of the log to the step with that id or label.
    pub fn new() -> Self {
        Self::default()
    }

    /// Matches an activity of the log to the step with another id or label.
    pub fn with_mapping(mut self, activity: impl Into<String>, step: impl Into<String>) -> Self {
        self.mapping.insert(activity.into(), Some(step.into()));
        self
    }

    /// Leaves out the events of an activity, so that they are no deviations.
    pub fn with_ignored(mut self, activity: impl Into<String>) -> Self {
        self.mapping.insert(activity.into(), None);
        self
    }

    /// Sets the most states that the search may visit for one case, a million by default. A case that needs more is
    /// counted as undecided.
    pub fn with_budget(self, states: usize) -> Self {
        Self { budget: states.min(i32::MAX as usize), ..self }
    }

    /// Sets whether the result has the [alignment](Conformance::alignments) of each variant, which takes memory.
    pub fn with_alignments(self, keeps_alignments: bool) -> Self {
        Self { keeps_alignments, ..self }
    }

    /// Aligns each case of a log with the model. Cases with the same activities in the same order, a variant, share one
    /// search.
    ///
    /// # Errors
    /// If the model has no process, or the mapping names a step that it does not have.
    pub fn replay(&self, model: &Model, log: &Log) -> Result<Conformance, ModelError> {
        let matcher = Matcher::new(model);
        let matched = matcher.all(&log.activities, &self.mapping)?;
        let is_unplayed = |nodes: &Vec<Handle>| {
            !nodes.is_empty() && nodes.iter().filter_map(|&it| model.get(it)).all(translate::is_unplayed)
        };
        let unplayed = log.activities.iter().zip(&matched).filter(|(_, nodes)| nodes.as_ref().is_some_and(is_unplayed));
        let unplayed: Vec<_> = unplayed.map(|(activity, _)| format!("`{activity}`")).collect();
        let is_kept: Vec<_> = matched.iter().map(|nodes| nodes.as_ref().is_some_and(|it| !is_unplayed(it))).collect();
        let nodes: Vec<_> = matched.into_iter().map(Option::unwrap_or_default).collect();
        let processes = Processes::new(model, &nodes)?;

        // Each variant, under the sets of processes that it may be a case of.
        let mut sorted = IndexMap::<_, Vec<_>>::new();
        for variant in variants(log, &is_kept) {
            sorted.entry(processes.candidates(&variant.trace)).or_default().push(variant);
        }
        let mut tally = Tally::new(model, log, &nodes, self.keeps_alignments);
        for (candidates, variants) in &sorted {
            let nets: Vec<_> = candidates.iter().map(|processes| LabelledNet::new(model, processes, &nodes)).collect();
            for batch in variants.chunks(BATCH) {
                for (variant, (net, aligned)) in batch.iter().zip(self.align_all(&nets, batch)) {
                    tally.add(variant, &is_kept, &nets[net], aligned);
                }
            }
        }
        let mut conformance = tally.finish(&matcher, &is_kept);
        if !unplayed.is_empty() {
            let listed = unplayed.join(", ");
            conformance.notes.push(format!(
                "compensation and the inside of ad-hoc sub-processes are not played, so these are left out: {listed}"
            ));
        }
        let unused = self.mapping.keys().filter(|activity| !log.activities.iter().any(|it| **it == key(activity)));
        conformance.notes.extend(
            unused.map(|activity| format!("`{activity}` is mapped or ignored, but the log has no such activity")),
        );
        Ok(conformance)
    }

    fn align_all<'n>(&self, nets: &'n [LabelledNet<'n>], variants: &[Variant]) -> Vec<(usize, Aligned)> {
        let aligners = || nets.iter().map(|net| Aligner::new(net, self.budget)).collect::<Vec<_>>();
        let align = |aligners: &mut Vec<Aligner<'n>>, variant: &Variant| {
            best(aligners.iter_mut().map(|aligner| aligner.align(&variant.trace)))
        };
        // An aligner learns the net as it goes, so a thread keeps one for many variants.
        #[cfg(feature = "parallel")]
        return variants
            .par_iter()
            .with_min_len(variants.len().div_ceil(4 * rayon::current_num_threads()))
            .map_init(aligners, align)
            .collect();
        #[cfg(not(feature = "parallel"))]
        variants.iter().scan(aligners(), |aligners, variant| Some(align(aligners, variant))).collect()
    }
}

/// Picks the alignment with the fewest deviations. One that is undecided may be better than any but a perfect one.
fn best(results: impl Iterator<Item = Aligned>) -> (usize, Aligned) {
    let rank = |(_, aligned): &(usize, Aligned)| match aligned {
        Ok((_, 0)) => 0,
        Ok((_, deviations)) => 1 + deviations,
        Err(Undecided::NoEnd) => usize::MAX,
        Err(_) => 1,
    };
    results.enumerate().min_by_key(rank).unwrap_or((0, Err(Undecided::NoEnd)))
}

fn variants(log: &Log, is_kept: &[bool]) -> impl Iterator<Item = Variant> {
    let mut variants = IndexMap::<Vec<u32>, Vec<usize>, rustc_hash::FxBuildHasher>::default();
    for (at, case) in log.cases.iter().enumerate() {
        let trace = case.trace.iter().copied().filter(|&activity| is_kept[activity as usize]).collect();
        variants.entry(trace).or_default().push(at);
    }
    variants.into_iter().map(|(trace, cases)| Variant { trace, cases })
}

/// The processes that the log is about. Messages from the others arrive whenever they are awaited.
struct Processes {
    /// The processes, in groups that exchange messages.
    groups: Vec<Vec<Handle>>,
    /// For each activity, the groups that have a node for it.
    homes: Vec<Vec<usize>>,
}

impl Processes {
    fn new(model: &Model, nodes: &[Vec<Handle>]) -> Result<Self, ModelError> {
        let process = |node: &Handle| Some(model.get(*node)?.cast::<FlowNode<'_>>()?.process()?.handle());
        let logged: IndexSet<_> = nodes.iter().flatten().filter_map(process).collect();
        let groups = translate::groups(model).0.into_iter().map(|group| {
            let with_steps =
                group.processes.iter().filter(|process| process.children().any(|it| it.kind().is_flow_node()));
            with_steps.map(|process| process.handle()).filter(|it| logged.is_empty() || logged.contains(it)).collect()
        });
        let groups: Vec<Vec<_>> = groups.filter(|group: &Vec<_>| !group.is_empty()).collect();
        if groups.is_empty() {
            return Err(ModelError::Arguments("the model has no process with steps to hold a log against".to_owned()));
        }
        let homes = nodes.iter().map(|nodes| {
            let has_one = |&group: &usize| nodes.iter().filter_map(process).any(|it| groups[group].contains(&it));
            (0..groups.len()).filter(has_one).collect()
        });
        Ok(Self { homes: homes.collect(), groups })
    }

    /// Returns each group that has all of a trace's known activities, or else the groups with any of them as one.
    fn candidates(&self, trace: &[u32]) -> Vec<Vec<Handle>> {
        let homes = || trace.iter().map(|&activity| &self.homes[activity as usize]).filter(|homes| !homes.is_empty());
        let groups = || self.groups.iter().enumerate();
        let whole: Vec<_> =
            groups().filter(|(at, _)| homes().all(|it| it.contains(at))).map(|(_, it)| it.clone()).collect();
        if !whole.is_empty() {
            return whole;
        }
        vec![groups().filter(|(at, _)| homes().any(|it| it.contains(at))).flat_map(|(_, it)| it.clone()).collect()]
    }
}
