//! A request to a model.

use serde_json::Value;

use crate::{Grammar, Message, Part, Role, Schema};

/// A request to a language model: the conversation so far, and options for generating the next message.
///
/// An option that is not set is not sent, because every option is rejected by some language model. Within a
/// conversation, only append messages: servers cache prompts by prefix, and some refuse a history that has changed.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Request {
    system: Option<String>,
    messages: Vec<Message>,
    fixed_messages: usize,
    supplement: Option<String>,
    tools: Vec<Tool>,
    schema: Option<Schema>,
    grammar: Option<Grammar>,
    candidates: Option<usize>,
    max_output_tokens: Option<u32>,
    temperature: Option<f32>,
    effort: Option<Effort>,
}

impl Request {
    /// Creates a request for the assistant's reply to `messages`. The last message should be from the user.
    pub fn new(messages: Vec<Message>) -> Self {
        Self {
            system: None,
            messages,
            fixed_messages: 0,
            supplement: None,
            tools: Vec::new(),
            schema: None,
            grammar: None,
            candidates: None,
            max_output_tokens: None,
            temperature: None,
            effort: None,
        }
    }

    /// Sets the system prompt: the instructions that come before all messages.
    pub fn with_system(self, text: impl Into<String>) -> Self {
        Self { system: Some(text.into()), ..self }
    }

    /// Marks the first `count` messages, such as few-shot examples, as a prefix that many requests share, so that the
    /// provider can cache it.
    pub fn with_fixed_messages(self, count: usize) -> Self {
        Self { fixed_messages: count.min(self.messages.len()), ..self }
    }

    /// Marks a piece of the messages' text that earlier releases did not send, so that their cassettes still answer.
    #[doc(hidden)]
    pub fn with_supplement(self, text: Option<String>) -> Self {
        Self { supplement: text, ..self }
    }

    pub(crate) fn without_supplement(&self) -> Option<Self> {
        let supplement = self.supplement.as_deref()?;
        let messages = self.messages.iter().map(|it| it.clone().map_text(|text| text.replacen(supplement, "", 1)));
        Some(Self { messages: messages.collect(), ..self.clone() })
    }

    /// Sets the tools that the model may call. The model decides whether to call any.
    pub fn with_tools(self, tools: Vec<Tool>) -> Self {
        Self { tools, ..self }
    }

    /// Asks for a reply in JSON that matches `schema`.
    ///
    /// Describe the format in the prompt too, since many servers enforce a schema without showing it to the model. Also
    /// validate the reply, since some servers do not enforce the schema.
    pub fn with_schema(self, schema: Schema) -> Self {
        Self { schema: Some(schema), ..self }
    }

    /// Asks for a reply in plain text that follows `grammar`, in place of any schema. Use it only with a provider that
    /// reports [`Capabilities::grammar`](crate::Capabilities::grammar); others ignore it.
    pub fn with_grammar(self, grammar: Grammar) -> Self {
        Self { grammar: Some(grammar), ..self }
    }

    /// Asks for up to `count` of the likeliest replies with their probabilities, which the response lists as its
    /// [`candidates`](crate::Response::candidates). A provider that cannot give them ignores this.
    pub fn with_candidates(self, count: usize) -> Self {
        Self { candidates: Some(count), ..self }
    }

    /// Limits the number of tokens in the reply. Reasoning counts towards the limit, so a small limit can leave no
    /// answer at all.
    pub fn with_max_output_tokens(self, tokens: u32) -> Self {
        Self { max_output_tokens: Some(tokens), ..self }
    }

    /// Sets the sampling temperature. Many hosted reasoning models reject a request that sets one.
    pub fn with_temperature(self, temperature: f32) -> Self {
        Self { temperature: Some(temperature), ..self }
    }

    /// Sets how much the model reasons before it answers.
    pub fn with_effort(self, effort: Effort) -> Self {
        Self { effort: Some(effort), ..self }
    }

    /// Returns the system prompt, if one is set.
    pub fn system(&self) -> Option<&str> {
        self.system.as_deref()
    }

    /// Returns the messages of the conversation so far, oldest first.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Returns how many leading messages are the same in many requests, so that a provider can cache them with the
    /// system prompt.
    pub fn fixed_messages(&self) -> usize {
        self.fixed_messages
    }

    /// Returns the tools that the model may call.
    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    /// Returns the JSON Schema that the reply should match, if one is set.
    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// Returns the grammar that the reply should follow, if one is set.
    pub fn grammar(&self) -> Option<&Grammar> {
        self.grammar.as_ref()
    }

    /// Returns how many of the likeliest replies are wanted with their probabilities, if any are.
    pub fn candidates(&self) -> Option<usize> {
        self.candidates
    }

    /// Returns the limit on the number of tokens in the reply, if one is set.
    pub fn max_output_tokens(&self) -> Option<u32> {
        self.max_output_tokens
    }

    /// Returns the sampling temperature, if one is set.
    pub fn temperature(&self) -> Option<f32> {
        self.temperature
    }

    /// Returns how much the model should reason before it answers, if that is set.
    pub fn effort(&self) -> Option<Effort> {
        self.effort
    }

    /// Returns the system prompt followed by a request for JSON of the schema's shape, in a [short
    /// notation](Schema::notation). Use it as the system prompt if the server cannot enforce the schema.
    pub fn system_describing_schema(&self) -> Option<String> {
        let Some(schema) = &self.schema else { return self.system.clone() };
        let shape = schema.notation();
        Some(
            self.system_then(format!(
                "Reply with nothing but JSON of this type, where ? marks an optional key:\n{shape}"
            )),
        )
    }

    /// Returns the system prompt, the schema and the conversation as one string, for a backend that accepts only plain
    /// text.
    ///
    /// Tool definitions are left out, and each image is replaced by a placeholder.
    pub fn to_prompt(&self) -> String {
        let turns = self.messages.iter().map(transcribe);
        let blocks: Vec<_> = self.system_with_schema().into_iter().chain(turns).chain(["Assistant:".into()]).collect();
        blocks.join("\n\n")
    }

    /// Returns the system prompt with the schema appended, for a backend that cannot enforce a schema.
    fn system_with_schema(&self) -> Option<String> {
        let Some(schema) = &self.schema else { return self.system.clone() };
        Some(self.system_then(format!("Reply with nothing but JSON that fits this JSON Schema:\n{schema}")))
    }

    fn system_then(&self, rule: String) -> String {
        match &self.system {
            Some(system) => format!("{system}\n\n{rule}"),
            None => rule,
        }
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
    /// The model answers without reasoning first. If it cannot, the HTTP providers ask for [`Effort::Low`].
    Off,
    /// The model reasons briefly, which favours speed.
    Low,
    /// The model reasons moderately, which balances speed and quality.
    Medium,
    /// The model reasons at length, which suits hard requests.
    High,
}

impl Effort {
    /// Returns the name that most wire formats use for this level.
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
    /// Defines a tool that the model may call by `name`. `description` tells the model when to use it, and `parameters`
    /// is the JSON Schema of the object that holds its arguments.
    pub fn new(name: impl Into<String>, description: impl Into<String>, parameters: Value) -> Self {
        Self { description: description.into(), parameters: Schema::new(name, parameters) }
    }

    /// Returns the name by which the model calls the tool.
    pub fn name(&self) -> &str {
        self.parameters.name()
    }

    /// Returns the text that tells the model what the tool does and when to use it.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Returns the JSON Schema of the tool's arguments.
    pub fn parameters(&self) -> &Schema {
        &self.parameters
    }
}
