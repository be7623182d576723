//! The JSON of a turn, and its conversions to and from the assistant's types.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::response::Proposal;
use crate::{assistant, llm};

/// What the user asks of the assistant.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Question {
    pub(super) text: String,
    pub(super) images: Option<Vec<Image>>,
    /// Allows only words for an answer, and no proposal.
    pub(super) read_only: Option<bool>,
    /// The `conversation` that the last turn ended with.
    pub(super) conversation: Option<String>,
    /// The most bytes that the model may say in a reply. It is 1 MiB if left out.
    pub(super) max_reply_bytes: Option<usize>,
    pub(super) capabilities: Option<Capabilities>,
}

/// What a provider can do beyond turning text into text.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Capabilities {
    /// The provider holds the reply to the request's schema.
    schema: bool,
    /// The provider passes images on to the model.
    images: bool,
    /// The model has only a few billion parameters.
    small_model: bool,
}

impl From<Capabilities> for llm::Capabilities {
    fn from(Capabilities { schema, images, small_model }: Capabilities) -> Self {
        Self::default().with_schema(schema).with_images(images).with_small_model(small_model)
    }
}

/// What a turn reports to its host. A list of events ends with `request` or `done`, unless the reply is still streaming.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TurnEvent {
    Progress(Progress),
    Request(ModelRequest),
    Done { answer: Answer, conversation: String },
}

/// What a language model is asked.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ModelRequest {
    system: String,
    messages: Vec<ModelMessage>,
    /// The JSON Schema of the reply. Keep the order of its keys.
    #[schemars(with = "serde_json::Map<String, Value>")]
    schema: Option<llm::Schema>,
    /// The system text, the messages and the schema as one text, for a backend that takes nothing else.
    prompt: String,
}

impl From<&llm::Request> for ModelRequest {
    fn from(request: &llm::Request) -> Self {
        let image = |part: &llm::Part| match part {
            llm::Part::Image(image) => Some(Image { media_type: image.media_type().into(), bytes: image.to_base64() }),
            _ => None,
        };
        let message = |message: &llm::Message| ModelMessage {
            role: if message.role() == llm::Role::User { "user" } else { "assistant" },
            text: message.text(),
            images: message.parts().iter().filter_map(image).collect(),
        };
        Self {
            system: request.system().unwrap_or_default().to_owned(),
            messages: request.messages().iter().map(message).collect(),
            schema: request.schema().cloned(),
            prompt: request.to_prompt(),
        }
    }
}

/// One message of the conversation with a language model.
#[derive(Serialize, JsonSchema)]
struct ModelMessage {
    #[schemars(extend("enum" = ["user", "assistant"]))]
    role: &'static str,
    text: String,
    images: Vec<Image>,
}

/// A picture for a language model to look at.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Image {
    /// The picture's format, such as `image/png`.
    media_type: String,
    /// The picture's file, in base 64.
    bytes: String,
}

impl Image {
    pub(super) fn decode(&self) -> Result<llm::Image, serde_json::Error> {
        serde_json::from_value(json!({"media_type": self.media_type, "bytes": self.bytes}))
    }
}

/// What a language model said: a string for the next piece while it streams, and then its whole reply.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum ModelOutput {
    Text(String),
    Reply(ModelReply),
}

/// What a language model answered.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ModelReply {
    pub(super) text: String,
    /// Why the reply ended. It is `done` if left out.
    stop: Option<Stop>,
    usage: Option<Usage>,
}

impl From<ModelReply> for llm::Response {
    fn from(reply: ModelReply) -> Self {
        let stop = match reply.stop {
            Some(Stop::Truncated) => llm::StopReason::Truncated,
            Some(Stop::Refused) => llm::StopReason::Refused,
            Some(Stop::Done) | None => llm::StopReason::Done,
        };
        let usage = reply.usage.map(|usage| llm::Usage::new(usage.input_tokens, usage.output_tokens));
        Self::new(reply.text).with_stop(stop).with_usage(usage.unwrap_or_default())
    }
}

/// Why a reply ended.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Stop {
    Done,
    Truncated,
    Refused,
}

/// The tokens that went to a language model and came from it.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Usage {
    input_tokens: u64,
    output_tokens: u64,
}

/// What is going on while a request to the assistant is under way.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(crate) enum Progress {
    /// A call to the model begins. Discard the text of any earlier call.
    Calling,
    /// The next piece of the model's words for the user.
    Text { text: String },
    /// The reply could not be used, and the model is asked again with this explanation.
    Correcting { text: String },
    /// The model asked to see more of a large diagram.
    Widening,
}

impl Progress {
    pub(super) fn of(progress: assistant::Progress) -> Option<Self> {
        match progress {
            assistant::Progress::Calling => Some(Self::Calling),
            assistant::Progress::Text(text) => Some(Self::Text { text }),
            assistant::Progress::Correcting(text) => Some(Self::Correcting { text }),
            assistant::Progress::Widening => Some(Self::Widening),
            _ => None,
        }
    }
}

/// The result of a request to the assistant.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Answer {
    #[schemars(with = "String", extend("enum" = ["answer", "question", "edit", "creation"]))]
    kind: assistant::AnswerKind,
    /// What the model says to the user.
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Proposal", default = "Option::<Proposal>::default")]
    proposal: Option<Proposal>,
    /// What had to be corrected in the reply before it could be used.
    notes: Vec<String>,
    calls: usize,
    usage: Usage,
}

impl Answer {
    pub(super) fn of(answer: &assistant::Answer) -> Self {
        Self {
            kind: answer.kind(),
            text: answer.text().to_owned(),
            proposal: answer.proposal().map(Proposal::of),
            notes: answer.notes().to_vec(),
            calls: answer.calls(),
            usage: Usage { input_tokens: answer.usage().input_tokens(), output_tokens: answer.usage().output_tokens() },
        }
    }
}
