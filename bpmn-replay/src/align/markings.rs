//! The part of a net's state space that searches have seen. The traces of a log share most of it.

use std::ops::Range;

use bpmn_tokens::firing::is_overgrown;
use bpmn_tokens::net::{Place, Priority, Transition};
use bpmn_tokens::stubborn::StubbornSets;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::LabelledNet;
use super::estimate::Outlook;

/// Up to so many optional flows of a split, every combination is tried.
const MOST_OPTIONS: usize = 12;

/// A firing that leads from one marking to another.
#[derive(Clone, Copy)]
pub(super) struct Firing {
    pub(super) transition: u32,
    /// A place in the transition's [`choices`].
    pub(super) choice: u32,
    pub(super) marking: u32,
    pub(super) is_exception: bool,
}

/// The firings to try in a marking, as places in [`Markings::firings`].
#[derive(Clone)]
pub(super) struct Successors {
    pub(super) firings: Range<usize>,
    /// Whether some that might matter are left out, since there would be too many.
    pub(super) is_incomplete: bool,
}

pub(super) struct Markings<'n> {
    net: &'n LabelledNet<'n>,
    sets: StubbornSets<'n>,
    markings: IndexSet<Box<[Place]>, FxBuildHasher>,
    pub(super) outlooks: Vec<Outlook>,
    pub(super) firings: Vec<Firing>,
    /// By the marking, and the activity of the next event if there is one.
    successors: FxHashMap<(u32, Option<u32>), Successors>,
}

impl<'n> Markings<'n> {
    pub(super) const INITIAL: u32 = 0;

    pub(super) fn new(net: &'n LabelledNet<'n>) -> Self {
        let (markings, outlooks, firings, successors) = Default::default();
        let mut new = Self { net, sets: StubbornSets::new(net.game.net()), markings, outlooks, firings, successors };
        new.number(net.game.net().initial_marking());
        new
    }

    pub(super) fn is_final(&self, marking: u32) -> bool {
        self.net.game.net().is_final(&self.markings[marking as usize])
    }

    /// Returns the firings that are worth trying on the way to an event of this activity, or else to the end.
    pub(super) fn successors(&mut self, marking: u32, activity: Option<u32>) -> Successors {
        if let Some(known) = self.successors.get(&(marking, activity)) {
            return known.clone();
        }
        let (places, start) = (self.markings[marking as usize].clone(), self.firings.len());
        let mut is_incomplete = is_overgrown(&places);
        let tried = match activity.map(|activity| &self.net.transitions[activity as usize]) {
            _ if is_incomplete => Vec::new(),
            Some(needed) if needed.is_empty() => Vec::new(),
            Some(needed) => self.sets.towards(&places, needed),
            None => self.sets.towards_end(&places),
        };
        for index in tried {
            let transition = &self.net.net().transitions[index];
            is_incomplete |= transition.optional_outputs() > MOST_OPTIONS;
            for (outputs, choice) in choices(transition).into_iter().zip(0..) {
                let marking = self.number(transition.fire(&places, outputs.into_iter()));
                let is_exception = transition.priority != Priority::Normal;
                self.firings.push(Firing { transition: index as u32, choice, marking, is_exception });
            }
        }
        let successors = Successors { firings: start..self.firings.len(), is_incomplete };
        self.successors.insert((marking, activity), successors.clone());
        successors
    }

    fn number(&mut self, marking: Vec<Place>) -> u32 {
        let (number, is_new) = self.markings.insert_full(marking.into());
        if is_new {
            self.outlooks.push(self.net.estimator.outlook(&self.markings[number]));
        }
        number as u32
    }
}

/// Lists the sets of places that a transition may mark.
pub(super) fn choices(transition: &Transition) -> Vec<Vec<Place>> {
    if transition.optional_outputs() > MOST_OPTIONS {
        return transition.listed_choices();
    }
    transition.choices().map(|choice| transition.chosen_places(choice).collect()).collect()
}
