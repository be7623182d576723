//! One interface to language models, whether they run behind HTTP or in the process.
//!
//! ```
//! use bpmn_llm::{Message, Provider, ProviderError, Request, Response, async_trait};
//!
//! /// A backend that only turns text into text.
//! struct Shout;
//!
//! #[async_trait]
//! impl Provider for Shout {
//!     async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
//!         Ok(Response::new(request.to_prompt().to_uppercase()))
//!     }
//! }
//!
//! let provider: Box<dyn Provider> = Box::new(Shout);
//! let request = Request::new(vec![Message::user("Name a task.")]);
//! let response = pollster::block_on(provider.complete(&request))?;
//! assert_eq!(response.text(), "USER: NAME A TASK.\n\nASSISTANT:");
//! # Ok::<(), ProviderError>(())
//! ```
//!
//! A [`Provider`] answers a [`Request`] with a [`Response`] or a [`ProviderError`]. A reply that was cut off or
//! refused is still a response, so look at [`Response::stop`] before parsing it.
//!
//! # Features
//!
//! No feature is on by default. Without one, no HTTP client or async runtime is built.
//!
//! Each of `openai`, `anthropic`, `gemini`, `fireworks`, `ollama` and `compatible` (any Chat Completions server) adds
//! the provider of that name. They are not available on wasm32.
//!
//! # Writing a backend
//!
//! [`ErrorReply`] turns an HTTP error into a [`ProviderError`], and [`Dialect`] rewrites a schema for a vendor.
//! [`Provider::wrap`] adds [`Retry`], [`Fallback`], [`Headroom`] or a [`Middleware`] of your own. None of these needs a
//! feature.
//!
//! # Testing
//!
//! [`conformance`] checks an implementation of [`Provider`]. [`Scripted`] stands in for a model. [`Recorder`] records
//! the replies of a real model, and [`Replay`] repeats them.

// The providers share helpers, and no one of them needs them all.
#![cfg_attr(
    all(
        feature = "_http",
        not(all(
            feature = "anthropic",
            feature = "compatible",
            feature = "fireworks",
            feature = "gemini",
            feature = "ollama",
            feature = "openai"
        ))
    ),
    allow(dead_code, unused_imports, unused_macros)
)]

mod cassette;
pub mod conformance;
mod dialect;
mod error;
mod error_reply;
mod failure;
mod grammar;
mod message;
mod middleware;
mod provider;
mod request;
mod response;
mod schema;
mod scripted;
mod secret;
mod value;

#[cfg(all(feature = "anthropic", not(target_arch = "wasm32")))]
mod anthropic;
#[cfg(all(any(feature = "compatible", feature = "fireworks"), not(target_arch = "wasm32")))]
mod chat;
#[cfg(all(feature = "compatible", not(target_arch = "wasm32")))]
mod compatible;
#[cfg(all(feature = "fireworks", not(target_arch = "wasm32")))]
mod fireworks;
#[cfg(all(feature = "gemini", not(target_arch = "wasm32")))]
mod gemini;
#[cfg(all(feature = "_http", not(target_arch = "wasm32")))]
mod http;
#[cfg(all(feature = "ollama", not(target_arch = "wasm32")))]
mod ollama;
#[cfg(all(feature = "openai", not(target_arch = "wasm32")))]
mod openai;
#[cfg(all(feature = "_http", not(target_arch = "wasm32")))]
mod service;
#[cfg(all(feature = "_transport", not(target_arch = "wasm32")))]
#[doc(hidden)]
pub mod transport;
#[cfg(all(feature = "_http", not(target_arch = "wasm32")))]
mod wire;

#[cfg(all(feature = "anthropic", not(target_arch = "wasm32")))]
pub use anthropic::Anthropic;
/// The attribute that every `impl Provider` block needs. On wasm32, write `#[async_trait(?Send)]`.
#[doc(no_inline)]
pub use async_trait::async_trait;
pub use cassette::{Cassette, Recorder, Replay};
#[cfg(all(feature = "compatible", not(target_arch = "wasm32")))]
pub use compatible::Compatible;
pub use dialect::{AdaptedSchema, Dialect, NullFilter};
pub use error::{ErrorKind, ProviderError};
pub use error_reply::ErrorReply;
#[cfg(all(feature = "fireworks", not(target_arch = "wasm32")))]
pub use fireworks::Fireworks;
#[cfg(all(feature = "gemini", not(target_arch = "wasm32")))]
pub use gemini::Gemini;
pub use grammar::Grammar;
pub use message::{Image, Message, Part, Role, ToolCall, ToolResult};
pub use middleware::{Fallback, Headroom, Middleware, Next, Retry, Timer, Wrapped};
#[cfg(all(feature = "ollama", not(target_arch = "wasm32")))]
pub use ollama::Ollama;
#[cfg(all(feature = "openai", not(target_arch = "wasm32")))]
pub use openai::OpenAi;
pub use provider::{Capabilities, Provider, StreamEvent, StreamSink};
pub use request::{Effort, Request, Tool};
pub use response::{Candidate, Response, StopReason, Usage};
pub use schema::Schema;
pub use scripted::Scripted;
/// The `serde_json` crate, re-exported because [`Schema`] and [`Tool`] take its `Value`.
pub use serde_json;
#[cfg(all(feature = "_http", not(target_arch = "wasm32")))]
pub use service::{Connection, Service};
