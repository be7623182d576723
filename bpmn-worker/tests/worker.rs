//! The worker against an engine in memory, on a clock that does not wait. `engines/test_worker.py` has the real ones.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bpmn_worker::agentic::{Crew, Variables};
use bpmn_worker::llm::{ErrorKind, Provider, ProviderError, Request, Response, Scripted, async_trait};
use bpmn_worker::{Engine, EngineError, Event, LockedJob, Settings, Story, Worker};
use serde_json::{Value, json};
use tokio::time::sleep;

/// Hands out its jobs once, and notes each call. It is away for its first `absences` calls.
#[derive(Clone, Default)]
struct Desk(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    jobs: Vec<LockedJob>,
    absences: u32,
    is_cancelled: bool,
    calls: Vec<String>,
    variables: Variables,
}

impl Desk {
    fn with(jobs: impl IntoIterator<Item = LockedJob>) -> Self {
        Self(Arc::new(Mutex::new(State { jobs: Vec::from_iter(jobs), ..State::default() })))
    }

    fn note(&self, call: String) -> Result<(), EngineError> {
        let mut state = self.0.lock().unwrap();
        state.calls.push(call);
        if state.is_cancelled { Err(EngineError::Gone("cancelled".into())) } else { Ok(()) }
    }

    fn calls(&self) -> Vec<String> {
        self.0.lock().unwrap().calls.clone()
    }

    /// Runs a worker for so many seconds.
    async fn run(&self, provider: impl Provider + 'static, seconds: u64) -> Vec<Event> {
        let events = Arc::new(Mutex::new(Vec::new()));
        let heard = Arc::clone(&events);
        let worker = Worker::new(self.clone(), Crew::new(provider)).with_concurrency(2);
        let worker = worker.with_listener(move |event| heard.lock().unwrap().push(event.clone()));
        worker.run(sleep(Duration::from_secs(seconds))).await.unwrap();
        std::mem::take(&mut events.lock().unwrap())
    }
}

#[async_trait]
impl Engine for Desk {
    async fn fetch(&self, _: &[&str], most: usize, _: Duration) -> Result<Vec<LockedJob>, EngineError> {
        let mut state = self.0.lock().unwrap();
        if state.absences > 0 {
            state.absences -= 1;
            return Err(EngineError::Away("no connection".into()));
        }
        let count = most.min(state.jobs.len());
        Ok(state.jobs.drain(..count).collect())
    }

    async fn extend(&self, job: &LockedJob, _: Duration) -> Result<(), EngineError> {
        self.note(format!("extend {}", job.id))
    }

    async fn complete(&self, job: &LockedJob, variables: &Variables) -> Result<(), EngineError> {
        self.0.lock().unwrap().variables.extend(variables.clone());
        self.note(format!("complete {}", job.id))
    }

    async fn fail(&self, job: &LockedJob, cause: &str, retries: u32, delay: Duration) -> Result<(), EngineError> {
        self.note(format!("fail {} with {retries} left after {delay:?}: {cause}", job.id))
    }

    async fn hand_back(&self, job: &LockedJob) -> Result<(), EngineError> {
        self.note(format!("hand back {}", job.id))
    }

    async fn send(&self, _: &LockedJob, message: &str, key: &str, variables: &Variables) -> Result<(), EngineError> {
        self.note(format!("send {message} to {key} with {:?}", Vec::from_iter(variables.keys())))
    }

    async fn start(&self, _: &[u8], _: &str, _: &Variables) -> Result<String, EngineError> {
        Err(EngineError::Refused("a worker starts nothing".into()))
    }
}

/// Takes so many seconds for each reply.
struct Slow(u64);

#[async_trait]
impl Provider for Slow {
    async fn complete(&self, _: &Request) -> Result<Response, ProviderError> {
        sleep(Duration::from_secs(self.0)).await;
        Ok(Response::new("a bug"))
    }
}

/// The step `label` of the bug triage, as the first release compiled it.
fn job(id: u32) -> LockedJob {
    let model = bpmn_xml::read_str(include_str!("../../testdata/formats/1/compiled.bpmn")).unwrap();
    let own = bpmn_worker::agentic::Job::of(model.find("label").unwrap()).unwrap().unwrap();
    let mut job = LockedJob::default();
    (job.id, job.job_type, job.instance, job.element) = (id.to_string(), own.kind().into(), "7".into(), "label".into());
    job.headers.insert("job".into(), json!(own).to_string());
    job
}

#[tokio::test(start_paused = true)]
async fn a_result_and_its_record_are_completed_together_once_the_engine_is_there() {
    let desk = Desk::with([job(1)]);
    desk.0.lock().unwrap().absences = 5;
    let events = desk.run(Slow(1), 60).await;
    let [Event::EngineAway { .. }, Event::Connected, Event::Completed(step)] = &events[..] else {
        panic!("{events:?}")
    };
    let variables = desk.0.lock().unwrap().variables.clone();
    assert_eq!((&variables["label_result"], &variables["bpmn_worker_record_1"]), (&json!("a bug"), &json!(step)));
    let story = Story::of([step.clone(), step.clone()]).to_string();
    assert_eq!(story.matches("AgentReviewer proposed \"a bug\"").count(), 1, "{story}");
}

