//! The XML elements that hold settings on behalf of one BPMN element.

use bpmn_ir::{Element, Event, Kind, Pool};
use serde::{Deserialize, Serialize};

/// The XML element that holds an engine setting of a BPMN element: the element itself, or something that belongs to it
/// and has no entry of its own in an outline (the diagram as nested JSON).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// The BPMN element itself.
    #[default]
    Element,
    /// The loop characteristics of an activity that repeats.
    Loop,
    /// The first event definition of an event.
    EventDefinition,
    /// The message, signal, error or escalation that an event or task refers to.
    EventReference,
    /// The condition of a flow or conditional event, or the time of a timer.
    Expression,
    /// The process of a pool.
    Process,
    /// The root element of the file, for the only process of a file without pools.
    Definitions,
}

impl Part {
    pub(crate) const ALL: [Self; 7] = [
        Self::Element,
        Self::Loop,
        Self::EventDefinition,
        Self::EventReference,
        Self::Expression,
        Self::Process,
        Self::Definitions,
    ];

    /// Finds the XML element that this variant names within a BPMN element, such as a task's loop characteristics.
    pub fn of(self, element: Element<'_>) -> Option<Element<'_>> {
        let definition = || element.cast::<Event<'_>>()?.triggers().next();
        match self {
            Self::Element => Some(element),
            Self::Loop if element.kind().is_activity() => element
                .child(Kind::MultiInstanceLoopCharacteristics)
                .or_else(|| element.child(Kind::StandardLoopCharacteristics)),
            Self::EventDefinition => definition().map(Into::into),
            Self::EventReference if element.kind().is_task() => element.target_of("messageRef"),
            Self::EventReference => definition()?.subject(),
            Self::Expression if element.kind() == Kind::SequenceFlow => element.child(Kind::ConditionExpression),
            Self::Expression => definition()?.children().find(|part| {
                matches!(part.kind(), Kind::Condition | Kind::TimeDate | Kind::TimeDuration | Kind::TimeCycle)
            }),
            Self::Process => element.cast::<Pool<'_>>()?.process().map(Into::into),
            Self::Definitions if element.kind() == Kind::Process => {
                let model = element.model();
                (model.pools().next().is_none() && model.processes().nth(1).is_none()).then(|| model.root())
            }
            Self::Loop | Self::Definitions => None,
        }
    }

    pub(crate) fn is_element(&self) -> bool {
        *self == Self::Element
    }

    /// Says what an element lacks if it does not have this part, and which field of a step adds that.
    pub(crate) fn lacked(self) -> &'static str {
        match self {
            Self::Loop => "a `loop`",
            Self::EventDefinition => "an `eventDefinition`",
            Self::EventReference => "an `event_reference`",
            Self::Expression => "a condition or timer",
            Self::Element | Self::Process => "a `process`",
            Self::Definitions => "to be the only process of a file without pools",
        }
    }
}
