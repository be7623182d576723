//! A Petri net with inhibitor arcs, reset arcs and inclusive joins, whose places and transitions point at the diagram.

use std::hash::Hash;
use std::ops::Range;

use bpmn_ir::Handle;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// An index into [`Net::places`]. The places of a scope are consecutive, and those of messages come before all others.
pub type Place = usize;

/// What a token in a place stands for.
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

/// The part of the diagram that a place stands for.
#[derive(Clone, Copy, Debug)]
pub struct PlaceInfo {
    pub role: Role,
    pub element: Handle,
    /// The process or sub-process that the place lies directly in.
    pub scope: Option<Handle>,
}

/// An arc from a transition to a place.
#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub place: Place,
    /// A transition marks any of its optional outputs, and at least one.
    pub is_optional: bool,
}

impl From<Place> for Output {
    #[inline]
    fn from(place: Place) -> Self {
        Self { place, is_optional: false }
    }
}

/// Whether an enabled transition keeps a marking from being a deadlock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// The transition fires sooner or later, so the marking is no deadlock.
    Normal,
    /// An interruption from outside, such as a timer. It ends a wait for a message, but does not excuse a stuck join.
    Timeout,
    /// An event that may never happen, such as an error. It prevents no deadlock.
    Exceptional,
}

/// One way in which a node or a process can act.
#[derive(Clone, Debug)]
pub struct Transition {
    /// The flow node or process that acts.
    pub node: Handle,
    /// The boundary event or event sub-process that catches what `node` throws.
    pub catcher: Option<Handle>,
    pub inputs: SmallVec<[Place; 2]>,
    pub outputs: SmallVec<[Output; 2]>,
    /// An inclusive join consumes the inputs that are marked, once no token can still arrive at the others.
    pub is_inclusive_join: bool,
    /// The places that must be empty for the transition to be enabled.
    pub inhibitors: Vec<Range<Place>>,
    /// The places that firing empties.
    pub resets: Range<Place>,
    pub priority: Priority,
    /// Whether the description of a trace leaves the transition out.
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

    /// Returns the places of all outputs, optional or not.
    #[inline]
    pub fn output_places(&self) -> impl Iterator<Item = Place> + Clone {
        self.outputs.iter().map(|output| output.place)
    }

    /// Counts the optional outputs.
    #[inline]
    pub fn optional_outputs(&self) -> usize {
        self.outputs.iter().filter(|output| output.is_optional).count()
    }

    /// Returns every choice of optional outputs, as a mask with one bit for each. There must be fewer than 32 of them.
    #[inline]
    pub fn choices(&self) -> Range<u32> {
        1..2.max(1 << self.optional_outputs())
    }

    /// Returns the positions in `outputs` of those that a choice marks.
    #[inline]
    pub fn chosen_outputs(&self, mut choice: u32) -> impl Iterator<Item = usize> {
        (0..self.outputs.len()).filter(move |&at| {
            let is_optional = self.outputs[at].is_optional;
            let is_chosen = !is_optional || choice & 1 == 1;
            choice >>= u32::from(is_optional);
            is_chosen
        })
    }

    /// Returns the places that a choice marks.
    #[inline]
    pub fn chosen_places(&self, choice: u32) -> impl Iterator<Item = Place> {
        self.chosen_outputs(choice).map(|at| self.outputs[at].place)
    }
}

/// The Petri net of some processes.
#[derive(Clone, Debug, Default)]
pub struct Net {
    pub places: Vec<PlaceInfo>,
    pub transitions: Vec<Transition>,
    /// The places that are marked at the start, in no order.
    pub initial: Vec<Place>,
}

/// A list of transition indices for each place.
pub type TransitionsByPlace = Vec<SmallVec<[usize; 2]>>;

impl Net {
    #[inline]
    pub fn role(&self, place: Place) -> Role {
        self.places[place].role
    }

    /// Lists for each place the transitions that have it as an input.
    pub fn consumers(&self) -> TransitionsByPlace {
        self.by_place(|transition| transition.inputs.iter().copied())
    }

    /// Lists for each place the transitions that have it as an output.
    pub fn producers(&self) -> TransitionsByPlace {
        self.by_place(Transition::output_places)
    }

    fn by_place<'n, I: Iterator<Item = Place>>(&'n self, places: impl Fn(&'n Transition) -> I) -> TransitionsByPlace {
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
