//! The provider for Ollama's native API.

mod decode;
mod encode;
mod stream;

use crate::http::Failure;
use crate::http::Framing;
use crate::wire::json::Json;
use crate::wire::{Call, Format, provider};
use crate::{ErrorKind, Response};

provider! {
    /// A model on an Ollama server. The base URL is the address before `/api/chat`.
    ///
    /// Each request asks for a context that fits it. A prompt that is too long all the same is an error, where
    /// Ollama's `/v1` would silently drop part of it.
    Ollama(Wire)
}

impl Ollama {
    /// Where Ollama listens unless it is told otherwise.
    pub const BASE_URL: &'static str = "http://localhost:11434";

    /// Asks for a context of this many tokens, rather than one sized to each request.
    #[must_use]
    pub fn with_context(mut self, tokens: u32) -> Self {
        self.format.context = Some(tokens);
        self
    }
}

#[derive(Clone, Default)]
struct Wire {
    context: Option<u32>,
}

impl Format for Wire {
    const NAME: &'static str = "ollama";
    const FRAMING: Framing = Framing::Lines;

    type Assembler = stream::Lines;

    fn path(_model: &str, _stream: bool) -> String {
        "/api/chat".into()
    }

    fn encode(&self, call: &Call) -> Json {
        encode::body(call, self.context)
    }

    fn decode(body: &str, origin: &str) -> Result<Response, Failure> {
        decode::response(body, origin)
    }

    fn advice(kind: ErrorKind) -> Option<&'static str> {
        match kind {
            ErrorKind::UnknownModel => Some("Fetch it with `ollama pull`, or check the name with `ollama list`."),
            ErrorKind::Http(404 | 405) | ErrorKind::MalformedReply => Some("Check the base URL, which has no /v1."),
            _ => None,
        }
    }
}
