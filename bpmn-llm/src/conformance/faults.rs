//! The checks of how a provider reports errors and refusals.

use super::Outcome;
use super::checks::{Verdict, ensure};
use crate::{ErrorKind, Message, Provider, ProviderError, Request, Response, StopReason};

/// Something that goes wrong in a call to a language model. A test stages it for
/// [`Suite::run_faults`](super::Suite::run_faults), usually with a mock server, since a real one cannot be asked to fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// The server says that there are too many requests for now, as with HTTP 429.
    RateLimit,
    /// The server says that the account's credit is used up, which some also do with HTTP 429.
    Quota,
    /// The server is too busy to answer, as with HTTP 503.
    Overloaded,
    /// The server refuses the API key, as with HTTP 401. Give the provider [`Fault::KEY`] as its key, and let the
    /// server's message quote it.
    BadKey,
    /// The server has no model of the requested name.
    UnknownModel,
    /// The prompt does not fit the model's context window.
    ContextFull,
    /// The connection is lost when part of the reply has been sent.
    BrokenReply,
    /// The model declines to answer, or a content filter stops it.
    Refusal,
}

impl Fault {
    /// The API key to use when [`Fault::BadKey`] is staged. The check fails if the provider's error shows it.
    pub const KEY: &'static str = "sk-conformance-0123456789";

    pub(super) const ALL: [Self; 8] = [
        Self::RateLimit,
        Self::Quota,
        Self::Overloaded,
        Self::BadKey,
        Self::UnknownModel,
        Self::ContextFull,
        Self::BrokenReply,
        Self::Refusal,
    ];

    /// Returns the name of this fault's check in a [`Report`](super::Report), such as `rate_limit`.
    pub fn name(self) -> &'static str {
        match self {
            Self::RateLimit => "rate_limit",
            Self::Quota => "quota",
            Self::Overloaded => "overloaded",
            Self::BadKey => "bad_key",
            Self::UnknownModel => "unknown_model",
            Self::ContextFull => "context_full",
            Self::BrokenReply => "broken_reply",
            Self::Refusal => "refusal",
        }
    }

    /// Checks a plain call and a streamed one, since backends often handle their errors apart.
    pub(super) async fn check(self, provider: &dyn Provider) -> Verdict {
        let request = Request::new(vec![Message::user("Name a task.")]);
        self.judge("`complete`", provider.complete(&request).await)?;
        self.judge("`stream`", provider.stream(&request, &mut |_| {}).await)
    }

    fn judge(self, method: &str, outcome: Result<Response, ProviderError>) -> Verdict {
        let error = match outcome {
            Ok(response) if self == Self::Refusal && *response.stop() == StopReason::Refused => return Ok(()),
            Ok(response) => {
                let (text, stop) = (response.text(), response.stop());
                return Err(Outcome::Failed(format!("{method} gave the reply {text:?}, which stopped with {stop:?}")));
            }
            Err(error) => error,
        };
        ensure(!format!("{error:?}").contains(Self::KEY), format!("the error of {method} shows the API key"))?;
        let kind = error.kind();
        let (fits, expected, retryable) = match self {
            Self::RateLimit => (kind == ErrorKind::RateLimit, "the kind RateLimit", true),
            Self::Quota => (kind == ErrorKind::Quota, "the kind Quota", false),
            Self::Overloaded => (matches!(kind, ErrorKind::Http(500..=599)), "the kind Http(5xx)", true),
            Self::BadKey => (kind == ErrorKind::Key, "the kind Key", false),
            Self::UnknownModel => (kind == ErrorKind::UnknownModel, "the kind UnknownModel", false),
            Self::ContextFull => (kind == ErrorKind::ContextFull, "the kind ContextFull", false),
            Self::BrokenReply => (kind == ErrorKind::Unreachable, "the kind Unreachable", true),
            Self::Refusal => (false, "a response that stops with Refused", false),
        };
        ensure(fits, format!("expected {expected}, but {method} failed with {kind:?}: {error}"))?;
        ensure(error.is_retryable() == retryable, format!("`is_retryable` should be {retryable} for {method}: {error}"))
    }
}
