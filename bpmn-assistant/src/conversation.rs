//! What was said so far, in a form that a host can store.

use std::fmt::Write;
use std::hash::Hasher;

use serde::{Deserialize, Serialize};

use crate::AnswerKind;

/// How many recent exchanges go into the prompt. Older ones are only kept for the host.
const MOST_RECALLED: usize = 8;
/// The maximum number of characters of each earlier text in the prompt. The diagram itself shows the outcome.
const LONGEST_RECALLED: usize = 600;

/// The history of requests and answers about one diagram. It can be saved with serde and resumed with any provider.
///
/// It holds neither the diagram nor provider-specific data. Each request sends the current diagram, so the language
/// model sees the user's own edits, and is told if the change that it last proposed was not accepted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    version: Version,
    exchanges: Vec<Exchange>,
}

/// The version of the stored format. It increases only with a change that older readers would misread, and not for new
/// keys that they can skip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32")]
struct Version(u32);

impl Default for Version {
    fn default() -> Self {
        Self(1)
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        let known = Some(Self(number)).filter(|version| *version == Self::default());
        known.ok_or_else(|| format!("the conversation is of version {number}, which needs a newer release"))
    }
}

/// One entry of a [`Conversation`]: a user's request and the assistant's answer to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    pub(crate) request: String,
    pub(crate) kind: AnswerKind,
    pub(crate) text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) changes: Vec<String>,
    /// The commands of the readings that a question offered.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) readings: Vec<String>,
    /// Fingerprints of the diagram as it was asked about, and as the answer would leave it.
    pub(crate) before: String,
    pub(crate) after: String,
}

impl Exchange {
    /// Returns the text of the user's request.
    pub fn request(&self) -> &str {
        &self.request
    }

    /// Returns whether the assistant answered, asked a clarifying question, or proposed an edit or a new process.
    pub fn kind(&self) -> AnswerKind {
        self.kind
    }

    /// Returns the text of the assistant's answer, which may be empty if it proposed a change.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns a description of each change that the assistant proposed in this exchange.
    pub fn changes(&self) -> &[String] {
        &self.changes
    }
}

impl Conversation {
    /// Creates an empty conversation.
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns all requests of this conversation with their answers, oldest first.
    pub fn exchanges(&self) -> &[Exchange] {
        &self.exchanges
    }

    pub(crate) fn push(&mut self, exchange: Exchange) {
        self.exchanges.push(exchange);
    }

    /// If `text` is the number of a reading that the last answer offered, returns the request that it answered and that
    /// reading. `now` is the fingerprint of the current diagram, which must not have changed since.
    pub(crate) fn picked(&self, text: &str, now: &str) -> Option<(String, String)> {
        let last = self.exchanges.last().filter(|last| last.before == now)?;
        let number: usize = text.trim().trim_end_matches('.').parse().ok()?;
        Some((last.request.clone(), last.readings.get(number.checked_sub(1)?)?.clone()))
    }

    /// Formats the recent exchanges for the prompt. `now` is the fingerprint of the current diagram.
    pub(crate) fn recall(&self, now: &str) -> String {
        let recent = &self.exchanges[self.exchanges.len().saturating_sub(MOST_RECALLED)..];
        let clipped = |text: &str| {
            let text: String = text.chars().take(LONGEST_RECALLED).collect();
            serde_json::Value::from(text).to_string()
        };
        let states = recent.iter().skip(1).map(|exchange| exchange.before.as_str()).chain([now]);
        let mut text = String::new();
        for (exchange, next) in recent.iter().zip(states) {
            _ = writeln!(text, "User: {}", clipped(&exchange.request));
            if !exchange.text.is_empty() {
                _ = writeln!(text, "You: {}", clipped(&exchange.text));
            }
            if !exchange.changes.is_empty() {
                _ = writeln!(text, "You proposed: {}", clipped(&exchange.changes.join("; ")));
            }
            text += match next {
                _ if next == exchange.after => "",
                _ if next == exchange.before => "The user did not keep that.\n",
                _ => "Then the user changed the diagram by hand.\n",
            };
        }
        text
    }
}

/// Hashes a brief with FNV-1a, which unlike the standard hasher is the same in every Rust release.
pub(crate) fn fingerprint(brief: &str) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(brief.as_bytes());
    format!("{:016x}", hasher.finish())
}
