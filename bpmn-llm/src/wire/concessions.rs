//! What a request gives up for a server that refuses it, and the memory of that for later calls.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};

use crate::failure::Failure;
use crate::scripted::lock;
use crate::{Effort, Request, Schema};

/// The last phrase is all that Gemini may say of a schema that it rejects.
const ABOUT_SCHEMA: &[&str] = &["schema", "format", "grammar", "mime type", "too many states", "invalid argument"];
const ABOUT_EFFORT: &[&str] = &["think", "reasoning", "effort"];
/// A schema may be made anew for each request, so only the latest are remembered.
const MOST_SCHEMAS: usize = 64;

/// The ways in which a call departs from its request.
#[derive(Clone, Copy, Default)]
pub(crate) struct Concessions {
    /// The limit on output tokens is sent as `max_completion_tokens`.
    pub renamed_cap: bool,
    /// The model always reasons, so [`Effort::Off`] is sent as [`Effort::Low`].
    pub always_reasons: bool,
    /// The schema is described in the system prompt, and is not sent.
    pub described_schema: bool,
}

impl Concessions {
    /// Returns these concessions and the one that the server's `refusal` asks for, or `None` if there is none left to
    /// make.
    pub fn after(self, refusal: &Failure, request: &Request, sent_schema: bool) -> Option<Self> {
        let blames_effort = refusal.mentions(ABOUT_EFFORT) && !refusal.mentions(&["schema"]);
        if !self.renamed_cap && request.max_output_tokens().is_some() && refusal.mentions(&["max_completion_tokens"]) {
            Some(Self { renamed_cap: true, ..self })
        } else if self.effort(request) == Some(Effort::Off) && blames_effort {
            Some(Self { always_reasons: true, ..self })
        } else if sent_schema && refusal.mentions(ABOUT_SCHEMA) {
            Some(Self { described_schema: true, ..self })
        } else {
            None
        }
    }

    /// Returns the effort to send for `request`.
    pub fn effort(self, request: &Request) -> Option<Effort> {
        request.effort().map(|effort| if effort == Effort::Off && self.always_reasons { Effort::Low } else { effort })
    }
}

/// The concessions with which calls to one model have succeeded. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Memory(Arc<Mutex<Learned>>);

#[derive(Default)]
struct Learned {
    renamed_cap: bool,
    always_reasons: bool,
    /// The hashes of the schemas that the server rejected, oldest first.
    rejected: VecDeque<u64>,
}

impl Memory {
    pub fn recall(&self, request: &Request) -> Concessions {
        let learned = lock(&self.0);
        Concessions {
            renamed_cap: learned.renamed_cap,
            always_reasons: learned.always_reasons,
            described_schema: request.schema().is_some_and(|schema| learned.rejected.contains(&hash(schema))),
        }
    }

    /// Call this only after a success, since a vague refusal may have had another cause.
    pub fn keep(&self, request: &Request, concessions: Concessions) {
        let mut learned = lock(&self.0);
        learned.renamed_cap |= concessions.renamed_cap;
        learned.always_reasons |= concessions.always_reasons;
        let rejected = request.schema().filter(|_| concessions.described_schema).map(hash);
        if let Some(rejected) = rejected.filter(|rejected| !learned.rejected.contains(rejected)) {
            if learned.rejected.len() == MOST_SCHEMAS {
                learned.rejected.pop_front();
            }
            learned.rejected.push_back(rejected);
        }
    }
}

fn hash(schema: &Schema) -> u64 {
    let mut hasher = DefaultHasher::new();
    schema.to_string().hash(&mut hasher);
    hasher.finish()
}
