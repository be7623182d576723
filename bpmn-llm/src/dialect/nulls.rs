//! Takes out the nulls that stand for absent properties, so that a reply fits the schema that the caller gave.
//!
//! It works on text, a piece at a time, because a streamed reply has to equal the whole one.

use std::collections::BTreeSet;

use crate::{Message, Part, Response, Role};

#[derive(Clone, Default)]
pub(crate) struct NullFilter {
    /// The names of the properties whose nulls are removed. When it is empty, all further text passes unchanged.
    optional: BTreeSet<String>,
    open: Vec<Open>,
    /// A member's name and colon, held back until its value begins.
    held: Option<String>,
    in_string: bool,
    escaped: bool,
    in_null: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Array,
    EmptyObject,
    Object,
}

impl NullFilter {
    pub fn new(optional: BTreeSet<String>) -> Self {
        Self { optional, ..Self::default() }
    }

    /// Removes the optional properties that the model set to null from the JSON text of `response`. The server's
    /// original message, stored under `origin`, is kept unchanged.
    pub fn apply(mut self, response: Response, origin: &str) -> Response {
        if self.optional.is_empty() {
            return response;
        }
        let parts = response.message().parts().iter().map(|part| match part {
            Part::Text(text) => Part::Text(self.push(text)),
            other => other.clone(),
        });
        let mut message = Message::new(Role::Assistant, parts.collect());
        if let Some(raw) = response.message().raw(origin) {
            message = message.with_raw(origin, raw);
        }
        Response::from_message(message).with_stop(response.stop().clone()).with_usage(response.usage())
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
