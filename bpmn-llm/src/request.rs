//! What a model is asked.

use serde_json::Value;

use crate::{Message, Part, Role, Schema};

/// A conversation so far, and how the next turn should be generated.
///
/// An option that is not set is not sent, because each of them is an error on some model. Within a conversation,
/// only append messages: servers cache prompts by their beginning, and some refuse a history that has changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    system: Option<String>,
    messages: Vec<Message>,
    fixed_messages: usize,
    tools: Vec<Tool>,
    schema: Option<Schema>,
    max_output_tokens: Option<u32>,
    temperature: Option<f32>,
    effort: Option<Effort>,
}

impl Request {
    /// A request for the turn after `messages`, which should end with the user's.
    pub fn new(messages: Vec<Message>) -> Self {
        Self {
            system: None,
            messages,
            fixed_messages: 0,
            tools: Vec::new(),
            schema: None,
            max_output_tokens: None,
            temperature: None,
            effort: None,
        }
    }

    /// Sets the standing instructions, which come before every message.
    #[must_use]
    pub fn with_system(self, text: impl Into<String>) -> Self {
        Self { system: Some(text.into()), ..self }
    }

    /// Says that the first `count` messages, such as examples, start many requests, and so are worth caching.
    #[must_use]
    pub fn with_fixed_messages(self, count: usize) -> Self {
        Self { fixed_messages: count.min(self.messages.len()), ..self }
    }

    /// Offers tools. The model decides whether to call any.
    #[must_use]
    pub fn with_tools(self, tools: Vec<Tool>) -> Self {
        Self { tools, ..self }
    }

    /// Asks for a reply that is JSON of this shape.
    ///
    /// Describe the shape in the prompt too, since many servers enforce a schema without showing it to the model. And
    /// validate the reply, since some do not enforce it.
    #[must_use]
    pub fn with_schema(self, schema: Schema) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// Caps the reply's length. Reasoning counts towards the cap, so a small one can leave no answer at all.
    #[must_use]
    pub fn with_max_output_tokens(self, tokens: u32) -> Self {
        Self { max_output_tokens: Some(tokens), ..self }
    }

    /// Sets the sampling temperature. Many hosted reasoning models refuse any.
    #[must_use]
    pub fn with_temperature(self, temperature: f32) -> Self {
        Self { temperature: Some(temperature), ..self }
    }

    /// Sets how much the model reasons before it answers.
    #[must_use]
    pub fn with_effort(self, effort: Effort) -> Self {
        Self { effort: Some(effort), ..self }
    }

    /// The standing instructions.
    pub fn system(&self) -> Option<&str> {
        self.system.as_deref()
    }

    /// The conversation so far, oldest first.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// How many of the first messages are as fixed as the system text.
    pub fn fixed_messages(&self) -> usize {
        self.fixed_messages
    }

    /// The tools on offer.
    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    /// The shape that the reply should have.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// The cap on the reply's length.
    pub fn max_output_tokens(&self) -> Option<u32> {
        self.max_output_tokens
    }

    /// The sampling temperature.
    pub fn temperature(&self) -> Option<f32> {
        self.temperature
    }

    /// How much the model should reason.
    pub fn effort(&self) -> Option<Effort> {
        self.effort
    }

    /// The system text, the schema and the conversation as one text, for a backend that takes nothing else.
    ///
    /// Tool definitions are left out, and an image is only mentioned.
    pub fn to_prompt(&self) -> String {
        let turns = self.messages.iter().map(transcribe);
        let blocks: Vec<_> = self.system_with_schema().into_iter().chain(turns).chain(["Assistant:".into()]).collect();
        blocks.join("\n\n")
    }

    /// The system text for a model that can be told the schema but not held to it.
    fn system_with_schema(&self) -> Option<String> {
        let Some(schema) = &self.schema else { return self.system.clone() };
        let rule = format!("Reply with nothing but JSON that fits this JSON Schema:\n{schema}");
        Some(match &self.system {
            Some(system) => format!("{system}\n\n{rule}"),
            None => rule,
        })
    }
}

fn transcribe(message: &Message) -> String {
    let speaker = match message.role() {
        Role::User => "User",
        Role::Assistant => "Assistant",
    };
    let parts = message.parts().iter().map(|part| match part {
        Part::Text(text) => text.clone(),
        Part::Image(_) => "[an image that cannot be shown]".into(),
        Part::ToolCall(call) => format!("[call of {}] {}", call.name(), call.arguments()),
        Part::ToolResult(result) => format!("[result of {}] {}", result.name(), result.flagged_text()),
    });
    format!("{speaker}: {}", parts.collect::<Vec<_>>().join("\n"))
}

/// How much a model reasons before it answers. Which levels are accepted depends on the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// No reasoning.
    Off,
    /// A little, for speed.
    Low,
    /// A balance of speed and care.
    Medium,
    /// A lot, for hard requests.
    High,
}

impl Effort {
    /// The word that most wire formats use.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Off => "none",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// A function that the model may ask the caller to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tool {
    description: String,
    parameters: Schema,
}

impl Tool {
    /// A tool whose arguments are the object that the JSON Schema `parameters` describes.
    pub fn new(name: impl Into<String>, description: impl Into<String>, parameters: Value) -> Self {
        Self { description: description.into(), parameters: Schema::new(name, parameters) }
    }

    /// The name that the model calls it by.
    pub fn name(&self) -> &str {
        self.parameters.name()
    }

    /// What it does and when to use it.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The shape of its arguments.
    pub fn parameters(&self) -> &Schema {
        &self.parameters
    }
}
