//! Runs agents on language model providers.

mod asking;
mod collaboration;
mod deciding;
mod jobs;
mod member;
mod record;
mod reflection;
mod variables;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bpmn_ir::MaybeSend;
use bpmn_llm::{Effort, Provider, async_trait};
pub use jobs::Variables;
use member::Meter;
pub use member::{Call, Member, Setback};
pub use record::{Entry, Record, Review};

use crate::Agent;
use crate::decide::Voting;

/// A source of human reviews of agents' results, such as a prompt or a web form. Implement it and pass it to
/// [`Crew::with_human`].
#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
pub trait Human: MaybeSend {
    /// Asks a person to approve or reject an agent's result, and returns the verdict, or `None` to abstain. The future
    /// may wait for as long as that takes.
    async fn review(&self, request: &ReviewRequest<'_>) -> Option<Review>;
}

/// An agent's result that a person is asked to review, passed to [`Human::review`].
#[derive(Clone, Debug)]
pub struct ReviewRequest<'r> {
    agent: &'r Agent,
    task: &'r str,
    result: &'r str,
}

impl ReviewRequest<'_> {
    /// Returns the agent that produced the result under review.
    pub fn agent(&self) -> &Agent {
        self.agent
    }

    /// Returns the description of the task that the agent was given.
    pub fn task(&self) -> &str {
        self.task
    }

    /// Returns the agent's result, which is the text to review.
    pub fn result(&self) -> &str {
        self.result
    }
}

/// Runs AI agents on language models: one agent whose result is reviewed, several on one task, or the work attached to
/// the tasks of a compiled BPMN model. Its methods return no errors. If a provider fails, that agent abstains, and the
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
    /// For the agents that have no member of their own.
    default: Member,
    members: BTreeMap<String, Member>,
    meter: Meter,
    human: Option<Arc<dyn Human>>,
    rounds: u32,
    voting: Voting,
    max_output_tokens: Option<u32>,
    effort: Option<Effort>,
    temperature: Option<f32>,
}

impl Crew {
    /// Creates a runner for AI agents, which all use the language model `provider`. The defaults are at most 3 rounds
    /// of review or debate, and no human reviewer. A reply may have 4,096 tokens, and one that is cut off is asked for
    /// again with [`Headroom`](bpmn_llm::Headroom).
    pub fn new(provider: impl Provider + 'static) -> Self {
        Self::of(Member::new(provider))
    }

    /// Creates a runner for AI agents as [`Crew::new`] does, with a model's name and instructions for all of them.
    pub fn of(default: Member) -> Self {
        let (members, meter, human, voting, max_output_tokens, effort, temperature) = Default::default();
        Self { default, members, meter, human, rounds: 3, voting, max_output_tokens, effort, temperature }
    }

    /// Sets a separate language model provider for the agent with this name. Names are matched ignoring case and
    /// spacing.
    pub fn with_agent(self, name: impl AsRef<str>, provider: impl Provider + 'static) -> Self {
        self.with_member(name, Member::new(provider))
    }

    /// Sets the language model and the instructions of the agent with this name, and of its copies. Names are matched
    /// ignoring case and spacing.
    pub fn with_member(mut self, name: impl AsRef<str>, member: Member) -> Self {
        self.members.insert(bpmn_ir::text::folded(name.as_ref()), member);
        self
    }

    /// Sets how to ask a person for a verdict when an agent's result needs a human review. Without this, such reviews
    /// count as abstentions.
    pub fn with_human(mut self, human: impl Human + 'static) -> Self {
        self.human = Some(Arc::new(human));
        self
    }

    /// Sets the most attempts that an agent gets at a reviewed task, and the most rounds of a debate among agents, at
    /// least 1. [`Crew::perform`] uses the number that was compiled into the BPMN task instead.
    pub fn with_rounds(mut self, rounds: u32) -> Self {
        self.rounds = rounds.max(1);
        self
    }

    /// Sets the quorum, tie-breaking and weighting of votes among agents. [`Crew::perform`] uses the settings that were
    /// compiled into the BPMN task instead.
    pub fn with_voting(mut self, voting: Voting) -> Self {
        self.voting = voting;
        self
    }

    /// Sets the sampling temperature for all agents. By default none is sent to the provider.
    pub fn with_temperature(mut self, temperature: f32) -> Self {
        self.temperature = Some(temperature);
        self
    }

    /// Sets how much all agents reason before they reply. By default that is left to the language model.
    pub fn with_effort(mut self, effort: Effort) -> Self {
        self.effort = Some(effort);
        self
    }

    /// Sets the maximum number of tokens in one reply of an agent, reasoning included. A reply that is cut off counts as
    /// no answer.
    pub fn with_max_output_tokens(mut self, tokens: u32) -> Self {
        self.max_output_tokens = Some(tokens);
        self
    }
}

impl Crew {
    /// A copy of an agent has its name and a number.
    fn member(&self, agent: &Agent) -> &Member {
        let name = bpmn_ir::text::folded(agent.name());
        let original = name.rsplit_once(' ').filter(|(_, number)| number.parse::<u32>().is_ok()).map(|(name, _)| name);
        self.members.get(&name).or_else(|| self.members.get(original?)).unwrap_or(&self.default)
    }

    /// Returns a copy of this crew that counts only its own calls.
    fn metered(&self) -> Self {
        Self { meter: Meter::default(), ..self.clone() }
    }

    /// Adds the calls so far to a record.
    fn signed(&self, record: Record) -> Record {
        let (calls, setback) = self.meter.take();
        Record { calls, setback, ..record }
    }
}

impl fmt::Debug for Crew {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Crew").field("rounds", &self.rounds).field("voting", &self.voting).finish_non_exhaustive()
    }
}

impl Record {
    /// Returns an agent's answer. If it failed, records an abstention and returns `None`.
    fn heard<T>(&mut self, by: &str, answer: asking::Answer<T>) -> Option<T> {
        let abstained = |asking::Abstention { cause, error, .. }| Entry::Abstained { by: by.to_owned(), cause, error };
        answer.map_err(|why| self.entries.push(abstained(why))).ok()
    }

    fn proposed(&mut self, by: &str, round: u32, answer: asking::Answer<String>) -> Option<String> {
        let text = self.heard(by, answer)?;
        self.entries.push(Entry::Proposed { by: by.to_owned(), round, text: text.clone() });
        Some(text)
    }
}
