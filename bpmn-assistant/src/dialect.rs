//! The two prompt styles, and what they share.

use bpmn_edit::{Editor, Operation};
use bpmn_ir::{Brief, Extension, Extensions, FlowNode, Handle, ModelError};
use bpmn_llm::{Grammar, Message, Schema};
use serde_json::Value;

use crate::{AnswerKind, Reading, Rejection, compact, full, words};

/// The format of the prompts that the assistant sends to a language model, and of the replies that it expects: a full
/// one for capable models, or a compact one for small models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// The prompt and reply format for capable language models: they may use every edit operation, and refer to diagram
    /// elements by id.
    Full,
    /// The prompt and reply format for language models of a few billion parameters: they edit with a few simple
    /// commands, and refer to diagram elements by label. It needs a provider that enforces JSON schemas. If the
    /// provider enforces grammars too, the commands are plain sentences.
    Compact,
}

/// The context of one request, which both styles need to build a prompt and to read a reply.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub(crate) editor: &'a Editor,
    pub(crate) request: &'a str,
    pub(crate) is_read_only: bool,
    /// Whether the diagram is shown only in part.
    pub(crate) is_excerpt: bool,
    /// Whether the language model has already been shown a further part.
    pub(crate) is_widened: bool,
    /// Whether the language model has said that the request is for a new process in place of the diagram.
    pub(crate) starts_over: bool,
    /// Whether the provider enforces grammars.
    pub(crate) has_grammar: bool,
}

/// The fixed start of a prompt, and the form of the reply.
pub(crate) struct Prompt {
    pub(crate) system: String,
    pub(crate) examples: Vec<Message>,
    pub(crate) constraint: Constraint,
}

pub(crate) enum Constraint {
    Schema(Schema),
    /// For a reply in sentences.
    Grammar(Grammar),
}

#[derive(Default)]
pub(crate) struct Reply {
    pub(crate) kind: AnswerKind,
    pub(crate) text: String,
    pub(crate) operations: Vec<Operation>,
    /// Words or ids of what the model wants to see before it decides.
    pub(crate) show: Vec<String>,
    pub(crate) notes: Vec<String>,
    /// The names that the request quotes and the edit does not use.
    pub(crate) left_out: Vec<String>,
    pub(crate) outcome: compact::Outcome,
    /// Whether the language model is to be asked for a new process.
    pub(crate) starts_over: bool,
    /// What a question offers to pick from.
    pub(crate) readings: Vec<Reading>,
}

impl Reply {
    pub(crate) fn words(kind: AnswerKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), ..Self::default() }
    }
}

impl Situation<'_> {
    pub(crate) fn is_blank(&self) -> bool {
        self.starts_over || self.editor.model().all::<FlowNode<'_>>().next().is_none()
    }
}

impl Style {
    pub(crate) fn diagram_budget(self) -> usize {
        match self {
            Self::Full => 8000,
            Self::Compact => 3000,
        }
    }

    fn brief<'e>(self, editor: &'e Editor, request: &str) -> Result<Brief<'e>, ModelError> {
        let extensions = shown_extensions(editor, request);
        match self {
            Self::Full => Brief::of(editor.model(), &extensions),
            Self::Compact => Brief::by_labels(editor.model(), &extensions),
        }
    }

    /// Returns the brief or, if that exceeds the budget, an excerpt around the elements that `texts` mention. The flag
    /// is true for an excerpt.
    pub(crate) fn diagram(
        self,
        editor: &Editor,
        request: &str,
        texts: &[&str],
        budget: usize,
    ) -> Result<(String, bool), ModelError> {
        let brief = self.brief(editor, request)?;
        let whole = brief.to_string();
        if whole.len() <= budget {
            return Ok((whole, false));
        }
        let around: Vec<Handle> =
            texts.iter().flat_map(|text| words::mentioned(&brief, editor.model(), text)).collect();
        Ok((brief.excerpt(&around, budget), true))
    }

    pub(crate) fn prompt(self, situation: Situation<'_>, diagram: &str) -> Result<Prompt, ModelError> {
        match self {
            Self::Full => Ok(full::prompt(situation)),
            Self::Compact => compact::prompt(situation, diagram),
        }
    }

    pub(crate) fn read(self, situation: Situation<'_>, value: Value) -> Result<Reply, Rejection> {
        match self {
            Self::Compact if compact::is_its_own(&value) => compact::read(situation, value),
            _ => full::read(situation, value),
        }
    }
}

/// Returns the extensions whose data a request gets to see. Those that are shown only on request count if the file has
/// their data and the request has one of their keywords.
pub(crate) fn shown_extensions(editor: &Editor, request: &str) -> Extensions {
    let is_asked_about = |extension: &dyn Extension| {
        extension.is_shown_on_request()
            && words::has_keyword(request, extension)
            && editor.model().root().descendants().any(|element| extension.read(element).is_some())
    };
    let all = editor.extensions();
    if all.iter().any(is_asked_about) { all.clone().showing_all() } else { all.shown() }
}

/// Builds the user message. What varies least comes first, so that servers can cache it.
pub(crate) fn message(diagram: &str, earlier: &str, request: &str) -> String {
    message_with_facts(diagram, "", earlier, request)
}

pub(crate) fn message_with_facts(diagram: &str, facts: &str, earlier: &str, request: &str) -> String {
    format!("{}{}{facts}Request: {request}", framed("diagram", diagram), framed("earlier", earlier))
}

/// The text must not be able to close its tag. Every label is a JSON string, in which `<\/` means the same as `</`.
pub(crate) fn framed(tag: &str, text: &str) -> String {
    match text {
        "" => String::new(),
        _ => format!("<{tag}>\n{}</{tag}>\n", text.replace("</", "<\\/")),
    }
}
