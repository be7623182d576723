//! A reply's body, whole or as a stream of events.

use std::collections::VecDeque;

use futures_util::stream::{self, BoxStream, StreamExt, TryStreamExt};
use reqwest::header::CONTENT_TYPE;
use sse_stream::SseByteStream;

use super::Endpoint;
use crate::ErrorKind;
use crate::failure::Failure;

/// How a stream is divided into events.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Framing {
    ServerSentEvents,
    Lines,
}

pub(crate) struct Reply {
    endpoint: Endpoint,
    response: reqwest::Response,
    size: usize,
}

impl Reply {
    pub(super) fn new(endpoint: Endpoint, response: reqwest::Response) -> Self {
        Self { endpoint, response, size: 0 }
    }

    /// Returns whether this HTTP response is a stream of events in the format `framing`. Asked for a stream, a server
    /// may still send one document: an error, or all of its answer.
    pub fn is_stream(&self, framing: Framing) -> bool {
        let media_type = self.response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        framing == Framing::Lines || media_type.is_some_and(|media_type| media_type.contains("event-stream"))
    }

    pub async fn text(mut self) -> Result<String, Failure> {
        let mut bytes = Vec::new();
        while let Some(chunk) = self.chunk().await? {
            bytes.extend(chunk);
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Splits the HTTP response body into events in the format `framing`, and yields the data of each. Bytes become
    /// text only once an event is whole, as a chunk may end inside a character.
    pub fn events(self, framing: Framing) -> BoxStream<'static, Result<String, Failure>> {
        if framing == Framing::Lines {
            return stream::try_unfold((self, Vec::new()), |(mut reply, mut buffer)| async move {
                Ok(reply.line(&mut buffer).await?.map(|line| (line, (reply, buffer))))
            })
            .boxed();
        }
        let chunks = stream::try_unfold(self, |mut reply| async move {
            Ok::<_, Failure>(reply.chunk().await?.map(|chunk| (VecDeque::from(chunk), reply)))
        });
        SseByteStream::new(chunks).map_ok(|event| event.data.unwrap_or_default()).map_err(unwrap_failure).boxed()
    }

    async fn line(&mut self, buffer: &mut Vec<u8>) -> Result<Option<String>, Failure> {
        let mut searched = 0;
        let length = loop {
            if let Some(end) = buffer[searched..].iter().position(|&byte| byte == b'\n') {
                break searched + end + 1;
            }
            searched = buffer.len();
            match self.chunk().await? {
                Some(chunk) => buffer.extend(chunk),
                None => break buffer.len(),
            }
        };
        Ok((length > 0).then(|| String::from_utf8_lossy(buffer.drain(..length).as_slice()).into_owned()))
    }

    async fn chunk(&mut self) -> Result<Option<Vec<u8>>, Failure> {
        let chunk = self.response.chunk().await.map_err(|error| self.endpoint.transport_failure(error))?;
        self.size += chunk.as_ref().map_or(0, |chunk| chunk.len());
        let limit = self.endpoint.limits.max_reply_bytes;
        if self.size > limit {
            return Err(Failure::new(ErrorKind::TooLarge, format!("the limit is {limit} bytes")));
        }
        Ok(chunk.map(Vec::from))
    }
}

fn unwrap_failure(error: sse_stream::Error) -> Failure {
    let malformed = Failure::new(ErrorKind::MalformedReply, error.to_string());
    match error {
        sse_stream::Error::Body(cause) => cause.downcast().map_or(malformed, |failure| *failure),
        _ => malformed,
    }
}
