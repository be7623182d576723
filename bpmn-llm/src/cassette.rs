//! Recording a provider's calls, and replaying them without it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::scripted::lock;
use crate::{Capabilities, Effort, ErrorKind, Provider, ProviderError, Request, Response, StreamSink};

const VERSION: u32 = 1;
/// How many characters the error for an unrecorded request quotes from each side.
const QUOTED: usize = 80;
/// How many of the quoted characters come before the first difference.
const LEAD: usize = 20;

/// The calls to a language model that a [`Recorder`] recorded, for a [`Replay`] to answer from. Store a cassette with
/// serde, in a self-describing format such as JSON.
///
/// A cassette holds prompts, replies and errors in full. It holds no API keys or URLs, unless those texts mention them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cassette {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    capabilities: Capabilities,
    calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Call {
    request: Value,
    #[serde(flatten, with = "Outcome")]
    outcome: Result<Response, ProviderError>,
}

/// How a result is stored.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Result<Response, ProviderError>")]
enum Outcome {
    #[serde(rename = "response")]
    Ok(Response),
    #[serde(rename = "error")]
    Err(ProviderError),
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        VERSION => Ok(VERSION),
        other => {
            Err(D::Error::custom(format_args!("the cassette is of version {other}, not {VERSION}; record it again")))
        }
    }
}

/// A provider that forwards calls to another provider, and records each request and its outcome for a [`Cassette`].
/// Clones share the recording.
///
/// ```
/// use bpmn_llm::{Message, Provider, Recorder, Replay, Request, Scripted};
///
/// let request = Request::new(vec![Message::user("Name a task.")]);
/// let recorder = Recorder::new(Scripted::new().with_text("Pack"));
/// pollster::block_on(recorder.complete(&request))?;
/// let saved = serde_json::to_string(&recorder.cassette())?;
///
/// let replay = Replay::new(serde_json::from_str(&saved)?);
/// assert_eq!(pollster::block_on(replay.complete(&request))?.text(), "Pack");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Recorder<P> {
    provider: Arc<P>,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl<P: Provider> Recorder<P> {
    /// Wraps `provider`, and starts an empty recording of its calls.
    pub fn new(provider: P) -> Self {
        Self { provider: Arc::new(provider), calls: Arc::default() }
    }

    /// Returns the requests and outcomes recorded so far, including failed calls, as a [`Cassette`] that can be saved
    /// and replayed. Calls that are still running are left out.
    pub fn cassette(&self) -> Cassette {
        Cassette { version: VERSION, capabilities: self.capabilities(), calls: lock(&self.calls).clone() }
    }

    fn keep(&self, request: &Request, outcome: Result<Response, ProviderError>) -> Result<Response, ProviderError> {
        lock(&self.calls).push(Call { request: describe(request), outcome: outcome.clone() });
        outcome
    }
}

impl<P> Clone for Recorder<P> {
    fn clone(&self) -> Self {
        Self { provider: Arc::clone(&self.provider), calls: Arc::clone(&self.calls) }
    }
}

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
impl<P: Provider> Provider for Recorder<P> {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        self.keep(request, self.provider.complete(request).await)
    }

    async fn stream(&self, request: &Request, sink: &mut StreamSink<'_>) -> Result<Response, ProviderError> {
        self.keep(request, self.provider.stream(request, sink).await)
    }

    fn capabilities(&self) -> Capabilities {
        self.provider.capabilities()
    }
}

/// A provider that answers from the recorded calls in a [`Cassette`], without a language model. Each recorded call is
/// used once, to answer a request equal to the recorded one. Clones share the calls that are left.
///
/// Any other request fails with an error that says how it differs from the next recorded one.
#[derive(Clone, Debug)]
pub struct Replay {
    capabilities: Capabilities,
    unused: Arc<Mutex<Vec<Call>>>,
}

impl Replay {
    /// Creates a provider that answers from the language model calls recorded in `cassette`. It reports the same
    /// optional features, such as tools and images, as the provider that was recorded.
    pub fn new(cassette: Cassette) -> Self {
        Self { capabilities: cassette.capabilities, unused: Arc::new(Mutex::new(cassette.calls)) }
    }

    /// Returns how many recorded calls have not been replayed yet.
    pub fn remaining(&self) -> usize {
        lock(&self.unused).len()
    }
}

#[cfg_attr(not(target_arch = "wasm32"), async_trait)]
#[cfg_attr(target_arch = "wasm32", async_trait(?Send))]
impl Provider for Replay {
    async fn complete(&self, request: &Request) -> Result<Response, ProviderError> {
        let earlier = request.without_supplement().as_ref().map(describe);
        let (request, mut unused) = (describe(request), lock(&self.unused));
        if let Some(index) =
            unused.iter().position(|call| call.request == request || Some(&call.request) == earlier.as_ref())
        {
            return unused.remove(index).outcome;
        }
        let detail = match unused.first() {
            Some(next) => difference("request", &next.request, &request),
            None => "every recorded call has been used".into(),
        };
        Err(ProviderError::new("replay", "cassette", ErrorKind::Other, detail)
            .with_advice("Record the cassette again."))
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }
}

/// Returns the parts of a request that can change its reply. Schemas are stored as text because their order matters,
/// and the temperature because it must stay exact.
fn describe(request: &Request) -> Value {
    let tools = request.tools().iter().map(|tool| {
        json!({"name": tool.name(), "description": tool.description(), "parameters": tool.parameters().to_string()})
    });
    let mut described = json!({
        "system": request.system(),
        "messages": request.messages(),
        "tools": tools.collect::<Value>(),
        "schema": request.schema().map(ToString::to_string),
        "grammar": request.grammar().map(|grammar| [grammar.name(), grammar.lark()]),
        "candidates": request.candidates(),
        "max_output_tokens": request.max_output_tokens(),
        "temperature": request.temperature().map(|temperature| temperature.to_string()),
        "effort": request.effort().map(Effort::word),
    });
    // What is not set is left out, so that old cassettes still match once a request has more options.
    if let Some(options) = described.as_object_mut() {
        options.retain(|_, value| !value.is_null());
    }
    described
}

/// Describes the first place where two unequal values differ.
fn difference(path: &str, recorded: &Value, asked: &Value) -> String {
    let inner = match (recorded, asked) {
        (Value::Object(old), Value::Object(new)) => BTreeSet::from_iter(old.keys().chain(new.keys()))
            .into_iter()
            .find(|key| recorded[key] != asked[key])
            .map(|key| difference(&format!("{path}.{key}"), &recorded[key], &asked[key])),
        (Value::Array(old), Value::Array(new)) => (0..old.len().max(new.len()))
            .find(|index| recorded[index] != asked[index])
            .map(|index| difference(&format!("{path}[{index}]"), &recorded[index], &asked[index])),
        _ => None,
    };
    inner.unwrap_or_else(|| {
        let (old, new) = (recorded.to_string(), asked.to_string());
        let start = old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count().saturating_sub(LEAD);
        let quote = |text: &str| text.chars().skip(start).take(QUOTED).collect::<String>();
        format!("{path} was recorded as `{}` but is `{}`", quote(&old), quote(&new))
    })
}
