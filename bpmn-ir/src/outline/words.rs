//! The JSON strings by which an outline names kinds of elements and event definitions.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Kind;

#[rustfmt::skip]
const STEP_KINDS: [Kind; 30] = {
    use Kind::*;
    [
        Task, UserTask, ServiceTask, SendTask, ReceiveTask, BusinessRuleTask, ManualTask, ScriptTask, CallActivity,
        SubProcess, Transaction, AdHocSubProcess, StartEvent, EndEvent, IntermediateCatchEvent, IntermediateThrowEvent,
        BoundaryEvent, ExclusiveGateway, ParallelGateway, InclusiveGateway, EventBasedGateway, ComplexGateway,
        DataObjectReference, DataStoreReference, TextAnnotation, Association, Participant, Lane, MessageFlow, Process,
    ]
};

#[rustfmt::skip]
const TRIGGER_KINDS: [Kind; 10] = {
    use Kind::*;
    [
        MessageEventDefinition, TimerEventDefinition, SignalEventDefinition, ConditionalEventDefinition,
        ErrorEventDefinition, EscalationEventDefinition, CompensateEventDefinition, CancelEventDefinition,
        LinkEventDefinition, TerminateEventDefinition,
    ]
};

const NO_TRIGGER: &str = "none";

/// The BPMN type of a [`Step`](super::Step) (the JSON description of one element). It is serialized under the key
/// `type`, as a name such as `"userTask"` or `"pool"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepType(pub Kind);

impl StepType {
    pub(crate) fn is_known(self) -> bool {
        STEP_KINDS.contains(&self.0)
    }

    pub(crate) fn word(self) -> &'static str {
        match self.0 {
            Kind::Participant => "pool",
            Kind::DataObjectReference => "dataObject",
            Kind::DataStoreReference => "dataStore",
            other => other.name(),
        }
    }
}

impl From<Kind> for StepType {
    fn from(kind: Kind) -> Self {
        // What a diagram shows of data is a reference to it.
        Self(match kind {
            Kind::DataObject => Kind::DataObjectReference,
            Kind::DataStore => Kind::DataStoreReference,
            other => other,
        })
    }
}

impl Serialize for StepType {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}

impl<'de> Deserialize<'de> for StepType {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let word = String::deserialize(deserializer)?;
        let known = STEP_KINDS.into_iter().map(Self).find(|kind| kind.word() == word);
        known.ok_or_else(|| D::Error::custom(format!("unknown type `{word}`")))
    }
}

impl JsonSchema for StepType {
    fn schema_name() -> Cow<'static, str> {
        "StepType".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "enum": STEP_KINDS.map(|kind| Self(kind).word())})
    }
}

/// The event definitions of an event in a diagram's [JSON form](super::Outline). They are serialized under the key
/// `eventDefinition`: one name such as `"timerEventDefinition"`, an array of names, or `"none"`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Triggers(pub Vec<Kind>);

impl From<Kind> for Triggers {
    fn from(kind: Kind) -> Self {
        Self(vec![kind])
    }
}

impl Serialize for Triggers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0[..] {
            [] => serializer.serialize_str(NO_TRIGGER),
            [only] => serializer.serialize_str(only.name()),
            _ => serializer.collect_seq(self.0.iter().map(|kind| kind.name())),
        }
    }
}

impl<'de> Deserialize<'de> for Triggers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "an event definition, or a list of them")]
        enum Written {
            One(String),
            Many(Vec<String>),
        }
        let words = match Written::deserialize(deserializer)? {
            Written::One(word) => vec![word],
            Written::Many(words) => words,
        };
        let kind = |word: &String| {
            let known = TRIGGER_KINDS.into_iter().find(|kind| kind.name() == word);
            known.ok_or_else(|| D::Error::custom(format!("unknown event definition `{word}`")))
        };
        words.iter().filter(|word| *word != NO_TRIGGER).map(kind).collect::<Result<_, _>>().map(Self)
    }
}

impl JsonSchema for Triggers {
    fn schema_name() -> Cow<'static, str> {
        "Triggers".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let words = TRIGGER_KINDS.map(Kind::name);
        let one = json_schema!({"type": "string", "enum": words.iter().chain(&[NO_TRIGGER]).collect::<Vec<_>>()});
        json_schema!({"anyOf": [one, {"type": "array", "items": {"type": "string", "enum": words}}]})
    }
}

/// Where an association has arrowheads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Direction {
    /// The association has no arrowheads.
    #[schemars(description = "Nowhere.")]
    None,
    /// The association has an arrowhead at its target.
    #[schemars(description = "At its target.")]
    One,
    /// The association has arrowheads at both ends.
    #[schemars(description = "At both ends.")]
    Both,
}

impl Direction {
    pub(crate) const ALL: [Self; 3] = [Self::None, Self::One, Self::Both];

    pub(crate) fn word(self) -> &'static str {
        ["None", "One", "Both"][self as usize]
    }
}
