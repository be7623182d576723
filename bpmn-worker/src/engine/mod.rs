//! What a worker needs of a process engine.

mod address;
mod camunda7;
mod camunda8;
mod gateway;
mod typed_values;

use std::collections::BTreeMap;
use std::time::Duration;

pub use address::Address;
use bpmn_agentic::Variables;
use bpmn_llm::async_trait;
pub use camunda7::Camunda7;
pub use camunda8::Camunda8;
use serde_json::Value;

/// The variable by which a message finds the instance that waits for it.
pub(crate) const CORRELATION_KEY: &str = "correlation_key";
/// The start of the names of the variables that a worker keeps for itself.
pub(crate) const OWN_PREFIX: &str = "bpmn_worker_";
/// The variable that comes with a request to agents: the `instance` that asks, and a hash of each variable that it has `given`.
pub(crate) const REQUEST: &str = "bpmn_worker_request";

/// A process engine that hands out jobs. Implement it to run a [`Worker`](crate::Worker) on another engine.
#[async_trait]
pub trait Engine: Send + Sync {
    /// Locks up to `most` jobs of these types for the time `lock`, and returns them. It need not wait for any.
    async fn fetch(&self, types: &[&str], most: usize, lock: Duration) -> Result<Vec<LockedJob>, EngineError>;

    /// Keeps a job locked for the time `lock` from now on.
    async fn extend(&self, job: &LockedJob, lock: Duration) -> Result<(), EngineError>;

    /// Completes a job, and sets the variables in the same transaction.
    async fn complete(&self, job: &LockedJob, variables: &Variables) -> Result<(), EngineError>;

    /// Fails a job. The engine offers it again after `delay`, or raises an incident if `retries` is 0.
    async fn fail(&self, job: &LockedJob, cause: &str, retries: u32, delay: Duration) -> Result<(), EngineError>;

    /// Unlocks a job at once, without counting that as a failure.
    async fn hand_back(&self, job: &LockedJob) -> Result<(), EngineError>;

    /// Sends the message of a job to whatever waits for it under `key`, or else starts a process with it. A second call for the
    /// same job must send nothing.
    async fn send(&self, job: &LockedJob, message: &str, key: &str, variables: &Variables) -> Result<(), EngineError>;

    /// Deploys a BPMN file, starts its process with this id, and returns the id of the new instance.
    async fn start(&self, file: &[u8], process: &str, variables: &Variables) -> Result<String, EngineError>;
}

/// A job that an engine has locked for this worker.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LockedJob {
    /// The engine's id of the job, which stays the same when the job is tried again.
    pub id: String,
    /// The job type or topic, such as `agent-work`.
    pub job_type: String,
    /// The id of the process instance.
    pub instance: String,
    /// The id of the task in the diagram.
    pub element: String,
    /// The task's headers or extension properties.
    pub headers: BTreeMap<String, String>,
    /// The variables that the task sees.
    pub variables: Variables,
    /// The names of the variables whose values are no JSON, such as files and Java objects.
    pub unreadable: Vec<String>,
    /// How many tries are left, this one included, if the engine has a number yet.
    pub retries: Option<u32>,
}

impl LockedJob {
    /// Whether this job sends a `request` to agents, or their `reply`.
    pub(crate) fn sends(&self, part: &str) -> bool {
        self.headers.get("part").is_some_and(|own| own == part)
    }

    /// Returns what the request that this job answers came with, or null.
    pub(crate) fn request(&self) -> &Value {
        self.variables.get(REQUEST).filter(|_| self.sends("reply")).unwrap_or(&Value::Null)
    }
}

/// Why a call to an engine failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// The engine cannot be reached or is overloaded. The call can be made again.
    #[error("the engine is away: {0}")]
    Away(String),
    /// The job no longer exists, or another worker has it.
    #[error("the job is gone: {0}")]
    Gone(String),
    /// The engine did not carry out this call, and may do so later, as after a clash of two transactions.
    #[error("the engine refused: {0}")]
    Refused(String),
    /// The instance that a reply is for is not waiting for it yet. The job is put off, and loses no try.
    #[error("the receiver is not waiting yet: {0}")]
    Early(String),
    /// The address or the credentials are wrong.
    #[error("{0}")]
    Setup(String),
}
