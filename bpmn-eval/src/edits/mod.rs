//! Suites of edit requests, and what counts as getting one right.

mod expectation;
mod labelled;
mod suite;
mod traces;

pub use suite::EditSuite;
