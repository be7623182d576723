//! The provider for Anthropic's Messages API.

mod decode;
mod encode;
mod stream;

use crate::failure::Failure;
use crate::wire::json::Json;
use crate::wire::{Call, Format, provider};
use crate::{AdaptedSchema, Dialect, Request, Response, Schema};

provider! {
    /// A provider for Anthropic's Messages API. That API requires a limit on output tokens, so 32,000 is sent unless the
    /// request sets one.
    Anthropic(Wire)
}

impl Anthropic {
    /// The base URL of Anthropic's hosted API, to pass to [`new`](Self::new).
    pub const BASE_URL: &'static str = "https://api.anthropic.com/v1";
}

#[derive(Clone, Default)]
struct Wire;

impl Format for Wire {
    const NAME: &'static str = "anthropic";
    const KEY_HEADER: (&'static str, &'static str) = ("x-api-key", "");

    type Assembler = stream::Events;

    fn path(_model: &str, _stream: bool) -> String {
        "/messages".into()
    }

    fn version_header(request: &Request) -> Option<(&'static str, &'static str)> {
        // The current version has no temperature.
        Some(("anthropic-version", if request.temperature().is_some() { "2023-06-01" } else { "2026-10-21" }))
    }

    fn adapt(schema: &Schema) -> Option<AdaptedSchema> {
        Dialect::Anthropic.adapt(schema)
    }

    fn encode(&self, call: &Call) -> Json {
        encode::body(call)
    }

    fn decode(body: &str, origin: &str) -> Result<Response, Failure> {
        decode::response(body, origin)
    }
}
