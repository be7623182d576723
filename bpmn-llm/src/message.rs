//! The turns of a conversation, in a form that belongs to no provider.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One turn of a conversation. It serialises with everything needed to resume the conversation later.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    role: Role,
    parts: Vec<Part>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    raw: Option<Raw>,
}

// The JSON is held as text: a `Value` would reorder its keys and respell its numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Raw {
    origin: String,
    json: String,
}

impl Message {
    /// A turn made of any parts. Tool results go in a user turn, all those for one assistant turn together.
    pub fn new(role: Role, parts: Vec<Part>) -> Self {
        Self { role, parts, raw: None }
    }

    /// A user turn of plain text.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, vec![Part::Text(text.into())])
    }

    /// An assistant turn of plain text, such as an example. Replay real ones from [`Response::message`].
    ///
    /// [`Response::message`]: crate::Response::message
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, vec![Part::Text(text.into())])
    }

    /// Keeps the JSON that this turn arrived as. Servers sign their reasoning, and refuse an altered turn.
    ///
    /// `origin` says who can take it back, by convention `provider:model`.
    #[must_use]
    pub fn with_raw(self, origin: impl Into<String>, json: impl Into<String>) -> Self {
        Self { raw: Some(Raw { origin: origin.into(), json: json.into() }), ..self }
    }

    /// The JSON to replay, if this turn came from `origin`. Any other provider rebuilds the turn from its parts.
    pub fn raw(&self, origin: &str) -> Option<&str> {
        self.raw.as_ref().filter(|raw| raw.origin == origin).map(|raw| raw.json.as_str())
    }

    /// Who spoke.
    pub fn role(&self) -> Role {
        self.role
    }

    /// The content, in order.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The text parts, joined with nothing between them.
    pub fn text(&self) -> String {
        self.parts.iter().filter_map(|part| if let Part::Text(text) = part { Some(&**text) } else { None }).collect()
    }

    /// The tool calls, in order.
    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| if let Part::ToolCall(call) = part { Some(call) } else { None })
    }
}

/// Who a turn is from. System text is no turn: see [`Request::with_system`](crate::Request::with_system).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// The person, or the program that runs the model's tools.
    User,
    /// The model.
    Assistant,
}

/// A piece of a turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Plain text. A model's reasoning is not a part: it stays in the turn's raw JSON.
    Text(String),
    /// A picture, in a user turn.
    Image(Image),
    /// The model's wish to run a tool, in an assistant turn.
    ToolCall(ToolCall),
    /// What came of a call, in the user turn after it.
    ToolResult(ToolResult),
}

/// An image file, held in memory.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    media_type: String,
    #[serde(with = "base64_text")]
    bytes: Vec<u8>,
}

impl Image {
    /// An image from its media type, such as `image/png`, and the bytes of its file.
    pub fn new(media_type: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { media_type: media_type.into(), bytes: bytes.into() }
    }

    /// The media type.
    pub fn media_type(&self) -> &str {
        &self.media_type
    }

    /// The bytes of the file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes in padded base64, as every wire format wants them.
    pub fn to_base64(&self) -> String {
        base64_text::encode(&self.bytes)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({}, {} bytes)", self.media_type, self.bytes.len())
    }
}

mod base64_text {
    use base64::{Engine, engine::general_purpose::STANDARD};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn encode(bytes: &[u8]) -> String {
        STANDARD.encode(bytes)
    }

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

/// A model's call of one of the request's tools.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    id: String,
    name: String,
    arguments: String,
}

impl ToolCall {
    /// A call with its arguments as JSON text. A provider makes up an id where its server gives none.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.into() }
    }

    /// What ties the result to this call.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The tool's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The arguments as the model wrote them: meant to be a JSON object, but possibly malformed or cut off.
    pub fn arguments(&self) -> &str {
        &self.arguments
    }
}

/// The answer to a [`ToolCall`]. It holds the call's id and its name, since wire formats differ on which they match by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    call_id: String,
    name: String,
    text: String,
    is_error: bool,
}

impl ToolResult {
    /// What a call that worked gave.
    pub fn new(call: &ToolCall, text: impl Into<String>) -> Self {
        Self { call_id: call.id.clone(), name: call.name.clone(), text: text.into(), is_error: false }
    }

    /// Why a call failed.
    pub fn error(call: &ToolCall, text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::new(call, text) }
    }

    /// The id of the call that this answers.
    pub fn call_id(&self) -> &str {
        &self.call_id
    }

    /// The name of the tool that was called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The output, or the reason for the failure.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the call failed.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// The text for formats that have no flag for a failure.
    pub(crate) fn flagged_text(&self) -> String {
        if self.is_error { format!("Error: {}", self.text) } else { self.text.clone() }
    }
}
