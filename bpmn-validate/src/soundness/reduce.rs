//! Shrinks the structured parts of a net to single steps: sequences, choices, loops, and splits with their joins.
//!
//! A part goes only if nothing in it can wait or send, so the net keeps its deadlocks, livelocks and doubled tokens.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::net::{ByPlace, Net, Place, Role};
use super::trace::{Happening, Trace, Traces};

/// Skipping a place rewrites each of its producers. With more than these, it waits until they have been merged.
const MOST_PRODUCERS: usize = 16;

/// A net with the same places as the whole one, and what each of its transitions stands for there.
pub(super) struct Reduced {
    pub(super) net: Net,
    pub(super) traces: Traces,
    stories: Vec<Story>,
}

struct Story {
    own: Trace,
    /// What happens on the way to each output.
    outputs: SmallVec<[Trace; 2]>,
}

impl Reduced {
    /// The net as it is.
    pub(super) fn whole(net: &Net) -> Self {
        let mut traces = Traces::default();
        let stories = net.transitions.iter().enumerate().map(|(index, transition)| Story {
            own: traces.one(Happening::Fired(index)),
            outputs: transition.targets().map(|place| traces.one(Happening::Marked(index, place))).collect(),
        });
        Self { net: net.clone(), stories: stories.collect(), traces }
    }

    pub(super) fn of(net: &Net) -> Self {
        let flows = (0..net.spots.len()).filter(|&place| net.role(place) == Role::Flow);
        let mut reducer = Reducer {
            reduced: Self::whole(net),
            producers: net.producers(),
            consumers: net.consumers(),
            is_gone: vec![false; net.transitions.len()],
            is_queued: vec![false; net.spots.len()],
            queue: VecDeque::new(),
        };
        reducer.look_again(flows);
        while let Some(place) = reducer.queue.pop_front() {
            reducer.is_queued[place] = false;
            reducer.merge_alternatives(place);
            reducer.skip(place);
            reducer.merge_with_twin(place);
            reducer.drop_aside(place);
        }
        let Reducer { mut reduced, is_gone, .. } = reducer;
        let mut gone = is_gone.iter().chain(&is_gone);
        reduced.net.transitions.retain(|_| gone.next() == Some(&false));
        reduced.stories.retain(|_| gone.next() == Some(&false));
        reduced
    }

    /// What firing a transition with a choice of its optional outputs stands for.
    pub(super) fn step(&self, transition: usize, choice: u32) -> impl Iterator<Item = Trace> {
        let story = &self.stories[transition];
        std::iter::once(story.own).chain(self.net.transitions[transition].chosen(choice).map(|at| story.outputs[at]))
    }
}

struct Reducer {
    reduced: Reduced,
    producers: ByPlace,
    consumers: ByPlace,
    is_gone: Vec<bool>,
    is_queued: Vec<bool>,
    queue: VecDeque<Place>,
}

impl Reducer {
    /// Where a transition leads, if all that it does is to move a token from one flow to another in the same scope.
    fn move_target(&self, index: usize) -> Option<Place> {
        let net = &self.reduced.net;
        let transition = &net.transitions[index];
        let (&[from], &[to]) = (&transition.inputs[..], &transition.outputs[..]) else { return None };
        let is_plain = transition.needs_empty.is_empty() && transition.clears.is_empty();
        let stays = net.role(to.place) == Role::Flow && net.spots[to.place].scope == net.spots[from].scope;
        (is_plain && stays).then_some(to.place)
    }

    /// The only consumer of a place that has only one producer.
    fn private_consumer(&self, place: Place) -> Option<usize> {
        let is_private = self.producers[place].len() == 1 && self.reduced.net.role(place) == Role::Flow;
        if let (true, &[consumer]) = (is_private, &self.consumers[place][..]) { Some(consumer) } else { None }
    }

    /// Moves that lead to one place or one inclusive join are one move, and a loop that can be left is none.
    fn merge_alternatives(&mut self, place: Place) {
        if self.consumers[place].len() < 2 {
            return;
        }
        let moves = self.consumers[place].iter().filter_map(|&index| Some((index, self.move_target(index)?)));
        let (loops, moves): (Vec<_>, Vec<_>) = moves.partition(|&(_, to)| to == place);
        let mut first_to = FxHashMap::default();
        for &(index, to) in &moves {
            let join = self.private_consumer(to).filter(|&at| self.reduced.net.transitions[at].is_inclusive_join);
            let first = *first_to.entry(join.ok_or(to)).or_insert(index);
            if first != index {
                self.absorb(first, index);
                join.into_iter().for_each(|join| self.drop_input(join, to));
            }
        }
        if let Some(&(exit, _)) = moves.first() {
            loops.into_iter().for_each(|(index, _)| self.absorb(exit, index));
        }
    }

    fn absorb(&mut self, kept: usize, other: usize) {
        let other = self.remove_move(other);
        let Reduced { stories, traces, .. } = &mut self.reduced;
        stories[kept].own = traces.or(stories[kept].own, other);
    }

