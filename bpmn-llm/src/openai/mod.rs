//! The provider for OpenAI's Responses API.

mod decode;
mod encode;
mod stream;

use crate::dialect::{self, Derived};
use crate::http::Failure;
use crate::wire::json::Json;
use crate::wire::{Call, Format, provider};
use crate::{Response, Schema};

provider! {
    /// A model behind OpenAI's Responses API. Every request asks that the exchange is not stored.
    OpenAi(Wire)
}

impl OpenAi {
    /// The address of the hosted service.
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

    fn derive(schema: &Schema) -> Option<Derived> {
        dialect::openai(schema)
    }

    fn encode(&self, call: &Call) -> Json {
        encode::body(call)
    }

    fn decode(body: &str, origin: &str) -> Result<Response, Failure> {
        decode::response(body, origin)
    }
}
