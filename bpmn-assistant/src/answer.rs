//! The result of a request.

use bpmn_edit::Proposal;
use bpmn_llm::Usage;
use serde::{Deserialize, Serialize};

/// The assistant's response to a request: text for the user, and possibly a proposed change to the diagram. The change
/// is applied only if the caller accepts it.
#[derive(Clone, Debug)]
pub struct Answer {
    pub(crate) kind: AnswerKind,
    pub(crate) text: String,
    pub(crate) proposal: Option<Proposal>,
    pub(crate) readings: Vec<Reading>,
    pub(crate) notes: Vec<String>,
    pub(crate) usage: Usage,
    pub(crate) calls: usize,
}

/// One thing that a request may mean. When the language model is unsure, the assistant asks the user to pick one.
#[derive(Clone, Debug)]
pub struct Reading {
    pub(crate) text: String,
    pub(crate) probability: f64,
    pub(crate) proposal: Option<Proposal>,
}

impl Reading {
    /// Returns what this reading of the request would do, in short English sentences.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns how likely the language model holds this reading of the request to be, from 0 to 1.
    pub fn probability(&self) -> f64 {
        self.probability
    }

    /// Returns the edit to pass to [`Editor::accept`](bpmn_edit::Editor::accept) if the user picks this reading, or
    /// `None` if it changes nothing.
    pub fn proposal(&self) -> Option<&Proposal> {
        self.proposal.as_ref()
    }
}

/// The kind of response that the assistant gave to a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AnswerKind {
    /// The assistant answered a question, or explained why it changes nothing.
    #[default]
    Answer,
    /// The assistant asks the user a clarifying question.
    Question,
    /// The assistant proposes an edit of the existing diagram.
    Edit,
    /// The assistant proposes a whole new process.
    Creation,
}

impl Answer {
    /// Returns whether this response is an answer, a clarifying question, an edit or a new process.
    pub fn kind(&self) -> AnswerKind {
        self.kind
    }

    /// Returns the assistant's message to the user. It may be empty if the assistant proposes a change to the diagram.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the proposed edit or new process, if there is one. Pass it to
    /// [`Editor::preview`](bpmn_edit::Editor::preview) to see the result, or to
    /// [`Editor::accept`](bpmn_edit::Editor::accept) to apply it.
    pub fn proposal(&self) -> Option<&Proposal> {
        self.proposal.as_ref()
    }

    /// Returns the two likeliest readings of a request that the language model is unsure about, in the order in
    /// which the question's [`text`](Self::text) numbers them. It is empty for any other response.
    ///
    /// In a [`Conversation`](crate::Conversation), a next request that is just a number picks that reading.
    pub fn readings(&self) -> &[Reading] {
        &self.readings
    }

    /// Returns one message for each mistake in the language model's reply that was repaired automatically, such as an
    /// id that XML does not allow.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Returns the total token usage of all language model calls for this request.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// Returns how many times the language model was called for this request, including calls that asked it to correct
    /// an unusable reply.
    pub fn calls(&self) -> usize {
        self.calls
    }
}
