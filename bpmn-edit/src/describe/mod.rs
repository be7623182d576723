//! How elements differ from their earlier state, after an edit or between two models.
//!
//! 1. `edit` and `diff` pair the old and new states of elements: by handle, or through [`crate::matching`].
//! 2. `compare`, `order`, `places` and `geometry` turn the pairs into [`Difference`]s, which are data.
//! 3. `sentence` puts each difference into words. No code reads those words.

mod compare;
mod diff;
mod difference;
mod edit;
mod geometry;
mod order;
mod places;
mod sentence;

pub use diff::{Diff, diff};
pub use difference::{Difference, DifferenceKind};
pub(crate) use edit::describe;
