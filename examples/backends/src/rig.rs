//! The adapter for `rig`. It implements only `complete`, so a stream comes as one piece.

use bpmn_llm::{
    Capabilities, Dialect, ErrorKind, ErrorReply, Provider, ProviderError, Request, Response, Role, StopReason, Usage,
    async_trait,
};
use rig_core::completion::{AssistantContent, CompletionError, CompletionModel, FinishReason, Message};

use crate::structured::Structured;

const NAME: &str = "rig";

/// A provider for any of `rig`'s completion models. A request's effort is ignored, since `rig` has no setting for it
/// that all vendors share.
pub struct Rig<M> {
    model: M,
    name: String,
    dialect: Option<Dialect>,
}

impl<M> Rig<M> {
    /// Creates a provider for `model`, which errors call `name`. With the `dialect` of its vendor, schemas are enforced
    /// where they can be, and without one they are only described to the model.
    pub fn new(model: M, name: impl Into<String>, dialect: Option<Dialect>) -> Self {
        Self { model, name: name.into(), dialect }
    }

    fn error(&self, error: &CompletionError) -> ProviderError {
        if let Some(body) = error.provider_response_body() {
            let status = error.provider_response_status().map_or(200, |status| status.as_u16());
            let headers = error.provider_response_headers().into_iter().flatten();
            return ErrorReply::new(status, body).with_headers(headers).into_error(NAME, &self.name);
        }
        let kind = match error {
            CompletionError::HttpError(_) => ErrorKind::Unreachable,
            CompletionError::JsonError(_) | CompletionError::ResponseError(_) => ErrorKind::MalformedReply,
            CompletionError::UrlError(_) | CompletionError::RequestError(_) => ErrorKind::Setup,
            _ => ErrorKind::Other,
        };
        ProviderError::new(NAME, &self.name, kind, error.to_string())
    }
}

#[async_trait]
impl<M: CompletionModel + Clone> Provider for Rig<M> {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        let structured = Structured::of(request, self.dialect);
        let Some((last, earlier)) = request.messages().split_last() else {
            return Err(ProviderError::new(NAME, &self.name, ErrorKind::Setup, "the request has no message"));
        };
        let call = self
            .model
            .completion_request(message(last))
            .messages(structured.system.iter().map(Message::system).chain(earlier.iter().map(message)))
            .output_schema_opt(structured.enforced.clone().and_then(|schema| schema.try_into().ok()))
            .max_tokens_opt(request.max_output_tokens().map(u64::from))
            .temperature_opt(request.temperature().map(f64::from));
        let reply = self.model.completion(call.build()).await.map_err(|error| self.error(&error))?;

        let texts = reply.choice.iter().filter_map(|part| match part {
            AssistantContent::Text(text) => Some(text.text.as_str()),
            _ => None,
        });
        let stop = match reply.finish_reason() {
            Some(FinishReason::Length) => StopReason::Truncated,
            Some(FinishReason::ContentFilter) => StopReason::Refused,
            Some(FinishReason::Other(reason)) => StopReason::Other(reason),
            _ => StopReason::Done,
        };
        let usage = Usage::new(reply.usage.input_tokens, reply.usage.output_tokens);
        Ok(structured.restore(Response::new(texts.collect::<String>()).with_stop(stop).with_usage(usage)))
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities::default().with_schema(self.dialect.is_some())
    }
}

fn message(message: &bpmn_llm::Message) -> Message {
    if message.role() == Role::Assistant { Message::assistant(message.text()) } else { Message::user(message.text()) }
}
