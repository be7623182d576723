//! Agents at work, over any provider.

mod asking;
mod collaboration;
mod jobs;
mod record;
mod reflection;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bpmn_ir::MaybeSend;
use bpmn_llm::{Provider, async_trait};
pub use jobs::Variables;
pub use record::{Entry, Record, Review};

use crate::Agent;
use crate::decide::Voting;

/// The person who answers human reflection. The future may wait as long as that takes.
#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
pub trait Human: MaybeSend {
    /// A verdict on the result of a task, or `None` to abstain.
    async fn review(&self, request: &ReviewRequest<'_>) -> Option<Review>;
}

/// What a person is asked to look over.
#[derive(Clone, Debug)]
pub struct ReviewRequest<'r> {
    agent: &'r Agent,
    task: &'r str,
    result: &'r str,
}

impl ReviewRequest<'_> {
    /// Who did the task.
    pub fn agent(&self) -> &Agent {
        self.agent
    }

    /// The task, in the diagram's words.
    pub fn task(&self) -> &str {
        self.task
    }

    /// What the agent made of it.
    pub fn result(&self) -> &str {
        self.result
    }
}

/// Language models that play the agents. Nothing here fails: an agent whose provider does abstains, and the
/// [`Record`] says why.
///
/// ```
/// use bpmn_agentic::{Agent, Crew, Mode, Panel, Role, Strategy};
/// use bpmn_llm::Scripted;
///
/// let crew = Crew::new(Scripted::new().with_text("Restart it").with_text("Patch it").with_text(r#"{"choice": "2"}"#));
/// let coders = ["Ada", "Bo"].map(|name| Agent::new(name, Role::Worker, 80));
/// let panel = Panel::new(Mode::Role, Strategy::LeaderDriven, coders)?.with_leader(Agent::new("Cy", Role::Manager, 90));
///
/// let record = pollster::block_on(crew.collaborate(&panel, "The server leaks memory. Propose a fix."));
/// assert_eq!((record.result(), record.trust()), (Some("Patch it"), 98));
/// # Ok::<(), bpmn_agentic::UnfitStrategy>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Crew {
    provider: Arc<dyn Provider>,
    providers: BTreeMap<String, Arc<dyn Provider>>,
    human: Option<Arc<dyn Human>>,
    rounds: u32,
    voting: Voting,
    max_output_tokens: u32,
    temperature: Option<f32>,
}

impl Crew {
    /// All agents on one provider, with at most 3 rounds, 1,024 tokens a reply, and no human.
    pub fn new(provider: impl Provider + 'static) -> Self {
        let (providers, human, voting, temperature) = Default::default();
        Self { provider: Arc::new(provider), providers, human, rounds: 3, voting, max_output_tokens: 1024, temperature }
    }

    /// Gives the agent with this name a provider of its own. Letter case and spacing do not count.
    pub fn with_agent(mut self, name: impl AsRef<str>, provider: impl Provider + 'static) -> Self {
        self.providers.insert(bpmn_ir::text::folded(name.as_ref()), Arc::new(provider));
        self
    }

    /// Sets who answers human reflection. Without one, the human abstains.
    pub fn with_human(mut self, human: impl Human + 'static) -> Self {
        self.human = Some(Arc::new(human));
        self
    }

    /// Sets the most results that one agent gives in a reflection or a debate, at least 1. A job brings its own.
    pub fn with_rounds(mut self, rounds: u32) -> Self {
        self.rounds = rounds.max(1);
        self
    }

    /// Sets the rules of votes. A job brings its own.
    pub fn with_voting(mut self, voting: Voting) -> Self {
        self.voting = voting;
        self
    }

    /// Asks for a sampling temperature.
    pub fn with_temperature(mut self, temperature: f32) -> Self {
        self.temperature = Some(temperature);
        self
    }

    /// Sets the most tokens in one reply. One that is cut off is an abstention.
    pub fn with_max_output_tokens(mut self, tokens: u32) -> Self {
        self.max_output_tokens = tokens;
        self
    }
}

impl fmt::Debug for Crew {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Crew").field("rounds", &self.rounds).field("voting", &self.voting).finish_non_exhaustive()
    }
}

impl Record {
    /// The answer, or else `None` and an entry that says why.
    fn heard<T>(&mut self, by: &str, answer: asking::Answer<T>) -> Option<T> {
        let abstained = |asking::Abstention { cause, error }| Entry::Abstained { by: by.to_owned(), cause, error };
        answer.map_err(|why| self.entries.push(abstained(why))).ok()
    }

    fn proposed(&mut self, by: &str, round: u32, answer: asking::Answer<String>) -> Option<String> {
        let text = self.heard(by, answer)?;
        self.entries.push(Entry::Proposed { by: by.to_owned(), round, text: text.clone() });
        Some(text)
    }
}
