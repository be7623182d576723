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
//! None is on by default, and without one no HTTP client or async runtime is built.
//!
//! - `compatible`: the `Compatible` provider, for any Chat Completions server. Not available on wasm32.

mod error;
mod message;
mod provider;
mod request;
mod response;
mod schema;

#[cfg(all(feature = "compatible", not(target_arch = "wasm32")))]
mod compatible;
#[cfg(all(feature = "compatible", not(target_arch = "wasm32")))]
mod http;

/// Goes on every `impl Provider`. On wasm32, write `#[async_trait(?Send)]`.
#[doc(no_inline)]
pub use async_trait::async_trait;
#[cfg(all(feature = "compatible", not(target_arch = "wasm32")))]
pub use compatible::Compatible;
pub use error::{ErrorKind, ProviderError};
pub use message::{Image, Message, Part, Role, ToolCall, ToolResult};
pub use provider::{Capabilities, Provider, StreamEvent, StreamSink};
pub use request::{Effort, Request, Tool};
pub use response::{Response, StopReason, Usage};
pub use schema::Schema;
