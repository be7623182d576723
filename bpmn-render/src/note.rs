//! Warnings from rendering.

use std::fmt;

/// A warning that a picture leaves something out, or draws it differently from what the file specifies. `Display`
/// writes the message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    id: Option<String>,
    text: String,
}

impl Note {
    pub(crate) fn new(id: Option<&str>, text: impl Into<String>) -> Self {
        Self { id: id.map(str::to_owned), text: text.into() }
    }

    /// Returns the id of the element that the warning is about, if there is one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
