//! An assistant that creates, edits and explains BPMN diagrams. For each request, a language model either answers, asks
//! a clarifying question, or proposes a new process or an edit.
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
mod facts;
mod full;
mod readings;
mod reply;
mod turn;
mod words;

use std::sync::Arc;

pub use answer::{Answer, AnswerKind, Reading};
pub use bpmn_edit as edit;
use bpmn_edit::Editor;
pub use bpmn_ir as ir;
pub use bpmn_llm as llm;
use bpmn_llm::{Effort, Provider};
pub use conversation::{Conversation, Exchange};
pub use dialect::Style;
pub use error::{AssistantError, Rejection};
pub use full::vocabulary;
pub use turn::{Progress, Turn};

/// Creates, edits and explains BPMN diagrams by sending requests in natural language to a language model.
#[derive(Clone)]
#[must_use]
pub struct Assistant {
    provider: Arc<dyn Provider>,
    style: Style,
    attempts: usize,
    least_confidence: f64,
    diagram_budget: Option<usize>,
    temperature: Option<f32>,
    effort: Option<Effort>,
    max_output_tokens: Option<u32>,
    max_reply_bytes: usize,
}

impl Assistant {
    /// Creates an assistant that sends its requests to the language model behind `provider`. If the provider reports a
    /// model of only a few billion parameters and enforces JSON schemas, it uses simplified prompts
    /// ([`Style::Compact`]), and otherwise [`Style::Full`].
    pub fn new(provider: impl Provider + 'static) -> Self {
        let capabilities = provider.capabilities();
        Self {
            style: if capabilities.small_model() && capabilities.schema() { Style::Compact } else { Style::Full },
            provider: Arc::new(provider),
            attempts: 3,
            least_confidence: 0.45,
            diagram_budget: None,
            temperature: None,
            effort: None,
            max_output_tokens: None,
            max_reply_bytes: 1 << 20,
        }
    }

    /// Sets whether prompts and replies use the format for capable language models or the one for small models. By
    /// default the latter is used if the provider reports a model of only a few billion parameters and enforces JSON
    /// schemas.
    pub fn with_style(mut self, style: Style) -> Self {
        self.style = style;
        self
    }

    /// Sets how many replies the language model may give to one request before the request fails, at least 1. The
    /// default is 3: the first reply and two corrections.
    pub fn with_attempts(mut self, attempts: usize) -> Self {
        self.attempts = attempts.max(1);
        self
    }

    /// Sets how sure of an edit the language model must be, from 0 to 1, for the assistant to propose it. Below that,
    /// the answer is a question with the likeliest [readings](Answer::readings). The default is 0.45, and 0 never asks.
    /// It applies in [`Style::Compact`], with a provider that gives the probabilities of its replies.
    pub fn with_least_confidence(mut self, confidence: f64) -> Self {
        self.least_confidence = confidence;
        self
    }

    /// Sets how many bytes of the diagram's text summary (its [`Brief`](bpmn_ir::Brief)) go into the prompt. A larger
    /// diagram is sent as an excerpt, and the language model can ask for other parts. The default is 8,000, or 3,000
    /// with [`Style::Compact`].
    pub fn with_diagram_budget(mut self, bytes: usize) -> Self {
        self.diagram_budget = Some(bytes);
        self
    }

    /// Sets the sampling temperature. By default none is sent, because some hosted models reject the parameter.
    pub fn with_temperature(mut self, temperature: f32) -> Self {
        self.temperature = Some(temperature);
        self
    }

    /// Sets how much the language model reasons before it replies. By default that is left to the model.
    pub fn with_effort(mut self, effort: Effort) -> Self {
        self.effort = Some(effort);
        self
    }

    /// Sets the maximum number of tokens that the language model may generate for each reply, reasoning included. A reply
    /// that reaches it fails the request, unless the provider is wrapped in [`Headroom`](bpmn_llm::Headroom).
    pub fn with_max_output_tokens(mut self, tokens: u32) -> Self {
        self.max_output_tokens = Some(tokens);
        self
    }

    /// Sets the maximum size of one reply from the language model, 1 MiB by default. A larger reply fails with
    /// [`AssistantError::TooLarge`].
    pub fn with_max_reply_bytes(mut self, bytes: usize) -> Self {
        self.max_reply_bytes = bytes;
        self
    }

    /// Prepares a request to the language model about the diagram in `editor`; await the returned [`Turn`] to send it.
    /// `text` may ask for a change, ask a question or, if the diagram is empty, describe a process to create.
    ///
    /// The turn borrows `editor` until it ends. To keep a shared editor free meanwhile, ask on its
    /// [fork](Editor::fork), and accept the proposal on the editor itself.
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
