//! What was said so far, in a form that a host can store.

use std::fmt::Write;
use std::hash::Hasher;

use serde::{Deserialize, Serialize};

use crate::AnswerKind;

/// Older exchanges are kept for the host, and no longer sent.
const MOST_RECALLED: usize = 8;
/// Of each text that is recalled. The diagram itself shows what came of it.
const LONGEST_RECALLED: usize = 600;

/// The exchanges about one diagram. Save it with serde, and resume it with any provider.
///
/// It holds no diagram and no provider's own data. Each request shows the diagram as it is then, so the model sees what
/// the user has changed in between, and is told whether its last proposal was kept.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    version: Version,
    exchanges: Vec<Exchange>,
}

/// It rises only with a change that older readers would misread. Keys that they can skip need none.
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

/// One request and its answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Exchange {
    pub(crate) request: String,
    pub(crate) kind: AnswerKind,
    pub(crate) text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) changes: Vec<String>,
    /// Fingerprints of the diagram as it was asked about, and as the answer would leave it.
    pub(crate) before: String,
    pub(crate) after: String,
}

impl Exchange {
    /// What the user asked.
    pub fn request(&self) -> &str {
        &self.request
    }

    /// What the model decided to do.
    pub fn kind(&self) -> AnswerKind {
        self.kind
    }

    /// What it said.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What it proposed to change, in words.
    pub fn changes(&self) -> &[String] {
        &self.changes
    }
}

impl Conversation {
    /// Nothing has been said yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// All exchanges, oldest first.
    pub fn exchanges(&self) -> &[Exchange] {
        &self.exchanges
    }

    pub(crate) fn push(&mut self, exchange: Exchange) {
        self.exchanges.push(exchange);
    }

    /// The last exchanges as text for the model, given the fingerprint of the diagram now.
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

/// FNV-1a, which unlike the standard hasher is the same in every release.
pub(crate) fn fingerprint(brief: &str) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(brief.as_bytes());
    format!("{:016x}", hasher.finish())
}
