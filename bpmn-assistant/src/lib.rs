//! A conversation about a diagram. One call to a language model answers, asks back, creates or edits.
//!
//! ```
//! use bpmn_assistant::Assistant;
//! use bpmn_edit::Editor;
//! use bpmn_llm::Scripted;
//!
//! let mut editor = Editor::new(bpmn_xml::read_str(
//!     r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
//!          <process id="order"><task id="fax" name="Send fax"/></process>
//!        </definitions>"#,
//! )?);
//! let reply = r#"[{"function": "delete_element", "arguments": {"element_id": "fax"}}]"#;
//! let assistant = Assistant::new(Scripted::new().with_text(reply));
//! let answer = pollster::block_on(assistant.request(&mut editor, "we have no fax any more").send())?;
//! if let Some(proposal) = answer.proposal() {
//!     editor.accept(proposal)?;
//! }
//! assert!(editor.model().find("fax").is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Turn`] also takes a [`Conversation`], images, a listener and a way to cancel. Nothing changes until the host
//! accepts a proposal, and a reply can only ever be operations on the editor's diagram. No particular async runtime is
//! needed.

mod answer;
mod compact;
mod conversation;
mod dialect;
mod error;
mod exchange;
mod full;
mod reply;
mod turn;
mod words;

use std::sync::Arc;

pub use answer::{Answer, AnswerKind};
pub use bpmn_edit as edit;
use bpmn_edit::Editor;
pub use bpmn_ir as ir;
pub use bpmn_llm as llm;
use bpmn_llm::Provider;
pub use conversation::{Conversation, Exchange};
pub use dialect::Style;
pub use error::{AssistantError, Rejection};
pub use full::vocabulary;
pub use turn::{Progress, Turn};

/// Creates, edits and explains diagrams through a language model.
#[derive(Clone)]
#[must_use]
pub struct Assistant {
    provider: Arc<dyn Provider>,
    style: Style,
    attempts: usize,
    diagram_budget: Option<usize>,
    temperature: Option<f32>,
    max_output_tokens: Option<u32>,
    max_reply_bytes: usize,
}

impl Assistant {
    /// An assistant that asks this provider, in the style that suits it.
    pub fn new(provider: impl Provider + 'static) -> Self {
        let capabilities = provider.capabilities();
        Self {
            style: if capabilities.small_model() && capabilities.schema() { Style::Compact } else { Style::Full },
            provider: Arc::new(provider),
            attempts: 3,
            diagram_budget: None,
            temperature: None,
            max_output_tokens: None,
            max_reply_bytes: 1 << 20,
        }
    }

    /// Sets how the model is spoken to.
    pub fn with_style(mut self, style: Style) -> Self {
        self.style = style;
        self
    }

    /// Sets how many replies a request may take. It is 3 unless set: the first, and two corrections.
    pub fn with_attempts(mut self, attempts: usize) -> Self {
        self.attempts = attempts.max(1);
        self
    }

    /// Sets how many bytes of a diagram's brief go to the model. A larger one goes as an excerpt that the model can
    /// widen. It is 8,000 unless set, and 3,000 in the compact style.
    pub fn with_diagram_budget(mut self, bytes: usize) -> Self {
        self.diagram_budget = Some(bytes);
        self
    }

    /// Asks for a sampling temperature. None is sent otherwise, since some hosted models refuse any.
    pub fn with_temperature(mut self, temperature: f32) -> Self {
        self.temperature = Some(temperature);
        self
    }

    /// Caps the length of each reply.
    pub fn with_max_output_tokens(mut self, tokens: u32) -> Self {
        self.max_output_tokens = Some(tokens);
        self
    }

    /// Limits the bytes of what the model says in one reply, whatever the provider: 1 MiB unless set.
    pub fn with_max_reply_bytes(mut self, bytes: usize) -> Self {
        self.max_reply_bytes = bytes;
        self
    }

    /// Prepares a request about the editor's diagram: a change, a question or, if that is empty, a process to draw.
    pub fn request<'a>(&'a self, editor: &'a mut Editor, text: impl Into<String>) -> Turn<'a> {
        Turn::new(self, editor, text.into())
    }
}

impl std::fmt::Debug for Assistant {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Assistant").field("style", &self.style).finish_non_exhaustive()
    }
}

#[cfg(not(target_arch = "wasm32"))]
const _: fn(&Assistant, &mut Editor) = |assistant, editor| {
    fn is_send(_: impl Send) {}
    is_send(assistant.request(editor, "").send());
};
