//! Adds up the alignments of a log's variants.

use std::cmp::Reverse;

use bpmn_ir::{Element, Handle, Kind, Model};
use bpmn_tokens::words::{address, name};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::align::{LabelledNet, Move, Passage, Undecided, passages};
use crate::matching::Matcher;
use crate::{
    AlignedMove, AlignedMoveKind, Alignment, Conformance, Deviation, DeviationKind, Log, Unmatched, Visits, Waiting,
};

const EXAMPLES: usize = 3;
/// How many unmatched activities get suggestions. A wrong column can make one of each event.
const MOST_SUGGESTED: usize = 200;

/// The cases that have the same activities in the same order.
pub(crate) struct Variant {
    pub(crate) trace: Vec<u32>,
    /// Places in the log's cases.
    pub(crate) cases: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cause {
    Skipped(Handle),
    Event(u32),
}

#[derive(Default)]
struct Waits {
    milliseconds: Vec<i64>,
    /// How often the flow lay between each pair of activities.
    between: IndexMap<(u32, u32), usize>,
}

pub(crate) struct Tally<'a> {
    model: &'a Model,
    log: &'a Log,
    nodes: &'a [Vec<Handle>],
    keeps_alignments: bool,
    result: Conformance,
    deviations: IndexMap<Cause, Deviation>,
    visits: FxHashMap<Handle, usize>,
    waits: FxHashMap<Handle, Waits>,
    undecided: Vec<Undecided>,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(model: &'a Model, log: &'a Log, nodes: &'a [Vec<Handle>], keeps_alignments: bool) -> Self {
        let result = Conformance { cases: log.cases.len(), notes: log.notes.clone(), ..Conformance::default() };
        let (deviations, visits, waits, undecided) = Default::default();
        Self { model, log, nodes, keeps_alignments, result, deviations, visits, waits, undecided }
    }

    pub(crate) fn add(
        &mut self,
        variant: &Variant,
        is_kept: &[bool],
        net: &LabelledNet<'_>,
        aligned: Result<(Vec<Move>, usize), Undecided>,
    ) {
        let cases = variant.cases.len();
        self.result.variants += 1;
        self.result.events += cases * variant.trace.len();
        let (moves, deviations) = match aligned {
            Ok((moves, deviations)) => (moves, Some(deviations)),
            Err(reason) => {
                self.undecided.extend((!self.undecided.contains(&reason)).then_some(reason));
                self.result.undecided_cases += cases;
                (Vec::new(), None)
            }
        };
        self.result.fitting_cases += if deviations == Some(0) { cases } else { 0 };
        self.result.deviations += cases * deviations.unwrap_or(0);

        let pairs = self.count_nodes(net, &moves, cases);
        self.count_deviations(variant, &pairs);
        let is_flow = |element| matches!(self.element(element).kind(), Kind::SequenceFlow | Kind::MessageFlow);
        self.count_flows(variant, is_kept, &passages(net.net(), &moves, is_flow));
        if self.keeps_alignments {
            let moves = pairs.into_iter().map(|pair| self.aligned_move(variant, pair)).collect();
            let cases = variant.cases.iter().map(|&case| self.log.cases[case].id.to_string()).collect();
            self.result.alignments.push(Alignment { cases, deviations, moves });
        }
    }

    /// Returns each event with its node if it has one, and each skipped task.
    fn count_nodes(
        &mut self,
        net: &LabelledNet<'_>,
        moves: &[Move],
        cases: usize,
    ) -> Vec<(Option<usize>, Option<Handle>)> {
        let mut pairs = Vec::new();
        for step in moves {
            match *step {
                Move::Log(event) => pairs.push((Some(event), None)),
                Move::Model { transition, events, .. } => {
                    let label = net.labels[transition];
                    for (node, event) in
                        label.done.into_iter().zip(events).filter_map(|(node, event)| Some((node?, event)))
                    {
                        if event.is_some() || label.is_expected {
                            pairs.push((event, Some(node)));
                        }
                        if event.is_some() || !label.is_expected {
                            *self.visits.entry(node).or_default() += cases;
                        }
                    }
                }
            }
        }
        pairs
    }

    fn count_deviations(&mut self, variant: &Variant, pairs: &[(Option<usize>, Option<Handle>)]) {
        let mut counts = IndexMap::<_, usize>::new();
        for pair in pairs {
            match *pair {
                (Some(event), None) => *counts.entry(Cause::Event(variant.trace[event])).or_default() += 1,
                (None, Some(task)) => *counts.entry(Cause::Skipped(task)).or_default() += 1,
                _ => {}
            }
        }
        for (cause, count) in counts {
            if !self.deviations.contains_key(&cause) {
                self.deviations.insert(cause, self.deviation(cause));
            }
            let deviation = &mut self.deviations[&cause];
            deviation.count += count * variant.cases.len();
            deviation.cases += variant.cases.len();
            let examples = variant.cases.iter().take(EXAMPLES - deviation.examples.len());
            deviation.examples.extend(examples.map(|&case| self.log.cases[case].id.to_string()));
        }
    }

