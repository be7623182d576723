//! Turns a request in plain words into one checked batch of operations, with one call to a language model.
//!
//! ```
//! use bpmn_assistant::Assistant;
//! use bpmn_edit::Editor;
//! use bpmn_llm::{Provider, ProviderError, Request, Response, async_trait};
//!
//! struct Canned;
//!
//! #[async_trait]
//! impl Provider for Canned {
//!     async fn complete(&self, _: &Request) -> Result<Response, ProviderError> {
//!         Ok(Response::new(r#"[{"function": "delete_element", "arguments": {"element_id": "fax"}}]"#))
//!     }
//! }
//!
//! let mut editor = Editor::new(bpmn_xml::read_str(
//!     r#"<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
//!          <process id="order"><task id="fax" name="Send fax"/></process>
//!        </definitions>"#,
//! )?);
//! let answer = pollster::block_on(Assistant::new(Canned).propose(&mut editor, "we have no fax any more"))?;
//! if let Some(proposal) = answer.proposal() {
//!     editor.accept(proposal)?;
//! }
//! assert!(editor.model().find("fax").is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It needs no particular async runtime.

mod error;
mod prompt;
mod reply;

use bpmn_edit::{Editor, Proposal};
use bpmn_llm::{Message, Provider, Request, Response, StopReason, Usage};
pub use error::{AssistantError, Rejection};

/// How many replies a request may take: the first, and two corrections.
const ATTEMPTS: usize = 3;

/// Edits diagrams through a language model.
pub struct Assistant {
    provider: Box<dyn Provider>,
    temperature: Option<f32>,
    max_output_tokens: Option<u32>,
}

impl Assistant {
    /// An assistant that asks this provider.
    pub fn new(provider: impl Provider + 'static) -> Self {
        Self { provider: Box::new(provider), temperature: None, max_output_tokens: None }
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

    /// Asks for the edit that `request` describes, and tries it on the editor's model without keeping it.
    ///
    /// A reply that cannot be used goes back to the model with the exact problems, for three attempts in all.
    ///
    /// # Errors
    /// If the provider fails, or the last reply cannot be used either.
    pub async fn propose(&self, editor: &mut Editor, request: &str) -> Result<Answer, AssistantError> {
        let mut messages = vec![Message::user(prompt::request(editor, request)?)];
        let (system, schema) = (prompt::system(editor.extensions()), reply::schema(editor.extensions()));
        let (mut usage, mut calls) = (Usage::default(), 0);
        loop {
            let response = self
                .provider
                .complete(&self.tuned(Request::new(messages.clone()).with_system(&system).with_schema(schema.clone())))
                .await?;
            usage += response.usage();
            calls += 1;
            if *response.stop() == StopReason::Refused {
                return Err(AssistantError::Declined(response.text()));
            }
            let rejection = match try_reply(editor, &response) {
                Ok((text, proposal)) => {
                    match proposal.as_ref().and_then(|proposal| prompt::doubts(proposal.report())) {
                        // A loose end does not block an edit, but it is seldom what was asked for.
                        Some(doubts) if calls < ATTEMPTS => doubts,
                        _ => return Ok(Answer { text, proposal, usage, calls }),
                    }
                }
                Err(last) if calls == ATTEMPTS => return Err(AssistantError::Unusable { attempts: calls, last }),
                Err(rejection) => rejection.to_string(),
            };
            messages.extend([response.message().clone(), Message::user(prompt::correction(&rejection))]);
        }
    }

    fn tuned(&self, request: Request) -> Request {
        let request = self.temperature.into_iter().fold(request, Request::with_temperature);
        self.max_output_tokens.into_iter().fold(request, Request::with_max_output_tokens)
    }
}

fn try_reply(editor: &mut Editor, response: &Response) -> Result<(String, Option<Proposal>), Rejection> {
    if *response.stop() == StopReason::Truncated {
        return Err(Rejection::CutOff);
    }
    let (text, batch) = reply::read(&response.text(), editor.extensions())?;
    Ok((text, if batch.is_empty() { None } else { Some(editor.propose(batch)?) }))
}

impl std::fmt::Debug for Assistant {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Assistant").finish_non_exhaustive()
    }
}

/// What came of a request.
#[derive(Clone, Debug)]
pub struct Answer {
    text: String,
    proposal: Option<Proposal>,
    usage: Usage,
    calls: usize,
}

impl Answer {
    /// What the model says to the user, which may be nothing.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The edit, for [`Editor::accept`]. `None` if the model found nothing to change.
    pub fn proposal(&self) -> Option<&Proposal> {
        self.proposal.as_ref()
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

#[cfg(not(target_arch = "wasm32"))]
const _: fn(&Assistant, &mut Editor) = |assistant, editor| {
    fn is_send(_: impl Send) {}
    is_send(assistant.propose(editor, ""));
};
