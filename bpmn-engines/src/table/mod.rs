//! Where each engine keeps each setting, and which elements can have it.

mod camunda7;
mod camunda8;
mod flowable;
mod hosts;
mod place;

use bpmn_ir::{Element, Kind};
use hosts::Hosts;
pub(crate) use hosts::{is_receiver, throws_message};
pub(crate) use place::{Place, is_decision_field};

use crate::{Engine, Part};

/// One setting of one engine, on some kinds of element.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// The plain name. It is empty in a row that only says which elements can have some XML.
    pub(crate) key: &'static str,
    pub(crate) hosts: Hosts,
    on: On,
    pub(crate) place: Place,
    /// The XML names of what the engine would use instead of this setting, or that means nothing without it.
    pub(crate) replaces: &'static [&'static str],
}

#[derive(Clone, Copy)]
enum On {
    Part(Part),
    /// The event definition of an event, and else the element itself.
    Work,
}

const fn row(key: &'static str, hosts: Hosts, place: Place) -> Row {
    Row { key, hosts, on: On::Part(Part::Element), place, replaces: &[] }
}

/// Declares which elements can have an attribute or extension element that has no plain name.
const fn unnamed(name: &'static str, hosts: Hosts) -> Row {
    row("", hosts, Place::Attribute(name))
}

impl Row {
    const fn on(self, part: Part) -> Self {
        Self { on: On::Part(part), ..self }
    }

    const fn on_work(self) -> Self {
        Self { on: On::Work, ..self }
    }

    const fn replacing(self, replaces: &'static [&'static str]) -> Self {
        Self { replaces, ..self }
    }

    /// Returns the part of `element` that holds this setting.
    pub(crate) fn part(&self, element: Element<'_>) -> Part {
        match self.on {
            _ if element.kind() == Kind::Participant => Part::Process,
            On::Part(part) => part,
            On::Work if element.kind().is_event() => Part::EventDefinition,
            On::Work => Part::Element,
        }
    }

    pub(crate) fn fits(&self, element: Element<'_>) -> bool {
        (self.hosts.includes)(element)
    }
}

impl Engine {
    pub(crate) fn rows(self) -> impl Iterator<Item = &'static Row> {
        let tables: &[&[Row]] = match self {
            Self::Camunda7 | Self::Operaton => &[camunda7::SHARED, camunda7::ROWS],
            Self::Camunda8 => &[camunda8::ROWS],
            Self::Flowable => &[camunda7::SHARED, flowable::ROWS],
            Self::Spiff | Self::Jbpm => &[],
        };
        tables.iter().copied().flatten()
    }

    /// Finds the row of a setting that `element` can have.
    pub(crate) fn row(self, element: Element<'_>, key: &str) -> Option<&'static Row> {
        self.rows().find(|row| row.key == key && row.fits(element))
    }

    /// Returns whether the engine knows an attribute or extension element, and reads it only from other kinds of
    /// element or from a part of this one.
    pub(crate) fn is_misplaced(self, element: Element<'_>, name: &str) -> bool {
        let mut rows = self.rows().filter(|row| row.place.names().contains(&name)).peekable();
        rows.peek().is_some() && rows.all(|row| !row.fits(element) || row.part(element) != Part::Element)
    }
}
