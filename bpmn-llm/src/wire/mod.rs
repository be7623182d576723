//! What a wire format has to say, and the provider that is made from one.

mod exchange;
pub mod json;
pub mod turn;

use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use self::exchange::exchange;
use self::json::{Json, Raw};
use crate::dialect::Derived;
use crate::http::{Failure, Framing};
use crate::{ErrorKind, Message, Request, Response, Schema};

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

    /// The schema in the form that the server enforces, if there is one.
    fn derive(schema: &Schema) -> Option<Derived> {
        Some(Derived::from(schema.clone()))
    }

    fn encode(&self, call: &Call) -> Json;

    fn decode(body: &str, origin: &str) -> Result<Response, Failure>;

    /// A way out that is more exact than the usual one.
    fn advice(_kind: ErrorKind) -> Option<&'static str> {
        None
    }
}

/// Folds a stream into the body that would have come without streaming, so that one decoder serves both.
pub(crate) trait Assembler: Default + Send {
    /// Takes one event's data.
    fn push(&mut self, data: &str) -> Result<Progress, Failure>;
}

/// What one event brought.
#[derive(Default)]
pub(crate) struct Progress {
    /// More of the answer.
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

/// A request with all that is settled before it is encoded.
pub(crate) struct Call<'a> {
    pub request: &'a Request,
    pub model: &'a str,
    pub origin: &'a str,
    /// Replaces the request's own, and may state the schema.
    pub system: Option<String>,
    /// The schema to enforce, in the vendor's dialect.
    pub schema: Option<&'a Schema>,
    pub stream: bool,
    /// The server has asked for `max_completion_tokens` in place of `max_tokens`.
    pub renamed_cap: bool,
}

impl Call<'_> {
    /// The turn as it was received, if it came from this model.
    pub fn raw<'m>(&self, message: &'m Message) -> Option<Raw<'m>> {
        message.raw(self.origin).map(Raw::new).filter(|raw| !raw.is_null())
    }

    /// A name for the fixed beginning of the prompt, which leads a server to the machine that has it cached.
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
        /// Any executor will do. A current Tokio runtime is used, and must have I/O and time enabled; where there is
        /// none, one background thread is started for the whole process. Dropping the future closes the connection.
        ///
        /// A schema that the server cannot enforce, or rejects, is stated in the system text instead.
        ///
        /// No key is read from the environment. The usual proxy variables apply, except to a server on this machine.
        #[derive(Clone)]
        pub struct $name {
            endpoint: $crate::http::Endpoint,
            format: $format,
        }

        impl $name {
            /// The model named `model` on the server at `base_url`.
            ///
            /// # Errors
            ///
            /// [`ErrorKind::Setup`](crate::ErrorKind::Setup) if the URL is not an HTTP one or holds a user name or
            /// password, or if it is HTTPS and the system has no trust store. The server is not contacted.
            pub fn new(base_url: impl AsRef<str>, model: impl Into<String>) -> Result<Self, $crate::ProviderError> {
                use $crate::wire::Format;
                let model = model.into();
                let paths = [false, true].map(|stream| <$format>::path(&model, stream));
                let endpoint = $crate::http::Endpoint::new(<$format>::NAME, model, base_url.as_ref(), paths)?;
                Ok(Self { endpoint, format: Default::default() })
            }

            /// Sends this key with every request, in a header. A blank one counts as none.
            #[must_use]
            pub fn with_api_key(mut self, key: impl Into<String>) -> Self {
                self.endpoint.key = Some($crate::http::Secret::new(&key.into())).filter(|key| !key.is_empty());
                self
            }

            /// Limits one attempt, from connecting to the last byte: 20 minutes by default. One that runs out is not
            /// repeated.
            #[must_use]
            pub fn with_timeout(mut self, timeout: std::time::Duration) -> Self {
                self.endpoint.timeout = timeout;
                self
            }

            /// Sets how often a passing failure, such as a rate limit or a lost connection, is retried: twice by
            /// default. A stream that has handed on text is not retried.
            #[must_use]
            pub fn with_retries(mut self, retries: u32) -> Self {
                self.endpoint.retries = retries;
                self
            }

            /// Limits the bytes of one reply as the server sends them: 64 MiB by default.
            #[must_use]
            pub fn with_max_reply_bytes(mut self, bytes: usize) -> Self {
                self.endpoint.max_reply_bytes = bytes;
                self
            }
        }

        #[$crate::async_trait]
        impl $crate::Provider for $name {
            async fn complete(&self, request: &$crate::Request) -> Result<$crate::Response, $crate::ProviderError> {
                $crate::wire::exchange(&self.endpoint, &self.format, request, false, &mut |_| {}).await
            }

            async fn stream(
                &self,
                request: &$crate::Request,
                sink: &mut $crate::StreamSink<'_>,
            ) -> Result<$crate::Response, $crate::ProviderError> {
                $crate::wire::exchange(&self.endpoint, &self.format, request, true, sink).await
            }

            /// All that the wire format carries. The server or the model may still refuse some of it.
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
                    .field("timeout", &self.endpoint.timeout)
                    .field("retries", &self.endpoint.retries)
                    .finish()
            }
        }
    };
}
pub(crate) use provider;
