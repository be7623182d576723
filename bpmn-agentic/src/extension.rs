//! The extension, as the core crates see it.

use bpmn_ir::{Check, Decoration, Element, Example, Extension, Handle, Kind, ModelError, Transaction, json};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::paths::mode_of_split;
use crate::{Governance, Mode, NAMESPACE, Profile, Reflection, Strategy, notation, xml};

/// The extension that adds AI agents to BPMN models. Register it with [`Extensions::with`](bpmn_ir::Extensions::with).
/// It also implements [`Check`] for its validation rules, and deserialises from the `[extensions.agentic]` table of a
/// `bpmn.toml`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Settings")]
#[must_use]
pub struct Agentic {
    pub(crate) trust_threshold: u8,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Settings {
    trust_threshold: Option<Value>,
}

impl TryFrom<Settings> for Agentic {
    type Error = &'static str;

    fn try_from(settings: Settings) -> Result<Self, Self::Error> {
        let Some(threshold) = settings.trust_threshold else { return Ok(Self::new()) };
        let threshold = threshold.as_u64().and_then(|number| u8::try_from(number).ok()).filter(|&number| number <= 100);
        threshold
            .map(|trust_threshold| Self { trust_threshold })
            .ok_or("`trust-threshold` is a whole number from 0 to 100")
    }
}

impl Agentic {
    /// Creates the plug-in that adds AI agents to BPMN models. By default its validation warns of results that no
    /// person checks and that have less than a 70% chance of being right.
    pub fn new() -> Self {
        Self { trust_threshold: 70 }
    }

    /// Sets the threshold, from 0 to 100, of the warning `agentic-low-trust`. It is given if agents' results reach an
    /// end event with a lower chance of being right and no human has checked them. 0 turns the warning off.
    pub fn with_trust_threshold(mut self, threshold: u8) -> Self {
        self.trust_threshold = threshold;
        self
    }
}

impl Default for Agentic {
    fn default() -> Self {
        Self::new()
    }
}

impl Extension for Agentic {
    fn namespace(&self) -> &str {
        NAMESPACE
    }

    fn key(&self) -> &str {
        "agentic"
    }

    fn schema(&self) -> Value {
        let words = |words: &[&str], about: &str| json!({"type": "string", "enum": words, "description": about});
        json!({
            "type": "object",
            "description": "Makes a lane an AI agent, a task an agent's, or a parallel or inclusive gateway or a message flow part of a collaboration of agents. null ends that.",
            "properties": {
                "role": {"type": "string", "description": "Of a lane: worker, manager, or another word."},
                "reflection": words(Reflection::WORDS, "Of a task: who reviews the result."),
                "collaboration": words(Mode::WORDS, "Of a split, or a message flow to the agents."),
                "strategy": words(Strategy::WORDS, "Of a join, or a message flow back. On a split it goes to the join. The first 3 suit voting, the next 2 role, those 5 debate, the last 2 competition."),
                "trust": {"type": "integer", "minimum": 0, "maximum": 100},
                "merges": {"type": "boolean", "description": "Whether a gateway is the join."},
                "copies": {"type": "integer", "minimum": 1, "maximum": u32::MAX, "description": "Of a lane's agent."},
                "agent_diagram": {"type": "string"},
                "governance": {"type": "string", "description": "Of a join: a policy text."},
            },
            "propertyOrdering": ["role", "reflection", "collaboration", "strategy", "trust", "merges", "copies", "agent_diagram", "governance"],
            "additionalProperties": false,
        })
    }

    fn read(&self, element: Element<'_>) -> Option<Value> {
        let mut profile = xml::read(element)?;
        // A merge only repeats the mode of its split.
        let repeats = |mode| element.cast().and_then(mode_of_split) == Some(mode);
        profile.mode = profile.mode.filter(|&mode| !profile.merges() || !repeats(mode));
        let mut value = json!(profile);
        for (field, text) in xml::faults(element) {
            let is_numeric = matches!(field.values, xml::Values::Range(..));
            value[field.key] = text.trim().parse::<i64>().ok().filter(|_| is_numeric).map_or(text.into(), Value::from);
        }
        Some(value)
    }

    fn write(&self, tx: &mut Transaction<'_>, element: Handle, value: &Value) -> Result<(), ModelError> {
        if value.is_null() {
            return xml::remove(tx, element);
        }
        json::decode::<Profile>(value, &self.schema())?.write(tx, element)
    }

    fn brief(&self, element: Element<'_>) -> Option<String> {
        let value = self.read(element)?;
        let word = |key: &&str| match value.get(key)? {
            Value::String(word) if word.chars().all(|c| c.is_alphanumeric() || c == '-') => {
                Some(format!("{key}={word}"))
            }
            other => Some(format!("{key}={other}")),
        };
        let mut words: Vec<_> =
            ["role", "reflection", "collaboration", "strategy", "trust", "copies"].iter().filter_map(word).collect();
        if let Some(text) = value["governance"].as_str().filter(|text| !text.trim().is_empty()) {
            let summary = Governance::parse(text)
                .map_or_else(|error| format!("faulty in line {}", error.line()), |it| it.to_string());
            words.push(format!("policy={}", Value::from(summary)));
        }
        Some(if words.is_empty() { "agentic".to_owned() } else { format!("agentic({})", words.join(" ")) })
    }

    fn checks(&self) -> Vec<Box<dyn Check>> {
        vec![Box::new(self.clone())]
    }

    fn decorations(&self, element: Element<'_>) -> Vec<Decoration> {
        xml::read(element).map(|profile| notation::decorations(element, &profile)).unwrap_or_default()
    }

    fn keywords(&self) -> Vec<String> {
        let words = "agentic|agents|an agent|ai agent|manager agent|worker agent|llm|trust|reflect|majority|minority|leader driven|debate|compete|competition|most complete";
        words.split('|').map(str::to_owned).collect()
    }

    fn examples(&self) -> Vec<Example> {
        let examples = [
            (
                Kind::Lane,
                "Translator",
                "The translator is an AI agent, a worker that we trust 75.",
                json!({"role": "worker", "trust": 75}),
            ),
            (
                Kind::Task,
                "Write summary",
                "Use cross reflection for writing the summary.",
                json!({"reflection": "cross"}),
            ),
            (
                Kind::ParallelGateway,
                "Gather ideas",
                "At Gather ideas the agents debate, and the majority decides.",
                json!({"collaboration": "debate", "strategy": "majority"}),
            ),
        ];
        examples.map(|(kind, label, request, value)| Example::new(kind, label, request, value)).into()
    }
}
