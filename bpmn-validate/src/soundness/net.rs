//! The token game of some processes: places that hold tokens, and transitions that move them.

use std::ops::Range;

use bpmn_ir::Handle;
use smallvec::SmallVec;

/// The places of a scope have consecutive numbers, and messages come before all others.
pub(super) type Place = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Messages under way on a message flow.
    Message,
    /// Tokens on a sequence flow, or at a node that they reached without one.
    Flow,
    /// A process that has yet to start by itself.
    Unstarted,
    /// A process or an activity that is running.
    Running,
    /// An event that may still happen while its scope runs.
    Armed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub(super) role: Role,
    pub(super) element: Handle,
    /// The process or sub-process that it lies directly in.
    pub(super) scope: Option<Handle>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Output {
    pub(super) place: Place,
    /// A transition marks any of its optional outputs, and at least one.
    pub(super) is_optional: bool,
}

impl From<Place> for Output {
    fn from(place: Place) -> Self {
        Self { place, is_optional: false }
    }
}

/// Whether a state in which only such transitions are enabled is a deadlock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Urge {
    Usual,
    /// An interruption from outside. It ends a wait for a message, but is no excuse for a join that is stuck.
    Timeout,
    /// It may happen, as an error may, but nobody can count on it.
    Accident,
}

#[derive(Clone, Debug)]
pub(super) struct Transition {
    pub(super) node: Handle,
    /// The event that catches what `node` throws.
    pub(super) catcher: Option<Handle>,
    pub(super) inputs: SmallVec<[Place; 2]>,
    pub(super) outputs: SmallVec<[Output; 2]>,
    /// An inclusive join takes the inputs that are marked, once no other can be any more.
    pub(super) is_inclusive_join: bool,
    pub(super) needs_empty: Vec<Range<Place>>,
    pub(super) clears: Range<Place>,
    pub(super) urge: Urge,
    /// Bookkeeping, which the account of a run passes over.
    pub(super) is_silent: bool,
}

impl Transition {
    pub(super) fn of(node: Handle) -> Self {
        Self {
            node,
            catcher: None,
            inputs: SmallVec::new(),
            outputs: SmallVec::new(),
            is_inclusive_join: false,
            needs_empty: Vec::new(),
            clears: 0..0,
            urge: Urge::Usual,
            is_silent: false,
        }
    }

    pub(super) fn taking(mut self, places: impl IntoIterator<Item = Place>) -> Self {
        self.inputs.extend(places);
        self
    }

    pub(super) fn giving(mut self, outputs: impl IntoIterator<Item = impl Into<Output>>) -> Self {
        self.outputs.extend(outputs.into_iter().map(Into::into));
        self
    }

    pub(super) fn targets(&self) -> impl Iterator<Item = Place> + Clone {
        self.outputs.iter().map(|output| output.place)
    }

    /// The positions of the outputs that a choice marks. Each optional output has a bit in it.
    pub(super) fn chosen(&self, mut choice: u32) -> impl Iterator<Item = usize> {
        (0..self.outputs.len()).filter(move |&at| {
            let is_optional = self.outputs[at].is_optional;
            let is_chosen = !is_optional || choice & 1 == 1;
            choice >>= u32::from(is_optional);
            is_chosen
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Net {
    pub(super) spots: Vec<Spot>,
    pub(super) transitions: Vec<Transition>,
    pub(super) initial: Vec<Place>,
}

/// For each place, some transitions.
pub(super) type ByPlace = Vec<SmallVec<[usize; 2]>>;

impl Net {
    pub(super) fn role(&self, place: Place) -> Role {
        self.spots[place].role
    }

    pub(super) fn consumers(&self) -> ByPlace {
        self.by_place(|transition| transition.inputs.iter().copied())
    }

    pub(super) fn producers(&self) -> ByPlace {
        self.by_place(Transition::targets)
    }

    fn by_place<'n, I: Iterator<Item = Place>>(&'n self, places: impl Fn(&'n Transition) -> I) -> ByPlace {
        let mut lists: ByPlace = self.spots.iter().map(|_| SmallVec::new()).collect();
        for (index, transition) in self.transitions.iter().enumerate() {
            places(transition).for_each(|place| lists[place].push(index));
        }
        lists
    }
}

/// All that can be reached from `seeds`, those included.
pub(super) fn closure<T: Copy + Eq + std::hash::Hash, I: IntoIterator<Item = T>>(
    seeds: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> I,
) -> rustc_hash::FxHashSet<T> {
    let mut reached = rustc_hash::FxHashSet::default();
    let mut open: Vec<_> = seeds.into_iter().collect();
    while let Some(item) = open.pop() {
        if reached.insert(item) {
            open.extend(next(item));
        }
    }
    reached
}
