//! Takes out the nulls that stand for absent properties, so that a reply fits the schema that the caller gave.
//!
//! It works on text, a piece at a time, because a streamed reply has to equal the whole one.

use std::collections::BTreeSet;

use crate::{Candidate, Response};

/// Removes from a streamed JSON reply the nulls that a model wrote in place of optional properties. Get one for each
/// reply from [`AdaptedSchema::null_filter`](super::AdaptedSchema::null_filter). The default filter changes nothing.
#[derive(Clone, Debug, Default)]
pub struct NullFilter {
    /// The names of the properties whose nulls are removed. When it is empty, all further text passes unchanged.
    optional: BTreeSet<String>,
    open: Vec<Open>,
    /// A member's name and colon, held back until its value begins.
    held: Option<String>,
    in_string: bool,
    escaped: bool,
    in_null: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Open {
    Array,
    EmptyObject,
    Object,
}

impl NullFilter {
    pub(super) fn new(optional: BTreeSet<String>) -> Self {
        Self { optional, ..Self::default() }
    }

    /// Removes the optional properties that the model set to null from the JSON text of `response` and of its
    /// candidates. The server's original message is kept unchanged.
    pub(crate) fn apply(mut self, response: Response) -> Response {
        if self.optional.is_empty() {
            return response;
        }
        let filtered =
            |candidate: &Candidate| Candidate::new(self.clone().push(candidate.text()), candidate.probability());
        let candidates = response.candidates().iter().map(filtered).collect();
        let message = response.message().clone().map_text(|text| self.push(text));
        let restored = Response::from_message(message).with_candidates(candidates);
        restored.with_stop(response.stop().clone()).with_usage(response.usage())
    }

    /// Takes the next piece of a streamed JSON reply, and returns the text that can be passed on so far, without the
    /// optional properties that are null.
    pub fn push(&mut self, text: &str) -> String {
        let mut out = String::new();
        for c in text.chars() {
            self.step(c, &mut out);
        }
        out
    }

    fn step(&mut self, c: char, out: &mut String) {
        if self.optional.is_empty() || self.open.is_empty() && c != '{' {
            // Text that does not start as an object, such as a refusal, is left alone.
            if !c.is_whitespace() {
                self.optional.clear();
            }
            return out.push(c);
        }
        if self.in_string {
            (self.in_string, self.escaped) = (self.escaped || c != '"', !self.escaped && c == '\\');
            return self.held.as_mut().unwrap_or(out).push(c);
        }
        self.in_null &= c.is_ascii_alphabetic();
        if self.in_null || c.is_whitespace() {
            return;
        }
        self.in_string = c == '"';
        match self.held.take() {
            Some(held) if c == ':' || c == '"' && held.is_empty() => return self.held = Some(format!("{held}{c}")),
            Some(held) if c == 'n' && self.is_optional(&held) => return self.in_null = true,
            Some(held) if !held.is_empty() => {
                if self.open.pop() == Some(Open::Object) {
                    out.push(',');
                }
                self.open.push(Open::Object);
                out.push_str(&held);
            }
            _ => {}
        }
        match c {
            '{' => {
                self.open.push(Open::EmptyObject);
                self.held = Some(String::new());
            }
            '[' => self.open.push(Open::Array),
            '}' | ']' => drop(self.open.pop()),
            ',' if self.open.last() != Some(&Open::Array) => return self.held = Some(String::new()),
            _ => {}
        }
        out.push(c);
    }

    fn is_optional(&self, held: &str) -> bool {
        serde_json::from_str::<String>(held.trim_end_matches(':')).is_ok_and(|name| self.optional.contains(&name))
    }
}
