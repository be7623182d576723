//! A backend that only turns text into text, and its conformance run.

use bpmn_llm::conformance::Suite;
use bpmn_llm::{ErrorKind, Provider, ProviderError, Request, Response, async_trait};

/// Your model goes here. This one knows a single word.
fn generate(prompt: &str) -> Result<String, String> {
    if prompt.contains("pong") { Ok("pong".into()) } else { Err("that is beyond me".into()) }
}

struct Mine;

#[async_trait] // On wasm32: #[async_trait(?Send)]
impl Provider for Mine {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        let text = generate(&request.to_prompt());
        text.map(Response::new).map_err(|cause| ProviderError::new("mine", "tiny", ErrorKind::Other, cause))
    }
}

fn main() {
    // With a real model, leave out `with_only`.
    let report = pollster::block_on(Suite::new().with_only(["text", "usage", "tools"]).run(&Mine));
    assert!(report.passed(), "{report}");
}
