//! Makes one call in any wire format. If the server rejects the schema or the name of the token limit, the call is
//! adapted and sent again.

use std::marker::PhantomData;

use futures_util::TryStreamExt;
use reqwest::header::{HeaderMap, HeaderValue};

use super::{Assembler, Call, Format};
use crate::dialect::{Derived, NullFilter, notation};
use crate::http::{Endpoint, Failure, Reader, Reply};
use crate::{ErrorKind, ProviderError, Request, Response, StopReason, StreamEvent, StreamSink};

const ABOUT_SCHEMA: &[&str] = &["schema", "format", "grammar", "mime type", "too many states"];

pub(crate) async fn exchange<F: Format>(
    endpoint: &Endpoint,
    format: &F,
    request: &Request,
    stream: bool,
    sink: &mut StreamSink<'_>,
) -> Result<Response, ProviderError> {
    let error = |mut failure: Failure| {
        failure.advice = F::advice(failure.kind).or(failure.advice);
        endpoint.error(&failure)
    };
    let headers = headers::<F>(endpoint, request).map_err(error)?;
    let origin = endpoint.origin();
    let (mut derived, mut renamed_cap) = (request.schema().and_then(F::derive), false);
    // Each of the two adaptations is made at most once, so the loop ends.
    loop {
        let schema = derived.as_ref().map(Derived::schema);
        let system = system(request, schema.is_none() || F::STATES_SCHEMA);
        let call = Call { request, model: &endpoint.model, origin: &origin, system, schema, stream, renamed_cap };
        let body = format.encode(&call);
        let nulls = derived.as_ref().map(Derived::null_filter).unwrap_or_default();
        let mut reader =
            Decoder { format: PhantomData::<fn() -> F>, origin: &origin, stream, nulls, sink, sent: String::new() };
        let response = match endpoint.post(stream, &headers, body.get(), &mut reader).await {
            Ok(response) => response,
            Err(failure) if reader.is_committed() || !matches!(failure.kind, ErrorKind::Http(400 | 422)) => {
                return Err(error(failure));
            }
            // Azure reports a filtered prompt as an error, where others give a finish reason.
            Err(failure) if failure.mentions(&["content_filter"]) => {
                Response::new(error(failure).detail()).with_stop(StopReason::Refused)
            }
            Err(failure) => {
                if !renamed_cap && request.max_output_tokens().is_some() && failure.mentions(&["max_completion_tokens"])
                {
                    renamed_cap = true;
                } else if !failure.mentions(ABOUT_SCHEMA) || derived.take().is_none() {
                    return Err(error(failure));
                }
                continue;
            }
        };
        let unsent = response.text().strip_prefix(&reader.sent).unwrap_or_default().to_owned();
        reader.emit(unsent);
        return Ok(response);
    }
}

fn headers<F: Format>(endpoint: &Endpoint, request: &Request) -> Result<HeaderMap, Failure> {
    let mut headers = HeaderMap::new();
    if let Some(key) = &endpoint.key {
        headers.insert(F::KEY_HEADER.0, key.header(F::KEY_HEADER.1)?);
    }
    if let Some((name, version)) = F::version_header(request) {
        headers.insert(name, HeaderValue::from_static(version));
    }
    Ok(headers)
}

fn system(request: &Request, state_schema: bool) -> Option<String> {
    let rule = request.schema().filter(|_| state_schema).map(|schema| {
        format!("Reply with nothing but JSON of this type, where ? marks an optional key:\n{}", notation(schema))
    });
    let blocks: Vec<_> = request.system().into_iter().chain(rule.as_deref()).collect();
    Some(blocks.join("\n\n")).filter(|text| !text.is_empty())
}

struct Decoder<'a, 's, F> {
    format: PhantomData<fn() -> F>,
    origin: &'a str,
    stream: bool,
    nulls: NullFilter,
    sink: &'a mut StreamSink<'s>,
    sent: String,
}

impl<F: Format> Decoder<'_, '_, F> {
    fn emit(&mut self, text: String) {
        if !text.is_empty() {
            self.sent.push_str(&text);
            (self.sink)(StreamEvent::Text(text));
        }
    }

    async fn assemble(&mut self, reply: Reply) -> Result<String, Failure> {
        let (mut assembler, mut nulls) = (F::Assembler::default(), self.nulls.clone());
        let mut events = reply.events(F::FRAMING);
        while let Some(data) = events.try_next().await? {
            if data.trim().is_empty() {
                continue;
            }
            let progress = assembler.push(data.trim())?;
            self.emit(nulls.push(&progress.text));
            if let Some(body) = progress.body {
                return Ok(body.get().to_owned());
            }
        }
        let mut failure = Failure::new(ErrorKind::Unreachable, "the stream ended before the reply did");
        failure.advice = Some("Try again.");
        Err(failure)
    }
}

impl<F: Format> Reader for Decoder<'_, '_, F> {
    type Output = Response;

    async fn read(&mut self, reply: Reply) -> Result<Response, Failure> {
        let streamed = self.stream && reply.is_stream(F::FRAMING);
        let body = if streamed { self.assemble(reply).await? } else { reply.text().await? };
        Ok(self.nulls.clone().apply(F::decode(&body, self.origin)?, self.origin))
    }

    fn is_committed(&self) -> bool {
        !self.sent.is_empty()
    }
}
