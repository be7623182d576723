//! What crosses to JavaScript and back, beyond the stored formats.

use bpmn::edit::{self, Diff, Report};
use bpmn::ir::{self, Change, Element, Model};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::failure::Failure;
use crate::markers::Marker;
use crate::options::OpenOptions;

/// Names every type that comes out, so that one schema holds them all.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct Results(Outcome, Diff, Failure, Marker, TrustScore, TurnEvent);

/// Names every type that goes in.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub(crate) struct Inputs(OpenOptions, CompileOptions, Capabilities, ModelReply);

/// The ids of the pools, lanes, nodes, flows and artifacts that an edit touched, in meaning or in the drawing.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Changes {
    added: Vec<String>,
    changed: Vec<String>,
    removed: Vec<String>,
}

impl Changes {
    pub(crate) fn of(changes: &ir::Changes, model: &Model) -> Self {
        let mut sorted = Self::default();
        let new: std::collections::HashSet<_> =
            changes.iter().filter(|it| matches!(it, Change::Added(_))).map(Change::handle).collect();
        for subject in changes.subjects(model) {
            let list = match subject {
                _ if subject.is_removed() => &mut sorted.removed,
                _ if new.contains(&subject.handle()) => &mut sorted.added,
                _ => &mut sorted.changed,
            };
            list.extend(Element::id(subject).map(str::to_owned));
        }
        sorted
    }
}

/// An edit that was made.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Outcome {
    /// For a host to mirror.
    changes: Changes,
    /// For a person to read.
    report: Report,
    /// The report as lines of text.
    text: String,
}

impl Outcome {
    pub(crate) fn of(outcome: &edit::Outcome, model: &Model) -> Self {
        Self {
            changes: Changes::of(outcome.changes(), model),
            report: outcome.report().clone(),
            text: outcome.report().to_string(),
        }
    }
}

/// How far the work of agents can be trusted once a node is done, from 0 to 100.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TrustScore {
    pub(crate) id: String,
    pub(crate) trust: u8,
    /// Counting only what agents did since a human last took part.
    pub(crate) since_human: u8,
}

/// How an agentic model is compiled.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CompileOptions {
    pub(crate) target: Option<Target>,
    /// The most results that one agent gives in a reflection or a debate.
    pub(crate) rounds: Option<u32>,
}

/// The engine to compile for.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Target {
    Plain,
    Camunda8,
}

/// What a provider can do beyond turning text into text.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Capabilities {
    /// It holds the reply to the request's schema.
    pub(crate) schema: bool,
    /// It passes images on to the model.
    pub(crate) images: bool,
    /// Its model has only a few billion parameters.
    pub(crate) small_model: bool,
}

/// What a language model is asked.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ModelRequest {
    pub(crate) system: String,
    pub(crate) messages: Vec<ModelMessage>,
    /// The JSON Schema of the reply. Keep the order of its keys.
    #[schemars(with = "serde_json::Map<String, Value>")]
    pub(crate) schema: Option<bpmn::llm::Schema>,
    /// All of the above as one text, for a backend that takes nothing else.
    pub(crate) prompt: String,
}

/// One turn of the conversation with a language model.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ModelMessage {
    #[schemars(extend("enum" = ["user", "assistant"]))]
    pub(crate) role: &'static str,
    pub(crate) text: String,
    pub(crate) images: Vec<Image>,
}

/// A picture for a language model to look at.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Image {
    /// Such as `image/png`.
    pub(crate) media_type: String,
    /// In base 64.
    pub(crate) bytes: String,
}

/// What a language model answered.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ModelReply {
    pub(crate) text: String,
    /// Why it ended. It is `done` if left out.
    pub(crate) stop: Option<Stop>,
    pub(crate) usage: Option<Usage>,
}

/// The tokens that went to a language model and came from it.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Usage {
    pub(crate) input_tokens: u64,
    pub(crate) output_tokens: u64,
}

/// Why a reply ended.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stop {
    Done,
    Truncated,
    Refused,
}

/// What is going on while a request is under way.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(crate) enum Progress {
    /// A call to the model begins. Text of an earlier call is void.
    Calling,
    /// More of the model's words for the user.
    Text { text: String },
    /// The reply could not be used, and goes back with this.
    Correcting { text: String },
    /// The model asked to see more of a large diagram.
    Widening,
}

/// What came of a request.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Answer {
    #[schemars(with = "String", extend("enum" = ["answer", "question", "edit", "creation"]))]
    pub(crate) kind: bpmn::assistant::AnswerKind,
    /// What the model says to the user.
    pub(crate) text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Proposal", default = "none")]
    pub(crate) proposal: Option<Proposal>,
    /// What had to be mended in the reply.
    pub(crate) notes: Vec<String>,
    pub(crate) calls: usize,
    pub(crate) usage: Usage,
}

fn none() -> Option<Proposal> {
    None
}

/// An edit that was tried and taken back.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Proposal {
    #[schemars(with = "Vec<Value>", extend("tsType" = "Operation[]"))]
    pub(crate) operations: Vec<bpmn::edit::Operation>,
    pub(crate) report: Report,
    /// A hash of the file that it was made for.
    pub(crate) basis: String,
}

/// What a turn has to say when it can go no further by itself.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TurnEvent {
    Progress(Progress),
    Request(ModelRequest),
    Done { answer: Answer, conversation: String },
}
