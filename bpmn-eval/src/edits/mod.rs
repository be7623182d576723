//! Suites of edit requests, and what counts as getting one right.

mod expectation;
mod game;
mod runs;
mod suite;

pub use suite::EditSuite;
