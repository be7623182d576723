//! Events and what triggers them.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Element, FlowNode, Kind};

view! {
    /// An event. [`Element::kind`] tells where in the flow it stands.
    Event: FlowNode, "an event", Kind::is_event
}

impl<'m> Event<'m> {
    /// Its event definitions, whether written inside it or shared. A plain event has none.
    pub fn triggers(self) -> impl Iterator<Item = Trigger<'m>> {
        let shared = |child: Element<'m>| {
            if child.kind() == Kind::EventDefinitionRef { child.text_target() } else { Some(child) }
        };
        self.children().filter_map(shared).filter_map(Element::cast)
    }

    /// Its first trigger of a kind, such as [`Kind::TimerEventDefinition`].
    pub fn trigger(self, kind: Kind) -> Option<Trigger<'m>> {
        self.triggers().find(|trigger| trigger.kind() == kind)
    }

    /// The activity that a boundary event is attached to.
    pub fn host(self) -> Option<FlowNode<'m>> {
        self.target_of("attachedToRef")?.cast()
    }

    /// Whether a boundary event, or the start of an event sub-process, stops what was running.
    pub fn is_interrupting(self) -> bool {
        self.flag(if self.kind() == Kind::BoundaryEvent { "cancelActivity" } else { "isInterrupting" }) != Some(false)
    }
}

view! {
    /// An event definition. [`Element::kind`] tells which of the ten.
    Trigger: Element, "an event definition", Kind::is_trigger
}

/// How a timer gives its time, in ISO 8601.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TimerKind {
    /// A length of time: `P3D`.
    Duration,
    /// A point in time: `2027-01-31T09:00:00Z`.
    Date,
    /// A repeating interval: `R3/PT1H`.
    Cycle,
}

impl TimerKind {
    pub(crate) const PARTS: [(Self, Kind); 3] =
        [(Self::Duration, Kind::TimeDuration), (Self::Date, Kind::TimeDate), (Self::Cycle, Kind::TimeCycle)];
}

impl<'m> Trigger<'m> {
    /// When a timer fires.
    pub fn timer(self) -> Option<(TimerKind, Cow<'m, str>)> {
        TimerKind::PARTS.into_iter().find_map(|(kind, part)| Some((kind, self.text_of(part)?)))
    }

    /// The condition of a conditional event.
    pub fn condition(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::Condition)
    }

    /// The message, signal, error or escalation that it throws or catches.
    pub fn subject(self) -> Option<Element<'m>> {
        ["messageRef", "signalRef", "errorRef", "escalationRef"].into_iter().find_map(|name| self.target_of(name))
    }

    /// The activity that a compensation event undoes.
    pub fn compensated_activity(self) -> Option<FlowNode<'m>> {
        self.target_of("activityRef")?.cast()
    }

    /// Whether two link definitions are the ends of one link: they share a name, or one names the other.
    pub fn is_linked_to(self, other: Self) -> bool {
        let names = |one: Self, other: Self| one.children().any(|end| end.text_target() == Some(other.0));
        self.label().map(str::trim) == other.label().map(str::trim) || names(self, other) || names(other, self)
    }
}
