//! What a picture does not show as the file has it.

use std::fmt;

/// Something that a picture leaves out or shows otherwise than the file says. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    id: Option<String>,
    text: String,
}

impl Note {
    pub(crate) fn new(id: Option<&str>, text: impl Into<String>) -> Self {
        Self { id: id.map(str::to_owned), text: text.into() }
    }

    /// The id of the element concerned, if there is one.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
