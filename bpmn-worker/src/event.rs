//! What a worker reports. As JSON, each event is a line of its log, which may only ever gain keys.

use std::fmt;

use bpmn_agentic::Record;
use serde::{Deserialize, Serialize};

/// The start of the name of each variable that holds a [`StepRecord`].
pub(crate) const RECORD_PREFIX: &str = "bpmn_worker_record_";

/// What the agents did in one step of a process instance. It is kept in a variable of the instance, and in the worker's log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepRecord {
    /// When the step was done, in ISO 8601 and UTC, with milliseconds.
    pub time: String,
    /// The id of the process instance.
    pub instance: String,
    /// The id of the step in the compiled diagram.
    pub element: String,
    /// The engine's id of the job.
    pub job: String,
    /// The job type, such as `agent-decide`.
    pub job_type: String,
    /// What the agents were asked to do.
    pub task: String,
    /// Who proposed, voted and decided, by which model and policy, with what trust and how many tokens.
    pub record: Record,
}

/// Something that happened in a [`Worker`](crate::Worker). It displays as one line for a person.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// The engine has accepted the result of a step.
    Completed(StepRecord),
    /// Something else became of a job.
    #[non_exhaustive]
    Job {
        /// The id of the process instance.
        instance: String,
        /// The id of the step in the compiled diagram.
        element: String,
        /// The engine's id of the job.
        job: String,
        /// One of `sent`, `retried`, `incident`, `lost` and `handed_back`.
        outcome: String,
        /// The name of the message, or the cause.
        detail: String,
    },
    /// The engine cannot be asked for jobs, and is waited for.
    #[non_exhaustive]
    EngineAway {
        /// What the last call ran into.
        cause: String,
    },
    /// The engine answers, for the first time or after it was away.
    Connected,
}

impl fmt::Display for Event {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Completed(step) => {
                write!(out, "{} {}: done, with trust {}", step.instance, step.element, step.record.trust())
            }
            Self::Job { instance, element, outcome, detail, .. } => {
                write!(out, "{instance} {element}: {}: {detail}", outcome.replace('_', " "))
            }
            Self::EngineAway { cause } => write!(out, "{cause}; waiting for it"),
            Self::Connected => out.write_str("connected to the engine; waiting for jobs"),
        }
    }
}

pub(crate) fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
