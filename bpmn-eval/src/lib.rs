//! Scores language models on suites of requests.

mod edits;
mod error;
mod files;
mod run;
mod words;

pub use edits::EditSuite;
pub use error::EvalError;
pub use run::{Record, Row, Runner, Selection, Summary};
