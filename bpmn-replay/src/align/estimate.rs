//! A lower bound on the deviations that are still to come: the events that no token can reach any more, and the tasks that
//! cannot be avoided and have no event left.

use bpmn_tokens::firing::IndexedNet;
use bpmn_tokens::net::{Place, Role, Transition};
use bpmn_tokens::stubborn::StubbornSets;
use indexmap::IndexSet;

use super::Label;

/// A set of nodes. Those past the first 128 have no bit, which only makes the bound weaker.
type Nodes = u128;

/// What lies ahead of some tokens.
#[derive(Clone, Copy, Default)]
pub(super) struct Outlook {
    reachable: Nodes,
    unavoidable: Nodes,
}

pub(super) struct Estimator {
    places: Vec<Outlook>,
    /// For each activity, the nodes that it can go with, and whether all of them have a bit.
    activities: Vec<(Nodes, bool)>,
}

impl Estimator {
    pub(super) fn new(indexed: &IndexedNet, labels: &[Label], transitions: &[Vec<usize>]) -> Self {
        // A transition goes by its own node. What that throws to happens with it.
        let expected = (0..labels.len()).filter(|&index| labels[index].is_expected);
        let node = |index: usize| indexed.net.transitions[index].node;
        let numbered: IndexSet<_> = expected.chain(transitions.iter().flatten().copied()).map(node).collect();
        let bit = |index: usize| numbered.get_index_of(&node(index)).and_then(|at| Nodes::checked_shl(1, at as u32));
        let own: Vec<_> = (0..labels.len()).map(|index| labels[index].done[0].and(bit(index)).unwrap_or(0)).collect();
        let activities = transitions.iter().map(|transitions| {
            let nodes = transitions.iter().fold(0, |nodes, &index| nodes | own[index]);
            (nodes, transitions.iter().all(|&index| own[index] != 0))
        });

        let reachable = fixpoint(indexed, 0, |place, ahead| {
            let through = |&index: &usize| {
                indexed.net.transitions[index].output_places().fold(own[index], |nodes, output| nodes | ahead[output])
            };
            indexed.consumers[place].iter().map(through).fold(0, |all, nodes| all | nodes)
        });
        let sets = StubbornSets::new(indexed);
        let unavoidable = fixpoint(indexed, Nodes::MAX, |place, ahead| {
            if indexed.net.role(place) == Role::Message || sets.can_be_reset(place) {
                return 0;
            }
            let through = |&index: &usize| {
                let own = if labels[index].is_expected { own[index] } else { 0 };
                own | certain_after(&indexed.net.transitions[index], ahead)
            };
            indexed.consumers[place].iter().map(through).fold(Nodes::MAX, |common, nodes| common & nodes)
        });
        let places =
            reachable.into_iter().zip(unavoidable).map(|(reachable, unavoidable)| Outlook { reachable, unavoidable });
        Self { places: places.collect(), activities: activities.collect() }
    }

    pub(super) fn outlook(&self, marking: &[Place]) -> Outlook {
        marking.iter().map(|&place| self.places[place]).fold(Outlook::default(), |all, one| Outlook {
            reachable: all.reachable | one.reachable,
            unavoidable: all.unavoidable | one.unavoidable,
        })
    }

    pub(super) fn for_trace(&self, trace: &[u32]) -> TraceEstimator {
        let (mut remaining, mut events) = (vec![0; trace.len() + 1], indexmap::IndexMap::<_, Vec<_>>::new());
        for (at, &activity) in trace.iter().enumerate().rev() {
            let (nodes, is_complete) = self.activities[activity as usize];
            remaining[at] = remaining[at + 1] | nodes;
            if is_complete {
                events.entry(nodes).or_default().push(at);
            }
        }
        TraceEstimator { remaining, events: events.into_iter().collect() }
    }
}

pub(super) struct TraceEstimator {
    /// For each place in the trace, the nodes of the events from there on.
    remaining: Vec<Nodes>,
    /// The nodes of each activity, and its places in the trace from the last to the first.
    events: Vec<(Nodes, Vec<usize>)>,
}

impl TraceEstimator {
    /// Returns the least number of deviations once `done` events are behind.
    pub(super) fn deviations(&self, outlook: Outlook, done: usize) -> u32 {
        let lost = self.events.iter().filter(|(nodes, _)| nodes & outlook.reachable == 0);
        let lost: usize = lost.map(|(_, places)| places.partition_point(|&at| at >= done)).sum();
        lost as u32 + (outlook.unavoidable & !self.remaining[done]).count_ones()
    }
}

/// Of a transition's optional outputs, only what all of them lead to is certain.
fn certain_after(transition: &Transition, ahead: &[Nodes]) -> Nodes {
    let outputs = |is_optional| {
        transition.outputs.iter().filter(move |it| it.is_optional == is_optional).map(|it| ahead[it.place])
    };
    outputs(false).fold(outputs(true).reduce(|common, nodes| common & nodes).unwrap_or(0), |all, nodes| all | nodes)
}

/// Works out a value for each place from those of the places after it, until none changes.
fn fixpoint(indexed: &IndexedNet, start: Nodes, value: impl Fn(Place, &[Nodes]) -> Nodes) -> Vec<Nodes> {
    let mut values = vec![start; indexed.net.places.len()];
    let mut open: IndexSet<Place> = (0..values.len()).collect();
    while let Some(place) = open.pop() {
        let new = value(place, &values);
        if std::mem::replace(&mut values[place], new) != new {
            open.extend(indexed.producers[place].iter().flat_map(|&index| &indexed.net.transitions[index].inputs));
        }
    }
    values
}
