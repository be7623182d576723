//! One job from its lock to its end. A result counts only once the engine has accepted it, together with its record.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::Duration;

use bpmn_agentic::{Job, Variables};
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::engine::{CORRELATION_KEY, OWN_PREFIX, REQUEST};
use crate::event::{RECORD_PREFIX, now};
use crate::{EngineError, Event, LockedJob, StepRecord, Worker};

const SEND_MESSAGE: &str = "send-message";
pub(crate) const JOB_TYPES: [&str; 5] = ["agent-work", "agent-review", "agent-choose", "agent-decide", SEND_MESSAGE];

/// The tries of a job for which the engine has no number.
const TRIES: u32 = 10;
/// A call that the engine refuses is made so often, since parallel branches clash in its database.
const ATTEMPTS: u32 = 5;
const PAUSE: Duration = Duration::from_millis(200);
/// How long a stopping worker waits for an engine to take a job back. Otherwise the lock runs out.
const LAST_CALL: Duration = Duration::from_secs(3);

/// Why a job has no result.
enum Failure {
    /// The engine is to offer it again, after at least this long.
    Passing(String, Option<Duration>),
    /// It is to be offered again, and this try does not count.
    Early(String),
    /// A person has to look at it.
    Lasting(String),
    /// It was cancelled, or another worker has it.
    Lost(String),
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::Gone(_) => Self::Lost(error.to_string()),
            EngineError::Early(_) => Self::Early(error.to_string()),
            _ => Self::Passing(error.to_string(), None),
        }
    }
}

pub(crate) async fn handle(worker: Arc<Worker>, job: LockedJob, mut give_up: watch::Receiver<bool>) {
    let doing = Doing { worker: &worker, job: &job };
    let is_given_up = tokio::select! {
        () = doing.finish() => false,
        _ = give_up.changed() => true,
    };
    if is_given_up {
        match timeout(LAST_CALL, worker.engine.hand_back(&job)).await {
            Ok(Ok(())) => doing.report("handed_back", "the worker is stopping"),
            _ => doing.report("lost", "the worker is stopping, and the lock is left to run out"),
        }
    }
}

struct Doing<'d> {
    worker: &'d Worker,
    job: &'d LockedJob,
}

