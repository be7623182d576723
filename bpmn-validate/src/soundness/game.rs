//! The rules of the token game. A marking is the sorted list of the places of its tokens.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::net::{ByPlace, Net, Place, Role, Transition, Urge, closure};

pub(super) struct Game<'n> {
    pub(super) net: &'n Net,
    pub(super) consumers: ByPlace,
    producers: ByPlace,
    /// For each inclusive join and each of its inputs, the places of its scope from which that can be reached.
    upstream: Vec<OnceCell<Vec<FxHashSet<Place>>>>,
    drainable: OnceCell<Vec<bool>>,
}

impl<'n> Game<'n> {
    pub(super) fn new(net: &'n Net) -> Self {
        let upstream = vec![OnceCell::new(); net.transitions.len()];
        Self { net, consumers: net.consumers(), producers: net.producers(), upstream, drainable: OnceCell::new() }
    }

    /// Messages that nobody took keep no process from being done.
    pub(super) fn is_done(&self, marking: &[Place]) -> bool {
        marking.last().is_none_or(|&place| self.net.role(place) == Role::Message)
    }

    /// Whether none of the `enabled` transitions can be counted on.
    pub(super) fn is_at_rest(&self, marking: &[Place], enabled: &[usize]) -> bool {
        let awaits_message = |place: &Place| {
            let mut consumers = self.consumers[*place].iter().map(|&index| &self.net.transitions[index]);
            consumers.any(|transition| {
                (self.net.role(*place) == Role::Flow || transition.is_silent && transition.inputs[0] == *place)
                    && transition.inputs[1..].iter().any(|&input| self.net.role(input) == Role::Message)
            })
        };
        enabled.iter().all(|&index| match self.net.transitions[index].urge {
            Urge::Usual => false,
            Urge::Timeout => !marking.iter().any(awaits_message),
            Urge::Accident => true,
        })
    }

    pub(super) fn enabled(&self, marking: &[Place]) -> Vec<usize> {
        let mut enabled: Vec<_> = marking.iter().flat_map(|&place| &self.consumers[place]).copied().collect();
        enabled.sort_unstable();
        enabled.dedup();
        enabled.retain(|&index| {
            let transition = &self.net.transitions[index];
            if transition.is_inclusive_join {
                return self.may_join(index, marking);
            }
            transition.inputs.iter().all(|&input| holds(marking, input))
                && !transition.needs_empty.iter().any(|range| holds_any(marking, range))
        });
        enabled
    }

    /// As the standard has it, a join waits for each token that can reach an empty input and no marked one.
    fn may_join(&self, join: usize, marking: &[Place]) -> bool {
        let inputs = &self.net.transitions[join].inputs;
        let upstream =
            self.upstream[join].get_or_init(|| inputs.iter().map(|&at| self.upstream_of(at, join)).collect());
        marking.iter().all(|token| {
            let mut ahead = inputs.iter().zip(upstream).filter(|(_, places)| places.contains(token)).peekable();
            ahead.peek().is_none() || ahead.any(|(&input, _)| holds(marking, input))
        })
    }

    fn upstream_of(&self, input: Place, join: usize) -> FxHashSet<Place> {
        let spots = &self.net.spots;
        closure([input], |place| {
            let producers = self.producers[place].iter().filter(move |&&producer| producer != join);
            let before = producers.flat_map(|&producer| {
                // The way through an event that leaves its host running is open only while the event is armed.
                let inputs = &self.net.transitions[producer].inputs;
                let armed = inputs.iter().find(|&&at| spots[at].role == Role::Armed);
                inputs.iter().copied().filter(move |at| armed.is_none_or(|armed| armed == at))
            });
            before.filter(|&at| spots[at].scope == spots[input].scope)
        })
    }

    pub(super) fn fire(&self, marking: &[Place], index: usize, choice: u32) -> Vec<Place> {
        let transition = &self.net.transitions[index];
        let mut next = marking.to_vec();
        for input in &transition.inputs {
            next.binary_search(input).into_iter().for_each(|at| _ = next.remove(at));
        }
        next.retain(|place| !transition.clears.contains(place));
        next.extend(transition.chosen(choice).map(|at| transition.outputs[at].place));
        next.sort_unstable();
        next
    }

    /// Whether each token has any way to be used up. If one has none, no run from here ends.
    pub(super) fn may_drain(&self, marking: &[Place]) -> bool {
        let drainable = self.drainable.get_or_init(|| self.drainable_places());
        marking.iter().all(|&place| drainable[place])
    }

    fn drainable_places(&self) -> Vec<bool> {
        let mut drainable: Vec<_> = self.net.spots.iter().map(|spot| spot.role != Role::Flow).collect();
        self.net.transitions.iter().for_each(|transition| drainable[transition.clears.clone()].fill(true));
        let mut open: Vec<_> = (0..self.net.transitions.len()).collect();
        while let Some(index) = open.pop() {
            let Transition { inputs, outputs, .. } = &self.net.transitions[index];
            if outputs.iter().all(|output| output.is_optional || drainable[output.place]) {
                let found = inputs.iter().filter(|&&input| !std::mem::replace(&mut drainable[input], true));
                open.extend(found.flat_map(|&input| &self.producers[input]));
            }
        }
        drainable
    }
}

pub(super) fn holds(marking: &[Place], place: Place) -> bool {
    marking.binary_search(&place).is_ok()
}

pub(super) fn holds_any(marking: &[Place], range: &Range<Place>) -> bool {
    marking.get(marking.partition_point(|&place| place < range.start)).is_some_and(|place| range.contains(place))
}