    fn deviation(&self, cause: Cause) -> Deviation {
        let (kind, text, nodes) = match cause {
            Cause::Skipped(task) => {
                (DeviationKind::Skipped, format!("{} was skipped", name(self.element(task))), &[task][..])
            }
            Cause::Event(activity) => match &self.nodes[activity as usize][..] {
                [] => (DeviationKind::Unknown, format!("{} is not in the model", self.activity(activity)), &[][..]),
                nodes => {
                    let text = format!("{} happened where the model does not allow it", self.activity(activity));
                    (DeviationKind::Unexpected, text, nodes)
                }
            },
        };
        let mut elements: Vec<_> = nodes.iter().map(|&node| address(self.element(node))).collect();
        elements.dedup();
        Deviation { kind, text, elements, count: 0, cases: 0, examples: Vec::new() }
    }

    fn count_flows(&mut self, variant: &Variant, is_kept: &[bool], passages: &[Passage]) {
        let times = variant.cases.iter().map(|&case| {
            let case = &self.log.cases[case];
            case.trace
                .iter()
                .zip(&case.times)
                .filter(|(activity, _)| is_kept[**activity as usize])
                .map(|(_, time)| *time)
                .collect()
        });
        let times: Vec<Vec<_>> = times.collect();
        for &Passage { flow, between } in passages {
            *self.visits.entry(flow).or_default() += variant.cases.len();
            let Some((from, to)) = between.map(|(from, to)| (from as usize, to as usize)) else { continue };
            let waits = self.waits.entry(flow).or_default();
            // The events of an XES trace need not be in the order of their times.
            let spans = times.iter().filter_map(|times| times[to]?.checked_sub(times[from]?)).filter(|span| *span >= 0);
            waits.milliseconds.extend(spans);
            *waits.between.entry((variant.trace[from], variant.trace[to])).or_default() += variant.cases.len();
        }
    }

    fn aligned_move(&self, variant: &Variant, (event, node): (Option<usize>, Option<Handle>)) -> AlignedMove {
        let kind = match (event, node) {
            (Some(_), Some(_)) => AlignedMoveKind::Synchronous,
            (Some(_), None) => AlignedMoveKind::Log,
            (None, _) => AlignedMoveKind::Model,
        };
        let activity = event.map(|event| self.log.activities[variant.trace[event] as usize].to_string());
        AlignedMove { kind, activity, element: node.map(|node| address(self.element(node))) }
    }

    pub(crate) fn finish(mut self, matcher: &Matcher<'_>, is_kept: &[bool]) -> Conformance {
        for element in self.model.root().descendants() {
            let Some(&count) = self.visits.get(&element.handle()) else { continue };
            let waiting = self.waits.remove(&element.handle()).and_then(|waits| self.waiting(waits));
            let list = if element.kind().is_flow_node() { &mut self.result.nodes } else { &mut self.result.flows };
            list.push(Visits { id: address(element), count, waiting });
        }
        self.result.unmatched = self.unmatched(matcher, is_kept);
        self.result.commonest_deviations = self.deviations.into_values().collect();
        self.result.commonest_deviations.sort_by_key(|deviation| Reverse(deviation.count));
        self.result.paint = crate::paint::of(&self.result.flows, &self.result.commonest_deviations);
        self.result.alignments.sort_by_key(|alignment| Reverse(alignment.cases.len()));
        self.result.notes.extend(self.undecided.iter().map(|reason| {
            match reason {
                Undecided::Budget => {
                    "some cases are undecided, since their search ran out of its budget; raise the budget"
                }
                Undecided::NoEnd => "some cases are undecided, since no run of their process can end; check the model",
                Undecided::Unbounded => {
                    "some cases are undecided, since tokens pile up without bound or a split has over 12 optional flows"
                }
            }
            .to_owned()
        }));
        self.result
    }

    fn waiting(&self, Waits { mut milliseconds, between }: Waits) -> Option<Waiting> {
        milliseconds.sort_unstable();
        let (longest, count) = (*milliseconds.last()?, milliseconds.len());
        let (&(from, to), _) = between.iter().min_by_key(|(_, count)| Reverse(**count))?;
        Some(Waiting {
            median_seconds: milliseconds[(count - 1) / 2].midpoint(milliseconds[count / 2]) as f64 / 1000.0,
            mean_seconds: (milliseconds.iter().map(|&span| i128::from(span)).sum::<i128>() / count as i128) as f64
                / 1000.0,
            longest_seconds: longest as f64 / 1000.0,
            between: format!("from {} to {}", self.activity(from), self.activity(to)),
        })
    }

    fn unmatched(&self, matcher: &Matcher<'_>, is_kept: &[bool]) -> Vec<Unmatched> {
        let mut events = vec![0; self.nodes.len()];
        for &activity in self.log.cases.iter().flat_map(|case| &case.trace) {
            events[activity as usize] += 1;
        }
        let mut unmatched: Vec<_> = (0..events.len()).filter(|&at| is_kept[at] && self.nodes[at].is_empty()).collect();
        unmatched.sort_by_key(|&at| Reverse(events[at]));
        let describe = |(rank, at): (usize, usize)| {
            let activity = self.log.activities[at].to_string();
            let nearest = if rank < MOST_SUGGESTED { matcher.nearest(&activity) } else { Vec::new() };
            Unmatched { activity, events: events[at], nearest }
        };
        unmatched.into_iter().enumerate().map(describe).collect()
    }

    /// Names an activity as the diagram does, if it stands for one step there.
    fn activity(&self, activity: u32) -> String {
        match self.nodes[activity as usize][..] {
            [node] => name(self.element(node)),
            _ => format!("\"{}\"", bpmn_ir::text::one_line(&self.log.activities[activity as usize])),
        }
    }

    fn element(&self, handle: Handle) -> Element<'a> {
        self.model.get(handle).unwrap_or(self.model.root())
    }
}
