//! The messages of a conversation, in a form that is independent of the provider.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One message of a conversation with a language model. Its serialised form has everything needed to resume the
/// conversation later.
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
    /// Creates a message whose author is `role` and whose content is `parts`: text, images, tool calls or tool results.
    /// Put the results of all of an assistant message's tool calls together in one user message.
    pub fn new(role: Role, parts: Vec<Part>) -> Self {
        Self { role, parts, raw: None }
    }

    /// Creates a user message of plain text.
    pub fn user(text: impl Into<String>) -> Self {
        Self::new(Role::User, vec![Part::Text(text.into())])
    }

    /// Creates an assistant message of plain text, such as a few-shot example. To send a real reply back to the model,
    /// use [`Response::message`] instead.
    ///
    /// [`Response::message`]: crate::Response::message
    pub fn assistant(text: impl Into<String>) -> Self {
        Self::new(Role::Assistant, vec![Part::Text(text.into())])
    }

    /// Attaches the JSON in which the server sent this message, so that it can be sent back unchanged. Servers sign
    /// their reasoning, and refuse a message that was altered.
    ///
    /// `origin` names the provider and model that accept this JSON, by convention as `provider:model`.
    #[must_use]
    pub fn with_raw(self, origin: impl Into<String>, json: impl Into<String>) -> Self {
        Self { raw: Some(Raw { origin: origin.into(), json: json.into() }), ..self }
    }

    /// Returns the JSON in which the server sent this message, so that a provider can send it back unchanged. It is
    /// `None` unless [`with_raw`](Self::with_raw) stored it under this `origin`, by convention `provider:model`.
    pub fn raw(&self, origin: &str) -> Option<&str> {
        self.raw.as_ref().filter(|raw| raw.origin == origin).map(|raw| raw.json.as_str())
    }

    /// Returns whether the message is from the user or from the assistant.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Returns the message's content, in order.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Returns the message's text parts, joined without a separator.
    pub fn text(&self) -> String {
        self.parts.iter().filter_map(|part| if let Part::Text(text) = part { Some(&**text) } else { None }).collect()
    }

    /// Replaces each text part by what `change` makes of it, and keeps the server's original JSON.
    pub(crate) fn map_text(mut self, mut change: impl FnMut(&str) -> String) -> Self {
        for part in &mut self.parts {
            if let Part::Text(text) = part {
                *text = change(text);
            }
        }
        self
    }

    /// Returns the tool calls in the message, in order.
    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| if let Part::ToolCall(call) = part { Some(call) } else { None })
    }
}

/// The author of a [`Message`]. The system prompt is not a message: see
/// [`Request::with_system`](crate::Request::with_system).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// The message is from the language model's user: a person, or the program that runs its tools.
    User,
    /// The message is from the language model.
    Assistant,
}

/// A piece of the content of a [`Message`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Plain text written by the user or the model. It never includes the model's reasoning, which is kept only in the
    /// server's original JSON ([`Message::raw`]).
    Text(String),
    /// An image for the language model to look at. It belongs in a user message.
    Image(Image),
    /// The model's request to run a tool. It belongs in an assistant message.
    ToolCall(ToolCall),
    /// The result of a tool call. It belongs in the user message that follows the call.
    ToolResult(ToolResult),
}

/// An image file held in memory, to be sent to a language model as part of a message.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    media_type: String,
    #[serde(with = "base64_text")]
    bytes: Vec<u8>,
}

impl Image {
    /// Creates an image from its media type, such as `image/png`, and the bytes of its file.
    pub fn new(media_type: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { media_type: media_type.into(), bytes: bytes.into() }
    }

    /// Returns the image's media type, such as `image/png`.
    pub fn media_type(&self) -> &str {
        &self.media_type
    }

    /// Returns the bytes of the image file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Returns the image file in padded base64, the encoding that providers' APIs expect.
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

/// A model's request to run one of the tools that a [`Request`](crate::Request) offered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    id: String,
    name: String,
    arguments: String,
}

impl ToolCall {
    /// Creates a model's request to run the tool called `name`, with `arguments` as JSON text. `id` ties the call to
    /// its result; if the server gives none, the provider must make one up.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.into() }
    }

    /// Returns the call's id, by which a [`ToolResult`] refers to it.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Returns the name of the tool to run.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the call's arguments as the model wrote them. They should be a JSON object, but may be malformed or cut
    /// off.
    pub fn arguments(&self) -> &str {
        &self.arguments
    }
}

/// The result of running a [`ToolCall`], to be sent back to the model. It holds both the call's id and the tool's name,
/// since some APIs match results by id and others by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolResult {
    call_id: String,
    name: String,
    text: String,
    is_error: bool,
}

impl ToolResult {
    /// Creates the result of a tool call that succeeded, with the tool's output as `text`.
    pub fn new(call: &ToolCall, text: impl Into<String>) -> Self {
        Self { call_id: call.id.clone(), name: call.name.clone(), text: text.into(), is_error: false }
    }

    /// Creates the result of a tool call that failed, with the reason as `text`.
    pub fn error(call: &ToolCall, text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::new(call, text) }
    }

    /// Returns the id of the tool call that this result answers.
    pub fn call_id(&self) -> &str {
        &self.call_id
    }

    /// Returns the name of the tool that was called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the tool's output, or the reason for the failure if the call failed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns whether the tool call failed.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// Returns the text with any failure marked in it, for wire formats that have no error flag.
    pub(crate) fn flagged_text(&self) -> String {
        if self.is_error { format!("Error: {}", self.text) } else { self.text.clone() }
    }
}