#[tokio::test(start_paused = true)]
async fn locks_are_extended_concurrency_is_bounded_and_unfinished_jobs_are_handed_back() {
    let desk = Desk::with((1..=5).map(job));
    desk.run(Slow(50), 55).await;
    let count = |start: &str| desk.calls().iter().filter(|call| call.starts_with(start)).count();
    assert_eq!(["extend 1", "complete", "hand back"].map(count), [2, 2, 2]);
    assert_eq!(desk.0.lock().unwrap().jobs.len(), 1);

    let desk = Desk::with([job(1)]);
    desk.run(Slow(10), 1).await;
    assert_eq!(desk.calls(), ["complete 1"]);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_job_is_dropped() {
    let desk = Desk::with([job(1)]);
    desk.0.lock().unwrap().is_cancelled = true;
    desk.run(Slow(50), 99).await;
    assert_eq!(desk.calls(), ["extend 1"]);
}

#[tokio::test(start_paused = true)]
async fn a_passing_failure_is_retried_a_lasting_one_is_an_incident_and_an_agents_own_is_an_abstention() {
    let error = |kind| ProviderError::new("test", "model", kind, "no");
    for (error, expected) in [
        (error(ErrorKind::RateLimit), "fail 1 with 9 left after 30s"),
        (error(ErrorKind::RateLimit).with_retry_after(Duration::from_secs(90)), "fail 1 with 9 left after 90s"),
        (error(ErrorKind::Key), "fail 1 with 0 left"),
        (error(ErrorKind::Quota), "fail 1 with 0 left"),
        (error(ErrorKind::Other), "complete 1"),
    ] {
        let desk = Desk::with([job(1)]);
        desk.run(Scripted::new().with_error(error), 9).await;
        assert!(matches!(&desk.calls()[..], [call] if call.starts_with(expected)), "{:?}", desk.calls());
    }
}

#[tokio::test(start_paused = true)]
async fn a_foreign_or_faulty_job_is_failed_with_the_cause_and_the_worker_carries_on() {
    let mut jobs = [1, 2, 3, 4, 5].map(job);
    jobs[0].headers.clear();
    jobs[1].headers.insert("job".into(), "{".into());
    jobs[2].variables.insert("label_round".into(), json!("two"));
    jobs[3].unreadable.push("input".into());
    let desk = Desk::with(jobs);
    desk.run(Slow(1), 9).await;
    let causes = ["no header or property `job`", "cannot be read", "`label_round` is \"two\"", "`input` is neither"];
    for (cause, id) in causes.into_iter().zip(1..) {
        let start = format!("fail {id} with 0 left");
        assert!(desk.calls().iter().any(|call| call.starts_with(&start) && call.contains(cause)), "{:?}", desk.calls());
    }
    assert_eq!(desk.calls()[4], "complete 5");
}

#[tokio::test(start_paused = true)]
async fn a_message_goes_under_the_instances_id_and_without_records() {
    let mut job = job(1);
    (job.job_type, job.headers) = ("send-message".into(), [("message".into(), "ask".into())].into());
    job.variables.extend([("bpmn_worker_record_0".into(), json!({})), ("empty".into(), Value::Null)]);
    let desk = Desk::with([job]);
    desk.run(Slow(1), 9).await;
    assert_eq!(desk.calls(), [r#"send ask to 7 with ["correlation_key"]"#, "complete 1"]);
}

#[test]
fn faulty_settings_name_the_cause_and_repeat_no_secret() {
    let engine = "[engine]\nkind = 'operaton'\nurl = 'http://localhost/engine-rest'\n";
    for (text, cause) in [
        (format!("{engine}password = 'sk-secret'"), "line 4: unknown field `password`"),
        (format!("{engine}secret-variable = 'sk-secret'"), "the name of an environment variable"),
        (engine.replace("//", "//me:sk-secret@"), "holds a user or a password"),
        (format!("{engine}[agents.Ada]\nmodel = 'gpt'"), "for the agent `Ada`, there is no provider `gpt`"),
        (format!("{engine}[default]\nmodel = 'compatible:m'"), "set `base-url`"),
    ] {
        let worker = Settings::parse(&text).and_then(|settings| settings.worker(|_| Ok(Box::new(Scripted::new()))));
        let error = worker.unwrap_err().to_string();
        assert!(error.contains(cause) && !error.contains("sk-secret"), "{error}");
    }
}

#[test]
fn the_manuals_settings_are_read() {
    let text = include_str!("../../docs/worker.md").split("```toml").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(Settings::parse(text).unwrap().target(), bpmn_worker::agentic::Target::Operaton);
}

#[test]
fn stored_settings_and_logs_are_read_whole() {
    let settings = Settings::parse(include_str!("../../testdata/formats/2/bpmn-worker.toml")).unwrap();
    assert_eq!(
        (settings.target(), settings.log()),
        (bpmn_worker::agentic::Target::Camunda8, Some("worker.jsonl".as_ref()))
    );
    let mut steps = Vec::new();
    for line in include_str!("../../testdata/formats/2/worker.jsonl").lines() {
        let (event, stored): (Event, Value) =
            (serde_json::from_str(line).unwrap(), serde_json::from_str(line).unwrap());
        let mut again = json!(event);
        match event {
            Event::Completed(step) => steps.push(step),
            // The log adds the time to these.
            _ => again["time"] = stored["time"].clone(),
        }
        assert_eq!(again, stored);
    }
    let story = Story::of(steps).to_string();
    assert!(story.contains("AgentReviewer proposed \"a bug\"") && story.contains("leader-driven"), "{story}");
}
