//! The trait that each wire format implements, and the macro that makes a provider from one.

mod concessions;
mod exchange;
pub mod json;
pub mod turn;

use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use self::concessions::Memory;
pub(crate) use self::exchange::exchange;
use self::json::{Json, Raw};
use crate::failure::Failure;
use crate::http::Framing;
use crate::{AdaptedSchema, Effort, ErrorKind, Message, Request, Response, Schema};

/// A vendor's wire format: pure mappings from a request to a body, and from a reply to a response.
pub(crate) trait Format: Sync {
    const NAME: &'static str;
    /// The header that carries the key, and what comes before the key in it.
    const KEY_HEADER: (&'static str, &'static str) = ("authorization", "Bearer ");
    const FRAMING: Framing = Framing::ServerSentEvents;
    /// Whether even an enforced schema is stated in the system text.
    const STATES_SCHEMA: bool = false;

    type Assembler: Assembler;

    fn path(model: &str, stream: bool) -> String;

    fn version_header(_request: &Request) -> Option<(&'static str, &'static str)> {
        None
    }

    /// Returns the schema in the vendor's subset of JSON Schema, or `None` if the server cannot enforce it.
    fn adapt(schema: &Schema) -> Option<AdaptedSchema> {
        Some(AdaptedSchema::from(schema.clone()))
    }

    fn encode(&self, call: &Call) -> Json;

    fn decode(body: &str, origin: &str) -> Result<Response, Failure>;

    /// Returns advice that is more exact than the default for this kind of error.
    fn advice(_kind: ErrorKind) -> Option<&'static str> {
        None
    }
}

/// Folds a stream into the body that would have come without streaming, so that one decoder serves both.
pub(crate) trait Assembler: Default + Send {
    /// Takes one event's data.
    fn push(&mut self, data: &str) -> Result<Progress, Failure>;
}

/// What one event of a stream adds to the reply.
#[derive(Default)]
pub(crate) struct Progress {
    /// The next piece of the reply's text.
    pub text: String,
    /// The whole reply, if this was the end marker.
    pub body: Option<Json>,
}

impl Progress {
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), body: None }
    }

    pub fn end(body: Json) -> Self {
        Self { text: String::new(), body: Some(body) }
    }
}

/// A request, with the settings for one attempt to send it.
pub(crate) struct Call<'a> {
    pub request: &'a Request,
    pub model: &'a str,
    pub origin: &'a str,
    /// The system prompt to send. It replaces the request's own, and may describe the schema.
    pub system: Option<String>,
    /// The schema to enforce, in the vendor's dialect.
    pub schema: Option<&'a Schema>,
    /// The effort to send, which replaces the request's own.
    pub effort: Option<Effort>,
    pub stream: bool,
    /// The server has asked for `max_completion_tokens` in place of `max_tokens`.
    pub renamed_cap: bool,
}

impl Call<'_> {
    /// Returns the message as the server sent it, if it came from this model.
    pub fn raw<'m>(&self, message: &'m Message) -> Option<Raw<'m>> {
        message.raw(self.origin).map(Raw::new).filter(|raw| !raw.is_null())
    }

    /// Returns a hash of the prompt's fixed prefix, by which a server routes the call to a machine that has it cached.
    pub fn cache_key(&self) -> Option<String> {
        let fixed = &self.request.messages()[..self.request.fixed_messages()];
        (self.system.is_some() || !fixed.is_empty()).then(|| {
            let mut hasher = DefaultHasher::new();
            (&self.system, fixed.iter().map(Message::text).collect::<Vec<_>>()).hash(&mut hasher);
            format!("{:016x}", hasher.finish())
        })
    }
}

