//! Events and what triggers them.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Element, FlowNode, Kind};

view! {
    /// Typed, read-only access to an event. [`Element::kind`] says whether it is a start, intermediate, boundary or end
    /// event.
    Event: FlowNode, "an event", Kind::is_event
}

impl<'m> Event<'m> {
    /// Returns the event definitions of this event, whether they are written inside it or referenced by
    /// `eventDefinitionRef`. A plain event has none.
    pub fn triggers(self) -> impl Iterator<Item = Trigger<'m>> {
        let shared = |child: Element<'m>| {
            if child.kind() == Kind::EventDefinitionRef { child.text_target() } else { Some(child) }
        };
        self.children().filter_map(shared).filter_map(Element::cast)
    }

    /// Returns this event's first event definition of the given kind, such as [`Kind::TimerEventDefinition`].
    pub fn trigger(self, kind: Kind) -> Option<Trigger<'m>> {
        self.triggers().find(|trigger| trigger.kind() == kind)
    }

    /// Returns the activity that this boundary event is attached to, or `None` for other events.
    pub fn host(self) -> Option<FlowNode<'m>> {
        self.target_of("attachedToRef")?.cast()
    }

    /// Returns whether this boundary event cancels its activity, or this start event of an event sub-process cancels
    /// the enclosing scope. The default is `true`.
    pub fn is_interrupting(self) -> bool {
        self.flag(if self.kind() == Kind::BoundaryEvent { "cancelActivity" } else { "isInterrupting" }) != Some(false)
    }
}

view! {
    /// Typed, read-only access to an event definition, which says what triggers an event or what it throws.
    /// [`Element::kind`] gives the type: timer, message, error and so on.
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
    /// Returns the kind of time (duration, date or cycle) and its expression, if this is a timer definition that has
    /// one.
    pub fn timer(self) -> Option<(TimerKind, Cow<'m, str>)> {
        TimerKind::PARTS.into_iter().find_map(|(kind, part)| Some((kind, self.text_of(part)?)))
    }

    /// Returns the condition expression, if this is a conditional event definition that has one.
    pub fn condition(self) -> Option<Cow<'m, str>> {
        self.text_of(Kind::Condition)
    }

    /// Returns the message, signal, error or escalation that this event definition refers to.
    pub fn subject(self) -> Option<Element<'m>> {
        ["messageRef", "signalRef", "errorRef", "escalationRef"].into_iter().find_map(|name| self.target_of(name))
    }

    /// Returns the activity to compensate, if this is a compensation event definition that names one.
    pub fn compensated_activity(self) -> Option<FlowNode<'m>> {
        self.target_of("activityRef")?.cast()
    }

    /// Returns whether this link event definition and `other` are the two ends of one link: they have the same name, or
    /// one refers to the other.
    pub fn is_linked_to(self, other: Self) -> bool {
        let names = |one: Self, other: Self| one.children().any(|end| end.text_target() == Some(other.0));
        self.label().map(str::trim) == other.label().map(str::trim) || names(self, other) || names(other, self)
    }
}
