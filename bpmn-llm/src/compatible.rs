//! The provider for servers that speak the Chat Completions format.

use crate::failure::Failure;
use crate::wire::json::Json;
use crate::wire::{Call, Format, provider};
use crate::{Response, chat};

provider! {
    /// A provider for any server with OpenAI's Chat Completions API, such as llama-server, vLLM or OpenRouter. The base
    /// URL is the address before `/chat/completions`.
    ///
    /// ```no_run
    /// use bpmn_llm::{Compatible, Message, Provider, Request};
    ///
    /// let provider = Compatible::new("http://localhost:8080/v1", "SmolLM3-3B")?;
    /// let request = Request::new(vec![Message::user("Name three steps of an order process.")]);
    /// let response = pollster::block_on(provider.complete(&request))?;
    /// println!("{}", response.text());
    /// # Ok::<(), bpmn_llm::ProviderError>(())
    /// ```
    Compatible(Wire)
}

#[derive(Clone, Default)]
struct Wire;

impl Format for Wire {
    const NAME: &'static str = "compatible";

    type Assembler = chat::Chunks;

    fn path(_model: &str, _stream: bool) -> String {
        chat::PATH.into()
    }

    fn encode(&self, call: &Call) -> Json {
        chat::body(call, None)
    }

    fn decode(body: &str, origin: &str) -> Result<Response, Failure> {
        chat::response(body, origin)
    }
}