/// Declares the public provider for a `Format`.
macro_rules! provider {
    ($(#[$doc:meta])* $name:ident($format:ty)) => {
        $(#[$doc])*
        ///
        /// The provider works with any async executor. It uses the current Tokio runtime, which must have I/O and time
        /// enabled; if there is none, it starts one background thread for the whole process. Dropping a call's future
        /// closes its connection.
        ///
        /// If the server cannot enforce a request's schema, or rejects it, the schema is described in the system prompt
        /// instead. If the model cannot turn its reasoning off, it is asked for the lowest effort. The provider and its
        /// clones remember what the server refused, so that only the first call pays for it.
        ///
        /// No key is read from the environment. The usual proxy variables apply, except to a server on this machine.
        #[derive(Clone)]
        #[must_use]
        pub struct $name {
            pub(crate) endpoint: $crate::http::Endpoint,
            format: $format,
        }

        impl $name {
            /// Creates a provider for the language model named `model` on the server at `base_url`. The server is not
            /// contacted.
            ///
            /// # Errors
            ///
            /// Returns [`ErrorKind::Setup`](crate::ErrorKind::Setup) if `base_url` is not an HTTP or HTTPS URL, if it
            /// holds a user name or password, or if it is HTTPS and the system has no trust store.
            pub fn new(base_url: impl AsRef<str>, model: impl Into<String>) -> Result<Self, $crate::ProviderError> {
                use $crate::wire::Format;
                let model = model.into();
                let paths = [false, true].map(|stream| <$format>::path(&model, stream));
                let endpoint = $crate::http::Endpoint::new(<$format>::NAME, model, base_url.as_ref(), paths)?;
                Ok(Self { endpoint, format: Default::default() })
            }

            /// Sets the API key, which is sent in a header of every request. A blank key counts as none.
            pub fn with_api_key(mut self, key: impl Into<String>) -> Self {
                self.endpoint.key = Some($crate::secret::Secret::new(&key.into())).filter(|key| !key.is_empty());
                self
            }

            /// Adds an HTTP header to every request, such as `anthropic-workspace-id` or a gateway's token. It replaces
            /// any header of the same name. Its value is kept out of errors, as a key is. If the name or the value is
            /// not valid in HTTP, calls fail with [`ErrorKind::Setup`](crate::ErrorKind::Setup).
            pub fn with_header(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
                self.endpoint.headers.push(name.as_ref(), value.as_ref());
                self
            }

            /// Sets the time limit for one attempt at a call, from connecting to the last byte of the reply. The
            /// default is 20 minutes. An attempt that times out is not retried.
            pub fn with_timeout(mut self, timeout: std::time::Duration) -> Self {
                self.endpoint.limits.timeout = timeout;
                self
            }

            /// Sets how many times a call is retried after a transient failure, such as a rate limit or a lost
            /// connection. The default is 2. A stream that has already delivered text is not retried; for that,
            /// set 0 here and wrap the provider in [`Retry`](crate::Retry).
            pub fn with_retries(mut self, retries: u32) -> Self {
                self.endpoint.limits.retries = retries;
                self
            }

            /// Sets the largest HTTP response body that is accepted from the server, in bytes. The default is 64 MiB.
            pub fn with_max_reply_bytes(mut self, bytes: usize) -> Self {
                self.endpoint.limits.max_reply_bytes = bytes;
                self
            }
        }

        #[$crate::async_trait]
        impl $crate::Provider for $name {
            async fn complete(&self, request: &$crate::Request) -> Result<$crate::Response, $crate::ProviderError> {
                $crate::wire::exchange(&self.endpoint, &self.format, request).complete(request).await
            }

            async fn stream(
                &self,
                request: &$crate::Request,
                sink: &mut $crate::StreamSink<'_>,
            ) -> Result<$crate::Response, $crate::ProviderError> {
                $crate::wire::exchange(&self.endpoint, &self.format, request).stream(request, sink).await
            }

            /// Reports support for JSON Schema replies, tool calls and images, since this provider's API has all three.
            /// A particular server or language model may still refuse some.
            fn capabilities(&self) -> $crate::Capabilities {
                $crate::Capabilities::default().with_schema(true).with_tools(true).with_images(true)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name))
                    .field("url", &self.endpoint.address())
                    .field("model", &self.endpoint.model)
                    .field("has_key", &self.endpoint.key.is_some())
                    .field("timeout", &self.endpoint.limits.timeout)
                    .field("retries", &self.endpoint.limits.retries)
                    .finish()
            }
        }
    };
}
pub(crate) use provider;
