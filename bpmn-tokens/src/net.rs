//! A Petri net with inhibitor arcs, reset arcs and inclusive joins, whose places and transitions point at the diagram.

use std::hash::Hash;
use std::ops::Range;

use bpmn_ir::Handle;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::MoveKind;

/// A place of a Petri net, as an index into [`Net::places`]. The places of a process or sub-process are consecutive,
/// and those of messages come before all others.
pub type Place = usize;

/// What a token in a place of the Petri net stands for in the BPMN model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A message that was sent along a message flow and not yet received.
    Message,
    /// A token on a sequence flow, or at a node that it reached without one.
    Flow,
    /// A process that has yet to start by itself.
    Unstarted,
    /// A process or an activity that is running.
    Running,
    /// A non-interrupting boundary event or an event sub-process that can still be triggered while its scope runs.
    Armed,
}

/// The part of the BPMN diagram that a place of the Petri net stands for.
#[derive(Clone, Copy, Debug)]
pub struct PlaceInfo {
    pub role: Role,
    pub element: Handle,
    /// The process or sub-process that the place lies directly in.
    pub scope: Option<Handle>,
}

/// An arc of the Petri net from a transition to a place.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub place: Place,
    /// Whether the transition may fire without putting a token on this arc, as at an inclusive split. At least one of
    /// its optional arcs gets a token.
    pub is_optional: bool,
}

impl From<Place> for Output {
    #[inline]
    fn from(place: Place) -> Self {
        Self { place, is_optional: false }
    }
}

/// Whether a Petri net transition that can fire counts as a way out of a state when looking for deadlocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// The transition fires sooner or later, so a state in which it can fire is no deadlock.
    Normal,
    /// The transition is an interruption from outside, such as a timer, and may fire whenever it is enabled. The search
    /// for deadlocks counts it as a way out of waiting for a message, but not as a way out of a join that is stuck.
    Timeout,
    /// The transition is an event that may never happen, such as an error. A state in which only such transitions can
    /// fire still counts as stuck.
    Exceptional,
}

/// A Petri net transition: one way in which a BPMN flow node or process can act.
#[derive(Clone, Debug)]
pub struct Transition {
    /// The BPMN flow node or process whose action this Petri net transition stands for.
    pub node: Handle,
    /// The boundary event or event sub-process that catches what this transition throws, such as an error.
    pub catcher: Option<Handle>,
    pub inputs: SmallVec<[Place; 2]>,
    pub outputs: SmallVec<[Output; 2]>,
    /// Whether this transition is an inclusive join, which consumes the tokens on its inputs once no token can still
    /// arrive at the empty ones.
    pub is_inclusive_join: bool,
    /// The places that must be empty for the transition to be enabled.
    pub inhibitors: Vec<Range<Place>>,
    /// The places of the Petri net that lose all their tokens when this transition fires.
    pub resets: Range<Place>,
    pub priority: Priority,
    /// Whether this transition is left out when a run that leads to a fault is described to the user.
    pub is_silent: bool,
}

impl Transition {
    pub(crate) fn of(node: Handle) -> Self {
        Self {
            node,
            catcher: None,
            inputs: SmallVec::new(),
            outputs: SmallVec::new(),
            is_inclusive_join: false,
            inhibitors: Vec::new(),
            resets: 0..0,
            priority: Priority::Normal,
            is_silent: false,
        }
    }

    pub(crate) fn consuming(mut self, places: impl IntoIterator<Item = Place>) -> Self {
        self.inputs.extend(places);
        self
    }

    pub(crate) fn producing(mut self, outputs: impl IntoIterator<Item = impl Into<Output>>) -> Self {
        self.outputs.extend(outputs.into_iter().map(Into::into));
        self
    }

    /// Returns all places on which this transition can put a token.
    #[inline]
    pub fn output_places(&self) -> impl Iterator<Item = Place> + Clone {
        self.outputs.iter().map(|output| output.place)
    }

    /// Returns how many of this transition's output arcs may or may not get a token, as at an inclusive split.
    #[inline]
    pub fn optional_outputs(&self) -> usize {
        self.outputs.iter().filter(|output| output.is_optional).count()
    }

