//! The provider for Google's Gemini API.

mod decode;
mod encode;
mod stream;

use crate::failure::Failure;
use crate::wire::json::Json;
use crate::wire::{Call, Format, provider};
use crate::{AdaptedSchema, Dialect, Response, Schema};

/// The prefix of the id that is made up for a tool call that came without one. Such an id is never sent back.
const MADE_UP_ID: &str = "unnamed_";

provider! {
    /// A provider for Google's Gemini API. The API key is sent in a header, never in the URL.
    Gemini(Wire)
}

impl Gemini {
    /// The base URL of Google's hosted Gemini API, to pass to [`new`](Self::new).
    pub const BASE_URL: &'static str = "https://generativelanguage.googleapis.com/v1beta";
}

#[derive(Clone, Default)]
struct Wire;

impl Format for Wire {
    const NAME: &'static str = "gemini";
    const KEY_HEADER: (&'static str, &'static str) = ("x-goog-api-key", "");

    type Assembler = stream::Chunks;

    fn path(model: &str, stream: bool) -> String {
        let method = if stream { "streamGenerateContent?alt=sse" } else { "generateContent" };
        format!("/models/{}:{method}", model.strip_prefix("models/").unwrap_or(model).replace('?', "%3F"))
    }

    fn adapt(schema: &Schema) -> Option<AdaptedSchema> {
        Dialect::Gemini.adapt(schema)
    }

    fn encode(&self, call: &Call) -> Json {
        encode::body(call)
    }

    fn decode(body: &str, origin: &str) -> Result<Response, Failure> {
        decode::response(body, origin)
    }
}
