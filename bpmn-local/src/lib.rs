//! A small language model that runs in the process, with no key and no server.
//!
//! ```no_run
//! use bpmn_llm::{Message, Provider, Request};
//! use bpmn_local::Local;
//!
//! let model = Local::from_env()?.with_listener(|event| eprintln!("{event:?}"));
//! let request = Request::new(vec![Message::user("Name a task in a hiring process.")]);
//! println!("{}", pollster::block_on(model.complete(&request))?.text());
//! # Ok::<(), bpmn_llm::ProviderError>(())
//! ```
//!
//! The first call downloads [SmolLM3-3B](Local::DEFAULT_REPO) and quantises it. Later calls need no network. Decoding
//! is constrained token by token, so that a reply matches the request's schema or grammar. The model's state for the system prompt
//! and the [fixed messages](bpmn_llm::Request::with_fixed_messages) is computed once and cached on disk. Build with
//! `--release`: unoptimised, the model is too slow to use.
//!
//! # `serde_json/preserve_order`
//!
//! This crate depends on `llguidance`, which turns on that feature for the whole build. Every `serde_json::Map` of the
//! host then keeps its keys in the order of insertion, not sorted. No other crate of this family does that.

mod adapter;
mod attention;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod cache;
mod config;
mod decode;
mod download;
mod engine;
mod error;
mod files;
mod hub;
mod local;
mod math;
mod matrix;
mod network;
mod prefixes;
mod progress;
mod quantise;
mod search;
mod source;
mod template;
#[cfg(feature = "_training")]
mod training;
mod vocabulary;
mod weights;

pub use bpmn_llm as llm;
pub use local::Local;
pub use progress::Progress;
#[cfg(feature = "_training")]
#[doc(hidden)]
pub use training::Training;
