//! The provider for Fireworks AI, which speaks Chat Completions.

use crate::failure::Failure;
use crate::wire::json::Json;
use crate::wire::{Call, Format, provider};
use crate::{Response, chat};

provider! {
    /// A provider for the models on Fireworks AI. A model name without a slash stands for
    /// `accounts/fireworks/models/NAME`.
    Fireworks(Wire)
}

impl Fireworks {
    /// The base URL of Fireworks AI's hosted API, to pass to [`new`](Self::new).
    pub const BASE_URL: &'static str = "https://api.fireworks.ai/inference/v1";
}

#[derive(Clone, Default)]
struct Wire;

impl Format for Wire {
    const NAME: &'static str = "fireworks";
    // The server enforces the schema, but does not show it to the model.
    const STATES_SCHEMA: bool = true;

    type Assembler = chat::Chunks;

    fn path(_model: &str, _stream: bool) -> String {
        chat::PATH.into()
    }

    fn encode(&self, call: &Call) -> Json {
        let account = if call.model.contains('/') { "" } else { "accounts/fireworks/models/" };
        let model = format!("{account}{}", call.model);
        chat::body(&Call { model: &model, system: call.system.clone(), ..*call }, call.cache_key())
    }

    fn decode(body: &str, origin: &str) -> Result<Response, Failure> {
        chat::response(body, origin)
    }
}