    /// A token that can only move on does so at once.
    fn skip(&mut self, place: Place) {
        let [only] = self.consumers[place][..] else { return };
        let Some(to) = self.move_target(only).filter(|&to| to != place) else { return };
        if self.producers[place].len() > MOST_PRODUCERS {
            return;
        }
        let onward = self.remove_move(only);
        for producer in std::mem::take(&mut self.producers[place]) {
            let Reduced { net, stories, traces } = &mut self.reduced;
            let transition = &mut net.transitions[producer];
            let Some(at) = transition.targets().position(|target| target == place) else { continue };
            transition.outputs[at].place = to;
            stories[producer].outputs[at] = traces.then(stories[producer].outputs[at], onward);
            self.producers[to].push(producer);
            let inputs = transition.inputs.clone();
            self.look_again(inputs.into_iter().take(1));
        }
    }

    /// Of two places between one split and a join that waits for just what the split marks, one is enough.
    fn merge_with_twin(&mut self, place: Place) {
        let Some(join) = self.private_consumer(place) else { return };
        let split = self.producers[place][0];
        let transitions = &self.reduced.net.transitions;
        // Without this, a split into many branches that never meet would be searched once for each.
        if transitions[join].inputs.len() < 2 {
            return;
        }
        let outputs = &transitions[split].outputs;
        let Some(own) = outputs.iter().position(|output| output.place == place) else { return };
        let is_optional = outputs[own].is_optional;
        if split == join || is_optional && !transitions[join].is_inclusive_join {
            return;
        }
        let scope = |place: Place| self.reduced.net.spots[place].scope;
        let Some(twin) = outputs.iter().position(|output| {
            output.place != place
                && output.is_optional == is_optional
                && scope(output.place) == scope(place)
                && self.private_consumer(output.place) == Some(join)
        }) else {
            return;
        };
        let (kept, dropped) = (own.min(twin), own.max(twin));
        let Reduced { net, stories, traces } = &mut self.reduced;
        let (outputs, story) = (&mut net.transitions[split].outputs, &mut stories[split]);
        let other = story.outputs.remove(dropped);
        story.outputs[kept] = traces.then(story.outputs[kept], other);
        let (kept, dropped) = (outputs[kept].place, outputs.remove(dropped).place);
        if outputs.iter().filter(|output| output.is_optional).count() == 1 {
            outputs.iter_mut().for_each(|output| output.is_optional = false);
        }
        let before = net.transitions[split].inputs[0];
        self.producers[dropped].clear();
        self.drop_input(join, dropped);
        self.look_again([kept, before]);
    }

    /// A boundary event that leaves its host running, and whose handler just ends, makes no difference to the rest.
    fn drop_aside(&mut self, place: Place) {
        let Some(end) = self.private_consumer(place) else { return };
        let (event, Reduced { net, stories, traces }) = (self.producers[place][0], &mut self.reduced);
        let (aside, ending) = (&net.transitions[event], &net.transitions[end]);
        let [host, armed] = aside.inputs[..] else { return };
        let is_aside = net.role(armed) == Role::Armed
            && aside.targets().eq([place, host])
            && aside.needs_empty.iter().any(|range| range.contains(&place));
        let just_ends = ending.inputs.len() == 1 && ending.outputs.is_empty() && ending.clears.is_empty();
        if !is_aside || !just_ends {
            return;
        }
        let begun = traces.then(stories[event].own, stories[event].outputs[0]);
        let all = traces.then(begun, stories[end].own);
        self.producers[armed].iter().for_each(|&start| stories[start].own = traces.or(stories[start].own, all));
        (self.is_gone[event], self.is_gone[end]) = (true, true);
        self.consumers[place].clear();
    }

    fn drop_input(&mut self, join: usize, place: Place) {
        let transition = &mut self.reduced.net.transitions[join];
        transition.inputs.retain(|input| *input != place);
        transition.is_inclusive_join &= transition.inputs.len() > 1;
        self.consumers[place].clear();
        let first = transition.inputs[0];
        self.look_again([first]);
    }

    /// Takes a move out of the net, and returns all that it stood for.
    fn remove_move(&mut self, index: usize) -> Trace {
        let transition = &self.reduced.net.transitions[index];
        let (from, to) = (transition.inputs[0], transition.outputs[0].place);
        self.consumers[from].retain(|consumer| *consumer != index);
        self.producers[to].retain(|producer| *producer != index);
        self.is_gone[index] = true;
        self.look_again([to]);
        let story = &self.reduced.stories[index];
        self.reduced.traces.then(story.own, story.outputs[0])
    }

    fn look_again(&mut self, places: impl IntoIterator<Item = Place>) {
        for place in places {
            if self.reduced.net.role(place) == Role::Flow && !std::mem::replace(&mut self.is_queued[place], true) {
                self.queue.push_back(place);
            }
        }
    }
}
