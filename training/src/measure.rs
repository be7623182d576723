//! Runs a suite of requests on the built-in model, with parts of the method turned off.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use bpmn::eval::{EditSuite, Runner, Selection};
use bpmn::llm::{Capabilities, Provider, ProviderError, Request, Response, async_trait};
use bpmn_local::Local;

use crate::Fallible;

#[derive(clap::Args)]
pub struct Arguments {
    suite: PathBuf,
    #[arg(long)]
    out_dir: PathBuf,
    /// Keeps the model's responses, so that another way of choosing among them is measured in seconds
    #[arg(long)]
    memo_dir: PathBuf,
    /// The adapter's file [default: the plain model]
    #[arg(long)]
    adapter: Option<PathBuf>,
    /// Ask for commands in JSON
    #[arg(long)]
    json: bool,
    /// Take only the reply that the likeliest tokens give
    #[arg(long)]
    greedy: bool,
    #[arg(long, default_value_t = 0.0)]
    least_confidence: f64,
    #[arg(long, default_value_t = 1)]
    every: usize,
}

pub fn run(arguments: Arguments) -> Fallible<String> {
    let Arguments { suite, out_dir, memo_dir, adapter, json, greedy, least_confidence, every } = arguments;
    let adapter = adapter.map(std::fs::read).transpose()?;
    let mut hasher = DefaultHasher::new();
    adapter.hash(&mut hasher);
    std::fs::create_dir_all(&memo_dir)?;
    let provider = Varied { model: Local::from_env()?.with_adapter(adapter), hasher, memo_dir, json, greedy };
    let runner = Runner::new(provider, "local").with_least_confidence(least_confidence);
    let runner = runner.with_selection(Selection::default().with_every(every));
    Ok(pollster::block_on(runner.edits(&EditSuite::read(suite)?, out_dir, |_| {}))?.to_string())
}

struct Varied {
    model: Local,
    /// Has hashed the adapter.
    hasher: DefaultHasher,
    memo_dir: PathBuf,
    json: bool,
    greedy: bool,
}

#[async_trait]
impl Provider for Varied {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        let mut hasher = self.hasher.clone();
        format!("{request:?}").hash(&mut hasher);
        let memo = self.memo_dir.join(format!("{:016x}.json", hasher.finish()));
        let response = match std::fs::read(&memo).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            Some(response) => response,
            None => self.model.complete(request).await?,
        };
        // Without its memo, a response only takes longer the next time.
        _ = std::fs::write(memo, serde_json::json!(response).to_string());
        if !self.greedy {
            return Ok(response);
        }
        let only = response.candidates().iter().filter(|it| it.text() == response.text()).cloned().collect();
        Ok(response.with_candidates(only))
    }

    fn capabilities(&self) -> Capabilities {
        self.model.capabilities().with_grammar(!self.json)
    }
}