    /// Returns every combination of optional output arcs that this transition can put tokens on, as a mask with one bit
    /// for each such arc. There must be fewer than 32 of them.
    #[inline]
    pub fn choices(&self) -> Range<u32> {
        1..2.max(1 << self.optional_outputs())
    }

    /// Returns the indices of this transition's output arcs that get a token for `choice`, a bit mask from
    /// [`Transition::choices`].
    #[inline]
    pub fn chosen_outputs(&self, mut choice: u32) -> impl Iterator<Item = usize> {
        (0..self.outputs.len()).filter(move |&at| {
            let is_optional = self.outputs[at].is_optional;
            let is_chosen = !is_optional || choice & 1 == 1;
            choice >>= u32::from(is_optional);
            is_chosen
        })
    }

    /// Returns the places on which this transition puts a token for `choice`, a bit mask from [`Transition::choices`].
    #[inline]
    pub fn chosen_places(&self, choice: u32) -> impl Iterator<Item = Place> {
        self.chosen_outputs(choice).map(|at| self.outputs[at].place)
    }

    /// Returns whether this is a split with too many combinations of optional flows to list.
    pub fn has_unlisted_choices(&self) -> bool {
        self.optional_outputs() > 8
    }

    /// Lists the sets of places that this transition may mark. Of too many, it lists each optional flow alone, and all.
    pub fn listed_choices(&self) -> Vec<Vec<Place>> {
        if !self.has_unlisted_choices() {
            return self.choices().map(|choice| self.chosen_places(choice).collect()).collect();
        }
        let with_only = |chosen: Place| {
            let outputs = self.outputs.iter().filter(|output| !output.is_optional || output.place == chosen);
            outputs.map(|output| output.place).collect()
        };
        let optional = self.outputs.iter().filter(|output| output.is_optional);
        optional.map(|output| with_only(output.place)).chain([self.output_places().collect()]).collect()
    }
}

/// The Petri net into which one or more BPMN processes are translated, to simulate their tokens.
#[derive(Clone, Debug, Default)]
pub struct Net {
    pub places: Vec<PlaceInfo>,
    pub transitions: Vec<Transition>,
    /// The places of the Petri net that hold a token at the start, in no order.
    pub initial: Vec<Place>,
}

/// For each place of a Petri net, the indices of some transitions, such as those that take tokens from it.
pub type TransitionsByPlace = Vec<SmallVec<[usize; 2]>>;

impl Net {
    #[inline]
    pub fn role(&self, place: Place) -> Role {
        self.places[place].role
    }

    /// Returns what a transition does to its node.
    pub fn kind_of(&self, transition: &Transition) -> MoveKind {
        let is_own_running_place =
            |place: Place| self.role(place) == Role::Running && self.places[place].element == transition.node;
        if transition.is_inclusive_join {
            MoveKind::Join
        } else if transition.output_places().any(is_own_running_place) {
            MoveKind::Start
        } else if transition.inputs.iter().copied().any(is_own_running_place) {
            MoveKind::Complete
        } else {
            MoveKind::Execute
        }
    }

    /// Lists for each place the transitions that have it as an input.
    pub fn consumers(&self) -> TransitionsByPlace {
        self.by_place(|transition| transition.inputs.iter().copied())
    }

    /// Lists for each place the transitions that have it as an output.
    pub fn producers(&self) -> TransitionsByPlace {
        self.by_place(Transition::output_places)
    }

    pub(crate) fn by_place<'n, I: Iterator<Item = Place>>(
        &'n self,
        places: impl Fn(&'n Transition) -> I,
    ) -> TransitionsByPlace {
        let mut lists: TransitionsByPlace = self.places.iter().map(|_| SmallVec::new()).collect();
        for (index, transition) in self.transitions.iter().enumerate() {
            for place in places(transition) {
                lists[place].push(index);
            }
        }
        lists
    }
}

/// Returns `seeds` and everything that can be reached from them by following `next`.
pub fn reachable<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(
    seeds: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> I,
) -> FxHashSet<T> {
    let mut reached = FxHashSet::default();
    let mut open: Vec<_> = seeds.into_iter().collect();
    while let Some(item) = open.pop() {
        if reached.insert(item) {
            open.extend(next(item));
        }
    }
    reached
}
