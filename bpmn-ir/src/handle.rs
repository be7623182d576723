//! The keys of elements, and what ties a key to its model.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::num::NonZeroU32;
use std::sync::atomic::{self, AtomicU32};

/// A stable key for an element of a [`Model`](crate::Model). It stays the same when the element's id, type or position
/// changes.
///
/// It is valid in the model that it came from, and in clones made since the element exists. Any other model refuses it,
/// even one read from the same file. Handles compare by their place in a model's storage, so that results from two
/// readings of one file are equal; do not mix the handles of unrelated models in one set.
#[derive(Clone, Copy)]
pub struct Handle {
    place: NonZeroU32,
    stamp: Stamp,
}

impl Handle {
    pub(crate) const fn new(index: usize, stamp: Stamp) -> Self {
        Self { place: NonZeroU32::MIN.saturating_add(index as u32), stamp }
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.place.get() as usize - 1
    }

    #[inline]
    pub(crate) fn stamp(self) -> Stamp {
        self.stamp
    }
}

// A stamp differs from run to run, so it must not reach an order, a hash or a message.

impl PartialEq for Handle {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

impl Eq for Handle {}

impl PartialOrd for Handle {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Handle {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.place.cmp(&other.place)
    }
}

impl Hash for Handle {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.place.hash(state);
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Handle").field(&self.place).finish()
    }
}

/// Identifies the reading or the transaction that created a node. Another node can get the same place: in another
/// model, in a clone, or after a rollback. It never gets the same stamp too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(u32);

impl Stamp {
    /// The stamp of every document node, which is no element.
    pub(crate) const DOCUMENT: Self = Self(0);

    pub(crate) fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self(NEXT.fetch_add(1, atomic::Ordering::Relaxed))
    }
}
