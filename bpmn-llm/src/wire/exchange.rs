//! Makes one call in any wire format. If the server refuses a part of the request that the call can do without, it is
//! adapted and sent again.

use std::sync::Mutex;

use async_compat::Compat;
use async_trait::async_trait;
use futures_util::TryStreamExt;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};

use super::concessions::Concessions;
use super::{Assembler, Call, Format};
use crate::failure::Failure;
use crate::http::{Endpoint, Reply, key_value};
use crate::scripted::lock;
use crate::{
    AdaptedSchema, ErrorKind, NullFilter, Provider, ProviderError, Request, Response, Retry, StopReason, StreamEvent,
    StreamSink,
};

/// Returns a provider that makes one call for `request`, with its retries.
pub(crate) fn exchange<'a, F: Format>(
    endpoint: &'a Endpoint,
    format: &'a F,
    request: &Request,
) -> impl Provider + use<'a, F> {
    // A caller that was written before `StreamEvent::Restart` existed would show a restarted stream's text twice.
    let retry = Retry::new().with_retries(endpoint.limits.retries).with_restarts(false);
    Exchange { endpoint, format, concessions: Mutex::new(endpoint.memory.recall(request)) }.wrap(retry)
}

struct Exchange<'a, F> {
    endpoint: &'a Endpoint,
    format: &'a F,
    /// These last from one retry to the next.
    concessions: Mutex<Concessions>,
}

#[async_trait]
impl<F: Format> Provider for Exchange<'_, F> {
    // reqwest panics outside Tokio. `Compat` enters the current runtime, or one of its own.
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        Compat::new(self.attempt(request, false, &mut |_| {})).await.map_err(|failure| self.error(failure))
    }

    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        Compat::new(self.attempt(request, true, sink)).await.map_err(|failure| self.error(failure))
    }
}

impl<F: Format> Exchange<'_, F> {
    async fn attempt(&self, request: &Request, stream: bool, sink: &mut StreamSink<'_>) -> Result<Response, Failure> {
        let (headers, origin) = (self.headers(request)?, self.endpoint.origin());
        // Each concession is made at most once, so the loop ends.
        loop {
            let concessions = *lock(&self.concessions);
            let adapted = request.schema().filter(|_| !concessions.described_schema).and_then(F::adapt);
            let schema = adapted.as_ref().map(AdaptedSchema::schema);
            let body = self.format.encode(&Call {
                request,
                model: &self.endpoint.model,
                origin: &origin,
                system: system(request, schema.is_none() || F::STATES_SCHEMA),
                schema,
                effort: concessions.effort(request),
                stream,
                renamed_cap: concessions.renamed_cap,
            });
            let nulls = adapted.as_ref().map(AdaptedSchema::null_filter).unwrap_or_default();
            let mut decoder = Decoder { origin: &origin, stream, nulls, sink, has_streamed: false };
            let outcome = match self.endpoint.post(stream, &headers, body.get()).await {
                Ok(reply) => decoder.read::<F>(reply).await,
                Err(failure) => Err(failure),
            };
            match outcome {
                Ok(response) => {
                    self.endpoint.memory.keep(request, concessions);
                    return Ok(response);
                }
                Err(failure) if decoder.has_streamed || !matches!(failure.kind, ErrorKind::Http(400 | 422)) => {
                    return Err(failure);
                }
                // Azure reports a filtered prompt as an error, where others give a finish reason.
                Err(failure) if failure.mentions(&["content_filter"]) => {
                    return Ok(Response::new(self.error(failure).detail()).with_stop(StopReason::Refused));
                }
                Err(failure) => {
                    *lock(&self.concessions) = concessions.after(&failure, request, schema.is_some()).ok_or(failure)?;
                }
            }
        }
    }

    fn headers(&self, request: &Request) -> Result<HeaderMap, Failure> {
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if let Some(key) = &self.endpoint.key {
            headers.insert(F::KEY_HEADER.0, key_value(F::KEY_HEADER.1, key)?);
        }
        if let Some((name, version)) = F::version_header(request) {
            headers.insert(name, HeaderValue::from_static(version));
        }
        self.endpoint.headers.insert_into(&mut headers)?;
        Ok(headers)
    }

    fn error(&self, mut failure: Failure) -> ProviderError {
        failure.advice = F::advice(failure.kind).or(failure.advice);
        self.endpoint.error(failure)
    }
}

fn system(request: &Request, state_schema: bool) -> Option<String> {
    let system = if state_schema { request.system_describing_schema() } else { request.system().map(str::to_owned) };
    system.filter(|text| !text.is_empty())
}

struct Decoder<'a, 's> {
    origin: &'a str,
    stream: bool,
    nulls: NullFilter,
    sink: &'a mut StreamSink<'s>,
    has_streamed: bool,
}

impl Decoder<'_, '_> {
    /// Decodes a reply. Text that was not streamed on the way is left for the retry wrapper to send.
    async fn read<F: Format>(&mut self, reply: Reply) -> Result<Response, Failure> {
        let streamed = self.stream && reply.is_stream(F::FRAMING);
        let body = if streamed { self.assemble::<F>(reply).await? } else { reply.text().await? };
        Ok(self.nulls.clone().apply(F::decode(&body, self.origin)?))
    }

    async fn assemble<F: Format>(&mut self, reply: Reply) -> Result<String, Failure> {
        let (mut assembler, mut nulls) = (F::Assembler::default(), self.nulls.clone());
        let mut events = reply.events(F::FRAMING);
        while let Some(data) = events.try_next().await? {
            if data.trim().is_empty() {
                continue;
            }
            let progress = assembler.push(data.trim())?;
            let text = nulls.push(&progress.text);
            if !text.is_empty() {
                self.has_streamed = true;
                (self.sink)(StreamEvent::Text(text));
            }
            if let Some(body) = progress.body {
                return Ok(body.get().to_owned());
            }
        }
        let mut failure = Failure::new(ErrorKind::Unreachable, "the stream ended before the reply did");
        failure.advice = Some("Try again.");
        Err(failure)
    }
}
