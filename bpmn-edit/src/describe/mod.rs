//! How elements differ from their earlier state, after an edit or between two models.
//!
//! 1. `edit` and `diff` pair the old and new states of elements: by handle, or through [`crate::matching`].
//! 2. `compare`, `order`, `conditions`, `places`, `geometry` and `style` turn the pairs into [`Difference`]s, which are data.
//! 3. `sentence` puts each difference into words, with `lines` for long texts. No code reads those words.
//!
//! `widened` adds notes to the report of an edit.

mod compare;
mod conditions;
mod diff;
mod difference;
mod edit;
mod geometry;
mod lines;
mod order;
mod places;
mod sentence;
mod style;
mod widened;

pub use diff::{Diff, diff};
pub use difference::{Difference, DifferenceKind};
pub(crate) use edit::describe;
pub(crate) use lines::{align, changed_lines};
