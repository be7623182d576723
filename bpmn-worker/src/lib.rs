//! A worker that takes the jobs of AI agents from a process engine, and does them with a [`Crew`](bpmn_agentic::Crew).
//!
//! The engine keeps all state, so any number of workers can run side by side, and one may die at any time.
//!
//! ```no_run
//! use bpmn_worker::{Address, Camunda7, Worker, agentic::Crew, llm::Scripted};
//!
//! # async fn run() -> Result<(), bpmn_worker::EngineError> {
//! let engine = Camunda7::new(&Address::new("http://localhost:8080/engine-rest"))?;
//! let worker = Worker::new(engine, Crew::new(Scripted::new())).with_listener(|event| println!("{event}"));
//! worker.run(async { _ = tokio::signal::ctrl_c().await }).await
//! # }
//! ```
//!
//! It needs a Tokio runtime. The program `bpmn-worker` is this worker with a [`Settings`] file.

mod doing;
mod engine;
mod event;
mod settings;
mod story;
mod worker;

pub use bpmn_agentic as agentic;
pub use bpmn_llm as llm;
pub use engine::{Address, Camunda7, Camunda8, Engine, EngineError, LockedJob};
pub use event::{Event, StepRecord};
pub use settings::{Settings, SettingsError};
pub use story::Story;
pub use worker::Worker;
