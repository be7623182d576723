//! The adapter for `genai`, with streaming.

use bpmn_llm::{
    Capabilities, Dialect, Effort, ErrorKind, ErrorReply, Provider, ProviderError, Request, Response, Role, StopReason,
    StreamEvent, StreamSink, Usage, async_trait,
};
use futures_util::StreamExt;
use genai::chat::{self, ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, JsonSpec, ReasoningEffort};
use genai::{Client, Error, webc};

use crate::structured::Structured;

const NAME: &str = "genai";

/// A provider for any model that a `genai` client can call.
pub struct Genai {
    client: Client,
    model: String,
    dialect: Option<Dialect>,
}

impl Genai {
    /// Creates a provider for `model`. With the `dialect` of its vendor, schemas are enforced where they can be, and
    /// without one they are only described to the model.
    pub fn new(client: Client, model: impl Into<String>, dialect: Option<Dialect>) -> Self {
        Self { client, model: model.into(), dialect }
    }

    fn error(&self, error: &Error) -> ProviderError {
        let kind = match error {
            Error::HttpError { status, body, headers, .. }
            | Error::WebModelCall { webc_error: webc::Error::ResponseFailedStatus { status, body, headers }, .. } => {
                return ErrorReply::new(status.as_u16(), body).with_headers(&**headers).into_error(NAME, &self.model);
            }
            Error::ChatResponse { body, .. } => {
                return ErrorReply::new(200, body.to_string()).into_error(NAME, &self.model);
            }
            // A stream reports a status as the cause of its own error.
            Error::WebStream { error, .. } => match error.downcast_ref() {
                Some(cause) => return self.error(cause),
                None => ErrorKind::Unreachable,
            },
            Error::WebModelCall { webc_error: webc::Error::Reqwest(cause), .. } if cause.is_timeout() => {
                ErrorKind::Timeout
            }
            Error::WebModelCall { webc_error: webc::Error::Reqwest(_), .. } => ErrorKind::Unreachable,
            Error::RequiresApiKey { .. } | Error::NoAuthData { .. } => ErrorKind::Key,
            Error::Resolver { .. } => ErrorKind::Setup,
            _ => ErrorKind::Other,
        };
        // The later lines of some errors quote the whole request.
        let detail = error.to_string().lines().take(2).collect::<Vec<_>>().join(" ");
        ProviderError::new(NAME, &self.model, kind, detail)
    }
}

#[async_trait]
impl Provider for Genai {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        let structured = Structured::of(request, self.dialect);
        let (chat, options) = (chat(request, &structured), options(request, &structured));
        let reply = self.client.exec_chat(&self.model, chat, Some(&options)).await.map_err(|it| self.error(&it))?;
        Ok(structured.restore(response(reply.texts().concat(), reply.stop_reason, reply.usage)))
    }

    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        let structured = Structured::of(request, self.dialect);
        let (chat, options) = (chat(request, &structured), options(request, &structured).with_capture_usage(true));
        let reply = self.client.exec_chat_stream(&self.model, chat, Some(&options)).await;
        let mut events = reply.map_err(|it| self.error(&it))?.stream;
        let (mut text, mut nulls) = (String::new(), structured.null_filter());
        while let Some(event) = events.next().await {
            match event.map_err(|it| self.error(&it))? {
                ChatStreamEvent::Chunk(chunk) => {
                    let piece = nulls.push(&chunk.content);
                    text += &piece;
                    sink(StreamEvent::Text(piece));
                }
                ChatStreamEvent::End(end) => {
                    return Ok(response(text, end.captured_stop_reason, end.captured_usage.unwrap_or_default()));
                }
                _ => {}
            }
        }
        Err(ProviderError::new(NAME, &self.model, ErrorKind::Unreachable, "the stream ended before the reply did"))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::default().with_schema(self.dialect.is_some())
    }
}

fn chat(request: &Request, structured: &Structured) -> ChatRequest {
    let history = request.messages().iter().map(|message| match message.role() {
        Role::Assistant => ChatMessage::assistant(message.text()),
        _ => ChatMessage::user(message.text()),
    });
    ChatRequest::new(structured.system.iter().map(ChatMessage::system).chain(history).collect())
}

fn options(request: &Request, structured: &Structured) -> ChatOptions {
    let schema = request.schema().zip(structured.enforced.clone());
    ChatOptions {
        response_format: schema.map(|(schema, value)| JsonSpec::new(schema.name(), value).into()),
        max_tokens: request.max_output_tokens(),
        temperature: request.temperature().map(f64::from),
        reasoning_effort: request.effort().map(|effort| match effort {
            Effort::Off => ReasoningEffort::Zero,
            Effort::Low => ReasoningEffort::Low,
            Effort::Medium => ReasoningEffort::Medium,
            _ => ReasoningEffort::High,
        }),
        ..ChatOptions::default()
    }
}

fn response(text: String, stop: Option<chat::StopReason>, usage: chat::Usage) -> Response {
    let stop = match stop {
        Some(chat::StopReason::MaxTokens(_)) => StopReason::Truncated,
        Some(chat::StopReason::ContentFilter(_)) => StopReason::Refused,
        Some(chat::StopReason::Other(reason)) => StopReason::Other(reason),
        _ => StopReason::Done,
    };
    let count = |tokens: Option<i32>| tokens.and_then(|tokens| tokens.try_into().ok()).unwrap_or(0);
    let cached = usage.prompt_tokens_details.and_then(|details| details.cached_tokens);
    let usage =
        Usage::new(count(usage.prompt_tokens), count(usage.completion_tokens)).with_cached_tokens(count(cached));
    Response::new(text).with_stop(stop).with_usage(usage)
}
