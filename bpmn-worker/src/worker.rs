//! The loop that fetches jobs as long as there is room for them, and winds down when told to.

use std::fmt;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bpmn_agentic::Crew;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::doing::{JOB_TYPES, handle};
use crate::{Engine, EngineError, Event};

/// The pause after a fetch that brought nothing starts at the first, and doubles up to the second.
const PAUSES: (Duration, Duration) = (Duration::from_millis(25), Duration::from_secs(1));

/// Takes the jobs of AI agents from an engine, does them with a crew, and sends the messages between agents' pools.
#[must_use]
pub struct Worker {
    pub(crate) engine: Box<dyn Engine>,
    pub(crate) crew: Crew,
    concurrency: usize,
    pub(crate) lock: Duration,
    pub(crate) retry_delay: Duration,
    grace: Duration,
    pub(crate) listener: Box<dyn Fn(&Event) + Send + Sync>,
}

impl Worker {
    /// Creates a worker that does up to 4 jobs at a time.
    pub fn new(engine: impl Engine + 'static, crew: Crew) -> Self {
        Self::of(Box::new(engine), crew)
    }

    pub(crate) fn of(engine: Box<dyn Engine>, crew: Crew) -> Self {
        let [lock, retry_delay, grace] = [60, 30, 20].map(Duration::from_secs);
        Self { engine, crew, concurrency: 4, lock, retry_delay, grace, listener: Box::new(|_| {}) }
    }

    /// Sets the most jobs that this worker does at a time, at least 1.
    pub fn with_concurrency(self, jobs: usize) -> Self {
        Self { concurrency: jobs.max(1), ..self }
    }

    /// Sets how long a job stays locked if this worker dies, 60 seconds by default and at least 1. A living worker keeps
    /// extending its locks.
    pub fn with_lock(self, lock: Duration) -> Self {
        Self { lock: lock.max(Duration::from_secs(1)), ..self }
    }

    /// Sets how long the engine waits before it offers a job again after a passing failure, 30 seconds by default. A
    /// provider may ask for longer.
    pub fn with_retry_delay(self, retry_delay: Duration) -> Self {
        Self { retry_delay, ..self }
    }

    /// Sets how long running jobs may take to finish once the worker is stopped, 20 seconds by default.
    pub fn with_grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// Sets a callback that hears of each completed step and each failure.
    pub fn with_listener(self, listener: impl Fn(&Event) + Send + Sync + 'static) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Works until `stop` completes. Jobs that do not finish within the grace period after that are handed back. An engine that
    /// is away is waited for.
    ///
    /// # Errors
    /// [`EngineError::Setup`] if the engine refuses the credentials.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<(), EngineError> {
        let (worker, mut running, give_up) = (Arc::new(self), JoinSet::new(), watch::Sender::new(false));
        let (mut stop, mut pause, mut is_connected) = (pin!(stop), Duration::ZERO, None);
        let result = loop {
            let has_room = running.len() < worker.concurrency;
            tokio::select! {
                biased;
                () = &mut stop => break Ok(()),
                // A finished job often makes the next one.
                Some(_) = running.join_next() => pause = Duration::ZERO,
                () = sleep(pause), if has_room => {}
            }
            while running.try_join_next().is_some() {}
            // A fetch is never cut short, since the jobs that it locked would be lost until their locks run out.
            let fetched = worker.engine.fetch(&JOB_TYPES, worker.concurrency - running.len(), worker.lock).await;
            if is_connected.replace(fetched.is_ok()) != Some(fetched.is_ok()) {
                match &fetched {
                    Ok(_) => (worker.listener)(&Event::Connected),
                    Err(EngineError::Setup(_)) => {}
                    Err(error) => (worker.listener)(&Event::EngineAway { cause: error.to_string() }),
                }
            }
            let jobs = match fetched {
                Err(error @ EngineError::Setup(_)) => break Err(error),
                other => other.unwrap_or_default(),
            };
            pause = if jobs.is_empty() { (2 * pause).clamp(PAUSES.0, PAUSES.1) } else { Duration::ZERO };
            for job in jobs {
                running.spawn(handle(Arc::clone(&worker), job, give_up.subscribe()));
            }
        };
        let mut finished = pin!(running.join_all());
        if timeout(worker.grace, &mut finished).await.is_err() {
            give_up.send_replace(true);
            finished.await;
        }
        result
    }
}

impl fmt::Debug for Worker {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Worker")
            .field("concurrency", &self.concurrency)
            .field("lock", &self.lock)
            .finish_non_exhaustive()
    }
}
