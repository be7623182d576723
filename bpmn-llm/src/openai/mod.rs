//! The provider for OpenAI's Responses API.

mod decode;
mod encode;
mod stream;

use crate::failure::Failure;
use crate::wire::json::Json;
use crate::wire::{Call, Format, provider};
use crate::{AdaptedSchema, Dialect, Response, Schema};

provider! {
    /// A provider for OpenAI's Responses API. Every request sets `store: false`, which asks the server not to keep the
    /// response.
    OpenAi(Wire)
}

impl OpenAi {
    /// The base URL of OpenAI's hosted API, to pass to [`new`](Self::new).
    pub const BASE_URL: &'static str = "https://api.openai.com/v1";
}

#[derive(Clone, Default)]
struct Wire;

impl Format for Wire {
    const NAME: &'static str = "openai";

    type Assembler = stream::Events;

    fn path(_model: &str, _stream: bool) -> String {
        "/responses".into()
    }

    fn adapt(schema: &Schema) -> Option<AdaptedSchema> {
        Dialect::OpenAi.adapt(schema)
    }

    fn encode(&self, call: &Call) -> Json {
        encode::body(call)
    }

    fn decode(body: &str, origin: &str) -> Result<Response, Failure> {
        decode::response(body, origin)
    }
}
