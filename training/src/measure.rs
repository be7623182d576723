//! Runs a suite of requests on the built-in model, with methods turned on and off.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use bpmn::eval::{EditSuite, Runner, Selection};
use bpmn::llm::{Candidate, Capabilities, Message, Provider, ProviderError, Request, Response, async_trait};
use bpmn_local::Local;

use crate::kinds::Classifier;
use crate::{Fallible, bank, second_look};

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
    /// Weigh the readings by a classifier for the kind of edit, trained on these files of examples
    #[arg(long, num_args = 1..)]
    classifier: Vec<PathBuf>,
    /// Weigh the readings by the model's answer to "is this what was asked?"
    #[arg(long, conflicts_with = "classifier")]
    second_look: bool,
    #[arg(long, default_value_t = 0.0)]
    least_confidence: f64,
    #[arg(long, default_value_t = 1)]
    every: usize,
}

pub fn run(arguments: Arguments) -> Fallible<String> {
    let adapter = arguments.adapter.map(std::fs::read).transpose()?;
    let mut hasher = DefaultHasher::new();
    adapter.hash(&mut hasher);
    let mut examples = Vec::new();
    for file in &arguments.classifier {
        examples.extend(bank::read(file)?.into_iter().flat_map(|diagram| diagram.examples));
    }
    std::fs::create_dir_all(&arguments.memo_dir)?;
    let provider = Varied {
        model: Local::from_env()?.with_adapter(adapter),
        hasher,
        memo_dir: arguments.memo_dir,
        json: arguments.json,
        greedy: arguments.greedy,
        classifier: (!examples.is_empty()).then(|| Classifier::train(&examples)),
        second_look: arguments.second_look,
    };
    let runner = Runner::new(provider, "local").with_least_confidence(arguments.least_confidence);
    let runner = runner.with_selection(Selection::default().with_every(arguments.every));
    Ok(pollster::block_on(runner.edits(&EditSuite::read(arguments.suite)?, arguments.out_dir, |_| {}))?.to_string())
}

struct Varied {
    model: Local,
    /// Has hashed the adapter.
    hasher: DefaultHasher,
    memo_dir: PathBuf,
    json: bool,
    greedy: bool,
    classifier: Option<Classifier>,
    second_look: bool,
}

impl Varied {
    fn memo(&self, request: &Request) -> PathBuf {
        let mut hasher = self.hasher.clone();
        format!("{request:?}").hash(&mut hasher);
        self.memo_dir.join(format!("{:016x}.json", hasher.finish()))
    }

    async fn remembered(&self, request: &Request) -> Result<Response, ProviderError> {
        let memo = self.memo(request);
        if let Some(response) = std::fs::read(&memo).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(response);
        }
        let response = self.model.complete(request).await?;
        // Without its memo, a response only takes longer the next time.
        _ = std::fs::write(memo, serde_json::json!(response).to_string());
        Ok(response)
    }

    /// Shares out the candidates' probability anew, by the method that is on.
    async fn weighed(&self, asked: &str, candidates: &[Candidate]) -> Result<Vec<Candidate>, ProviderError> {
        let mut weights = Vec::new();
        for reply in candidates {
            let weight = match &self.classifier {
                Some(classifier) => classifier.weight(asked, reply.text()),
                None if self.second_look && candidates.len() > 1 => {
                    second_look::weight(&self.remembered(&second_look::question(asked, reply.text())).await?)
                }
                None => 1.0,
            };
            weights.push(weight * reply.probability());
        }
        let scale = candidates.iter().map(Candidate::probability).sum::<f64>() / weights.iter().sum::<f64>();
        Ok(candidates.iter().zip(weights).map(|(reply, weight)| Candidate::new(reply.text(), weight * scale)).collect())
    }
}

#[async_trait]
impl Provider for Varied {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        let response = match self.greedy && !self.memo(request).exists() {
            true => self.remembered(&request.clone().with_candidates(1)).await?,
            false => self.remembered(request).await?,
        };
        let mut candidates = response.candidates().to_vec();
        candidates.retain(|it| !self.greedy || it.text() == response.text());
        let message = request.messages().last().map(Message::text).unwrap_or_default();
        let asked = message.rsplit("Request: ").next().unwrap_or_default();
        Ok(response.with_candidates(self.weighed(asked, &candidates).await?))
    }

    fn capabilities(&self) -> Capabilities {
        self.model.capabilities().with_grammar(!self.json)
    }
}
