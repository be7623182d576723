//! The provider for Ollama's native API.

mod decode;
mod encode;
mod stream;

use crate::failure::Failure;
use crate::http::Framing;
use crate::wire::json::Json;
use crate::wire::{Call, Format, provider};
use crate::{ErrorKind, Response};

provider! {
    /// A provider for an Ollama server, through its native API. The base URL is the address before `/api/chat`.
    ///
    /// Each request asks for a context window that is large enough for it. A prompt that is still too long is an error,
    /// whereas Ollama's `/v1` API would silently drop part of it.
    Ollama(Wire)
}

impl Ollama {
    /// The default base URL of an Ollama server on this computer, to pass to [`new`](Self::new).
    pub const BASE_URL: &'static str = "http://localhost:11434";

    /// Sets a fixed size for the context window (Ollama's `num_ctx`), in tokens. By default each request gets a size
    /// that fits it.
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
