//! Strict JSON parsing, with errors that give the location of each fault and what was expected there.

mod bounds;
mod check;
mod schema;
mod strict;
mod support;

use std::fmt;

#[doc(hidden)]
pub use check::check;
pub(crate) use check::strip_invalid;
#[doc(hidden)]
pub use schema::schema_of;
use serde::de::{DeserializeOwned, DeserializeSeed};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::error::Category;
pub(crate) use support::unenforceable;

/// The maximum nesting depth of arrays and objects that [`parse`] accepts.
pub const MAX_DEPTH: usize = 120;

/// An error from parsing or validating JSON: a list of [`Fault`]s, each with its location.
#[derive(Clone, Debug, Default, PartialEq, Eq, thiserror::Error)]
#[error("{}", faults.iter().map(Fault::to_string).collect::<Vec<_>>().join("\n"))]
pub struct JsonError {
    faults: Vec<Fault>,
}

/// One entry of a [`JsonError`]: a path into the JSON, and a message that says what is wrong there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    path: String,
    message: String,
}

impl JsonError {
    /// Returns the individual mistakes found in the JSON, each with its path and message, in the order of discovery.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// Records one more mistake in the JSON: `message` says what is wrong at `path`, such as `process[2].label`.
    pub fn push(&mut self, path: impl fmt::Display, message: impl Into<String>) {
        self.faults.push(Fault { path: path.to_string().trim_start_matches('.').to_owned(), message: message.into() });
    }

    /// Adds the faults of a later validation pass, except those that merely follow from a known fault.
    pub(crate) fn absorb(&mut self, later: Self) {
        let known: std::collections::HashSet<_> = self.faults.iter().map(|fault| fault.path.clone()).collect();
        let is_new = |fault: &Fault| {
            !known.contains(&fault.path) && !fault.path.strip_suffix(".type").is_some_and(|step| known.contains(step))
        };
        self.faults.extend(later.faults.into_iter().filter(is_new));
    }

    /// Converts the collected faults to a `Result`, which is `Ok` if there are none.
    ///
    /// # Errors
    /// Returns `self` if it contains at least one fault.
    pub fn into_result(self) -> Result<(), Self> {
        if self.faults.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl From<serde_json::Error> for JsonError {
    fn from(error: serde_json::Error) -> Self {
        let mut faults = Self::default();
        let cause = match error.classify() {
            Category::Eof => "the JSON is empty or cut off",
            Category::Data => "this JSON cannot be used",
            _ => "this is not valid JSON",
        };
        faults.push("", format!("{cause}: {error}"));
        faults
    }
}

impl Fault {
    /// Returns the JSON path of the fault, such as `process[2].label`. It is empty if the fault concerns the whole
    /// text.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Returns the message that says what is wrong at this place in the JSON, and what was expected.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}{}", self.path, if self.path.is_empty() { "" } else { ": " }, self.message)
    }
}

/// Parses JSON text, which may start with a byte-order mark.
///
/// # Errors
/// If the syntax is invalid, an object has a duplicate key, or the nesting exceeds [`MAX_DEPTH`]. The message gives the
/// line and column of the first such fault.
pub fn parse(text: &str) -> Result<Value, JsonError> {
    parse_with_max_depth(text, MAX_DEPTH)
}

/// Parses JSON text as [`parse`] does, but accepts at most `levels` levels of nesting, and never more than
/// [`MAX_DEPTH`].
///
/// # Errors
/// As for [`parse`].
pub fn parse_with_max_depth(text: &str, levels: usize) -> Result<Value, JsonError> {
    let text = text.trim_start_matches('\u{FEFF}');
    strict::Strict::new(levels.min(MAX_DEPTH)).deserialize(&mut serde_json::Deserializer::from_str(text))?;
    Ok(serde_json::from_str(text)?)
}

/// Validates a value against a schema from [`schema_of`], and then deserializes it.
///
/// # Errors
/// Lists every place where the value does not match the schema.
#[doc(hidden)]
pub fn decode<T: DeserializeOwned>(value: &Value, schema: &Value) -> Result<T, JsonError> {
    check(value, schema).into_result()?;
    Ok(T::deserialize(value)?)
}

/// Returns "; did you mean `x`?" for the option most similar to `given`, or an empty string if none is similar.
pub(crate) fn suggestion<'o>(given: &str, options: impl IntoIterator<Item = &'o str>) -> String {
    let given = given.to_lowercase();
    let scored = options.into_iter().map(|option| (strsim::jaro_winkler(&given, &option.to_lowercase()), option));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).filter(|(score, _)| *score > 0.7);
    best.map(|(_, option)| format!("; did you mean `{option}`?")).unwrap_or_default()
}