impl Doing<'_> {
    async fn finish(&self) {
        let (cause, retries, delay) = match self.complete().await {
            Ok(event) => return (self.worker.listener)(&event),
            Err(Failure::Lost(cause)) => return self.report("lost", &cause),
            Err(Failure::Lasting(cause)) => (cause, 0, Duration::ZERO),
            Err(Failure::Early(cause)) => (cause, self.job.retries.unwrap_or(TRIES).max(1), self.worker.retry_delay),
            Err(Failure::Passing(cause, wait)) => {
                let retries = self.job.retries.unwrap_or(TRIES).saturating_sub(1);
                (cause, retries, self.worker.retry_delay.max(wait.unwrap_or_default()))
            }
        };
        match persist(|| self.worker.engine.fail(self.job, &cause, retries, delay)).await {
            Ok(()) => self.report(if retries == 0 { "incident" } else { "retried" }, &cause),
            Err(error) => self.report("lost", &format!("{cause}; {error}")),
        }
    }

    async fn complete(&self) -> Result<Event, Failure> {
        let (variables, event) = tokio::select! {
            done = self.work() => done?,
            lost = self.keep_locked() => return Err(lost),
        };
        persist(|| self.worker.engine.complete(self.job, &variables)).await?;
        Ok(event)
    }

    /// Ends only if the job is no longer ours, which cancels the agents' calls.
    async fn keep_locked(&self) -> Failure {
        loop {
            sleep(self.worker.lock / 3).await;
            if let Err(error @ EngineError::Gone(_)) = self.worker.engine.extend(self.job, self.worker.lock).await {
                return error.into();
            }
        }
    }

    async fn work(&self) -> Result<(Variables, Event), Failure> {
        let is_read = |name: &&String| *name == "input" || name.ends_with("_result");
        if let Some(name) = self.job.unreadable.iter().find(is_read) {
            return Err(Failure::Lasting(format!("the variable `{name}` is neither text nor JSON")));
        }
        if self.job.job_type == SEND_MESSAGE { self.send().await } else { self.perform().await }
    }

    fn header(&self, name: &str) -> Result<&str, Failure> {
        let cause = || {
            format!(
                "the task has no header or property `{name}`, so `bpmn compile` did not make it; give it another job type"
            )
        };
        self.job.headers.get(name).map(String::as_str).ok_or_else(|| Failure::Lasting(cause()))
    }

    async fn perform(&self) -> Result<(Variables, Event), Failure> {
        let LockedJob { id, job_type, instance, element, variables, .. } = self.job.clone();
        let job: Job = serde_json::from_str(self.header("job")?)
            .map_err(|error| Failure::Lasting(format!("the task's `job` cannot be read: {error}")))?;
        if let Some(fault) = job.fault_in(&variables) {
            return Err(Failure::Lasting(fault));
        }
        let (mut outputs, record) = self.worker.crew.perform(&job, &variables).await;
        match record.setback() {
            Some(setback) if setback.is_passing() => return Err(Failure::Passing(setback.to_string(), setback.wait())),
            Some(setback) => return Err(Failure::Lasting(setback.to_string())),
            None => {}
        }
        // Each job has a variable of its own, so that parallel branches overwrite no record.
        let name = format!("{RECORD_PREFIX}{}", id.replace('-', "_"));
        let step =
            StepRecord { time: now(), instance, element, job: id, job_type, task: job.task().to_owned(), record };
        outputs.insert(name, json!(step));
        Ok((outputs, Event::Completed(step)))
    }

    /// A message carries the variables that have a value. An empty one would wipe out what another branch has sent. A reply
    /// leaves out what came with the request and is unchanged, since the asker may have a newer value by now.
    async fn send(&self) -> Result<(Variables, Event), Failure> {
        let (message, mut variables) = (self.header("message")?, self.job.variables.clone());
        variables.retain(|name, value| !value.is_null() && !name.starts_with(OWN_PREFIX));
        let own_key = variables.get(CORRELATION_KEY).cloned().unwrap_or(self.job.instance.as_str().into());
        let hash =
            |value: &Value| format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(value.to_string()));
        variables.retain(|name, value| self.job.request()["given"][name] != hash(value));
        if self.job.sends("request") {
            let given: Value = variables.iter().map(|(name, value)| (name.clone(), hash(value))).collect();
            variables.insert(REQUEST.to_owned(), json!({"instance": self.job.instance, "given": given}));
        }
        variables.insert(CORRELATION_KEY.to_owned(), own_key.clone());
        let key = match &own_key {
            Value::String(key) => key.clone(),
            Value::Number(key) => key.to_string(),
            other => {
                return Err(Failure::Lasting(format!(
                    "the variable `{CORRELATION_KEY}` is {other}, and must be a text or a number"
                )));
            }
        };
        persist(|| self.worker.engine.send(self.job, message, &key, &variables)).await?;
        Ok((Variables::from_iter([(CORRELATION_KEY.to_owned(), own_key)]), self.event("sent", message)))
    }

    fn event(&self, outcome: &str, detail: &str) -> Event {
        let LockedJob { id, instance, element, .. } = self.job;
        Event::Job {
            instance: instance.clone(),
            element: element.clone(),
            job: id.clone(),
            outcome: outcome.into(),
            detail: detail.into(),
        }
    }

    fn report(&self, outcome: &str, detail: &str) {
        (self.worker.listener)(&self.event(outcome, detail));
    }
}

/// Makes a call again for as long as the engine is away, and a few times if it refuses.
async fn persist<F: Future<Output = Result<(), EngineError>>>(call: impl Fn() -> F) -> Result<(), EngineError> {
    let mut refusals = 0;
    loop {
        match call().await {
            Err(EngineError::Away(_)) => sleep(5 * PAUSE).await,
            Err(EngineError::Refused(_) | EngineError::Early(_)) if refusals + 1 < ATTEMPTS => {
                sleep(PAUSE * refusals).await;
                refusals += 1;
            }
            other => return other,
        }
    }
}
