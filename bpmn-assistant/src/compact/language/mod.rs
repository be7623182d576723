//! The language of commands, for one diagram. Each command is defined once, as the template of a sentence. The grammar,
//! the JSON schema and the parser all come from those templates.

mod grammar;
mod parse;
mod schema;
mod template;
mod vocabulary;

use serde_json::Value;
use template::Part;

/// The start of a reply that changes nothing.
pub(crate) const ANSWER: &str = "Answer: ";
/// The start of a name for something that the request is about and the diagram lacks. A language model that may name
/// only what exists would pick another element in its place.
pub(super) const MISSING: &str = "Missing: ";
/// The name of the step that was added last.
pub(super) const NEWEST: &str = "The new step";
/// The key that says which command an object is. It comes first also where a server sorts the keys.
pub(super) const ACTION: &str = "action";

const MOST_COMMANDS: usize = 6;

pub(super) struct Language {
    /// Empty if only an answer is allowed.
    commands: Vec<Form>,
    /// The forms that templates refer to by name.
    definitions: Vec<(String, Form)>,
}

/// A kind of value, with how a sentence says it.
enum Form {
    /// Any text, in quotes.
    Text,
    /// One of these texts in quotes, or one that starts with [`MISSING`].
    Name(Vec<String>),
    Duration,
    /// Fixed words, which stand for a value.
    Words(&'static str, Value),
    List {
        item: &'static str,
        separator: &'static str,
        least: usize,
        most: usize,
    },
    /// An object. That of a command starts with its [`ACTION`].
    Template {
        action: Option<&'static str>,
        parts: Vec<Part>,
    },
    /// The first of these that fits.
    OneOf(Vec<Form>),
    /// JSON that fits a schema.
    Json(Value),
}

impl Language {
    pub(super) fn of_answers() -> Self {
        Self { commands: Vec::new(), definitions: Vec::new() }
    }

    fn definition(&self, name: &str) -> Option<&Form> {
        self.definitions.iter().find(|(known, _)| known == name).map(|(_, form)| form)
    }
}
