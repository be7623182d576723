//! What comes of a request.

use bpmn_edit::Proposal;
use bpmn_llm::Usage;
use serde::{Deserialize, Serialize};

/// What came of a request. The diagram is as it was until its proposal is accepted.
#[derive(Clone, Debug)]
pub struct Answer {
    pub(crate) kind: AnswerKind,
    pub(crate) text: String,
    pub(crate) proposal: Option<Proposal>,
    pub(crate) notes: Vec<String>,
    pub(crate) usage: Usage,
    pub(crate) calls: usize,
}

/// What the model decided to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AnswerKind {
    /// It answers a question, or says why it changes nothing.
    #[default]
    Answer,
    /// It asks back.
    Question,
    /// It proposes an edit.
    Edit,
    /// It proposes a whole new process.
    Creation,
}

impl Answer {
    /// What the model decided to do.
    pub fn kind(&self) -> AnswerKind {
        self.kind
    }

    /// What it says to the user, which beside a proposal may be nothing.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The edit or the new process, for [`Editor::preview`](bpmn_edit::Editor::preview) and
    /// [`Editor::accept`](bpmn_edit::Editor::accept).
    pub fn proposal(&self) -> Option<&Proposal> {
        self.proposal.as_ref()
    }

    /// What had to be mended in the reply, such as ids that XML does not allow.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The tokens of all calls.
    pub fn usage(&self) -> Usage {
        self.usage
    }

    /// How many calls it took.
    pub fn calls(&self) -> usize {
        self.calls
    }
}
