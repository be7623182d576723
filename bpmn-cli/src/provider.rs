//! The language model that the user chose.

use bpmn::assistant::Assistant;
use bpmn::llm::Compatible;

use crate::failure::Failure;

/// Ends a reply that never would. No batch of operations comes near it.
const LONGEST_REPLY: u32 = 4096;

#[derive(clap::Args)]
pub(crate) struct Choice {
    /// The language model: `compatible:NAME` for any Chat Completions server. A key is read from BPMN_API_KEY
    #[arg(long, env = "BPMN_MODEL", value_name = "PROVIDER:NAME")]
    model: Option<String>,
    /// The server's address, such as http://localhost:8080/v1
    #[arg(long, env = "BPMN_BASE_URL", value_name = "URL", hide_env_values = true)]
    base_url: Option<String>,
    /// The sampling temperature [default: the server's own]
    #[arg(long, env = "BPMN_TEMPERATURE", value_name = "NUMBER")]
    temperature: Option<f32>,
    /// The most tokens in one reply
    #[arg(long, default_value_t = LONGEST_REPLY, env = "BPMN_MAX_TOKENS", value_name = "COUNT")]
    max_tokens: u32,
}

impl Choice {
    pub(crate) fn assistant(&self) -> Result<Assistant, Failure> {
        let usage = "give --model compatible:NAME and --base-url URL for any Chat Completions server";
        let model = self
            .model
            .as_deref()
            .ok_or_else(|| Failure::input(format_args!("no language model is chosen; {usage}")))?;
        let (provider, name) = model.split_once(':').unwrap_or((model, ""));
        if provider != "compatible" {
            return Err(Failure::input(format_args!("there is no provider `{provider}`; {usage}")));
        }
        let base_url = self
            .base_url
            .as_deref()
            .ok_or_else(|| Failure::input(format_args!("the server's address is missing; {usage}")))?;
        let key = std::env::var("BPMN_API_KEY").ok().filter(|key| !key.is_empty());
        let provider = key
            .into_iter()
            .fold(Compatible::new(base_url, if name.is_empty() { "default" } else { name })?, Compatible::with_api_key);
        let assistant = Assistant::new(provider).with_max_output_tokens(self.max_tokens);
        Ok(self.temperature.into_iter().fold(assistant, Assistant::with_temperature))
    }
}
